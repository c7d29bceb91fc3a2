package template

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A match that has to go back on its choices, which only a repeated capture can
// cause, may compare maxWork bytes. Each choice counts as choiceWork of them.
const (
	maxWork    = 1 << 27
	choiceWork = 64
)

// A MismatchError says that a sound template does not describe a prompt.
type MismatchError struct{ Template, Prompt string }

func (e *MismatchError) Error() string {
	return "prompt did not match the active stage.\nexpected template: " + e.Template + "\nactual prompt: " + e.Prompt
}

// Match returns the captures of a prompt. lookup gives the value bound to a name
// with no dots; nil means that nothing is bound.
//
// A prompt that does not match gives a [*MismatchError]. Any other error is a
// fault of the template, and says nothing about the prompt.
func (t *Template) Match(prompt string, lookup func(name string) (value.Value, bool)) (*value.Object, error) {
	m := matcher{Template: t, taken: make([]string, len(t.captures))}
	for _, p := range t.parts {
		if p.kind != binding {
			m.fixed = append(m.fixed, p.text)
			continue
		}
		text, ok := resolve(p.text, lookup)
		if !ok {
			return nil, fmt.Errorf(`template "%s" references "{%s}", which is not a bound string value — `+
				"an unresolved binding is a configuration error, never an implicit capture", t.source, p.text)
		}
		m.fixed = append(m.fixed, text)
	}
	switch {
	case m.match(0, prompt):
	case m.work > maxWork:
		return nil, fmt.Errorf(`template "%s" can split this prompt in too many ways to try; `+
			"put more literal text around its repeated captures", t.source)
	default:
		return nil, &MismatchError{t.source, prompt}
	}
	captures := value.NewObject(len(t.captures))
	for i, c := range t.captures {
		captures.Set(c.name, m.taken[i])
	}
	return captures, nil
}

func resolve(path string, lookup func(string) (value.Value, bool)) (string, bool) {
	if lookup == nil {
		return "", false
	}
	keys := strings.Split(path, ".")
	v, _ := lookup(keys[0])
	text, ok := value.At(v, keys[1:]...).(string)
	return text, ok
}

type matcher struct {
	*Template
	fixed []string // the text of each literal and binding, by part
	taken []string // by capture
	work  int
}

// match reports whether the parts from i on describe all of text.
func (m *matcher) match(i int, text string) bool {
	text, i, ok := m.skipKnown(i, text)
	switch {
	case !ok:
		return false
	case i == len(m.parts):
		return text == ""
	case i == len(m.parts)-1:
		m.taken[m.parts[i].capture] = text
		return text != ""
	}
	this, delimiter := m.parts[i].capture, m.fixed[i+1]
	for end := 1; end < len(text) && m.work <= maxWork; end++ {
		n := strings.Index(text[end:], delimiter)
		if n < 0 {
			m.work += len(text) - end
			return false
		}
		end += n
		m.work += n + choiceWork
		m.taken[this] = text[:end]
		rest, next, ok := m.skipKnown(i+1, text[end:])
		if !ok {
			continue
		}
		if m.match(next, rest) {
			return true
		}
		// If the next capture is free to take any text, a longer choice here
		// would only leave it fewer ends to choose from.
		if !m.captures[this].repeated && next < len(m.parts) && !m.captures[m.parts[next].capture].repeated {
			return false
		}
	}
	return false
}

// skipKnown matches the parts from i whose text is known, up to the next open capture.
func (m *matcher) skipKnown(i int, text string) (rest string, next int, ok bool) {
	for ; i < len(m.parts) && m.parts[i].kind != firstUse; i++ {
		known := m.fixed[i]
		if m.parts[i].kind == laterUse {
			known = m.taken[m.parts[i].capture]
		}
		m.work += min(len(known), len(text))/16 + 1 // comparing is far quicker than searching
		if text, ok = strings.CutPrefix(text, known); !ok {
			return "", i, false
		}
	}
	return text, i, true
}
