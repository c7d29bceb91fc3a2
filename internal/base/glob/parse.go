package glob

import (
	"strings"
	"unicode/utf8"
)

// MaxLength is the size in bytes of the longest pattern.
const MaxLength = 4096

type op uint8

const (
	literal    op = iota
	class         // ? or [a-c]
	inSegment     // *
	anything      // ** beside other text
	folders       // ** as a whole segment, with the "/" after it
	either        // {a,b} or @(a|b)
	atMostOne     // ?(a|b)
	anyNumber     // *(a|b)
	atLeastOne    // +(a|b)
	neither       // !(a|b)
)

// groupMarks holds the character that opens each group, in order from either.
const groupMarks = "@?*+!"

type sequence []*element

type element struct {
	op      op
	text    string     // of a literal
	ranges  [][2]rune  // of a class
	negated bool       // of a class
	choices []sequence // of a group
}

type parser struct {
	pattern string
	rest    string
	failed  bool
}

func parse(pattern string) (sequence, bool) {
	p := parser{pattern: pattern, rest: pattern}
	s := p.sequence("")
	return s, !p.failed
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// sequence reads up to the end, or one of the characters in stops.
func (p *parser) sequence(stops string) (s sequence) {
	for p.rest != "" && !strings.Contains(stops, p.rest[:1]) {
		e := p.element()
		if last := len(s) - 1; last >= 0 && e.op == literal && s[last].op == literal {
			s[last].text += e.text
		} else {
			s = append(s, e)
		}
	}
	return s
}

func (p *parser) element() *element {
	before := p.pattern[:len(p.pattern)-len(p.rest)]
	mark := strings.IndexByte(groupMarks, p.rest[0])
	switch {
	case mark >= 0 && strings.HasPrefix(p.rest[1:], "(") && strings.Contains(p.rest, ")"):
		p.rest = p.rest[len("@("):]
		return p.group(either+op(mark), "|", ")")
	case p.take("{"):
		return p.group(either, ",", "}")
	case p.take("["):
		return p.class()
	case p.take("?"):
		return &element{op: class, negated: true}
	case p.take("**"):
		if (before == "" || strings.HasSuffix(before, "/")) && (p.rest == "" || p.take("/")) {
			return &element{op: folders}
		}
		return &element{op: anything}
	case p.take("*"):
		return &element{op: inSegment}
	case p.rest[0] == '}':
		p.failed = true
	}
	return &element{op: literal, text: p.character()}
}

// character reads one, which may be escaped. A final backslash is dropped.
func (p *parser) character() string {
	p.take(`\`)
	_, size := utf8.DecodeRuneInString(p.rest)
	c := p.rest[:size]
	p.rest = p.rest[size:]
	return c
}

func (p *parser) group(kind op, separator, closing string) *element {
	e := &element{op: kind}
	for more := true; more; more = p.take(separator) {
		e.choices = append(e.choices, p.sequence(separator+closing))
	}
	if !p.take(closing) {
		p.failed = true
	}
	return e
}

func (p *parser) class() *element {
	e := &element{op: class, negated: p.take("!") || p.take("^")}
	for !p.take("]") {
		if p.rest == "" {
			p.failed = true
			break
		}
		low, _ := utf8.DecodeRuneInString(p.character())
		high := low
		if !strings.HasPrefix(p.rest, "-]") && p.take("-") {
			high, _ = utf8.DecodeRuneInString(p.character())
		}
		p.failed = p.failed || high < low
		e.ranges = append(e.ranges, [2]rune{low, high})
	}
	return e
}
