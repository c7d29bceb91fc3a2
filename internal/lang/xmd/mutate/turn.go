package mutate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (m *mutator) prompt(e *syntax.Element, among siblings, at place) {
	m.drop("drop-prompt", e, among, at)
	m.redirect(e, "agent", cmp.Or(e.Attr("agent"), at.agent), m.survey.agents, at)
	m.redirect(e, "session", cmp.Or(e.Attr("session"), at.session), m.survey.sessions, at)
	if flag := e.Attr("throwOnError"); flag != nil && flag.Literal != false {
		m.add("remove-throw", at, flag.Start, m.doc.Source(flag.Span), "", m.setting(e, flag.Name, "")...)
	}
	inject := func(edit workflow.Edit) {
		m.add(workflow.InjectPath, at, e.Start, "the prompt", workflow.WorkDir+" and the prompt", edit)
	}
	switch text := e.Attr("text"); {
	case !e.SelfClosing:
		inject(prefixing(e, workflow.WorkDir))
	case text == nil:
	case text.Form == syntax.Quoted:
		inject(inserting(text.Value.Start, workflow.WorkDir+" "))
	default:
		if s := m.script(text, at); s != nil {
			inject(edit(text.Value, `"`+workflow.WorkDir+` " + `+s.tight(s.Root)))
			s.dropValues(s.Root)
		}
	}
}

// redirect sends one turn to another agent or session: one that the document
// names elsewhere, if it says which is the current one.
func (m *mutator) redirect(e *syntax.Element, kind string, current *syntax.Attr, named []*syntax.Attr, at place) {
	from, to := "the current "+kind, `"other-`+kind+`"`
	if current != nil {
		from = kind + "=" + m.written(current)
		at.written = append(slices.Clip(at.written), workflow.LinesOf(m.doc.File, current.Start, current.End))
		if i := slices.IndexFunc(named, func(a *syntax.Attr) bool { return m.differs(a, current, at.scope) }); i >= 0 {
			to = m.written(named[i])
		}
	}
	m.add("change-"+kind, at, e.Start, from, kind+"="+to, m.setting(e, kind, to)...)
}

// differs reports whether a can be evaluated here, and is no alias of current.
func (m *mutator) differs(a, current *syntax.Attr, in *scope) bool {
	t := m.typeOfAttr(a, in)
	return a.Source != current.Source && t.signature() == "string" && !t.sameValue(m.typeOfAttr(current, in))
}

// swapTurns swaps each turn with the next one among the same children.
func (m *mutator) swapTurns(nodes []syntax.Node, at place) {
	var first *syntax.Element
	for _, node := range nodes {
		second, ok := node.(*syntax.Element)
		if !ok || !m.isTurn(second, 0) {
			continue
		}
		if first != nil && m.doc.Source(first.Span) != m.doc.Source(second.Span) && !m.needs(second, nodes, first) {
			a, b := m.tag(first), m.tag(second)
			both := m.placeOf(first, at)
			both.written = append(both.written, m.placeOf(second, at).written...)
			m.add("swap-turns", both, first.Start, a+" then "+b, b+" then "+a,
				edit(first.Span, m.doc.Source(second.Span)), edit(second.Span, m.doc.Source(first.Span)))
		}
		first = second
	}
}

// isTurn reports whether an element is a prompt or a question, or a wrapper or a
// call that always holds one.
func (m *mutator) isTurn(e *syntax.Element, depth int) bool {
	const maxDepth = 4 // calls may be circular
	children := e.Children
	switch callee := m.workflow.Component(e.Name); {
	case callee != nil && depth < maxDepth:
		children, depth = callee.Syntax.Nodes, depth+1
	case e.Name == "Prompt", e.Name == "Elicit":
		return true
	case !slices.Contains([]string{"Agent", "Session", "Parse", "SafeParse", "Let", "Output"}, e.Name):
		return false
	}
	return slices.ContainsFunc(children, func(n syntax.Node) bool {
		child, ok := n.(*syntax.Element)
		return ok && m.isTurn(child, depth)
	})
}

// needs reports whether the attributes of e use a name that is bound between the
// start of first and e. Moved before that, e could only trip on the name.
func (m *mutator) needs(e *syntax.Element, nodes []syntax.Node, first *syntax.Element) bool {
	between := *m.doc
	between.Nodes = nodes[slices.Index(nodes, syntax.Node(first)):slices.Index(nodes, syntax.Node(e))]
	bound := static.Bind(&between)
	return slices.ContainsFunc(e.Attrs, func(a *syntax.Attr) bool {
		s := m.script(a, place{})
		return s != nil && slices.ContainsFunc(s.Names(), func(name *expr.Node) bool { return bound[name.Op] != nil })
	})
}

// isFixed reports whether an element's content is the same on every run.
func isFixed(e *syntax.Element) bool {
	return !slices.ContainsFunc(e.Children, func(n syntax.Node) bool {
		t, ok := n.(*syntax.Text)
		return !ok || strings.Contains(t.Text, "{") && len(t.Holes()) > 0
	})
}
