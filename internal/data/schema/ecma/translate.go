// Package ecma reads JavaScript regular expressions that have the u flag.
//
// That flag makes errors of much that other engines let pass, such as `\-` or a
// lone `{`, and a schema that production refuses must be refused here too.
package ecma

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Translate checks a pattern, with V8's words for a fault, and respells it for
// Go's regexp. Unless exact, the result only resembles the pattern: it lacks
// what Go cannot say, such as lookarounds and backreferences.
func Translate(pattern string) (translation string, exact bool, err error) {
	t := translator{rest: pattern, exact: true}
	translation = t.alternatives(0)
	if t.rest != "" {
		t.fail("Unmatched ')'")
	}
	for _, name := range t.referenced {
		if !slices.Contains(t.names, name) {
			t.fail("Invalid named capture referenced")
		}
	}
	if t.highestReference > t.groups {
		t.err = errors.New("Invalid escape")
	}
	return translation, t.exact, t.err
}

// Runes returns the characters of s, lone surrogates among them.
func Runes(s string) []rune {
	runes := make([]rune, 0, len(s))
	for s != "" {
		r, size := value.DecodeRune(s)
		runes, s = append(runes, r), s[size:]
	}
	return runes
}

type translator struct {
	rest             string
	exact            bool
	groups           int
	highestReference int
	names            []string
	referenced       []string
	err              error
}

// fail keeps the first fault and ends the reading.
func (t *translator) fail(reason string) {
	if t.err == nil {
		t.err, t.highestReference = errors.New(reason), 0
	}
	t.rest = ""
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := value.DecodeRune(t.rest)
	t.rest = t.rest[size:]
	return r
}

// span consumes the longest prefix of at most limit characters from set.
func (t *translator) span(set string, limit int) string {
	n := min(limit, len(t.rest)-len(strings.TrimLeft(t.rest, set)))
	span := t.rest[:n]
	t.rest = t.rest[n:]
	return span
}

// decimal reads a number that saturates, and reports whether there was one.
func (t *translator) decimal() (int, bool) {
	digits := t.span("0123456789", len(t.rest))
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n), digits != ""
}

func (t *translator) alternatives(depth int) string {
	if depth > value.MaxDepth {
		t.fail("Regular expression too large")
	}
	var b strings.Builder
	var passed []string // a name may recur in another alternative
	before := len(t.names)
	for t.rest != "" && t.rest[0] != ')' {
		if t.rest[0] == '|' {
			passed, t.names = append(passed, t.names[before:]...), t.names[:before]
		}
		b.WriteString(t.term(depth))
	}
	t.names = append(t.names, passed...)
	return b.String()
}

func (t *translator) term(depth int) string {
	for _, plain := range []string{"|", "^", "$", `\b`, `\B`} {
		if t.accept(plain) {
			return plain
		}
	}
	for _, lookaround := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if t.accept(lookaround) {
			t.exact = false
			if t.groupBody(depth); t.quantifier() != "" {
				t.fail("Invalid quantifier")
			}
			return ""
		}
	}
	atom := t.atom(depth)
	return atom + t.quantifier()
}

func (t *translator) atom(depth int) string {
	switch r := t.next(); r {
	case '.':
		return `[^\n\r\x{2028}\x{2029}]`
	case '(':
		return t.group(depth)
	case '[':
		return t.class()
	case '\\':
		return t.atomEscape()
	case '*', '+', '?':
		t.fail("Nothing to repeat")
	case '{':
		ahead := *t
		if ahead.bounds(); ahead.err == nil {
			t.fail("Nothing to repeat")
		}
		fallthrough
	case '}', ']':
		t.fail("Lone quantifier brackets")
	default:
		return literal(r)
	}
	return ""
}

func (t *translator) quantifier() string {
	quantifier := t.span("*+?", 1)
	if quantifier == "" && t.accept("{") {
		quantifier = t.interval()
	}
	if quantifier != "" {
		t.accept("?") // laziness does not change whether there is a match
	}
	return quantifier
}

// bounds reads the rest of {n}, {n,} or {n,m}.
func (t *translator) bounds() (least, most int, bounded bool) {
	least, ok := t.decimal()
	most, bounded = least, true
	if t.accept(",") {
		most, bounded = t.decimal()
	}
	if !ok || !t.accept("}") {
		t.fail("Incomplete quantifier")
	}
	return least, most, bounded
}

func (t *translator) interval() string {
	least, most, bounded := t.bounds()
	switch {
	case !bounded:
		return "{" + strconv.Itoa(least) + ",}"
	case most < least:
		t.fail("numbers out of order in {} quantifier")
	}
	const goLimit = 1000
	if most > goLimit {
		t.exact, most = false, max(least, goLimit)
	}
	return "{" + strconv.Itoa(least) + "," + strconv.Itoa(most) + "}"
}

func (t *translator) group(depth int) string {
	switch {
	case t.accept("?<"):
		name := t.groupName()
		if slices.Contains(t.names, name) {
			t.fail("Duplicate capture group name")
		}
		t.groups, t.names = t.groups+1, append(t.names, name)
	case t.accept("?"):
		if t.span("ims-", len(t.rest)) != "" {
			t.exact = false
		}
		if !t.accept(":") {
			t.fail("Invalid group")
		}
	default:
		t.groups++
	}
	return "(?:" + t.groupBody(depth) + ")"
}

func (t *translator) groupBody(depth int) string {
	body := t.alternatives(depth + 1)
	if !t.accept(")") {
		t.fail("Unterminated group")
	}
	return body
}

func (t *translator) groupName() string {
	name, rest, closed := strings.Cut(t.rest, ">")
	t.rest = rest
	valid := closed && name != ""
	for i, r := range name {
		valid = valid && (unicode.IsLetter(r) || r == '_' || r == '$' || i > 0 && unicode.IsDigit(r))
	}
	if !valid {
		t.fail("Invalid capture group name")
	}
	return name
}

func (t *translator) class() string {
	negated := t.accept("^")
	var members strings.Builder
	for !t.accept("]") {
		if t.rest == "" {
			t.fail("Unterminated character class")
			return ""
		}
		members.WriteString(t.classRange())
	}
	if members.Len() == 0 { // Go has no empty class
		negated = !negated
		members.WriteString(everything)
	}
	if negated {
		return "[^" + members.String() + "]"
	}
	return "[" + members.String() + "]"
}

func (t *translator) classRange() string {
	low, lowSet := t.classAtom()
	if t.rest == "-" || strings.HasPrefix(t.rest, "-]") || !t.accept("-") {
		if lowSet != "" {
			return lowSet
		}
		return literal(low)
	}
	high, highSet := t.classAtom()
	if lowSet != "" || highSet != "" {
		t.fail("Invalid character class")
	} else if low > high {
		t.fail("Range out of order in character class")
	}
	return literal(low) + "-" + literal(high)
}

// classAtom returns one character, or else a set spelled for use in a class.
func (t *translator) classAtom() (r rune, set string) {
	switch {
	case !t.accept(`\`):
		return t.next(), ""
	case t.accept("b"):
		return '\b', ""
	case t.accept("-"):
		return '-', ""
	}
	return t.escape()
}

// goKnows reports whether Go's regexp can read a class with these members.
func goKnows(members string) bool {
	_, err := syntax.Parse("["+members+"]", syntax.Perl)
	return err == nil
}
