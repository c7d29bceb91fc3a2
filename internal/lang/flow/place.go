package flow

import (
	"strconv"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// A Place is where something is written.
type Place struct {
	Pos  source.Pos
	Path string // such as steps.route.rules.1.when; lists count from 0

	node *yamltree.Node
}

// get returns the place of a key's value. One that is missing keeps its map's position.
func (at Place) get(key string) Place { return at.child(key, at.node.Get(key)) }

func (at Place) item(i int) Place { return at.child(strconv.Itoa(i), at.node.Items[i]) }

func (at Place) child(name string, n *yamltree.Node) Place {
	if at.Path != "" {
		name = at.Path + "." + name
	}
	child := Place{Pos: at.Pos, Path: name, node: n}
	if n != nil {
		child.Pos = n.Pos
	}
	return child
}

// entry returns the place of a map's entry, positioned at its key.
func (at Place) entry(f yamltree.Field) Place {
	child := at.child(f.Key.Text, f.Value)
	child.Pos = f.Key.Pos
	return child
}

// part is like get but keeps the path, since a term's problems belong to the term.
func (at Place) part(key string) Place {
	part := at.get(key)
	part.Path = at.Path
	return part
}

// blank reports whether nothing is written at a place.
func (at Place) blank() bool {
	n := at.node
	return n == nil || n.Kind == yamltree.Null || n.Kind == yamltree.String && n.Text == ""
}
