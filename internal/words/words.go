// Package words builds the small parts of English sentences.
package words

import (
	"strconv"
	"strings"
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
	var b strings.Builder
	for i, item := range items {
		switch {
		case i == 0:
		case i == len(items)-1:
			b.WriteString(" " + conjunction + " ")
		default:
			b.WriteString(", ")
		}
		b.WriteString(string(item))
	}
	return b.String()
}
