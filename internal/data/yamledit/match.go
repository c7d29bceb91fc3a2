package yamledit

import (
	"slices"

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

func (en *entry) take(o *written) { en.old, o.taken = o, true }

// match returns the entries of v in the order in which to write them, each tied
// to the old one that it most likely came from.
func match(old []*written, v value.Value) []entry {
	entries, keyed := entriesOf(v), old[0].key != nil
	alike := map[string][]*written{} // by key, or in a list by content
	for _, o := range old {
		if keyed {
			alike[o.key.Text] = []*written{o}
		} else {
			content := value.JSON(o.value.Value())
			alike[content] = append(alike[content], o)
		}
	}
	for i := range entries {
		name := entries[i].key
		if !keyed {
			name = value.JSON(entries[i].value)
		}
		if found := alike[name]; len(found) > 0 {
			entries[i].take(found[0])
			alike[name] = found[1:]
		}
	}
	matchSimilar(old, entries)
	if keyed {
		return inFileOrder(entries)
	}
	for i := range min(len(old), len(entries)) {
		if entries[i].old == nil && !old[i].taken {
			entries[i].take(old[i])
		}
	}
	return entries
}

// maxCandidates keeps a file that was changed all over from costing the square of its size.
const maxCandidates = 16

// matchSimilar finds renamed keys, and items that have changed.
func matchSimilar(old []*written, entries []entry) {
	free := slices.DeleteFunc(slices.Clone(old), func(o *written) bool { return o.taken })
	for i := range entries {
		if entries[i].old != nil {
			continue
		}
		best, score := -1, 0.49
		for j, o := range free[:min(len(free), maxCandidates)] {
			if s := similarity(o.value, entries[i].value); s > score {
				best, score = j, s
			}
		}
		if best >= 0 {
			entries[i].take(free[best])
			free = slices.Delete(free, best, best+1)
		}
	}
}

// similarity is 1 for equal values, and for two maps the share of what they have in common.
func similarity(n *yamltree.Node, v value.Value) float64 {
	object, _ := v.(*value.Object)
	if len(n.Fields) == 0 || object == nil {
		if holds(n, v) {
			return 1
		}
		return 0
	}
	sum := 0.0
	for key, member := range object.All() {
		if was := n.Get(key); was != nil {
			sum += (1 + 2*similarity(was, member)) / 3
		}
	}
	return 2 * sum / float64(len(n.Fields)+object.Len())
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
