// Package words builds the small parts of English sentences, cuts texts down, and
// sets users' text safely in Markdown.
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

// Few lists the first names and counts the rest, as in "a, b and 3 more". It never
// counts just one, since the name would take no more room.
func Few(names []string, most int) string {
	if len(names) > most+1 {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return List(names, "and")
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
