package mutate

import (
	"regexp"
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// reword changes each sentence of a span in turn. The ranges to keep count from its start.
func (m *mutator) reword(span syntax.Span, keep [][]int, at place) {
	for _, r := range workflow.Rewordings(m.doc.Source(span), keep) {
		sentence := syntax.Span{Start: span.Start + r.Start, End: span.Start + r.End}
		m.add(workflow.Reword, at, sentence.Start, r.Original, r.Replacement, edit(sentence, r.With))
	}
}

func holesIn(text string) (ranges [][]int) {
	for hole := range syntax.Holes(text) {
		ranges = append(ranges, []int{hole.Start, hole.End})
	}
	return ranges
}

// holdsWording reports whether a <Let> binds words for a prompt or a question, and
// not data, such as a schema, that one only prints.
func (m *mutator) holdsWording(let *syntax.Element) bool {
	return m.quoted[static.Literal(let, "as")] && let.Attr("select") == nil && !isJSON(m.doc.Source(let.Inner))
}

func isJSON(text string) bool {
	_, err := value.Parse(text)
	return err == nil
}

// rewordAttr rewords the text that an attribute spells out, if it has any.
func (m *mutator) rewordAttr(a *syntax.Attr, at place) {
	if s := m.script(a, at); s != nil {
		s.reword(s.Root)
	} else if a != nil && a.Form == syntax.Quoted && !isJSON(a.Source) {
		m.reword(a.Value, holesIn(a.Source), at)
	}
}

// rewordRest rewords a prompt's text attribute. A prompt or a question that then has
// no words of its own gets one more, which only a check of its whole text notices.
func (m *mutator) rewordRest(e *syntax.Element, at place) {
	var longer workflow.Edit
	switch text := e.Attr("text"); {
	case !e.SelfClosing:
		longer = prefixing(e, workflow.Filler)
	case text == nil:
		return
	case text.Form == syntax.Quoted:
		m.reword(text.Value, holesIn(text.Source), at)
		longer = inserting(text.Value.Start, workflow.Filler+" ")
	default:
		s := m.script(text, at)
		if s == nil {
			return
		}
		s.reword(s.Root)
		longer = edit(text.Value, `"`+workflow.Filler+` " + `+s.tight(s.Root))
	}
	for _, found := range slices.Backward(m.found) {
		if found.Pos.Compare(e.Pos) < 0 {
			break
		}
		if found.Operator == workflow.Reword {
			return
		}
	}
	m.add(workflow.Reword, at, e.Start, "the text", workflow.Filler+" and the text", longer)
}

var escapeSequence = regexp.MustCompile(`\\(?:u\{[[:xdigit:]]*\}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|.)`)

// reword rewords each literal that an expression joins into a text.
func (s *script) reword(n *expr.Node) {
	pieces := n.Kids
	switch _, isText := n.Value.(string); {
	case n.Kind == expr.Literal && isText && s.Text(n) != "":
		s.m.reword(s.span(n), escapeSequence.FindAllStringIndex(s.Text(n), -1), s.at)
		return
	case n.Kind == expr.Template && s.Text(n) != "":
		s.m.reword(s.span(n), append(escapeSequence.FindAllStringIndex(s.Text(n), -1), s.substitutions(n)...), s.at)
		return
	case n.Kind == expr.Conditional:
		pieces = n.Kids[1:]
	case n.Kind != expr.Binary || n.Op != "+":
		return
	}
	for _, piece := range pieces {
		s.reword(piece)
	}
}

// substitutions returns the ranges of a template's expressions, from its start.
func (s *script) substitutions(template *expr.Node) (ranges [][]int) {
	for i := 1; i < len(template.Kids); i += 2 {
		kid := template.Kids[i]
		if s.Text(kid) == "" { // its place is unknown
			return [][]int{{0, template.End - template.Start}}
		}
		ranges = append(ranges, []int{kid.Start - template.Start, kid.End - template.Start})
	}
	return ranges
}
