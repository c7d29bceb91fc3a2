package expr

import (
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Node is a part of an expression.
type Node struct {
	Kind Kind
	Op   string // the operator, name or field, as its Kind says
	Kids []*Node
	// Start and End are byte offsets in the program's source. They cover no
	// parentheses around the node itself, and balance those inside it.
	Start, End int
	Value      value.Value // of a Literal
	// Path lists the fields that are read straight off a Name or a Call: a, b in x.a.b.
	Path []string

	function *function     // if it is a function literal
	regexp   *value.Regexp // if it is such a literal
}

// A Kind is a sort of node.
type Kind uint8

// The kinds of node.
const (
	Other       Kind = iota // anything that only goja evaluates; Kids are the expressions in it, and Op is "=" for a plain assignment
	Literal                 // Value
	Name                    // Op
	Member                  // Kids[0].Op
	Index                   // Kids[0][Kids[1]]
	Optional                // Kids[0]?. inside a Chain
	Chain                   // the extent of optional chaining
	Call                    // Kids[0](Kids[1:]...)
	Unary                   // Op Kids[0]
	Binary                  // Kids[0] Op Kids[1], logical operators included
	Conditional             // Kids[0] ? Kids[1] : Kids[2]
	Object                  // Kids are Property and Spread nodes
	Property                // Op: Kids[0]
	Array                   // Kids
	Spread                  // ...Kids[0]
	Template                // Kids are the pieces, in order
	Declaration             // const Op = Kids[0], at the top of a block
)

// All yields the node and everything under it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Kids, func(kid *Node) bool { return !kid.walk(yield) })
}

// Result returns all that a function literal's body consists of, if that is one expression, or nil.
func (n *Node) Result() *Node {
	if n.function == nil {
		return nil
	}
	return n.function.result
}

// Parameter returns the uses of a parameter of a function literal that is one expression,
// and the keys by which it is taken apart. It leaves out those in an inner function that
// may have the name for something else.
func (n *Node) Parameter(place int) (uses []*Node, keys []string) {
	if n.Result() == nil || place >= len(n.function.params) {
		return nil, nil
	}
	parameter := n.function.params[place]
	var visit func(*Node)
	visit = func(n *Node) {
		switch f := n.function; {
		case n.Kind == Name && n.Op == parameter.name:
			uses = append(uses, n)
		case f == nil || f.result != nil && !slices.ContainsFunc(f.params, func(p pattern) bool { return p.name == parameter.name || p.name == "" }):
			for _, kid := range n.Kids {
				visit(kid)
			}
		}
	}
	visit(n.Result())
	return uses, parameter.keys
}

// IsLogical reports whether the node is an && or an ||.
func (n *Node) IsLogical() bool { return n.Kind == Binary && (n.Op == "&&" || n.Op == "||") }

// Access splits x.a?.b into the node x and the fields a, b.
func (n *Node) Access() (base *Node, fields []string) {
	for base = n.base(); n != base; n = n.Kids[0] {
		if n.Kind == Member {
			fields = append(fields, n.Op)
		}
	}
	slices.Reverse(fields)
	return base, fields
}

func (n *Node) base() *Node {
	for n.Kind == Member || n.Kind == Optional || n.Kind == Chain {
		n = n.Kids[0]
	}
	return n
}
