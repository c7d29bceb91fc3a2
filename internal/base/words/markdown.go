package words

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
)

// MarkdownText keeps a user's words from being read as Markdown or HTML.
func MarkdownText(s string) string {
	var out strings.Builder
	for i, r := range source.Printable(OneLine(s)) {
		if strings.ContainsRune("\\`*_[]<>&~$#", r) || i == 0 && strings.ContainsRune("-+", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// MarkdownCode sets s as a code span on one line.
func MarkdownCode(s string) string {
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

// MarkdownBlock sets s as a fenced block that nothing in it can close.
func MarkdownBlock(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + "text\n" + source.Printable(strings.TrimRight(s, "\n")) + "\n" + fence + "\n"
}

// MarkdownRow returns one row of a table, whose cells are Markdown.
func MarkdownRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		// In a table even code needs its bars escaped.
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

// MarkdownHeader returns the rows with which a table starts.
func MarkdownHeader(cells ...string) string {
	return MarkdownRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}
