package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A builder turns the library's nodes into ours. Its offsets count from the
// start of the YAML, which is at base in file.
type builder struct {
	file   *source.File
	base   int
	yaml   *source.File // see mask
	unmask *strings.Replacer
	number func(string) (float64, bool)

	anchored map[*yaml.Node]*Node // those that are complete
	aliased  int                  // counts towards maxAliased
}

func (b *builder) offset(y *yaml.Node) int { return b.yaml.Offset(y.Line, y.Column) }

func (b *builder) place(n *Node, start, end int) *Node {
	n.Start, n.End = b.base+start, b.base+max(start, end)
	n.Pos = b.file.Pos(n.Start)
	return n
}

func (b *builder) errorf(offset int, format string, args ...any) error {
	return source.Errorf(b.file.Pos(b.base+offset), format, args...)
}

func (b *builder) tooDeep(offset int) error {
	return b.errorf(offset, "the YAML is nested deeper than the limit of %d levels; flatten it", maxDepth)
}

func (b *builder) node(y *yaml.Node, depth int) (n *Node, err error) {
	start := contentStart(b.yaml.Text, b.offset(y), y)
	switch {
	case depth > maxDepth:
		return nil, b.tooDeep(start)
	case y.Kind == yaml.AliasNode:
		return b.alias(y, start, depth)
	case y.Kind == yaml.ScalarNode:
		n = b.scalar(y, start)
	default:
		n, err = b.collection(y, start, depth)
	}
	if err == nil && y.Style&yaml.TaggedStyle != 0 && !fitsTag(n, y.ShortTag()) {
		err = b.errorf(b.offset(y), "the YAML tag %s cannot be used here; remove it, or quote text that starts with \"!\"", y.ShortTag())
	}
	if err == nil && y.Anchor != "" {
		b.anchored[y], n.Anchors = n, true
	}
	return n, err
}

func fitsTag(n *Node, tag string) bool {
	return tag == [...]string{"!!null", "!!bool", "!!float", "!!str", "!!seq", "!!map"}[n.Kind] ||
		tag == "!!int" && n.Kind == Number
}

func (b *builder) scalar(y *yaml.Node, start int) *Node {
	n := b.place(&Node{Kind: String, Text: y.Value}, start, scalarEnd(b.yaml.Text, start, y))
	if b.unmask != nil {
		n.Text = b.unmask.Replace(n.Text)
	}
	n.scalar = n.Text
	if y.Style == 0 || y.Style&yaml.TaggedStyle != 0 && y.ShortTag() != "!!str" {
		n.resolve(b.number)
	}
	return n
}

func (b *builder) collection(y *yaml.Node, start, depth int) (*Node, error) {
	n := &Node{Kind: List, Flow: y.Style&yaml.FlowStyle != 0}
	children := make([]*Node, len(y.Content))
	last := start
	for i, child := range y.Content {
		var err error
		if children[i], err = b.node(child, depth+1); err != nil {
			return nil, err
		}
		if i == 1 && isPair(b.yaml.Text, start, y) && isEmpty(child) && child.Anchor == "" && child.Style == 0 {
			b.place(children[i], last, last) // the library may give the place of some later token
		}
		last, n.Anchors = children[i].End-b.base, n.Anchors || children[i].Anchors
	}
	b.place(n, start, collectionEnd(b.yaml.Text, start, last, y))
	if y.Kind == yaml.MappingNode {
		n.Kind = Map
		return n, b.fill(n, children)
	}
	for _, child := range children {
		n.addItem(child)
	}
	return n, nil
}

// fill adds alternating keys and values to n. A merged field comes where its
// "<<" stands, unless the map or an earlier merge has the same key.
func (b *builder) fill(n *Node, children []*Node) error {
	own := make(map[string]*Node, len(children)/2)
	for i := 0; i < len(children); i += 2 {
		key := children[i]
		if err := asKey(key); err != nil {
			return err
		}
		if first := own[key.Text]; first != nil && !b.isMerge(key) {
			return source.Errorf(key.Pos, "the key %q is already set on line %d; remove or rename one", key.Text, first.Pos.Line)
		}
		own[key.Text] = key
	}
	for i := 0; i < len(children); i += 2 {
		key, val := children[i], children[i+1]
		if !b.isMerge(key) {
			n.addField(Field{key, val})
		} else if err := merge(n, val, own); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) isMerge(key *Node) bool { return b.file.Text[key.Start:key.End] == "<<" }

func merge(n, from *Node, taken map[string]*Node) error {
	sources := from.Items
	if from.Kind != List {
		sources = []*Node{from}
	}
	for _, m := range sources {
		if m.Kind != Map {
			return source.Errorf(m.Pos, "\"<<\" merges maps, and this is %s", m.Kind)
		}
		for _, f := range m.Fields {
			if taken[f.Key.Text] == nil {
				taken[f.Key.Text] = f.Key
				n.addField(f)
			}
		}
	}
	return nil
}

// asKey turns a scalar into the string that JavaScript would use as a key.
func asKey(key *Node) error {
	if key.Kind == List || key.Kind == Map {
		return source.Errorf(key.Pos, "a key must be text, and this is %s; quote text that starts with a bracket or brace", key.Kind)
	}
	key.Text = value.String(key.scalar)
	key.Kind, key.scalar = String, key.Text
	return nil
}

func (b *builder) alias(y *yaml.Node, start, depth int) (*Node, error) {
	target := b.anchored[y.Alias]
	if target == nil {
		return nil, b.errorf(start, "the alias *%s is inside the value that it names; write the value out", y.Value)
	}
	n, err := b.clone(target, start, depth)
	if err != nil {
		return nil, err
	}
	n.Alias = true
	return b.place(n, start, start+len("*")+len(y.Value)), nil
}

// clone copies n for the alias at an offset, so that each node has one path.
func (b *builder) clone(n *Node, at, depth int) (*Node, error) {
	if b.aliased += 1 + len(n.Text)/100; b.aliased > maxAliased {
		return nil, b.errorf(at, "aliases expand past the limit of %d values; use fewer", maxAliased)
	}
	if depth > maxDepth {
		return nil, b.tooDeep(at)
	}
	c := *n
	c.Items, c.Fields, c.byKey = nil, nil, nil
	for _, item := range n.Items {
		item, err := b.clone(item, at, depth+1)
		if err != nil {
			return nil, err
		}
		c.addItem(item)
	}
	for _, f := range n.Fields {
		val, err := b.clone(f.Value, at, depth+1)
		if err != nil {
			return nil, err
		}
		key := *f.Key
		b.aliased += len(key.Text) / 100
		c.addField(Field{&key, val})
	}
	return &c, nil
}
