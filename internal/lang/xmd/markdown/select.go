package markdown

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Select is [CompileSelector] followed by [Selector.Select].
func Select(text, selector string) (string, error) {
	s, err := CompileSelector(selector)
	if err != nil {
		return "", err
	}
	return s.Select(text)
}

// A Selector is a CSS selector over mdast's node types and fields, such as
// code[lang=json]. It is immutable, and safe for concurrent use.
type Selector struct {
	chains []chain
	// codeOnly spares the usual selector the cost of parsing inline markup.
	codeOnly bool
}

// Select returns the content of the first node of text that s matches: the
// literal value of a node that has one, or else its plain text. With no match it
// returns text itself. It fails only for text that is past a limit.
func (s *Selector) Select(text string) (string, error) {
	t, err := parse(text, !s.codeOnly)
	if err != nil {
		return "", err
	}
	if i := slices.Index(t.matchAny(s.chains), true); i >= 0 {
		return t[i].text(true), nil
	}
	return text, nil
}

// A chain is a run of steps, as in "list > listItem code".
type chain []step

type step struct {
	// combinator ties the step to the one before: ' ', '>', '+' or '~'.
	combinator byte
	tests      []test
}

// A test unmarks the nodes that fail it. Selectors work on all the nodes of a
// tree at once, so that each costs one pass however they are nested.
type test func(t tree, marks []bool)

func each(passes func(*node) bool) test {
	return func(t tree, marks []bool) {
		for i, n := range t {
			marks[i] = marks[i] && passes(n)
		}
	}
}

func (t tree) filter(marks []bool, s step) []bool {
	for _, test := range s.tests {
		test(t, marks)
	}
	return marks
}

func (t tree) markAll() []bool { return slices.Repeat([]bool{true}, len(t)) }

// matchAny marks the nodes at which some chain ends.
func (t tree) matchAny(chains []chain) []bool {
	found := make([]bool, len(t))
	for _, c := range chains {
		marks := t.filter(t.markAll(), c[0])
		for _, s := range c[1:] {
			marks = t.filter(t.forward(marks, s.combinator), s)
		}
		union(found, marks)
	}
	return found
}

// leadToAny marks the nodes from which some chain can start, as :has asks.
func (t tree) leadToAny(chains []chain) []bool {
	found := make([]bool, len(t))
	for _, c := range chains {
		marks := t.markAll()
		for _, s := range slices.Backward(c) {
			marks = t.backward(t.filter(marks, s), s.combinator)
		}
		union(found, marks)
	}
	return found
}

func union(into, marks []bool) {
	for i, marked := range marks {
		into[i] = into[i] || marked
	}
}

// via returns the node that a combinator reaches n from, and whether it also
// reaches n from wherever it reaches that node from.
func (n *node) via(combinator byte) (from *node, onwards bool) {
	if combinator == '+' || combinator == '~' {
		return n.prev, combinator == '~'
	}
	return n.parent, combinator == ' '
}

// forward marks the nodes that a combinator reaches from the marked ones.
func (t tree) forward(marks []bool, combinator byte) []bool {
	next := make([]bool, len(t))
	for i, n := range t {
		if from, onwards := n.via(combinator); from != nil {
			next[i] = marks[from.id] || onwards && next[from.id]
		}
	}
	return next
}

// backward marks the nodes from which a combinator reaches a marked one.
func (t tree) backward(marks []bool, combinator byte) []bool {
	next := make([]bool, len(t))
	for i, n := range slices.Backward(t) {
		if from, onwards := n.via(combinator); from != nil && (marks[i] || onwards && next[i]) {
			next[from.id] = true
		}
	}
	return next
}

// attributeTest compares as xmd does: the operators that look inside a value
// apply to strings only, and always heed its case.
func attributeTest(name, operator, want string, anyCase bool) test {
	if anyCase {
		want = strings.ToLower(want)
	}
	return each(func(n *node) bool {
		v := n.attribute(name)
		text, isText := v.(string)
		switch {
		case v == nil || operator == "|=":
			return false
		case operator == "":
			return true
		case operator == "^=":
			return isText && strings.HasPrefix(text, want)
		case operator == "$=":
			return isText && strings.HasSuffix(text, want)
		case operator == "*=":
			return isText && strings.Contains(text, want)
		case anyCase:
			return strings.ToLower(value.String(v)) == want
		}
		return value.String(v) == want
	})
}

// A formula holds for the numbers a*n+b, for n from 0 up.
type formula struct{ a, b int }

func (f formula) holds(place int) bool {
	if f.a == 0 {
		return place == f.b
	}
	return (place-f.b)%f.a == 0 && (place-f.b)/f.a >= 0
}

// placeTest serves the pseudo-classes that count siblings.
func placeTest(f formula, fromEnd, ofType bool) test {
	return each(func(n *node) bool {
		r := n.amongAll
		if ofType {
			r = n.amongKind
		}
		if fromEnd {
			return n.parent != nil && f.holds(r.fromEnd)
		}
		return n.parent != nil && f.holds(r.fromStart)
	})
}
