package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/data/value"
)

// attributes reads up to the "/" or ">" that ends a tag, and returns its offset.
// Otherwise it returns the offset of the fault, and the reason.
func (s *scanner) attributes(at int) ([]*Attr, int, Reason) {
	var attrs []*Attr
	for {
		switch at = skipSpace(s.text, at); {
		case at == len(s.text), s.err != nil:
			return nil, at, BadAttribute
		case s.text[at] == '/' || s.text[at] == '>':
			return attrs, at, ""
		case strings.HasPrefix(s.text[at:], "{.."): // a spread, which is ignored
			end := s.closer(at)
			if end < 0 {
				return nil, at, UnclosedValue
			}
			at = end + 1
		default:
			attr, end, reason := s.attribute(at)
			if reason != "" {
				return nil, end, reason
			}
			s.count(at)
			attrs, at = append(attrs, attr), end
		}
	}
}

func (s *scanner) attribute(start int) (*Attr, int, Reason) {
	nameEnd := skip(s.text, start, func(c byte) bool { return isWord(c) || c == '-' })
	if nameEnd == start {
		return nil, start, BadAttribute
	}
	attr := &Attr{Span: Span{start, nameEnd}, Name: s.text[start:nameEnd], Value: Span{nameEnd, nameEnd}}
	at := skipSpace(s.text, nameEnd)
	if !strings.HasPrefix(s.text[at:], "=") {
		return attr, at, ""
	}
	if at = skipSpace(s.text, at+1); at == len(s.text) || strings.IndexByte(`"'{`, s.text[at]) < 0 {
		return nil, at, UnquotedValue
	}
	end := s.closer(at)
	if end < 0 {
		return nil, at, UnclosedValue
	}
	attr.Form, attr.End, attr.Value = Quoted, end+1, Span{at + 1, end}
	if s.text[at] == '{' {
		first := skipSpace(s.text, at+1)
		attr.Form, attr.Value = Expression, Span{first, first + len(value.TrimEnd(s.text[first:end]))}
	}
	attr.Source = s.text[attr.Value.Start:attr.Value.End]
	return attr, attr.End, ""
}

// closer returns the offset of the quote or brace that closes the one at start,
// or -1. It knows strings and template literals, but no comments or regexes.
func (s *scanner) closer(start int) int {
	open := []byte{s.text[start]}
	for at := start + 1; at < len(s.text); at++ {
		switch c, inside := s.text[at], open[len(open)-1]; {
		case inside == '{' && c == '}', inside != '{' && c == inside:
			if open = open[:len(open)-1]; len(open) == 0 {
				return at
			}
		case inside == '{':
			if c == '{' || c == '"' || c == '\'' || c == '`' {
				open = append(open, c)
			}
		case c == '\\':
			at++
		case inside == '`' && strings.HasPrefix(s.text[at:], "${"):
			open = append(open, '{')
			at++
		}
	}
	s.spend(start, len(s.text)-start)
	return -1
}

// skipSpace skips what JavaScript calls white space.
func skipSpace(text string, at int) int {
	for at < len(text) {
		_, size := utf8.DecodeRuneInString(text[at:])
		if value.TrimEnd(text[at:at+size]) != "" {
			break
		}
		at += size
	}
	return at
}

// structural holds the elements that take no props, and read {undefined} as null.
var structural = strings.Fields("Content Output Return Let Each If Else Loop Break PrintErrors Answers Answer")

// readLiteral works out the value of an attribute that needs no evaluation.
func (a *Attr) readLiteral(element string) {
	switch {
	case a.Form == Flag:
		a.Literal = true
	case a.Form == Quoted:
		a.Literal = a.Source
	case a.Source == "undefined" && !slices.Contains(structural, element): // an expression, which leaves the prop out
	default:
		if v, ok := literal(a.Source); ok {
			a.Form, a.Literal = JSON, v
		}
	}
}

func literal(source string) (value.Value, bool) {
	if source == "undefined" {
		return nil, true
	}
	if v, err := value.Parse(requoteValues(quoteKeys(source))); err == nil {
		return v, true
	}
	// A decimal may have leading zeros, which JSON forbids.
	whole, fraction, dotted := strings.Cut(strings.TrimPrefix(source, "-"), ".")
	if !allDigits(whole) || dotted && !allDigits(fraction) {
		return nil, false
	}
	number, _ := strconv.ParseFloat(source, 64) // too large is Infinity, as in JavaScript
	return number, true
}

func allDigits(s string) bool { return s != "" && skip(s, 0, isDigit) == len(s) }

// quoteKeys puts quotes around bare keys. Like upstream, it does so inside
// strings too, which then stop being JSON and are evaluated instead.
func quoteKeys(source string) string {
	return rewrite(source, "{,", func(at int) (string, int) {
		start := skipSpace(source, at+1)
		end := skip(source, start, isWord)
		colon := skipSpace(source, end)
		if end == start || isDigit(source[start]) || !strings.HasPrefix(source[colon:], ":") {
			return "", 0
		}
		return source[at:at+1] + ` "` + source[start:end] + `":`, colon + 1
	})
}

// requoteValues turns the single quotes of property values into double ones.
func requoteValues(source string) string {
	return rewrite(source, ":", func(at int) (string, int) {
		start := skipSpace(source, at+1)
		rest, opened := strings.CutPrefix(source[start:], "'")
		if !opened {
			return "", 0
		}
		text, _, closed := strings.Cut(rest, "'")
		if !closed {
			return "", 0
		}
		return `: "` + text + `"`, start + len(text) + 2
	})
}

// rewrite offers each of some characters to match, which returns a replacement
// and the end of what it replaces, or zero.
func rewrite(source, triggers string, match func(at int) (string, int)) string {
	var rewritten strings.Builder
	done := 0
	for at := 0; at < len(source); at++ {
		if strings.IndexByte(triggers, source[at]) < 0 {
			continue
		}
		if with, end := match(at); end > 0 {
			rewritten.WriteString(source[done:at])
			rewritten.WriteString(with)
			done, at = end, end-1
		}
	}
	return rewritten.String() + source[done:]
}
