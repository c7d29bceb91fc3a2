// Package mutate lists the ways to break an executable Markdown document.
//
// It walks the scanned tree once, in the order of a run, and follows what each
// name is bound to. Every mutation is a small edit that leaves the rest of the
// document scanned and healed as it was.
package mutate

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// List returns the mutations of a workflow's root document, in order of position.
// seen may be nil; it gives the schemas that only a run can tell.
func List(w *eval.Workflow, seen *workflow.Contracts) []workflow.Mutation {
	m := &mutator{workflow: w, doc: w.Root().Syntax, seen: seen, known: map[[sha256.Size]byte]bool{}}
	m.survey, m.quotes = surveyOf(m.doc), map[use]quoted{}
	m.quoted = m.quotedIn(use{doc: w.Root()})
	m.nodes(m.doc.Nodes, place{scope: newScope(w.Root().Props)})
	slices.SortStableFunc(m.found, func(a, b workflow.Mutation) int { return a.Pos.Compare(b.Pos) })
	return m.found
}

type mutator struct {
	workflow *eval.Workflow
	doc      *syntax.Document
	seen     *workflow.Contracts
	survey   survey
	quoted   quoted // by the root document
	quotes   map[use]quoted
	known    map[[sha256.Size]byte]bool // the edited texts so far
	found    []workflow.Mutation
}

// A place is what encloses a node.
type place struct {
	scope *scope
	// reach and way are the point that a run passes before it gets here.
	reach source.Pos
	way   string
	// used is set where text is sent, bound or put out, and so is no commentary.
	used bool
	// spoken is set where text is a part of a prompt or a question.
	spoken bool
	// written and nested are as in a mutation, for the innermost element or block.
	written, nested []workflow.Lines
	// agent and session name the current conversation, where the document does.
	agent, session *syntax.Attr
}

// placeOf returns the place of an element or a block.
func (m *mutator) placeOf(node syntax.Node, p place) place {
	span := node.Bytes()
	p.reach, p.way, p.written = m.doc.Pos(span), "", []workflow.Lines{workflow.LinesOf(m.doc.File, span.Start, span.End)}
	p.nested = m.nestedLines(node)
	return p
}

// nestedLines returns the lines of an element's children, less those of its own
// tags. What stands in a prompt or a parse is a part of it.
func (m *mutator) nestedLines(node syntax.Node) (nested []workflow.Lines) {
	e, ok := node.(*syntax.Element)
	if !ok || slices.Contains([]string{"Prompt", "Elicit", "Parse", "SafeParse", "File"}, e.Name) {
		return nil
	}
	file := m.doc.File
	opened, closed := file.Pos(e.Inner.Start).Line, file.Pos(e.Inner.End).Line
	for _, child := range e.Children {
		if _, isText := child.(*syntax.Text); !isText {
			lines := workflow.LinesOf(file, child.Bytes().Start, child.Bytes().End)
			nested = append(nested, workflow.Lines{First: max(lines.First, opened+1), Last: min(lines.Last, closed-1)})
		}
	}
	return nested
}

// add keeps a mutation, unless an earlier one gives the same text.
func (m *mutator) add(operator string, at place, start int, original, replacement string, edits ...workflow.Edit) {
	text, _ := workflow.Apply(m.doc.File.Text, edits)
	key := sha256.Sum256([]byte(text))
	if m.known[key] {
		return
	}
	m.known[key] = true
	m.found = append(m.found, workflow.Mutation{
		Operator: operator, Pos: m.doc.File.Pos(start), Original: oneLine(original), Replacement: oneLine(replacement),
		Edits: edits, Reach: at.reach, Way: at.way, Written: at.written, Nested: at.nested,
	})
}

// replace adds the mutation that puts text in place of a span.
func (m *mutator) replace(operator string, at place, span syntax.Span, text string) {
	if original := m.doc.Source(span); text != original {
		m.add(operator, at, span.Start, original, text, edit(span, text))
	}
}

func oneLine(text string) string { return words.Excerpt(text, 200) }

func (m *mutator) nodes(nodes []syntax.Node, at place) {
	m.swapTurns(nodes, at)
	for i, node := range nodes {
		switch node := node.(type) {
		case *syntax.Text:
			if at.used {
				m.dropHoles(node, at)
			}
			if at.spoken {
				m.reword(node.Span, holesIn(node.Text), at)
			}
		case *syntax.Block:
			m.block(node, siblings{nodes, i}, m.placeOf(node, at))
		case *syntax.Element:
			if !isTest(node) {
				m.element(node, siblings{nodes, i}, at)
			}
		}
	}
}

// isTest reports whether an element checks the workflow or stands in for its
// surroundings, and is no part of it.
func isTest(e *syntax.Element) bool {
	switch e.Name {
	case "Test", "Testing", "TestAgent", "Answer":
		return true
	}
	return strings.HasPrefix(e.Name, "Assert")
}

