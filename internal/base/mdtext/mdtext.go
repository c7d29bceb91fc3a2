// Package mdtext puts users' text into GitHub's Markdown so that it stays text.
package mdtext

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
)

// Text keeps a user's words from being read as Markdown or HTML.
func Text(s string) string {
	var out strings.Builder
	for i, r := range source.Printable(words.OneLine(s)) {
		if strings.ContainsRune("\\`*_[]<>&~$#", r) || i == 0 && strings.ContainsRune("-+", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code sets s as a code span on one line.
func Code(s string) string {
	s = strings.ReplaceAll(source.Printable(s), "\n", `\n`)
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Block sets s as a fenced block that nothing in it can close.
func Block(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + "text\n" + source.Printable(strings.TrimRight(s, "\n")) + "\n" + fence + "\n"
}

// Row returns one row of a table, whose cells are Markdown.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		// In a table even code needs its bars escaped.
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

// Header returns the rows with which a table starts.
func Header(cells ...string) string {
	return Row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}
