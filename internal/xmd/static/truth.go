package static

import (
	"github.com/rehearse/rehearse/internal/expr"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/xmd/syntax"
)

// A Truth is the answer to a condition of which only a part is known.
type Truth int8

// The truths, in the order that makes "and" a minimum and "or" a maximum.
const (
	No Truth = iota - 1
	Unknown
	Yes
)

// TruthOf returns Yes or No.
func TruthOf(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// Condition is [Program] for an attribute whose logic will be taken apart. One
// that is too long for any person to have written gives nil.
func Condition(a *syntax.Attr) *expr.Program {
	const maxLength = 2000
	if a == nil || len(a.Source) > maxLength {
		return nil
	}
	return Program(a)
}

// Decide works out a condition's logic. leaf answers for each part that has none
// and is no literal.
func Decide(n *expr.Node, leaf func(*expr.Node) Truth) Truth {
	switch {
	case n.Kind == expr.Literal:
		return TruthOf(value.Truthy(n.Value))
	case n.Kind == expr.Unary && n.Op == "!":
		return -Decide(n.Kids[0], leaf)
	case n.Kind == expr.Binary && n.Op == "&&":
		return min(Decide(n.Kids[0], leaf), Decide(n.Kids[1], leaf))
	case n.Kind == expr.Binary && n.Op == "||":
		return max(Decide(n.Kids[0], leaf), Decide(n.Kids[1], leaf))
	}
	return leaf(n)
}
