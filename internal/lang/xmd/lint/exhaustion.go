package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A tracer follows trails through one document.
type tracer struct {
	*tracing
	// reached is told of each effect, with the element of the document that leads to it.
	reached func(t trail, at syntax.Node, effect string)
	starts  bool     // the document's own loops start trails
	breaks  *[]trail // those that leave the nearest loop
	returns []trail  // those that pass <Return>, with their facts under "result"
}

// A tracing remembers what is known of components, so each is walked once for
// each question.
type tracing struct {
	workflow *eval.Workflow
	escapes  map[*eval.Document][]trail
	effects  map[string]string
}

func ungatedExhaustion(p *pass) {
	reported := map[*syntax.Element]bool{}
	t := &tracer{starts: true, tracing: &tracing{p.workflow, map[*eval.Document][]trail{}, map[string]string{}}}
	t.reached = func(tr trail, at syntax.Node, effect string) {
		if reported[tr.loop] {
			return
		}
		reported[tr.loop] = true
		loop := fmt.Sprintf("the loop on line %d", tr.loop.Pos.Line)
		if tr.loop.Pos.File != p.syntax.File.Name {
			loop += " of " + path.Base(tr.loop.Pos.File)
		}
		p.report(p.placeOf(at.Bytes().Start), at.Bytes().Start, "%s even when %s has used up its rounds, which is no error; "+
			"put it inside an <If> that tests what ends the loop early", effect, loop)
	}
	t.nodes(p.syntax.Nodes, nil)
}

// nodes returns the trails that come out at the end of some nodes.
func (t *tracer) nodes(nodes []syntax.Node, live []trail) []trail {
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Element:
			live = t.element(node, live)
		case *syntax.Block:
			live = t.block(node, live)
		}
	}
	return live
}

func (t *tracer) element(e *syntax.Element, live []trail) []trail {
	if doc := t.workflow.Component(e.Name); doc != nil {
		return t.call(e, doc, live)
	}
	switch e.Name {
	case "If":
		return t.fork(e, e.Attr("condition"), live)
	case "Each":
		return t.fork(e, e.Attr("in"), live)
	case "Loop":
		return t.loop(e, live)
	case "Break":
		if t.breaks != nil {
			*t.breaks = append(*t.breaks, live...)
		}
		return nil
	case "Test":
		return live
	case "Return":
		t.returns = advance(live, func(tr trail) (trail, bool) {
			tr.both = carry(tr.both, e.Attr("value"), "result")
			return tr, true
		})
		return live
	}
	live = t.nodes(e.Children, live)
	switch {
	case e.Name == "Prompt":
		return t.effect(e, "this prompt is sent", live)
	case e.Name == "File" && !e.SelfClosing:
		return t.effect(e, "this file is written", live)
	}
	// These fail on a value that is not right, which gates all that follows.
	gates := e.Name == "Parse" || strings.HasPrefix(e.Name, "Assert")
	return advance(live, func(tr trail) (trail, bool) {
		return tr.binding(e, e.Name == "Elicit" || tr.reads(e)), !gates || !tr.reads(e)
	})
}

func (t *tracer) block(b *syntax.Block, live []trail) []trail {
	if !static.IsEval(b) {
		return t.effect(b, "this command runs", live)
	}
	return advance(live, func(tr trail) (trail, bool) {
		return tr.binding(b, tr.reads(b)), !tr.reads(b) || !strings.Contains(b.Source, "throw")
	})
}

func (t *tracer) effect(at syntax.Node, what string, live []trail) []trail {
	for _, tr := range live {
		t.reached(tr, at, what)
	}
	return nil
}

// fork follows an <If> or an <Each>. Trails that it may part skip its inside.
func (t *tracer) fork(e *syntax.Element, on *syntax.Attr, live []trail) []trail {
	var toThen, toOtherwise, parted []trail
	program := static.Program(on)
	for _, tr := range live {
		answer := sym.Maybe
		if program != nil && e.Name == "If" {
			answer = tr.both.decide(program.Root)
		}
		if answer == sym.Maybe && tr.readsAny(program) {
			if !mayStop(e) {
				parted = append(parted, tr.bindingAll(e))
			}
			continue
		}
		if answer != sym.No {
			toThen = append(toThen, tr)
		}
		if answer != sym.Yes {
			toOtherwise = append(toOtherwise, tr)
		}
	}
	then, otherwise := static.Branches(e)
	return merge(parted, t.nodes(then, toThen), t.nodes(otherwise, toOtherwise))
}

// mayStop reports whether something inside an element may keep a run from what
// follows it.
func mayStop(e *syntax.Element) bool {
	for node := range syntax.Walk(e.Children) {
		switch node := node.(type) {
		case *syntax.Element:
			if node.Name == "Break" || strings.HasPrefix(node.Name, "Assert") {
				return true
			}
		case *syntax.Block:
			if strings.Contains(node.Source, "throw") || strings.Contains(node.Source, "exit") {
				return true
			}
		}
	}
	return false
}

