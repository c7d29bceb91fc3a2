package lint

import (
	"maps"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
)

// An atom is a condition with no logic in it: a path such as verdict.passed,
// and the comparison that is made with it, if any.
type atom struct{ path, comparison string }

// facts holds the answers that are known along some way through a document. It
// is never changed once shared.
type facts map[atom]sym.Truth

// atomOf returns the atom that a node tests, and No if the node is its negation.
// Maybe means that the node is no atom.
func atomOf(n *expr.Node) (atom, sym.Truth) {
	if path := static.Path(n); path != nil {
		return atom{path: strings.Join(path, ".")}, sym.Yes
	}
	if n.Kind != expr.Binary || static.Path(n.Kids[0]) == nil || n.Kids[1].Kind != expr.Literal {
		return atom{}, sym.Maybe
	}
	op, sign := n.Op, sym.Yes
	if opposite, ok := map[string]string{"!==": "===", "!=": "==", ">=": "<", "<=": ">"}[op]; ok {
		op, sign = opposite, sym.No
	}
	a := atom{path: strings.Join(static.Path(n.Kids[0]), ".")}
	if flag, ok := n.Kids[1].Value.(bool); ok && strings.HasPrefix(op, "==") {
		return a, sign * sym.TruthOf(flag)
	}
	a.comparison = op + value.JSON(n.Kids[1].Value)
	return a, sign
}

func (f facts) decide(condition *expr.Node) sym.Truth {
	return static.Decide(condition, func(n *expr.Node) sym.Truth {
		a, sign := atomOf(n)
		return sign * f[a]
	})
}

// assuming adds what follows from a condition's answer.
func (f facts) assuming(n *expr.Node, answer sym.Truth) facts {
	switch {
	case n.Kind == expr.Unary && n.Op == "!":
		return f.assuming(n.Kids[0], -answer)
	case n.IsLogical():
		// One side settles the answer only if the other is known not to.
		both := answer == sym.TruthOf(n.Op == "&&")
		for i, side := range n.Kids {
			if both || f.decide(n.Kids[1-i]) == -answer {
				f = f.assuming(side, answer)
			}
		}
		return f
	}
	a, sign := atomOf(n)
	if sign == sym.Maybe {
		return f
	}
	return f.with(facts{a: sign * answer})
}

// maxFacts keeps the cost of a step constant. Knowing less only hides a warning.
const maxFacts = 32

func (f facts) with(more facts) facts {
	if len(more) == 0 || len(f) >= maxFacts {
		return f
	}
	all := maps.Clone(more)
	maps.Copy(all, f)
	return all
}

func (f facts) keeping(keep func(atom) bool) facts {
	kept := facts{}
	for a, answer := range f {
		if keep(a) {
			kept[a] = answer
		}
	}
	return kept
}

func (f facts) sharedWith(other facts) facts {
	return f.keeping(func(a atom) bool { return f[a] == other[a] })
}

func (f facts) forgetting(name string) facts {
	return f.keeping(func(a atom) bool { return !under(a.path, name) })
}

func under(path, prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+".") }

// moved returns the facts about one path as facts about another.
func (f facts) moved(from, to string) facts {
	moved := facts{}
	for a, answer := range f {
		if under(a.path, from) {
			moved[atom{to + a.path[len(from):], a.comparison}] = answer
		}
	}
	return moved
}

// carried returns what is known of an expression's value, as facts about a path.
func (f facts) carried(n *expr.Node, to string) facts {
	if path := static.Path(n); path != nil {
		return f.moved(strings.Join(path, "."), to)
	}
	carried := facts{}
	if n.Kind == expr.Object {
		for _, property := range n.Kids {
			if property.Kind == expr.Property {
				maps.Copy(carried, f.carried(property.Kids[0], to+"."+property.Op))
			}
		}
	} else if answer := f.decide(n); answer != sym.Maybe {
		carried[atom{path: to}] = answer
	}
	return carried
}
