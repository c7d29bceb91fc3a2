package yamledit

import (
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// A written is an entry of a map or a list, as the file has it.
type written struct {
	index      int
	key, value *yamltree.Node // key is nil in a list
	start, end int
	above      []string // the comments and blank lines before it
	taken      bool
}

// An entry is one of a map or a list, as it is to be.
type entry struct {
	keyed bool
	key   string
	value value.Value
	old   *written // what it was, if anything
}

func writtenIn(n *yamltree.Node) (all []*written) {
	for i, f := range n.Fields {
		all = append(all, &written{index: i, key: f.Key, value: f.Value, start: f.Key.Start, end: max(f.Key.End, f.Value.End)})
	}
	for i, item := range n.Items {
		all = append(all, &written{index: i, value: item, start: item.Start, end: item.End})
	}
	return all
}

func entriesOf(v value.Value) (entries []entry) {
	switch v := v.(type) {
	case *value.Object:
		for key, member := range v.All() {
			entries = append(entries, entry{keyed: true, key: key, value: member})
		}
	case *value.Array:
		for _, item := range v.Items {
			entries = append(entries, entry{value: item})
		}
	}
	return entries
}

// match returns the entries of v in the order in which to write them, each tied
// to the old one of n that it came from.
func (l lineage) match(n *yamltree.Node, old []*written, v value.Value) []entry {
	byValue := make(map[*yamltree.Node]*written, len(old))
	for _, o := range old {
		byValue[o.value] = o
	}
	entries, origins := entriesOf(v), l.entries(n)
	for i, en := range entries {
		name := en.key
		if !en.keyed {
			name = strconv.Itoa(i)
		}
		if o := byValue[origins[name]]; o != nil {
			entries[i].old, o.taken = o, true
		}
	}
	if n.Kind == yamltree.Map {
		return inFileOrder(entries)
	}
	return entries
}

// inPlace reports whether the entries are the old ones, in their order.
func inPlace(old []*written, entries []entry) bool {
	return slices.EqualFunc(old, entries, func(o *written, en entry) bool { return en.old == o })
}

func inFileOrder(entries []entry) []entry {
	places, place := make(map[string]int, len(entries)), -1
	for _, en := range entries {
		if en.old != nil {
			place = en.old.index
		}
		places[en.key] = place
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return places[a.key] - places[b.key] })
	return entries
}
