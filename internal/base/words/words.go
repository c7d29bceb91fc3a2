// Package words builds the small parts of English sentences, and sets users' text
// safely in Markdown.
package words

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// Count returns a number with its noun, which must take a plain "s": "1 visit", "2 visits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins items as in "a, b or c".
func List[S ~string](items []S, conjunction string) string {
	texts := lists.Map(items, func(item S) string { return string(item) })
	if last := len(texts) - 1; last > 0 {
		return strings.Join(texts[:last], ", ") + " " + conjunction + " " + texts[last]
	}
	return strings.Join(texts, "")
}

// Large writes a count with commas, or as "1.2e34" once nobody would read
// its digits.
func Large(n *big.Int) string {
	digits := n.String()
	if len(digits) > 18 {
		return fmt.Sprintf("%s.%se%d", digits[:1], digits[1:2], len(digits)-1)
	}
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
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

// Slug turns text such as "UserCheckpoint: no answer" into a file name,
// "user-checkpoint-no-answer".
func Slug(text string) string {
	var b strings.Builder
	afterLower := false
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if afterLower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		afterLower = unicode.IsLower(r)
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.Fields(b.String()), "-")
}

// Repeats spells out a repeat's bound with the visits that it makes in all:
// "1 repeat, 2 visits".
func Repeats(n int) string { return Count(n, "repeat") + ", " + Count(n+1, "visit") }

// Type says what a JSON Schema type holds, as in "a whole number".
func Type(name string) string {
	return cmp.Or(typeWords[name], "a value of no single type")
}

var typeWords = map[string]string{
	"string":  "text",
	"number":  "a number",
	"integer": "a whole number",
	"boolean": "true or false",
	"array":   "a list",
	"list":    "a list",
	"object":  "an object",
}
