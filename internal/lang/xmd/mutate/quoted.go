package mutate

import (
	"strings"

	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// quoted holds what a document puts into a prompt or a question, itself or through
// its components: bindings by name, props as "props.NAME", and its [children].
type quoted map[string]bool

const children = "<Content>"

// A use is a document, and whether what it renders is a part of a prompt or a question.
type use struct {
	doc    *eval.Document
	spoken bool
}

func (m *mutator) quotedIn(u use) quoted {
	if q, found := m.quotes[u]; found {
		return q // unfinished, if the component calls itself
	}
	q := quoted{}
	m.quotes[u] = q
	restIsSpoken := u.spoken
	for e := range static.Elements(u.doc.Syntax.Nodes) {
		if e.Name == "Output" && u.spoken { // then nothing else is rendered
			m.quote(q, u.doc.Syntax, e.Children, true)
			restIsSpoken = false
		}
	}
	// A name that is quoted makes the text that it is bound to quoted in turn.
	for known := -1; known != len(q); {
		known = len(q)
		m.quote(q, u.doc.Syntax, u.doc.Syntax.Nodes, restIsSpoken)
	}
	return q
}

func (m *mutator) quote(q quoted, doc *syntax.Document, nodes []syntax.Node, spoken bool) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Text:
			if spoken {
				for _, hole := range node.Holes() {
					q.addHole(doc.Source(hole.Span))
				}
			}
		case *syntax.Element:
			m.quote(q, doc, node.Children, m.quoteElement(q, node, q.renders(node, spoken)))
		}
	}
}

// quoteElement adds what an element's own tag quotes, and reports whether its children are quoted.
func (m *mutator) quoteElement(q quoted, e *syntax.Element, spoken bool) bool {
	if callee := m.workflow.Component(e.Name); callee != nil {
		inside := m.quotedIn(use{callee, spoken})
		for _, a := range e.Attrs {
			if inside["props."+a.Name] {
				q.addAttr(e.Attr(a.Name))
			}
		}
		return inside[children]
	}
	switch {
	case e.Name == "Prompt" || e.Name == "Elicit":
		q.addAttr(e.Attr("text"))
		return true
	case e.Name == "Parse" || e.Name == "SafeParse":
		return false
	case e.Name == "Let" && spoken:
		q.addAttr(e.Attr("value"))
	case e.Name == "Content" && spoken && e.Attr("slot") == nil:
		q[children] = true
	}
	return spoken
}

// renders reports whether an element's text ends up in a prompt or a question, given
// whether the text around it does.
func (q quoted) renders(e *syntax.Element, around bool) bool {
	if e.Attr("as") != nil {
		return q[static.Literal(e, "as")]
	}
	return around
}

func (q quoted) addAttr(a *syntax.Attr) {
	if program := static.Program(a); program != nil {
		for n := range program.Root.All() {
			q.add(static.Path(n))
		}
	} else if a != nil && a.Form == syntax.Quoted {
		for hole := range syntax.Holes(a.Source) {
			q.addHole(a.Source[hole.Start:hole.End])
		}
	}
}

func (q quoted) addHole(hole string) { q.add(strings.Split(strings.Trim(hole, "{}"), ".")) }

func (q quoted) add(path []string) {
	switch {
	case len(path) > 1 && path[0] == "props":
		q["props."+path[1]] = true
	case len(path) > 0:
		q[path[0]] = true
	}
}
