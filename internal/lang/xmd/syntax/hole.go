package syntax

import (
	"iter"
	"strings"
)

// A Hole is an interpolation in text, such as {plan} or {props.request}.
type Hole struct {
	Span // braces included
	Name string
	Path []string // the fields after the name
	// Early marks {props.…} and {meta.…}. They are filled in first, and what
	// they insert is scanned again for the other holes.
	Early bool
}

// Holes yields the holes of authored text, with spans that count from its
// start. A brace after a backslash opens none.
func Holes(text string) iter.Seq[Hole] {
	return func(yield func(Hole) bool) { scanHoles(text, true, yield) }
}

// BindingHoles is like [Holes] for text that has no early pass, or has been
// through it.
func BindingHoles(text string) iter.Seq[Hole] {
	return func(yield func(Hole) bool) { scanHoles(text, false, yield) }
}

func scanHoles(text string, early bool, yield func(Hole) bool) {
	text = text[:strings.LastIndexByte(text, '}')+1]
	for at := 0; ; {
		skip := strings.IndexByte(text[at:], '{')
		if skip < 0 {
			return
		}
		start := at + skip
		at = start + 1
		if start > 0 && text[start-1] == '\\' {
			continue
		}
		hole := Hole{Early: early}
		size := 0
		if early {
			size = earlyReference(text[at:])
		}
		if size == 0 {
			size, hole.Early = bindingReference(text[at:]), false
		}
		if size == 0 {
			continue
		}
		name, fields, dotted := strings.Cut(text[at:at+size], ".")
		if dotted {
			hole.Path = strings.Split(fields, ".")
		}
		at += size + 1
		hole.Name, hole.Span = name, Span{start, at}
		if !yield(hole) {
			return
		}
	}
}

// earlyReference returns the length of the props or meta path before a closing
// brace at the start of s, or zero.
func earlyReference(s string) int {
	path, ok := strings.CutPrefix(s, "props.")
	if !ok {
		path, ok = strings.CutPrefix(s, "meta.")
	}
	if !ok || strings.HasPrefix(path, "}") {
		return 0
	}
	return strings.IndexByte(s, '}')
}

// bindingReference does the same for identifiers joined by dots.
func bindingReference(s string) int {
	for at := 0; ; at++ {
		size := identifierLength(s[at:])
		if at += size; size == 0 || at == len(s) {
			return 0
		}
		switch s[at] {
		case '}':
			return at
		case '.':
		default:
			return 0
		}
	}
}

// IsIdentifier reports whether s has the shape of a binding's name.
func IsIdentifier(s string) bool { return s != "" && identifierLength(s) == len(s) }

func identifierLength(s string) int {
	if s == "" || isDigit(s[0]) {
		return 0
	}
	return skip(s, 0, func(c byte) bool { return isWord(c) || c == '$' })
}

func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
func isWord(c byte) bool    { return isDigit(c) || isCapital(c) || 'a' <= c && c <= 'z' || c == '_' }

// skip returns the offset of the first byte from at on that is not accepted.
func skip(s string, at int, accept func(byte) bool) int {
	for at < len(s) && accept(s[at]) {
		at++
	}
	return at
}

func skipRun(s string, at int, c byte) int {
	return skip(s, at, func(b byte) bool { return b == c })
}
