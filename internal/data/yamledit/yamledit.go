// Package yamledit changes a YAML file so that it holds other data, and leaves
// alone every comment and line that the change does not concern.
package yamledit

import (
	"errors"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// An Edit is what a file is to hold, and how that came from what it holds.
type Edit struct {
	Data  *value.Object // as from [DataOf]
	Moves []Move
	// Parse reads the file as Data was read from it.
	Parse func(*source.File) (*yamltree.Node, error)
}

// Update returns the text of a file, which holds a map or nothing, changed to
// hold the edit's data. Keys keep their order, and a new one follows the key
// before it in the data. Comments go with an entry that is moved, renamed or
// removed. The result has been read back and compared.
func Update(file *source.File, edit Edit) (string, error) {
	data := edit.Data
	root, err := edit.Parse(file)
	if err != nil {
		return "", err
	}
	if root.Kind != yamltree.Map && root.Kind != yamltree.Null {
		return "", source.Errorf(root.Pos, "expected a map, found %s", root.Kind)
	}
	if len(edit.Moves) == 0 && holds(root, data) {
		return file.Text, nil
	}
	if strings.Contains(file.Text, "\r") { // YAML ends a line there too, and the editor looks only for LF
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(file.Text)
		return Update(&source.File{Name: file.Name, Text: text}, edit)
	}
	if err := everyKeyHasItsColon(file, root); err != nil {
		return "", err
	}
	moves := follow(root, edit.Moves)
	for _, cautious := range []bool{false, true} {
		text := (&editor{lineage: moves, text: file.Text, cautious: cautious}).document(root, data)
		if got, err := edit.Parse(&source.File{Name: file.Name, Text: text}); err == nil && holds(got, data) {
			return text, nil
		}
	}
	return "", errors.New("this change cannot be written into the YAML as it is laid out; undo it, and make it in a text editor")
}

// everyKeyHasItsColon refuses "? key" and "{key}", whose values may have no place in the text.
func everyKeyHasItsColon(file *source.File, root *yamltree.Node) error {
	for n := range root.All() {
		for _, f := range n.Fields {
			if !strings.HasPrefix(strings.TrimLeft(file.Text[f.Key.End:], " \t"), ":") {
				return source.Errorf(f.Key.Pos, `no colon follows this key, so the file cannot be edited; write it as "key: value"`)
			}
		}
	}
	return nil
}

func holds(n *yamltree.Node, v value.Value) bool { return value.Equal(DataOf(n), v) }

type editor struct {
	lineage
	text string
	// cautious writes what cannot depend on its surroundings: no aliases, whose
	// anchors may have changed, and no block scalars, which may swallow comments.
	cautious bool
}

func (e *editor) document(root *yamltree.Node, data *value.Object) string {
	switch {
	case root.Kind == yamltree.Null:
		before := e.text[:root.Start] + e.text[root.End:]
		if before != "" && !strings.HasSuffix(before, "\n") {
			before += "\n"
		}
		return before + e.newBlock(data, 0) + "\n"
	case root.Flow || data.Len() == 0:
		return e.text[:root.Start] + e.inFlow(root, data) + e.text[root.End:]
	}
	return e.text[:root.Start] + e.block(root, data, root.Start) + e.text[e.lineEnd(root.End):]
}

func (e *editor) untouched(n *yamltree.Node, v value.Value) bool {
	if e.cautious {
		for inner := range n.All() {
			if inner.Alias || merges(inner) {
				return false
			}
		}
	}
	return holds(n, v) && (e.moved[n] == nil || !editable(n, v)) // equal entries may have changed places
}

// merges reports whether a map has keys that are written elsewhere.
func merges(n *yamltree.Node) bool {
	return slices.ContainsFunc(n.Fields, func(f yamltree.Field) bool { return f.Key.Start < n.Start })
}

// editable reports whether a collection can become v entry by entry.
func editable(n *yamltree.Node, v value.Value) bool {
	_, isMap := v.(*value.Object)
	return !n.Alias && !merges(n) && len(entriesOf(v)) > 0 && (isMap && len(n.Fields) > 0 || !isMap && len(n.Items) > 0)
}

// block rewrites a block collection, from the offset at which its first entry
// or the comments above that begin, to the end of its last line.
func (e *editor) block(n *yamltree.Node, v value.Value, from int) string {
	old, column := e.blockEntries(n, from), e.column(n.Start)
	entries := e.match(n, old, v)
	orphans := e.moveComments(old)
	airy := slices.ContainsFunc(old, func(o *written) bool { return slices.ContainsFunc(o.above, blank) })
	indent := strings.Repeat(" ", column)
	var lines []string
	for _, en := range entries {
		if en.old != nil {
			lines = append(append(lines, en.old.above...), indent+e.blockEntry(en, column))
			continue
		}
		text := e.newEntry(en, column)
		if airy && strings.Contains(text, "\n") {
			lines = append(lines, "")
		}
		lines = append(lines, indent+text)
	}
	if slices.ContainsFunc(orphans, func(line string) bool { return !blank(line) }) {
		lines = append(lines, orphans...)
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), " \t\n")
}

