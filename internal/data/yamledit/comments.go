package yamledit

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// moveComments passes what outlives an entry that is gone to the next one that
// stays, and returns what is left at the end. If none stays, the content has
// been nested deeper or less deep, so the comments inside the entries are kept too.
func (e *editor) moveComments(old []*written) (orphans []string) {
	replaced := !slices.ContainsFunc(old, func(o *written) bool { return o.taken })
	for _, o := range old {
		if e.removed[o.value] {
			o.above = headings(o.above)
		}
		if len(orphans) > 0 && len(o.above) > 0 && blank(o.above[0]) && blank(orphans[len(orphans)-1]) {
			o.above = o.above[1:]
		}
		if orphans = append(orphans, o.above...); o.taken {
			o.above, orphans = orphans, nil
		} else if replaced && !e.removed[o.value] {
			for _, comment := range e.commentsWithin(o) {
				orphans = append(orphans, strings.Repeat(" ", e.column(o.start))+comment)
			}
		}
	}
	return orphans
}

// headings leaves out the comment that stands right above an entry. It is about
// that entry, and would be false of the next.
func headings(above []string) []string {
	for len(above) > 0 && !blank(above[len(above)-1]) {
		above = above[:len(above)-1]
	}
	return above
}

// commentsWithin returns the comments beside and inside an entry of a block.
func (e *editor) commentsWithin(o *written) []string {
	n, rest := o.value, e.afterHead(o)
	if n.Alias || n.Flow || merges(n) || len(n.Fields)+len(n.Items) == 0 {
		return commentsIn(e.lineComment(n, rest))
	}
	from := e.blockStart(n, rest)
	comments := commentsIn(e.text[rest:from])
	for _, inner := range e.blockEntries(n, from) {
		if !e.removed[inner.value] {
			comments = slices.Concat(comments, commentsIn(strings.Join(inner.above, "\n")), e.commentsWithin(inner))
		}
	}
	return comments
}

// commentsIn returns the comments of text that lies between values.
func commentsIn(gap string) (comments []string) {
	for line := range strings.Lines(gap) {
		if i := strings.IndexByte(line, '#'); i >= 0 {
			comments = append(comments, strings.TrimSpace(line[i:]))
		}
	}
	return comments
}

// lineComment returns the comment on the line of a value's key, or after the value.
func (e *editor) lineComment(n *yamltree.Node, afterKey int) string {
	line := e.text[n.End:e.lineEnd(n.End)]
	if end := e.lineEnd(afterKey); n.Start > end || n.End > n.Start && strings.ContainsRune("|>", rune(e.text[n.Start])) {
		line = e.text[afterKey:end]
	}
	if before, _, found := strings.Cut(line, "#"); found {
		return line[len(strings.TrimRight(before, " \t")):]
	}
	return ""
}

// flowGaps returns the text before each entry in brackets or braces, and after the last.
func (e *editor) flowGaps(n *yamltree.Node, old []*written) (gaps []string) {
	at := n.Start + 1
	for _, o := range old {
		gaps, at = append(gaps, e.text[at:max(at, o.start)]), o.end
	}
	return append(gaps, e.text[at:max(at, n.End-1)])
}

// flowInLines gives each entry in brackets or braces a line, so that its comments can go with it.
func (e *editor) flowInLines(n *yamltree.Node, entries []entry, gaps []string, column int) string {
	beside, above := make([]string, len(gaps)), make([][]string, len(gaps))
	for i, gap := range gaps {
		first, others, _ := strings.Cut(gap, "\n")
		if above[i] = commentsIn(others); strings.Contains(first, "#") {
			beside[i] = " " + commentsIn(first)[0]
		}
	}
	lines := []string{e.text[n.Start:n.Start+1] + beside[0]}
	for i, en := range entries {
		line := e.flowEntry(en)
		if i < len(entries)-1 {
			line += ","
		}
		if o := en.old; o != nil {
			lines = append(append(lines, above[o.index]...), line+beside[o.index+1])
		} else {
			lines = append(lines, line)
		}
	}
	newLine := "\n" + strings.Repeat(" ", column)
	text := strings.Join(append(lines, above[len(gaps)-1]...), newLine)
	if last := gaps[len(gaps)-1]; strings.Contains(last, "\n") {
		newLine = last[strings.LastIndexByte(last, '\n'):]
	}
	return text + strings.TrimRight(newLine, ",") + e.text[n.End-1:n.End]
}
