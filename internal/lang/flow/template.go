package flow

import (
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/data/sym"
)

// A Template is text in which {step.field} stands for that field's value.
type Template struct {
	Place
	Text string // as written
	File string // that holds the text, unless the graph does

	slots []slot
}

// A slot is a part of a template's text that is replaced.
type slot struct {
	start, end int
	name       string // empty for the backslash that keeps a slot as text
	field      *Field
	// optional is written {step.field?}, and says that the author expects the
	// field to be absent at times.
	optional bool
}

// scan finds the slots. Braces around anything but a field's name are text, so
// that a prompt can hold JSON or code as it is.
func (t *Template) scan(fields map[string]*Field, steps map[string]*Step) {
	open := -1
	for i := range len(t.Text) {
		switch c := t.Text[i]; {
		case c == '{':
			open = i
		case c == '}' && open >= 0:
			name, optional := strings.CutSuffix(strings.TrimSpace(t.Text[open+1:i]), "?")
			switch {
			case fields[name] == nil && !looksLikeField(name) && !looksOwned(name, steps):
			case strings.HasSuffix(t.Text[:open], `\`):
				t.slots = append(t.slots, slot{start: open - 1, end: open})
			default:
				t.slots = append(t.slots, slot{open, i + 1, name, fields[name], optional})
			}
			open = -1
		}
	}
}

// looksLikeField reports whether name is two or more words joined by dots.
func looksLikeField(name string) bool {
	for word := range strings.SplitSeq(name, ".") {
		if word == "" {
			return false
		}
		for i, r := range word {
			if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && r != '-') {
				return false
			}
		}
	}
	return strings.Contains(name, ".")
}

// looksOwned reports whether name is words that follow the name of a step or the
// props. Those names may hold spaces, and a slip in one must not become text.
func looksOwned(name string, steps map[string]*Step) bool {
	owner, field, _ := strings.Cut(name, ".")
	return (owner == propsName || steps[owner] != nil) && looksLikeField("_."+strings.ReplaceAll(field, " ", "-"))
}

// fill returns the text with each field's value in place.
func (t *Template) fill(text func(*Field) sym.Value) sym.Value {
	if len(t.slots) == 0 {
		return sym.Of(t.Text)
	}
	var b sym.Builder
	from := 0
	for _, s := range t.slots {
		b.WriteString(t.Text[from:s.start])
		if s.field != nil {
			b.Write(text(s.field))
		}
		from = s.end
	}
	b.WriteString(t.Text[from:])
	return b.Text()
}

// templates returns every text of a step that can read fields.
func (s *Step) templates() []*Template {
	templates := []*Template{&s.Prompt, &s.Question, &s.Stdin}
	for i := range s.Args {
		templates = append(templates, &s.Args[i])
	}
	return templates
}
