package static

import (
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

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
func Decide(n *expr.Node, leaf func(*expr.Node) sym.Truth) sym.Truth {
	switch {
	case n.Kind == expr.Literal:
		return sym.TruthOf(value.Truthy(n.Value))
	case n.Kind == expr.Unary && n.Op == "!":
		return -Decide(n.Kids[0], leaf)
	case n.Kind == expr.Binary && n.Op == "&&":
		return min(Decide(n.Kids[0], leaf), Decide(n.Kids[1], leaf))
	case n.Kind == expr.Binary && n.Op == "||":
		return max(Decide(n.Kids[0], leaf), Decide(n.Kids[1], leaf))
	}
	return leaf(n)
}