func (m *mutator) element(e *syntax.Element, among siblings, outer place) {
	at := m.placeOf(e, outer)
	m.attributes(e, at)
	if callee := m.workflow.Component(e.Name); callee != nil {
		m.call(e, callee, among, at)
		return
	}
	inner, result := at, textType()
	inner.spoken = at.spoken && e.Attr("as") == nil && (e.Name == "Loop" || e.Name == "Each")
	switch e.Name {
	case "If":
		m.branches(e, at)
		return
	case "Loop":
		m.moveBound(e, at)
	case "Break":
		m.drop("remove-break", e, among, at)
	case "Each":
		inner.scope, inner.way = at.scope.nested(), eval.BodyOf
		inner.scope.bind(static.Literal(e, "let"), m.typeOfAttr(e.Attr("in"), at.scope).item())
		inner.used = at.used || e.Attr("as") != nil
	case "Let":
		inner.used, result = !m.survey.commands[static.Literal(e, "as")], m.typeOfLet(e, at.scope)
		if inner.spoken = inner.used && m.holdsWording(e); inner.spoken {
			m.rewordAttr(e.Attr("value"), at)
		}
	case "Output":
		inner.used = true
	case "Return":
		m.wrongFields(e, at)
	case "Agent":
		inner.agent = e.Attr("name")
	case "Session":
		inner.session = e.Attr("name")
	case "Prompt":
		inner.used, inner.spoken = true, true
		m.prompt(e, among, at)
	case "Elicit":
		inner.used, inner.spoken, result = true, true, m.question(e, among, at)
	case "Parse", "SafeParse":
		inner.used, result = false, m.parse(e, among, at)
	case "Glob":
		result = listOf(textType())
	case "File", "Json", "Content":
		inner.used = true
		m.insertion(e, among, at)
	case "PrintErrors", "Answers", "TempDir", "AgentProvider", "ApproveAll", "AskPermission":
	default:
		// Nothing is known of a component that only some tests supply.
		inner.used, result = false, nil
		m.drop("drop-call", e, among, at)
	}
	m.nodes(e.Children, inner)
	if e.Name == "Prompt" || e.Name == "Elicit" {
		m.rewordRest(e, at)
	}
	at.scope.bind(static.Literal(e, "as"), result)
}

// branches mutates both arms of an <If>. Only what both bind is sure to be bound
// after it.
func (m *mutator) branches(e *syntax.Element, at place) {
	then, otherwise := at, at
	then.scope, then.way, otherwise.scope = at.scope.nested(), eval.ThenBranchOf, at.scope.nested()
	arm, otherArm := static.Branches(e)
	m.nodes(arm, then)
	if len(otherArm) > 0 {
		m.nodes(otherArm, m.placeOf(e.Children[len(arm)], otherwise))
	}
	at.scope.join(then.scope, otherwise.scope)
}

func (m *mutator) call(e *syntax.Element, callee *eval.Document, among siblings, at place) {
	m.drop("drop-call", e, among, at)
	m.wrongProps(e, callee, at)
	inside := m.quotedIn(use{callee, m.quoted.renders(e, at.spoken)})
	for _, a := range e.Attrs {
		// Other words for one of an enum's values would only be refused.
		if declared := typeOfSchema(callee.Props).field(a.Name); inside["props."+a.Name] && (declared == nil || len(declared.choices) == 0) {
			m.rewordAttr(e.Attr(a.Name), at)
		}
	}
	inner := at
	inner.scope, inner.used, inner.spoken = at.scope.nested(), true, inside[children] && !isJSON(m.doc.Source(e.Inner))
	m.nodes(e.Children, inner)
	result := textType()
	if callee.Returns != nil {
		result = typeOfSchema(callee.Returns)
	}
	at.scope.bind(static.Literal(e, "as"), result)
}

// insertion drops an element that writes a file, or puts a value into text.
func (m *mutator) insertion(e *syntax.Element, among siblings, at place) {
	switch {
	case e.Name == "File" && !e.SelfClosing:
		m.drop("drop-call", e, among, at)
	case at.used && e.Attr("as") == nil:
		m.drop("drop-value", e, among, at)
	}
}

// dropHoles drops each interpolated value of a text.
func (m *mutator) dropHoles(t *syntax.Text, at place) {
	for _, hole := range t.Holes() {
		if !hole.Early && hole.Name != "props" && m.survey.bound[hole.Name] == nil {
			continue // braces that stay as they are
		}
		if e, ok := m.cutting(t, hole); ok {
			m.add("drop-value", at, hole.Start, m.doc.Source(hole.Span), "", e)
		}
	}
}

// drop adds the mutation that removes an element.
func (m *mutator) drop(operator string, e *syntax.Element, among siblings, at place) {
	m.add(operator, at, e.Start, m.tag(e), "", m.removing(among))
}

// tag returns an element's opening tag.
func (m *mutator) tag(e *syntax.Element) string {
	return m.doc.Source(syntax.Span{Start: e.Start, End: e.Inner.Start})
}