func (e *editor) blockEntries(n *yamltree.Node, from int) []*written {
	entries := writtenIn(n)
	at := from
	for i, o := range entries {
		o.start, o.end = e.skip(at), e.lineEnd(o.end)
		if lines := strings.Split(e.text[at:o.start], "\n"); i > 0 && len(lines) > 1 {
			o.above = lines[1 : len(lines)-1]
		} else if len(lines) > 1 {
			o.above = lines[:len(lines)-1]
			o.above[0] = strings.Repeat(" ", e.column(at)) + o.above[0]
		}
		at = o.end
	}
	return entries
}

// blockEntry rewrites an entry from its key or dash to the end of its last line.
func (e *editor) blockEntry(en entry, column int) string {
	o, n := en.old, en.old.value
	head, rest := "-", e.afterHead(o)
	if o.key != nil {
		head = e.text[o.start:o.key.Start] + e.key(en) + e.text[o.key.End:rest]
	}
	switch {
	case e.untouched(n, en.value):
		return head + e.text[rest:o.end]
	case editable(n, en.value) && n.Flow:
		return head + e.text[rest:n.Start] + e.inFlow(n, en.value) + e.text[n.End:o.end]
	case editable(n, en.value):
		from := e.blockStart(n, rest)
		text := e.block(n, en.value, from)
		if e.text[from] == '#' && text[0] != '#' {
			return head + strings.TrimRight(e.text[rest:from], " \t") + strings.Repeat(" ", e.column(n.Start)) + text
		}
		return head + e.text[rest:from] + text
	}
	first, others, several := strings.Cut(e.newValue(en, column), "\n")
	if gap := e.text[rest:max(rest, n.Start)]; gap != "" && strings.Trim(gap, " \t") == "" && first != "" && !several {
		first = gap + first[1:] // it may line values up
	}
	if first += e.lineComment(n, rest); several {
		first += "\n" + others
	}
	return head + first
}

// afterHead returns the offset after the colon or the dash of an entry of a block.
func (e *editor) afterHead(o *written) int {
	if o.key == nil {
		return o.start + 1
	}
	return e.skip(o.key.End) + 1
}

// blockStart returns where the first entry of a block, or the comments above it, begin.
func (e *editor) blockStart(n *yamltree.Node, afterHead int) int {
	if below := e.lineEnd(afterHead); below < n.Start {
		from := len(e.text) - len(strings.TrimLeft(e.text[below:], " \t\n"))
		if e.skip(from) == n.Start { // or else an anchor has a line to itself
			return from
		}
	}
	return n.Start
}

// inFlow rewrites a node that is, or stands in, brackets or braces.
func (e *editor) inFlow(n *yamltree.Node, v value.Value) string {
	if e.untouched(n, v) {
		return e.text[n.Start:n.End]
	}
	if !editable(n, v) || !strings.ContainsRune("[{", rune(e.text[n.Start])) {
		return inline(v)
	}
	old := writtenIn(n)
	entries, gaps := e.match(n, old, v), e.flowGaps(n, old)
	if !inPlace(old, entries) && strings.Contains(strings.Join(gaps, ""), "#") {
		return e.flowInLines(n, entries, gaps, e.column(old[0].start))
	}
	comma := ", "
	if e.lineEnd(n.Start) < old[0].start {
		comma = ",\n" + strings.Repeat(" ", e.column(old[0].start))
	}
	var b strings.Builder
	b.WriteString(e.text[n.Start:old[0].start])
	for i, en := range entries {
		b.WriteString(e.flowEntry(en))
		switch o := en.old; {
		case i == len(entries)-1:
		case o != nil && o.index+1 < len(old) && o.value.Start < o.value.End:
			b.WriteString(e.text[o.end:old[o.index+1].start])
		default:
			b.WriteString(comma)
		}
	}
	return b.String() + e.text[old[len(old)-1].end:n.End]
}

func (e *editor) flowEntry(en entry) string {
	switch o := en.old; {
	case o == nil || o.value.Start == o.value.End:
		return en.inline()
	case o.key != nil:
		return e.key(en) + e.text[o.key.End:o.value.Start] + e.inFlow(o.value, en.value)
	}
	return e.inFlow(en.old.value, en.value)
}

func (e *editor) key(en entry) string {
	if k := en.old.key; k.Text == en.key {
		return e.text[k.Start:k.End]
	}
	return inline(en.key)
}

func (e *editor) lineEnd(at int) int {
	if n := strings.IndexByte(e.text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(e.text)
}

func (e *editor) column(at int) int { return at - strings.LastIndexByte(e.text[:at], '\n') - 1 }

// skip steps over white space and comments.
func (e *editor) skip(at int) int {
	for {
		if at = len(e.text) - len(strings.TrimLeft(e.text[at:], " \t\n")); at == len(e.text) || e.text[at] != '#' {
			return at
		}
		at = e.lineEnd(at)
	}
}

func blank(line string) bool { return strings.TrimSpace(line) == "" }
