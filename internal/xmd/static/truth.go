package static

import (
	"github.com/rehearse/rehearse/internal/expr"
	"github.com/rehearse/rehearse/internal/value"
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

// Decide works out a condition from the values that known gives for paths such
// as a.b.
func Decide(n *expr.Node, known func(path []string) (value.Value, bool)) Truth {
	valueOf := func(n *expr.Node) (value.Value, bool) {
		if path := Path(n); path != nil {
			return known(path)
		}
		return n.Value, n.Kind == expr.Literal
	}
	switch {
	case n.Kind == expr.Unary && n.Op == "!":
		return -Decide(n.Kids[0], known)
	case n.Kind == expr.Binary && n.Op == "&&":
		return min(Decide(n.Kids[0], known), Decide(n.Kids[1], known))
	case n.Kind == expr.Binary && n.Op == "||":
		return max(Decide(n.Kids[0], known), Decide(n.Kids[1], known))
	case n.Kind == expr.Binary:
		left, leftKnown := valueOf(n.Kids[0])
		if right, rightKnown := valueOf(n.Kids[1]); leftKnown && rightKnown {
			return compare(n.Op, left, right)
		}
	}
	if v, ok := valueOf(n); ok {
		return TruthOf(value.Truthy(v))
	}
	return Unknown
}

func compare(op string, left, right value.Value) Truth {
	switch op {
	case "===":
		return TruthOf(value.Equal(left, right))
	case "!==":
		return TruthOf(!value.Equal(left, right))
	case "<", "<=", ">", ">=":
		if left == (value.Undefined{}) || right == (value.Undefined{}) {
			return No
		}
	}
	return Unknown
}
