package lint

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A site is a node in its place.
type site[N syntax.Node] struct {
	node N
	place
}

// A place is what encloses a node.
type place struct {
	scope *scope
	// sink is the nearest element that takes the text rendered here, if any.
	sink     *syntax.Element
	rendered bool // text here is no commentary
	// projector is the component to which this is given as content, while text
	// here sees that component's bindings and not the document's.
	projector *syntax.Element
	party     party
	inLoop    bool
	inTest    bool
	// expected says that a test means what is here to go wrong, or never to run.
	// harmless says that an error here is printed, or never raised.
	expected, harmless bool
	conditional        bool // some run may pass it by
}

// A scope holds the names that may be bound in a part of a document.
type scope struct {
	parent *scope
	from   map[string]int // the offset from which each name may be bound
	// projected marks a component's content, which sees the bindings of that
	// component too.
	projected bool
}

func (s *scope) bind(name string, from int) {
	if _, bound := s.from[name]; !bound {
		s.from[name] = from
	}
}

// sees reports whether a name may be bound at an offset. If blind, it looks no
// further than the nearest component's content.
func (s *scope) sees(name string, offset int, blind bool) bool {
	for ; s != nil; s = s.parent {
		if from, bound := s.from[name]; bound && from <= offset {
			return true
		}
		if blind && s.projected {
			break
		}
	}
	return false
}

func (s *scope) within(outer *scope) bool { return s != nil && (s == outer || s.parent.within(outer)) }

func (s *scope) inContent() bool { return s != nil && (s.projected || s.parent.inContent()) }

func (at place) nested() place {
	at.scope = &scope{parent: at.scope, from: map[string]int{}}
	return at
}

// errorTolerant returns the place as one where an error does not end the run.
func (at place) errorTolerant() place {
	at.harmless, at.expected = true, at.expected || at.inTest
	return at
}

// survey lists the document's nodes with their places.
func (p *pass) survey() {
	p.visit(p.syntax.Nodes, place{rendered: !p.doc.Selective()}.nested())
}

func (p *pass) visit(nodes []syntax.Node, at place) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Text:
			p.texts = append(p.texts, site[*syntax.Text]{node, at})
		case *syntax.Block:
			p.blocks = append(p.blocks, site[*syntax.Block]{node, at})
		case *syntax.Element:
			p.elements = append(p.elements, site[*syntax.Element]{node, at})
			p.visitChildren(node, at)
			if node.Name == "Break" && at.inLoop {
				at = at.errorTolerant()
			}
		}
		for _, name := range static.Binds(node) {
			at.scope.bind(name, node.Bytes().End)
		}
	}
}

func (p *pass) visitChildren(e *syntax.Element, at place) {
	kind := p.workflow.Resolution(e.Name).Kind
	if kind != eval.Structural || e.Name == "Each" {
		at.projector = nil
	}
	if e.Attr("as") != nil || kind == eval.Builtin && slices.Contains([]string{"Prompt", "File", "WhenPrompt"}, e.Name) {
		at.sink, at.rendered = e, true
	}
	if kind == eval.Builtin {
		at.party = at.party.entering(e)
	}
	switch {
	case kind == eval.Component:
		at.party = party{} // the component may put its content in another session
		at = at.nested()
		at.scope.projected, at.projector, at.conditional = true, e, true
	case e.Name == "If":
		p.visitBranches(e, at)
		return
	case e.Name == "Loop":
		at.inLoop = true
		// A later round sees what an earlier one bound.
		for node := range syntax.Walk(e.Children) {
			for _, name := range static.Binds(node) {
				at.scope.bind(name, e.Inner.Start)
			}
		}
	case e.Name == "Each":
		at = at.nested()
		at.scope.bind(static.Literal(e, "let"), e.Inner.Start)
		at.conditional = true
	case e.Name == "Test":
		at = at.nested()
		at.inTest, at.conditional = true, true
	case e.Name == "Output":
		at.rendered = true
	case e.Name == "Answer":
		at.sink = e
	case e.Name == "AssertThrows":
		at.expected = true
	case e.Name == "PrintErrors":
		at = at.errorTolerant()
	}
	p.visit(e.Children, at)
}

func (p *pass) visitBranches(e *syntax.Element, at place) {
	at.conditional = true
	answer, thenAt, elseAt := p.decide(e.Attr("condition")), at, at
	switch answer {
	case sym.No:
		thenAt = at.errorTolerant()
	case sym.Yes:
		elseAt = at.errorTolerant()
	}
	then, otherwise := static.Branches(e)
	p.visit(then, thenAt)
	p.visit(otherwise, elseAt)
}

// decide returns a condition's answer where that is the same on every run.
func (p *pass) decide(condition *syntax.Attr) sym.Truth {
	if v, known := p.bindings.Constant(condition); known {
		return sym.TruthOf(value.Truthy(v))
	}
	program := static.Program(condition)
	if program == nil {
		return sym.Maybe
	}
	return static.Decide(program.Root, func(*expr.Node) sym.Truth { return sym.Maybe })
}

// placeOf returns the place of the element or block that starts at or last
// before an offset.
func (p *pass) placeOf(offset int) place {
	var at place
	start := -1
	if i := lastAt(p.elements, offset); i >= 0 {
		at, start = p.elements[i].place, p.elements[i].node.Start
	}
	if i := lastAt(p.blocks, offset); i >= 0 && p.blocks[i].node.Start > start {
		at = p.blocks[i].place
	}
	return at
}

func lastAt[N syntax.Node](sites []site[N], offset int) int {
	after, _ := slices.BinarySearchFunc(sites, offset+1, func(s site[N], offset int) int { return s.node.Bytes().Start - offset })
	return after - 1
}
