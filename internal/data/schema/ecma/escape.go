package ecma

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2"
)

// Members of Go character classes.
const (
	everything = `\x00-\x{10FFFF}`
	space      = `\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	notSpace   = `\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

func literal(r rune) string { return fmt.Sprintf(`\x{%X}`, r) }

// atomEscape reads what follows a backslash outside a class.
func (t *translator) atomEscape() string {
	const backreference = "(?:)"
	if t.accept("k") {
		if !t.accept("<") {
			t.fail("Invalid named reference")
		}
		t.exact, t.referenced = false, append(t.referenced, t.groupName())
		return backreference
	}
	if !strings.HasPrefix(t.rest, "0") {
		if group, ok := t.decimal(); ok {
			t.exact, t.highestReference = false, max(t.highestReference, group)
			return backreference
		}
	}
	r, set := t.escape()
	if set != "" {
		return "[" + set + "]"
	}
	return literal(r)
}

// escape reads the escapes that mean the same inside a class and outside.
func (t *translator) escape() (r rune, set string) {
	if t.rest == "" {
		t.fail(`\ at end of pattern`)
	}
	switch r = t.next(); r {
	case 'd', 'D', 'w', 'W':
		return 0, `\` + string(r)
	case 's':
		return 0, space
	case 'S':
		return 0, notSpace
	case 'p', 'P':
		return 0, t.property(r)
	}
	return t.characterEscape(r), ""
}

func (t *translator) characterEscape(r rune) rune {
	if i := strings.IndexRune("fnrtv", r); i >= 0 {
		return rune("\f\n\r\t\v"[i])
	}
	switch r {
	case '0':
		if _, more := t.decimal(); more {
			t.fail("Invalid decimal escape")
		}
		return 0
	case '1', '2', '3', '4', '5', '6', '7':
		t.fail("Invalid decimal escape")
	case 'c':
		letter := t.next()
		if letter > unicode.MaxASCII || !unicode.IsLetter(letter) {
			t.fail("Invalid Unicode escape")
		}
		return letter % 32
	case 'x':
		return t.hex(2, "Invalid escape")
	case 'u':
		return t.unicodeEscape()
	}
	if !strings.ContainsRune(`^$\.*+?()[]{}|/`, r) {
		t.fail("Invalid escape")
	}
	return r
}

const hexDigits = "0123456789abcdefABCDEF"

func (t *translator) hex(width int, fault string) rune {
	digits := t.span(hexDigits, width)
	if len(digits) < width {
		t.fail(fault)
	}
	n, _ := strconv.ParseInt(digits, 16, 32)
	return rune(n)
}

func (t *translator) unicodeEscape() rune {
	const fault = "Invalid Unicode escape"
	if t.accept("{") {
		n, err := strconv.ParseInt(t.span(hexDigits, len(t.rest)), 16, 32)
		if err != nil || n > unicode.MaxRune || !t.accept("}") {
			t.fail(fault)
		}
		return rune(n)
	}
	r := t.hex(4, fault)
	if ahead := *t; ahead.accept(`\u`) {
		if pair := utf16.DecodeRune(r, ahead.hex(4, fault)); pair != unicode.ReplacementChar {
			t.rest = ahead.rest
			return pair
		}
	}
	return r
}

// property reads \p{…} or \P{…}. Only regexp2 knows JavaScript's names exactly.
func (t *translator) property(letter rune) string {
	t.exact = false
	opened := t.accept("{")
	name, rest, closed := strings.Cut(t.rest, "}")
	t.rest = rest
	if _, err := regexp2.Compile(`\p{`+name+`}`, regexp2.ECMAScript|regexp2.Unicode); err != nil || !opened || !closed {
		t.fail("Invalid property name")
	}
	if set := `\` + string(letter) + "{" + name[strings.IndexByte(name, '=')+1:] + "}"; goKnows(set) {
		return set
	}
	return everything
}
