package yamledit

import (
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// A Numeral stands in an edit's data for a number that JSON would spell
// otherwise, such as 1.10 or 0755. It is written as it is.
type Numeral string

// DataOf returns what a node holds, as an edit that changes nothing would give it.
func DataOf(n *yamltree.Node) value.Value {
	switch {
	case n.Kind == yamltree.List:
		return value.NewArray(lists.Map(n.Items, DataOf)...)
	case n.Kind == yamltree.Map:
		object := value.NewObject(len(n.Fields))
		for _, f := range n.Fields {
			object.Set(f.Key.Text, DataOf(f.Value))
		}
		return object
	case n.Kind == yamltree.Number && n.Text != value.JSON(n.Value()):
		return Numeral(n.Text)
	}
	return n.Value()
}
