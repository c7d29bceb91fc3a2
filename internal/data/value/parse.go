package value

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// MaxDepth is how many arrays and objects [Parse] lets nest in one another.
const MaxDepth = 1000

// Parse is JSON.parse. It fails with a [*SyntaxError] or a [*LimitError].
// Strings in the result share memory with text.
func Parse(text string) (Value, error) {
	p := parser{text: text}
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if p.skipSpace(); p.at < len(text) {
		return nil, p.located("Unexpected non-whitespace character after JSON")
	}
	return v, nil
}

type parser struct {
	text string
	at   int
}

// peek returns the next byte, or at the end 0, which no rule accepts.
func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = p.peek() {
		p.at++
	}
}

// accept consumes c if it is next after any white space.
func (p *parser) accept(c byte) bool {
	if p.skipSpace(); p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) value(depth int) (Value, error) {
	p.skipSpace()
	switch c := p.peek(); {
	case c == '"':
		p.at++
		return p.string()
	case (c == '{' || c == '[') && depth == MaxDepth:
		return nil, &LimitError{}
	case c == '{':
		return p.object(depth + 1)
	case c == '[':
		return p.array(depth + 1)
	case c == 't':
		return true, p.word("true")
	case c == 'f':
		return false, p.word("false")
	case c == 'n':
		return nil, p.word("null")
	case c == '-' || isDigit(c):
		return p.number()
	}
	return nil, p.unexpected()
}

func (p *parser) word(word string) error {
	for i := range len(word) {
		if p.peek() != word[i] {
			return p.unexpected()
		}
		p.at++
	}
	return nil
}

// typicalSize members are gathered on the stack, so that most containers are
// allocated once and at their exact size.
const typicalSize = 8

func (p *parser) object(depth int) (Value, error) {
	p.at++
	if p.accept('}') {
		return &Object{}, nil
	}
	fields := make([]field, 0, typicalSize)
	for expected := "Expected property name or '}'"; ; expected = "Expected double-quoted property name" {
		if !p.accept('"') {
			return nil, p.fail(expected)
		}
		f, err := p.field(depth)
		if err != nil {
			return nil, err
		}
		if fields = append(fields, f); !p.accept(',') {
			break
		}
	}
	if !p.accept('}') {
		return nil, p.fail("Expected ',' or '}' after property value")
	}
	o := NewObject(len(fields))
	for _, f := range fields {
		o.Set(f.key, f.value)
	}
	return o, nil
}

func (p *parser) field(depth int) (field, error) {
	key, err := p.string()
	if err != nil {
		return field{}, err
	}
	if !p.accept(':') {
		return field{}, p.fail("Expected ':' after property name")
	}
	v, err := p.value(depth)
	return field{key, v}, err
}

func (p *parser) array(depth int) (Value, error) {
	p.at++
	if p.accept(']') {
		return &Array{}, nil
	}
	items := make([]Value, 0, typicalSize)
	for more := true; more; more = p.accept(',') {
		v, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, v)
	}
	if !p.accept(']') {
		return nil, p.fail("Expected ',' or ']' after array element")
	}
	exact := make([]Value, len(items))
	copy(exact, items)
	return &Array{Items: exact}, nil
}

func (p *parser) number() (Value, error) {
	start := p.at
	if p.peek() == '-' {
		p.at++
	}
	if p.peek() == '0' {
		if p.at++; isDigit(p.peek()) {
			return nil, p.unexpected()
		}
	} else if !p.digits() {
		return nil, p.fail("No number after minus sign")
	}
	if p.peek() == '.' {
		if p.at++; !p.digits() {
			return nil, p.fail("Unterminated fractional number")
		}
	}
	if c := p.peek(); c == 'e' || c == 'E' {
		if p.at++; p.peek() == '+' || p.peek() == '-' {
			p.at++
		}
		if !p.digits() {
			return nil, p.fail("Exponent part is missing a number")
		}
	}
	f, _ := strconv.ParseFloat(p.text[start:p.at], 64) // out of range is ±Inf, as in JavaScript
	return f, nil
}

func (p *parser) digits() bool {
	start := p.at
	for isDigit(p.peek()) {
		p.at++
	}
	return p.at > start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// string reads from just after an opening quote.
func (p *parser) string() (string, error) {
	run := p.plainRun()
	if p.peek() != '"' {
		return p.escapedString(run)
	}
	p.at++
	return run, nil
}

// escapedString reads the rest of a string that begins with run.
func (p *parser) escapedString(run string) (string, error) {
	decoded := append(make([]byte, 0, 256), run...)
	for p.peek() == '\\' {
		unit, err := p.escape()
		if err != nil {
			return "", err
		}
		decoded = appendText(appendUnit(decoded, unit), p.plainRun())
	}
	switch {
	case p.at == len(p.text):
		return "", p.fail("Unterminated string")
	case p.peek() != '"':
		return "", p.fail("Bad control character in string literal")
	}
	p.at++
	return string(decoded), nil
}

// plainRun reads the bytes that stand for themselves in a string.
func (p *parser) plainRun() string {
	rest, n := p.text[p.at:], 0
	for n < len(rest) && rest[n] != '"' && rest[n] != '\\' && rest[n] >= ' ' {
		n++
	}
	p.at += n
	return rest[:n]
}

// The characters that have a one-letter escape, and those letters.
const (
	escapable     = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// escape reads from a backslash and returns the UTF-16 unit that it spells.
func (p *parser) escape() (rune, error) {
	p.at++
	if i := strings.IndexByte(escapeLetters, p.peek()); i >= 0 {
		p.at++
		return rune(escapable[i]), nil
	}
	if p.peek() != 'u' {
		// V8 looks escapes up in a Latin-1 table and has no wording for the rest.
		if r, size := DecodeRune(p.text[p.at:]); size == 0 || r > 0xFF {
			return 0, p.unexpected()
		}
		return 0, p.fail("Bad escaped character")
	}
	var unit rune
	for range 4 {
		p.at++
		digit := strings.IndexByte("0123456789abcdefABCDEF", p.peek())
		if digit < 0 {
			return 0, p.fail("Bad Unicode escape")
		}
		if digit > 15 {
			digit -= 6
		}
		unit = unit<<4 | rune(digit)
	}
	p.at++
	return unit, nil
}

// appendText appends s, whose first character may complete a surrogate pair.
func appendText(b []byte, s string) []byte {
	if r, size := DecodeRune(s); utf16.IsSurrogate(r) {
		b, s = appendUnit(b, r), s[size:]
	}
	return append(b, s...)
}
