package editor

import (
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamledit"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// respell upgrades the work of a version 1 draft, which has 1.1 where its file has
// 1.10, even in a command's arguments. Each such value gets its spelling back from
// the same place in the file, or else from the first that is left under a key of that name.
func (w *work) respell() {
	base, err := yamltree.Parse(&source.File{Text: w.Base})
	if err != nil {
		return
	}
	edited, err := yamltree.Parse(&source.File{Text: value.JSON(w.Graph.Object)})
	if err != nil {
		return
	}
	spelled, unspelled := bareScalars(base), bareScalars(edited)
	for alike, nodes := range unspelled {
		takeSpellings(nodes, spelled[alike])
	}
	readWordsAsText(edited)
	w.Graph.Object, _ = yamledit.DataOf(edited).(*value.Object)
}

// bareScalars groups the values that are not text by their key and their JSON.
func bareScalars(root *yamltree.Node) map[[2]string][]*yamltree.Node {
	groups, key := map[[2]string][]*yamltree.Node{}, ""
	for n := range root.All() {
		if n.Key() != nil {
			key = n.Key().Text
		}
		if n.Kind == yamltree.Number || n.Kind == yamltree.Bool || n.Kind == yamltree.Null {
			alike := [2]string{key, value.JSON(n.Value())}
			groups[alike] = append(groups[alike], n)
		}
	}
	return groups
}

func takeSpellings(nodes, originals []*yamltree.Node) {
	unplaced := map[string]*yamltree.Node{}
	for _, n := range nodes {
		unplaced[n.Path()] = n
	}
	var left []*yamltree.Node
	for _, original := range originals {
		if n := unplaced[original.Path()]; n != nil {
			*n = *original
			delete(unplaced, original.Path())
		} else {
			left = append(left, original)
		}
	}
	for _, n := range nodes {
		if unplaced[n.Path()] == n && len(left) > 0 {
			*n, left = *left[0], left[1:]
		}
	}
}
