// Package template matches prompts against the templates of <WhenPrompt> and <Answer>.
//
// A template describes a whole prompt. {?name} takes one or more characters, as
// few as it can, and the same text wherever it is repeated. {name.path} stands
// for a bound string. All else is literal.
package template

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// MaxHoles is the most captures and bindings that a template may have.
const MaxHoles = 10_000

// A Template is immutable, and safe for concurrent use.
type Template struct {
	source   string
	parts    []part
	captures []capture // in order of first use
}

type capture struct {
	name     string
	repeated bool
}

type kind uint8

const (
	literal kind = iota
	binding
	firstUse // of a capture
	laterUse
)

type part struct {
	kind    kind
	text    string // a literal's text, or a binding's path
	capture int
}

// Parse reads a template. Its errors have xmd's wording.
func Parse(source string) (*Template, error) {
	t := &Template{source: source}
	numbers := map[string]int{}
	done, holes := 0, 0
	for i := 0; i < len(source); i++ {
		if source[i] != '{' {
			continue
		}
		isCapture := strings.HasPrefix(source[i:], "{?")
		name, size := hole(source[i:], isCapture)
		if size == 0 && isCapture {
			return nil, fmt.Errorf(`malformed capture hole at position %d: "%s"`, value.Length(source[:i]), source)
		}
		if size == 0 {
			continue
		}
		if holes++; holes > MaxHoles {
			return nil, fmt.Errorf("the template has more holes than the limit of %d", MaxHoles)
		}
		if done < i {
			t.parts = append(t.parts, part{kind: literal, text: source[done:i]})
		} else if err := t.checkAdjacent(isCapture); err != nil {
			return nil, err
		}
		t.addHole(name, isCapture, numbers)
		done = i + size
	}
	if done < len(source) {
		t.parts = append(t.parts, part{kind: literal, text: source[done:]})
	}
	return t, nil
}

// hole returns the name in the hole that s starts with and the hole's size, or 0.
func hole(s string, isCapture bool) (name string, size int) {
	start := len("{")
	if isCapture {
		start = len("{?")
	}
	fresh := true // at the start of an identifier
	for i := start; i < len(s); i++ {
		switch c := s[i]; {
		case c == '_' || c == '$' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z':
			fresh = false
		case fresh:
			return "", 0
		case c == '}':
			return s[start:i], i + 1
		case c == '.' && !isCapture:
			fresh = true
		case c < '0' || c > '9':
			return "", 0
		}
	}
	return "", 0
}

// checkAdjacent judges a hole that has no literal text before it.
func (t *Template) checkAdjacent(isCapture bool) error {
	switch {
	case len(t.parts) == 0:
		return nil
	case isCapture:
		return fmt.Errorf(`adjacent capture holes without literal text between them are ambiguous: "%s"`, t.source)
	case t.parts[len(t.parts)-1].kind != binding:
		return fmt.Errorf(`a capture hole directly followed by another hole is ambiguous: "%s"`, t.source)
	}
	return nil
}

func (t *Template) addHole(name string, isCapture bool, numbers map[string]int) {
	switch number, seen := numbers[name]; {
	case !isCapture:
		t.parts = append(t.parts, part{kind: binding, text: name})
	case seen:
		t.captures[number].repeated = true
		t.parts = append(t.parts, part{kind: laterUse, capture: number})
	default:
		numbers[name] = len(t.captures)
		t.parts = append(t.parts, part{kind: firstUse, capture: len(t.captures)})
		t.captures = append(t.captures, capture{name: name})
	}
}

// String returns the template as it was written.
func (t *Template) String() string { return t.source }

// Bindings returns the dotted path of each binding that the template reads.
func (t *Template) Bindings() []string {
	var paths []string
	for _, p := range t.parts {
		if p.kind == binding {
			paths = append(paths, p.text)
		}
	}
	return paths
}
