// Package yamltree reads YAML into an ordered tree that knows where each key
// and value was written, so that a message can point at it and an edit can
// replace it.
package yamltree

import (
	"iter"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Kind is the type of a node.
type Kind uint8

// The kinds are those of JSON.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// String names the kind as a message would.
func (k Kind) String() string {
	return [...]string{"nothing", "true or false", "a number", "text", "a list", "a map"}[k]
}

// A Node is a key or a value. Aliases and merge keys are already expanded.
// The methods of a nil *Node, which stands for an absent key, return zero values.
type Node struct {
	Kind Kind
	// Date marks a String that is unquoted and looks like a date or timestamp.
	Date bool
	// Flow marks a List or Map written in brackets or braces.
	Flow bool
	// Alias marks a node written as *name. Its span is that of the alias; the
	// nodes inside it keep the spans of the anchored ones.
	Alias bool
	// Anchors marks a node that has an anchor on it or in it, so that an edit to it
	// may show elsewhere.
	Anchors bool

	Pos source.Pos
	// Start and End are byte offsets in the file's text. They take in quotes,
	// brackets and a block scalar's header, but no anchor, tag or final newline.
	Start, End int

	Text   string  // a String's content; another scalar's spelling
	Items  []*Node // of a List
	Fields []Field // of a Map, in order

	scalar value.Value
	byKey  map[string]*Node // of a large Map
	parent *Node
	index  int // in the parent's Items or Fields
}

// A Field is an entry of a map. Its key is a String.
type Field struct{ Key, Value *Node }

// Get returns the value of key in a map, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if n.byKey != nil {
		return n.byKey[key]
	}
	for _, f := range n.Fields {
		if f.Key.Text == key {
			return f.Value
		}
	}
	return nil
}

// Key returns the key whose value is n, or nil if n is not in a map.
func (n *Node) Key() *Node {
	if n == nil || n.parent == nil || n.parent.Kind != Map {
		return nil
	}
	return n.parent.Fields[n.index].Key
}

// Path returns the way from the root to n, as in "claims[0].controls[2].file".
func (n *Node) Path() string {
	if n == nil || n.parent == nil {
		return ""
	}
	path := n.parent.Path()
	switch {
	case n.parent.Kind == List:
		return path + "[" + strconv.Itoa(n.index) + "]"
	case path != "":
		path += "."
	}
	return path + n.Key().Text
}

// Value returns the data that n holds, built anew on each call.
func (n *Node) Value() value.Value {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return value.NewArray(lists.Map(n.Items, (*Node).Value)...)
	case n.Kind == Map:
		object := value.NewObject(len(n.Fields))
		for _, f := range n.Fields {
			object.Set(f.Key.Text, f.Value.Value())
		}
		return object
	}
	return n.scalar
}

// ReadAsText makes a number, true or false into the text that it is spelled with.
func (n *Node) ReadAsText() {
	if n != nil && (n.Kind == Number || n.Kind == Bool) {
		n.Kind, n.scalar = String, n.Text
	}
}

// All yields n and every value inside it, in order. It leaves out keys.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { _ = n == nil || n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, item := range n.Items {
		if !item.walk(yield) {
			return false
		}
	}
	for _, f := range n.Fields {
		if !f.Value.walk(yield) {
			return false
		}
	}
	return true
}

func (n *Node) addItem(item *Node) {
	item.parent, item.index = n, len(n.Items)
	n.Items = append(n.Items, item)
}

// scanLimit is the size of the largest map that Get searches field by field.
const scanLimit = 16

func (n *Node) addField(f Field) {
	f.Key.parent, f.Key.index = n, len(n.Fields)
	f.Value.parent, f.Value.index = n, len(n.Fields)
	n.Fields = append(n.Fields, f)
	if len(n.Fields) <= scanLimit {
		return
	}
	if n.byKey == nil {
		n.byKey = make(map[string]*Node)
	}
	for _, f := range n.Fields[len(n.byKey):] {
		n.byKey[f.Key.Text] = f.Value
	}
}
