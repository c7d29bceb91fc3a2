package yamledit

import (
	"strconv"

	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// A Move says what became of an entry, which the data alone cannot show. An
// entry that no move names is the one that the file has under its key or index.
type Move struct {
	// Path leads to the entry by keys and indexes, as they are after the moves before it.
	Path []string `json:"path"`
	// To is its new key, or the index of the item that it changes places with.
	// Without one, the entry was removed.
	To string `json:"to,omitempty"`
}

// A lineage knows where the entries of a file are after some moves.
type lineage struct {
	// moved has the entries, by their present names, of each collection that a move went through.
	moved   map[*yamltree.Node]map[string]*yamltree.Node
	removed map[*yamltree.Node]bool
}

func follow(root *yamltree.Node, moves []Move) lineage {
	l := lineage{map[*yamltree.Node]map[string]*yamltree.Node{}, map[*yamltree.Node]bool{}}
	for _, move := range moves {
		n := root
		for i := 0; n != nil && i < len(move.Path); i++ { // what is new has no comments to keep
			l.moved[n] = l.entries(n)
			if i == len(move.Path)-1 {
				l.apply(n, move.Path[i], move.To)
			}
			n = l.moved[n][move.Path[i]]
		}
	}
	return l
}

func (l lineage) apply(n *yamltree.Node, from, to string) {
	entries := l.moved[n]
	if to != "" {
		entries[from], entries[to] = entries[to], entries[from]
		return
	}
	l.removed[entries[from]] = true
	delete(entries, from)
	if n.Kind != yamltree.List {
		return
	}
	gap, _ := strconv.Atoi(from)
	l.moved[n] = make(map[string]*yamltree.Node, len(entries))
	for name, item := range entries {
		if i, _ := strconv.Atoi(name); i > gap {
			name = strconv.Itoa(i - 1)
		}
		l.moved[n][name] = item
	}
}

// entries returns the values of a collection by their present keys or indexes.
func (l lineage) entries(n *yamltree.Node) map[string]*yamltree.Node {
	if entries, ok := l.moved[n]; ok {
		return entries
	}
	entries := make(map[string]*yamltree.Node, len(n.Fields)+len(n.Items))
	for _, f := range n.Fields {
		entries[f.Key.Text] = f.Value
	}
	for i, item := range n.Items {
		entries[strconv.Itoa(i)] = item
	}
	return entries
}
