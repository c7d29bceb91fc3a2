// Package markdown answers questions about the CommonMark structure of a text:
// which node a CSS selector picks, and which part a section target keeps.
//
// xmd asks them of remark's tree, mdast, so goldmark's is translated to that.
package markdown

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A node is an mdast node. Its fields other than type and children are attributes.
type node struct {
	kind       string
	attributes *value.Object
	children   []*node
	offset     int // where a heading starts
	lastLine   int // where the last line of a heading's text starts

	id           int // the index in its tree
	parent, prev *node
	amongAll     rank
	amongKind    rank
}

// A rank is a node's place among its siblings, counting from 1 at each end.
type rank struct{ fromStart, fromEnd int }

// A tree lists the nodes of a document in order, the root first.
type tree []*node

func newTree(root *node) tree {
	t := root.appendTo(nil)
	for i, n := range t {
		n.id = i
		n.linkChildren()
	}
	return t
}

func (n *node) linkChildren() {
	seen := map[string]int{}
	for i, child := range n.children {
		seen[child.kind]++
		child.parent, child.amongAll = n, rank{i + 1, len(n.children) - i}
		child.amongKind.fromStart = seen[child.kind]
		if i > 0 {
			child.prev = n.children[i-1]
		}
	}
	for _, child := range n.children {
		child.amongKind.fromEnd = seen[child.kind] - child.amongKind.fromStart + 1
	}
}

// appendTo appends n and its descendants in order.
func (n *node) appendTo(t tree) tree {
	t = append(t, n)
	for _, child := range n.children {
		t = child.appendTo(t)
	}
	return t
}

func (n *node) attribute(name string) value.Value {
	if name == "type" {
		return n.kind
	}
	v, _ := n.attributes.Get(name)
	return v
}

// text joins the literal values and the images' descriptions in n.
func (n *node) text(withHTML bool) string {
	var b strings.Builder
	for _, n := range n.appendTo(nil) {
		if withHTML || n.kind != "html" {
			literal, _ := n.attribute("value").(string)
			description, _ := n.attribute("alt").(string)
			b.WriteString(literal + description)
		}
	}
	return b.String()
}