// loop follows trails through one round. Going round again is a bounded retry,
// and no consequence of exhaustion.
func (t *tracer) loop(e *syntax.Element, live []trail) []trail {
	outer, breaks := t.breaks, []trail{}
	t.breaks = &breaks
	live = t.nodes(e.Children, live)
	t.breaks = outer
	var exits []facts
	exhausted, possible := round(e.Children, facts{}, &exits)
	var started []trail
	if possible && t.starts && exits != nil {
		first := trail{loop: e}.bindingAll(e)
		for first.exit = range exits {
			first.both = exhausted.sharedWith(exits[first.exit])
			started = append(started, first)
		}
	}
	return merge(live, breaks, started)
}

// round returns what is known at the end of a round that no <Break> cut short,
// and false if there is no such round. It adds to exits what is known at each.
func round(nodes []syntax.Node, known facts, exits *[]facts) (facts, bool) {
	for _, node := range nodes {
		e, _ := node.(*syntax.Element)
		possible := true
		switch {
		case e == nil:
		case e.Name == "Break":
			*exits = append(*exits, known)
			return nil, false
		case e.Name == "Loop":
			known = trail{both: known}.bindingAll(e).both
		case e.Name == "If":
			known, possible = roundBranches(e, known, exits)
		default:
			inside, _ := round(e.Children, known, exits)
			known = known.sharedWith(inside)
		}
		if !possible {
			return nil, false
		}
		known = trail{both: known}.binding(node, false).both
	}
	return known, true
}

func roundBranches(e *syntax.Element, known facts, exits *[]facts) (facts, bool) {
	ifYes, ifNo := known, known
	if program := static.Condition(e.Attr("condition")); program != nil {
		ifYes, ifNo = known.assuming(program.Root, sym.Yes), known.assuming(program.Root, sym.No)
	}
	then, otherwise := static.Branches(e)
	afterThen, thenEnds := round(then, ifYes, exits)
	afterOtherwise, otherwiseEnds := round(otherwise, ifNo, exits)
	switch {
	case !thenEnds:
		return afterOtherwise, otherwiseEnds
	case !otherwiseEnds:
		return afterThen, true
	}
	return afterThen.sharedWith(afterOtherwise), true
}

// call follows trails into a component, and picks up those that come out of it.
func (t *tracer) call(e *syntax.Element, doc *eval.Document, live []trail) []trail {
	var wrapped, informed []trail
	for _, tr := range live {
		inner := trail{loop: tr.loop, differ: map[string]bool{}}
		for _, a := range e.Attrs {
			inner.both = inner.both.with(carry(tr.both, a, "props."+a.Name))
			inner.differ["props"] = inner.differ["props"] || tr.readsAny(static.Program(a))
		}
		switch effect := t.firstEffect(doc, inner); {
		case effect != "":
			t.reached(tr, e, "<"+e.Name+"> runs, and "+effect+",")
		case inner.differ["props"] && mayStop(&syntax.Element{Children: doc.Syntax.Nodes}):
		case inner.differ["props"]: // it may run its content for only one of the two
			informed = append(informed, tr)
		default:
			wrapped = append(wrapped, tr)
		}
	}
	live = advance(merge(informed, t.nodes(e.Children, wrapped)), func(tr trail) (trail, bool) { return tr.binding(e, tr.reads(e)), true })
	as := static.Literal(e, "as")
	return merge(live, advance(t.escaping(doc), func(tr trail) (trail, bool) {
		tr.both, tr.differ = tr.both.moved("result", as), map[string]bool{as: true}
		return tr, true
	}))
}

// firstEffect describes the first effect that a trail reaches in a component, or returns "".
func (t *tracing) firstEffect(doc *eval.Document, tr trail) string {
	key := fmt.Sprint(doc.Syntax.File.Name, tr.both, tr.differ)
	if _, known := t.effects[key]; !known {
		t.effects[key] = "" // a component that calls itself finds this
		inner := &tracer{tracing: t, reached: func(_ trail, at syntax.Node, _ string) {
			if t.effects[key] == "" {
				t.effects[key] = fmt.Sprintf("reaches an effect on its line %d", doc.Syntax.Pos(at.Bytes()).Line)
			}
		}}
		inner.nodes(doc.Syntax.Nodes, []trail{tr})
	}
	return t.effects[key]
}

// escaping returns the trails that start in a component and come out of it.
func (t *tracer) escaping(doc *eval.Document) []trail {
	if !t.starts {
		return nil
	}
	if _, known := t.escapes[doc]; !known {
		t.escapes[doc] = nil
		inner := &tracer{tracing: t.tracing, starts: true, reached: func(trail, syntax.Node, string) {}}
		t.escapes[doc] = advance(inner.nodes(doc.Syntax.Nodes, nil), func(tr trail) (trail, bool) {
			tr.both = nil
			if i := slices.IndexFunc(inner.returns, tr.same); i >= 0 {
				tr.both = inner.returns[i].both
			}
			return tr, true
		})
	}
	return t.escapes[doc]
}
