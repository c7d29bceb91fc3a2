package words

import (
	"iter"
	"strings"
)

// FirstLine returns a text up to its first newline.
func FirstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// OneLine returns text with each run of white space as one space, and none at
// its ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip returns text whole if it has at most limit bytes, and else the characters
// that fit in them, followed by mark.
func Clip(text string, limit int, mark string) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + mark
}

// Excerpt returns text on one line, cut to at most limit characters.
func Excerpt(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		if line = append(line, []rune(word[:min(len(word), 4*limit+4)])...); len(line) > limit {
			return string(line[:limit-1]) + "…"
		}
	}
	return string(line)
}

// Occurrences yields each offset at which part, which must not be empty, starts in
// text. Matches do not overlap.
func Occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}
