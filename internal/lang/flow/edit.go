package flow

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// These build the text edits of mutations. Each suits both of YAML's styles.

// changes reports whether edits are in order, and alter the text.
func changes(text string, edits []workflow.Edit) bool {
	from, altered := 0, false
	for _, e := range edits {
		if e.Start < from || e.End < e.Start {
			return false
		}
		from, altered = e.End, altered || text[e.Start:e.End] != e.With
	}
	return altered
}

// scalar writes a name so that YAML reads it as that text, in any context.
func scalar(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789_.-") == "" &&
		!slices.Contains([]string{"true", "false", "null"}, strings.ToLower(name)) {
		return name
	}
	return value.JSON(name)
}

func replacing(at Place, text string) workflow.Edit {
	return workflow.Edit{Start: at.node.Start, End: at.node.End, With: text}
}

// removing cuts one item from a list of two or more, with the dash or comma
// that parts it from its neighbour.
func removing(list Place, i int) workflow.Edit {
	items := list.node.Items
	if i+1 < len(items) {
		return workflow.Edit{Start: items[i].Start, End: items[i+1].Start}
	}
	return workflow.Edit{Start: items[i-1].End, End: items[i].End}
}

// swapping exchanges two items of one list.
func (m *mutator) swapping(a, b Place) []workflow.Edit {
	text := m.File.Text
	return []workflow.Edit{replacing(a, text[b.node.Start:b.node.End]), replacing(b, text[a.node.Start:a.node.End])}
}

// inserting adds an entry at the start of a map.
func (m *mutator) inserting(at Place, entry string) workflow.Edit {
	n := at.node
	if n.Flow {
		return workflow.Edit{Start: n.Start + 1, End: n.Start + 1, With: entry + ", "}
	}
	return workflow.Edit{Start: n.Start, End: n.Start, With: entry + "\n" + strings.Repeat(" ", m.File.Pos(n.Start).Column-1)}
}

// appending adds to the end of a text.
func (m *mutator) appending(at Place, more string) workflow.Edit {
	n := at.node
	end := n.Start + len(strings.TrimRight(m.File.Text[n.Start:n.End], " \t\n"))
	switch m.File.Text[n.Start] {
	case '"', '\'':
		end--
	case '*':
		return replacing(at, value.JSON(n.Text+more))
	}
	return workflow.Edit{Start: end, End: end, With: more}
}

// slotPos returns where the file spells a slot, or where its text starts if
// escapes or folding have changed the spelling.
func (m *mutator) slotPos(t *Template, s slot) source.Pos {
	spelled, wanted := m.File.Text[t.node.Start:t.node.End], t.Text[s.start:s.end]
	parts := strings.SplitAfter(spelled, wanted)
	if t.File != "" || wanted == "" || len(parts)-1 != strings.Count(t.Text, wanted) {
		return t.Pos
	}
	return m.File.Pos(t.node.Start + len(strings.Join(parts[:strings.Count(t.Text[:s.end], wanted)], "")) - len(wanted))
}
