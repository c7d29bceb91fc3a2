package markdown

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxSelector is the size in bytes of the longest selector.
const MaxSelector = 1024

const cssSpace = " \t\n\r\f"

// CompileSelector reads a list of selectors. It knows node types, *, attribute
// tests, the four combinators, :is, :not, :has, :root, :scope, :empty, :blank
// and the pseudo-classes that count siblings.
func CompileSelector(selector string) (*Selector, error) {
	if len(selector) > MaxSelector {
		return nil, fmt.Errorf("the selector is longer than the limit of %d bytes", MaxSelector)
	}
	p := &selectorParser{source: selector, rest: selector}
	s := &Selector{chains: p.list()}
	if p.rest != "" {
		p.expected("a combinator, a comma or the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	s.codeOnly = strings.HasPrefix(selector+"[", "code[") && len(s.chains) == 1 && len(s.chains[0]) == 1
	return s, nil
}

// A selectorParser drops the rest of its input at the first error.
type selectorParser struct {
	source, rest string
	within       string // the innermost of is, not and has
	err          error
}

func (p *selectorParser) fail(reason string) {
	if p.err == nil {
		at := utf8.RuneCountInString(p.source[:len(p.source)-len(p.rest)]) + 1
		p.err = fmt.Errorf("invalid selector %q at character %d: %s", p.source, at, reason)
	}
	p.rest = ""
}

func (p *selectorParser) expected(what string) { p.fail("expected " + what) }

func (p *selectorParser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *selectorParser) need(token string) {
	if !p.take(token) {
		p.expected(strconv.Quote(token))
	}
}

func (p *selectorParser) space() bool {
	before := len(p.rest)
	p.rest = strings.TrimLeft(p.rest, cssSpace)
	return len(p.rest) < before
}

// list reads chains between commas.
func (p *selectorParser) list() (chains []chain) {
	for more := true; more; more = p.take(",") {
		p.space()
		combinator := byte(' ')
		if p.within == "has" && p.combinator() != 0 {
			combinator = '>' // xmd reads + and ~ so too
		}
		var c chain
		for ; combinator != 0; combinator = p.combinator() {
			c = append(c, step{combinator, p.compound()})
		}
		chains = append(chains, c)
	}
	return chains
}

// combinator returns 0 at the end of a chain.
func (p *selectorParser) combinator() byte {
	spaced := p.space()
	for _, sign := range []string{">", "+", "~"} {
		if p.take(sign) {
			p.space()
			return sign[0]
		}
	}
	if spaced && p.rest != "" && p.rest[0] != ',' && p.rest[0] != ')' {
		return ' '
	}
	return 0
}

func (p *selectorParser) compound() (tests []test) {
	universal := p.take("*")
	if !universal {
		if kind := p.name(); kind != "" {
			tests = append(tests, each(func(n *node) bool { return n.kind == kind }))
		}
	}
	for {
		switch {
		case p.take("["):
			tests = append(tests, p.attribute())
		case p.take(":"):
			tests = append(tests, p.pseudoClass()...)
		case strings.IndexAny(p.rest, ".#") == 0:
			p.fail("Markdown has no classes or ids; test a field, as in code[lang=json]")
		default:
			if !universal && tests == nil {
				p.expected("a node type, such as code or paragraph")
			}
			return tests
		}
	}
}

func (p *selectorParser) name() string {
	return p.until(func(c byte) bool {
		return c < utf8.RuneSelf && c != '-' && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	})
}

// until reads text, with CSS's escapes, up to a byte that stops it.
func (p *selectorParser) until(stops func(byte) bool) string {
	var b strings.Builder
	for p.rest != "" {
		if p.take(`\`) {
			b.WriteRune(p.escape())
			continue
		}
		if stops(p.rest[0]) {
			break
		}
		b.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	return b.String()
}

func (p *selectorParser) escape() rune {
	digits := min(6, len(p.rest)-len(strings.TrimLeft(p.rest, "0123456789abcdefABCDEF")))
	if code, err := strconv.ParseInt(p.rest[:digits], 16, 32); err == nil {
		p.rest = strings.TrimPrefix(p.rest[digits:], " ")
		return rune(code)
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *selectorParser) attribute() test {
	p.space()
	name := p.name()
	if name == "" {
		p.expected("a field's name")
	}
	p.space()
	for _, operator := range []string{"=", "^=", "$=", "*=", "~=", "|="} {
		if p.take(operator) {
			want := p.attributeValue()
			anyCase := p.take("i") || p.take("I")
			_ = anyCase || p.take("s") || p.take("S")
			p.space()
			p.need("]")
			return attributeTest(name, operator, want, anyCase)
		}
	}
	p.need("]")
	return attributeTest(name, "", "", false)
}

func (p *selectorParser) attributeValue() string {
	p.space()
	defer p.space()
	for _, quote := range []string{`"`, `'`} {
		if p.take(quote) {
			defer p.need(quote)
			return p.until(func(c byte) bool { return c == quote[0] })
		}
	}
	if strings.IndexAny(strings.TrimPrefix(p.rest, "-"), "0123456789") == 0 {
		p.fail("put a number in quotes, as in heading[depth='2']")
	}
	word := p.name()
	if word == "" {
		p.expected("a word, or text in quotes")
	}
	return word
}

func (p *selectorParser) pseudoClass() []test {
	start := p.rest
	name := p.name()
	switch name {
	case "root", "scope":
		alone := p.within == "is" || p.within == "not"
		return []test{each(func(n *node) bool { return alone || n.parent == nil })}
	case "empty", "blank":
		return []test{each(func(n *node) bool { return len(n.children) == 0 && n.attribute("value") == nil })}
	case "is", "not", "has":
		return []test{p.nested(name)}
	case "first-child", "first-of-type", "last-child", "last-of-type":
		return []test{placeTest(formula{0, 1}, strings.HasPrefix(name, "last"), strings.HasSuffix(name, "type"))}
	case "only-child", "only-of-type":
		ofType := strings.HasSuffix(name, "type")
		return []test{placeTest(formula{0, 1}, false, ofType), placeTest(formula{0, 1}, true, ofType)}
	case "nth-child", "nth-of-type", "nth-last-child", "nth-last-of-type":
		return []test{placeTest(p.formula(), strings.Contains(name, "last"), strings.HasSuffix(name, "type"))}
	}
	p.rest = start
	p.expected("a pseudo-class, such as first-child, nth-of-type, not or has")
	return nil
}

// nested reads the argument of :is, :not or :has. Unlike CSS, xmd shows the first
// two a node as if it were a root, so that no combinator can reach it.
func (p *selectorParser) nested(name string) test {
	outer := p.within
	p.within = name
	p.need("(")
	chains := p.list()
	p.need(")")
	p.within = outer
	match := tree.leadToAny
	if name != "has" {
		match = tree.matchAny
		chains = slices.DeleteFunc(chains, func(c chain) bool { return len(c) > 1 })
	}
	return func(t tree, marks []bool) {
		for i, matched := range match(t, chains) {
			marks[i] = marks[i] && matched != (name == "not")
		}
	}
}

func (p *selectorParser) formula() formula {
	p.need("(")
	written, _, _ := strings.Cut(p.rest, ")")
	f, ok := parseFormula(strings.ToLower(strings.Join(strings.Fields(written), "")))
	if !ok {
		p.expected("a formula, such as 2, even or 2n+1")
	}
	p.take(written)
	p.need(")")
	return f
}

func parseFormula(s string) (formula, bool) {
	switch s {
	case "even":
		return formula{2, 0}, true
	case "odd":
		return formula{2, 1}, true
	}
	a, b, hasN := strings.Cut(s, "n")
	switch {
	case !hasN:
		a, b = "0", s
	case b == "":
		b = "0"
	case b[0] != '+' && b[0] != '-':
		return formula{}, false
	}
	if a == "" || a == "+" || a == "-" {
		a += "1"
	}
	step, errA := strconv.Atoi(a)
	offset, errB := strconv.Atoi(b)
	return formula{step, offset}, errA == nil && errB == nil
}
