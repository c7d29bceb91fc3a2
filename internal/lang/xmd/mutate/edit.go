package mutate

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// These render nothing, and stand in where a plain deletion would change how the
// text around it is read.
const (
	emptyElement = "<If condition={false} />"
	emptyHole    = "{meta.dropped}"
)

func edit(span syntax.Span, text string) workflow.Edit {
	return workflow.Edit{Start: span.Start, End: span.End, With: text}
}

func inserting(at int, text string) workflow.Edit {
	return workflow.Edit{Start: at, End: at, With: text}
}

// siblings is one node among the children of its parent.
type siblings struct {
	nodes []syntax.Node
	index int
}

// text returns the text node at an offset from this one, or "".
func (s siblings) text(offset int) string {
	if i := s.index + offset; i >= 0 && i < len(s.nodes) {
		if t, ok := s.nodes[i].(*syntax.Text); ok {
			return t.Text
		}
	}
	return ""
}

// removing returns the edit that takes out an element or a block. The texts on
// either side then become one, which is healed as a whole.
func (m *mutator) removing(s siblings) workflow.Edit {
	span, before, after := s.nodes[s.index].Bytes(), s.text(-1), s.text(1)
	if len(s.nodes) > 1 && m.joinsCleanly(span) && heal.Heal(before+after) == heal.Heal(before)+heal.Heal(after) {
		return edit(span, "")
	}
	if strings.HasSuffix(m.doc.Source(span), "\n") {
		return edit(span, emptyElement+"\n") // a fence may follow
	}
	return edit(span, emptyElement)
}

// joinsCleanly reports whether what is on either side of a span can meet without
// making a tag, a hole, an escape, a fence or a longer run of backticks.
func (m *mutator) joinsCleanly(span syntax.Span) bool {
	before, after := m.doc.File.Text[:span.Start], m.doc.File.Text[span.End:]
	word := strings.TrimRightFunc(before, func(r rune) bool {
		return r == '.' || r == '/' || syntax.IsIdentifier("_"+string(r))
	})
	return !endsInAny(before, "`~\\") && !endsInAny(word, "{<") && !startsWithAny(strings.TrimLeft(after, " "), "`~")
}

func endsInAny(s, chars string) bool     { return s != "" && strings.IndexByte(chars, s[len(s)-1]) >= 0 }
func startsWithAny(s, chars string) bool { return s != "" && strings.IndexByte(chars, s[0]) >= 0 }

// cutting returns the edit after which a text renders as it did, less one hole.
func (m *mutator) cutting(t *syntax.Text, hole syntax.Hole) (workflow.Edit, bool) {
	before, after := t.Text[:hole.Start-t.Start], t.Text[hole.End-t.Start:]
	healed, written := heal.Heal(t.Text), m.doc.Source(hole.Span)
	fits := func(filler string) bool {
		edited := heal.Heal(before + filler + after)
		// Healing may put escapes before the hole, but never takes anything away there.
		for at := len(before); at+len(written) <= len(healed); at++ {
			if strings.HasPrefix(healed[at:], written) && edited == healed[:at]+filler+healed[at+len(written):] {
				return true
			}
		}
		return false
	}
	if before+after != "" && m.joinsCleanly(hole.Span) && fits("") {
		return edit(hole.Span, ""), true
	}
	return edit(hole.Span, emptyHole), fits(emptyHole)
}

// prefixing returns the edit that starts an element's content with a word.
func prefixing(e *syntax.Element, word string) workflow.Edit {
	first := siblings{e.Children, -1}.text(1)
	if heal.Heal("/word "+first) == "/word "+heal.Heal(first) {
		return inserting(e.Inner.Start, word+" ")
	}
	return inserting(e.Inner.Start, word+" "+emptyElement)
}

// setting returns the edits that give an element an attribute, written as in
// name="value", in place of any of that name. With no value they only remove.
func (m *mutator) setting(e *syntax.Element, name, value string) (edits []workflow.Edit) {
	for _, a := range e.Attrs {
		if a.Name == name {
			start := len(strings.TrimRight(m.doc.File.Text[:a.Start], " \t\n"))
			edits = append(edits, edit(syntax.Span{Start: start, End: a.End}, ""))
		}
	}
	switch {
	case value == "":
	case len(edits) > 0:
		edits[0].With = m.doc.File.Text[edits[0].Start:firstAttr(e, name).Start] + name + "=" + value
	default:
		edits = append(edits, inserting(e.Start+len("<")+len(e.Name), " "+name+"="+value))
	}
	return edits
}

func firstAttr(e *syntax.Element, name string) *syntax.Attr {
	return e.Attrs[slices.IndexFunc(e.Attrs, func(a *syntax.Attr) bool { return a.Name == name })]
}

// written returns an attribute's value with its quotes or braces.
func (m *mutator) written(a *syntax.Attr) string {
	_, value, _ := strings.Cut(m.doc.Source(a.Span), "=")
	return strings.TrimSpace(value)
}
