// Package static answers questions about an XMD document without running it:
// what binds a name, and which values are known beforehand.
package static

import (
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// Elements yields the elements among nodes and their descendants, in source order.
func Elements(nodes []syntax.Node) iter.Seq[*syntax.Element] {
	return func(yield func(*syntax.Element) bool) {
		for node := range syntax.Walk(nodes) {
			if e, ok := node.(*syntax.Element); ok && !yield(e) {
				return
			}
		}
	}
}

// Branches splits the children of an <If>.
func Branches(e *syntax.Element) (then, otherwise []syntax.Node) {
	for i, child := range e.Children {
		if other, ok := child.(*syntax.Element); ok && other.Name == "Else" {
			return e.Children[:i], other.Children
		}
	}
	return e.Children, nil
}

// Literal returns an attribute that is a literal string, or "".
func Literal(e *syntax.Element, name string) string {
	if a := e.Attr(name); a != nil {
		text, _ := a.Literal.(string)
		return text
	}
	return ""
}

// Program returns an attribute's expression, or nil if it is absent, is a
// literal or does not parse.
func Program(a *syntax.Attr) *expr.Program {
	if a == nil || a.Form != syntax.Expression {
		return nil
	}
	program, _ := expr.Compile(a.Source) // the engine reports what does not parse
	return program
}

// Path returns the name and fields of an expression such as a.b?.c, or nil for
// any other.
func Path(n *expr.Node) []string {
	base, fields := n.Access()
	if base.Kind != expr.Name {
		return nil
	}
	return append([]string{base.Op}, fields...)
}

// IsEval reports whether a block is JavaScript for the document, and no command.
func IsEval(b *syntax.Block) bool {
	at := slices.IndexFunc(b.Modifiers, func(m syntax.Modifier) bool {
		return m.Name == "eval" || m.Name == "exec" || m.Name == "daemon"
	})
	return at >= 0 && b.Modifiers[at].Name == "eval"
}

// Script returns the code of an eval block, or nil if the block is a command or
// does not parse.
func Script(b *syntax.Block) *expr.Program {
	if !IsEval(b) {
		return nil
	}
	program, _ := expr.CompileBlock(b.Source) // the engine reports what does not parse
	return program
}

// Evaluate returns the value of an expression that is made of literals alone.
func Evaluate(n *expr.Node) (value.Value, bool) {
	switch n.Kind {
	case expr.Literal:
		return n.Value, true
	case expr.Array:
		items := make([]value.Value, len(n.Kids))
		for i, kid := range n.Kids {
			var known bool
			if items[i], known = Evaluate(kid); !known {
				return nil, false
			}
		}
		return value.NewArray(items...), true
	case expr.Object:
		object := value.NewObject(len(n.Kids))
		for _, kid := range n.Kids {
			field, known := Evaluate(kid.Kids[0])
			if !known || kid.Kind != expr.Property {
				return nil, false
			}
			object.Set(kid.Op, field)
		}
		return object, true
	}
	return nil, false
}

// Quoted returns the names whose values may show in an expression's own. One that
// only picks between two others does not.
func Quoted(n *expr.Node) (names []string) {
	kids := n.Kids
	switch {
	case n.Kind == expr.Name:
		return []string{n.Op}
	case n.Kind == expr.Conditional:
		kids = kids[1:]
	case n.Kind == expr.Unary, n.Kind == expr.Binary && n.Op != "+" && n.Op != "??" && !n.IsLogical():
		return nil
	case n.Kind == expr.Member && n.Op == "length":
		return nil
	}
	for _, kid := range kids {
		if kid != nil {
			names = append(names, Quoted(kid)...)
		}
	}
	return names
}
