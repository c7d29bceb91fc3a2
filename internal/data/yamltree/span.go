package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// The library says only where a node starts. These functions find the rest in
// text that it has already accepted.

// contentStart steps over the anchor and tag of the node at i.
func contentStart(text string, i int, y *yaml.Node) int {
	for _, present := range [...]bool{y.Anchor != "", y.Style&yaml.TaggedStyle != 0} {
		if !present {
			continue
		}
		i = skip(text, i, "")
		if anchor := "&" + y.Anchor; strings.HasPrefix(text[i:], anchor) {
			i += len(anchor)
		} else {
			i = indexAny(text, i, " \t\n")
		}
		if !isEmpty(y) {
			i = skip(text, i, "")
		}
	}
	return i
}

func scalarEnd(text string, start int, y *yaml.Node) int {
	switch {
	case y.Style&yaml.DoubleQuotedStyle != 0:
		return quotedEnd(text, start, `"`, `\`)
	case y.Style&yaml.SingleQuotedStyle != 0:
		return quotedEnd(text, start, `'`, `''`)
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return wordsEnd(text, start, y.Value)
	case strings.Trim(y.Value, " \t\n") == "":
		return indexAny(text, start, " \t\n")
	}
	last := wordsEnd(text, indexAny(text, start, "\n"), y.Value)
	return indexAny(text, last, "\n") // trailing spaces are content here
}

// quotedEnd finds the closing quote; escape starts a pair of bytes to pass over.
func quotedEnd(text string, start int, quote, escape string) int {
	for i := start + 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], escape) {
			i++
		} else if text[i] == quote[0] {
			return i + 1
		}
	}
	return len(text)
}

// wordsEnd finds the end of content written from i, where folding and
// indentation have changed nothing but white space.
func wordsEnd(text string, i int, content string) int {
	for j := range len(content) {
		if isSpace(content[j]) {
			continue
		}
		for i < len(text) && isSpace(text[i]) {
			i++
		}
		i++
	}
	return min(i, len(text))
}

// isPair reports whether the node at start is a map with no braces, as in [a: b].
func isPair(text string, start int, y *yaml.Node) bool {
	return y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle != 0 && !strings.HasPrefix(text[start:], "{")
}

// collectionEnd takes in the closing bracket, if any, after the last child.
func collectionEnd(text string, start, last int, y *yaml.Node) int {
	if y.Style&yaml.FlowStyle == 0 || isPair(text, start, y) {
		return last
	}
	return min(skip(text, max(last, start+1), ",:")+1, len(text))
}

// skip steps over white space, comments and the given punctuation.
func skip(text string, i int, punctuation string) int {
	for i < len(text) {
		switch {
		case text[i] == '#':
			i = indexAny(text, i, "\n")
		case isSpace(text[i]) || strings.IndexByte(punctuation, text[i]) >= 0:
			i++
		default:
			return i
		}
	}
	return i
}

// indexAny returns the first offset from i that holds one of chars, or len(text).
func indexAny(text string, i int, chars string) int {
	if n := strings.IndexAny(text[i:], chars); n >= 0 {
		return i + n
	}
	return len(text)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
