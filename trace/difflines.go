package trace

import (
	"fmt"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

const (
	contextLines = 2
	// maxCompared bounds the lines that difflib sees, since it takes quadratic time.
	maxCompared = 500
	// maxShown bounds each stretch of removed or added lines.
	maxShown = 40
	// maxWidth bounds each line, in bytes.
	maxWidth = 400
)

// diffLines shows how two entries' text forms differ, under their heading.
func diffLines(expected, actual string) string {
	want, got := splitLines(expected), splitLines(actual)
	common := 0
	for common < min(len(want), len(got)) && want[common] == got[common] {
		common++
	}
	var out strings.Builder
	out.WriteString("--- expected\n+++ actual\n")
	skipped := max(0, common-contextLines)
	if skipped > 0 {
		writeLines(&out, " ", want[:1], nil)
	}
	if skipped > 1 {
		out.WriteString(" ...\n")
	}
	want, got = want[skipped:], got[skipped:]
	cut := max(len(want), len(got)) > maxCompared
	want, got = want[:min(len(want), maxCompared)], got[:min(len(got), maxCompared)]

	for i, hunk := range difflib.NewMatcherWithJunk(want, got, false, nil).GetGroupedOpCodes(contextLines) {
		if cut && i > 0 {
			break // a later hunk may show only where the two were cut
		}
		if i > 0 {
			out.WriteString(" ...\n")
		}
		for _, op := range hunk {
			if op.Tag == 'e' {
				writeLines(&out, " ", want[op.I1:op.I2], nil)
				continue
			}
			writeLines(&out, "-", want[op.I1:op.I2], got[op.J1:op.J2])
			writeLines(&out, "+", got[op.J1:op.J2], want[op.I1:op.I2])
		}
	}
	if cut {
		out.WriteString(" ... (the rest is not compared)\n")
	}
	return out.String()
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// writeLines writes one side's lines. others are those that stand in their place.
func writeLines(out *strings.Builder, sign string, lines, others []string) {
	for i, line := range lines[:min(len(lines), maxShown)] {
		other := ""
		if i < len(others) {
			other = others[i]
		}
		out.WriteString(sign + clip(line, other) + "\n")
	}
	if hidden := len(lines) - maxShown; hidden > 0 {
		fmt.Fprintf(out, "%s... (%d more lines)\n", sign, hidden)
	}
}

// clip shortens a long line to its margin and the place where it parts from another.
func clip(line, other string) string {
	if len(line) <= maxWidth {
		return line
	}
	margin := len(plainMargin)
	parting := margin
	for parting < min(len(line), len(other)) && line[parting] == other[parting] {
		parting++
	}
	start := max(margin, parting-maxWidth/4)
	end := min(len(line), start+maxWidth)
	shown := strings.ToValidUTF8(line[start:end], "")
	if start > margin {
		shown = " ..." + shown
	}
	if end < len(line) {
		shown += "..."
	}
	return line[:margin] + shown
}
