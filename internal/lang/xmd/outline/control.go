package outline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A place is what encloses a node.
type place struct {
	depth          int
	agent, session *syntax.Attr
	breaks         *[]*exit // the nearest loop's
	inBranch       bool
	inOutput       bool
	inText         bool // what is rendered here makes up a prompt, a question or a value
	answered       bool // inside <Answers>
}

func (at place) deeper() place {
	at.depth++
	return at
}

func (at place) asText() place {
	at.inText = true
	return at
}

func (b *builder) nodes(nodes []syntax.Node, at place) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Element:
			b.element(node, at)
		case *syntax.Block:
			b.block(node, at)
		}
	}
}

func (b *builder) element(e *syntax.Element, at place) {
	if doc := b.workflow.Component(e.Name); doc != nil {
		b.call(e, doc, at)
		return
	}
	if at.inText && onlyShapesText(e) {
		return
	}
	switch e.Name {
	case "If":
		b.condition(e, at)
	case "Loop":
		b.loop(e, at)
	case "Each":
		b.each(e, at)
	case "Break":
		b.leave(at)
	case "Agent":
		at.agent = cmp.Or(e.Attr("name"), at.agent)
		b.nodes(e.Children, at)
	case "Session":
		at.session = cmp.Or(e.Attr("name"), at.session)
		b.nodes(e.Children, at)
	case "Answers":
		at.answered = true
		b.nodes(e.Children, at)
	default:
		b.action(e, at)
	}
}

func onlyShapesText(e *syntax.Element) bool {
	for node := range syntax.Walk([]syntax.Node{e}) {
		switch node := node.(type) {
		case *syntax.Block:
			return false
		case *syntax.Element:
			if !slices.Contains([]string{"If", "Else", "Each", "Loop", "Json", "Let"}, node.Name) {
				return false
			}
		}
	}
	return true
}

func (b *builder) condition(e *syntax.Element, at place) {
	q := b.question(e.Attr("condition"))
	s := b.place(&step{}, workflow.Node{Kind: workflow.DecisionNode, Label: "If " + q.clause, Pos: e.Pos, Depth: at.depth})
	yes, no := s.exit("yes"), s.exit("no")
	then, otherwise := static.Branches(e)
	at.inBranch = true
	b.open = []*exit{yes}
	b.nodes(then, at.deeper())
	afterThen := b.open
	b.open = []*exit{no}
	b.nodes(otherwise, at.deeper())
	b.open = append(afterThen, b.open...)
	showsThen, showsOtherwise := b.shows(then, at), b.shows(otherwise, at)
	s.finish = func() []string {
		readsAs := fmt.Sprintf("Reads as: If %s, %s%s.%s", q.clause, showsThen, yes, q.absence)
		return []string{readsAs, fmt.Sprintf("Otherwise, %s%s.", showsOtherwise, no)}
	}
}

// shows returns a clause for the text that a branch adds, or "".
func (b *builder) shows(branch []syntax.Node, at place) string {
	if text := gist(branch); text != "" && (at.inText || at.inOutput || !b.doc.Selective()) {
		return "add the text " + text + " and "
	}
	return ""
}

func (b *builder) loop(e *syntax.Element, at place) {
	bound, inAll := "as many rounds as "+describe(e.Attr("max"))+" says", ""
	atLimit := "at the limit"
	if known, _ := b.bindings.Constant(e.Attr("max")); value.TypeOf(known) == "number" {
		limit, _ := known.(float64)
		rounds := int(min(max(limit, 1), 1<<31-1))
		bound, inAll = words.Count(rounds, "round"), " ("+words.Repeats(rounds-1)+")"
		atLimit = "after " + bound
	}
	label := "Loop"
	if name := static.Literal(e, "name"); name != "" {
		label += " " + name
	}
	s := b.place(&step{}, workflow.Node{Kind: workflow.LoopNode, Label: label + ", at most " + bound, Pos: e.Pos, Depth: at.depth})
	var breaks []*exit
	at.breaks = &breaks
	body := b.body(s, e, at)
	exhausted := s.exit(atLimit)
	b.open = append(slices.Clip(breaks), exhausted)
	s.finish = func() []string {
		says := []string{fmt.Sprintf("%s and come back here, for at most %s%s.", body, bound, inAll)}
		if early := lists.Map(breaks, func(x *exit) string { return x.from.String() }); len(early) > 0 {
			says = append(says, "It can end early at "+words.List(slices.Compact(early), "or")+".")
		}
		return append(says, "Using up the rounds is no error: at the limit, "+exhausted.String()+".")
	}
}

func (b *builder) each(e *syntax.Element, at place) {
	if onlyShapesText(e) {
		return
	}
	label := fmt.Sprintf("each %s in %s", static.Literal(e, "let"), describe(e.Attr("in")))
	s := b.place(&step{}, workflow.Node{Kind: workflow.LoopNode, Label: "For " + label, Pos: e.Pos, Depth: at.depth})
	body := b.body(s, e, at)
	done := s.exit("after the last")
	b.open = []*exit{done}
	s.finish = func() []string {
		return []string{body + " once for " + label + ".", "After the last, " + done.String() + "."}
	}
}

// body adds the steps that a loop repeats, and returns the clause that names them.
func (b *builder) body(loop *step, e *syntax.Element, at place) string {
	b.open = []*exit{loop.exit("")}
	b.nodes(e.Children, at.deeper())
	b.join(loop)
	switch first, last := loop.number+1, len(b.steps); {
	case last < first:
		return "Add its text"
	case last == first:
		return fmt.Sprintf("Do step %d", first)
	default:
		return fmt.Sprintf("Do steps %d to %d", first, last)
	}
}

func (b *builder) leave(at place) {
	if at.breaks == nil {
		return // a misuse, which lint reports
	}
	for _, x := range b.open {
		x.breaks = true
	}
	*at.breaks, b.open = append(*at.breaks, b.open...), nil
}

// testedNames returns the names that a document's conditions read.
func testedNames(doc *syntax.Document) map[string]bool {
	tested := map[string]bool{}
	for e := range static.Elements(doc.Nodes) {
		if program := static.Program(e.Attr("condition")); program != nil {
			for _, name := range program.Names() {
				tested[name.Op] = true
			}
		}
	}
	return tested
}
