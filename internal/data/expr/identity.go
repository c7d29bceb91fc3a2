package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Terms and keys say what an object holds, but not which object it is. So code that
// can tell an object from its copy is no function of its arguments as they see them.

var (
	// finders are the methods that look for their first argument, and collections the
	// globals that do so with their keys.
	finders     = strings.Fields("includes indexOf lastIndexOf is")
	collections = strings.Fields("Set Map WeakSet WeakMap")
	equalities  = []token.Token{token.EQUAL, token.NOT_EQUAL, token.STRICT_EQUAL, token.STRICT_NOT_EQUAL}
)

// identity notes a node that may ask whether two objects are the same one.
func (s *surveyor) identity(node ast.Node) {
	var may bool
	switch n := node.(type) {
	case *ast.BinaryExpression:
		may = slices.Contains(equalities, n.Operator) && s.mayBeObject(n.Left) && s.mayBeObject(n.Right)
	case *ast.SwitchStatement:
		may = slices.ContainsFunc(n.Body, func(c *ast.CaseStatement) bool { return s.mayBeObject(c.Test) })
	case *ast.Identifier:
		may = slices.Contains(collections, s.globalName(n))
	case *ast.CallExpression:
		_, name, _ := access(n.Callee)
		may = slices.ContainsFunc(n.ArgumentList, s.handsOnFinder) || slices.Contains(finders, name) && len(n.ArgumentList) > 0 && s.mayBeObject(n.ArgumentList[0])
	}
	if may {
		s.note(comparesObjects, node, "")
	}
}

func (s *surveyor) handsOnFinder(e ast.Expression) bool {
	_, name, _ := access(e)
	return slices.Contains(finders, name)
}

func (s *surveyor) mayBeObject(e ast.Expression) bool {
	switch e.(type) {
	case nil, *ast.StringLiteral, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.UnaryExpression:
		return false
	}
	return s.globalName(e) != "undefined"
}

// noteObjects counts the innermost objects of something that a parcel reads. Two
// values can share an object only if they share one of those.
func (w *walk) noteObjects(pc *parcel, v sym.Value) {
	if w.path == nil || isClosure(v) {
		return
	}
	n := w.innermost(v)
	pc.objects += n
	pc.copiedObjects = pc.copiedObjects || n > 0 && (v.IsUnknown() || v.Source()&sym.Response != 0)
}

func (w *walk) innermost(v sym.Value) (n int) {
	const several = 2
	parts, holds := v.Items()
	if !holds {
		_, parts, holds = v.Fields()
	}
	switch {
	case holds:
		for i := 0; i < len(parts) && n < several; i++ {
			n += w.innermost(parts[i])
		}
		return max(n, 1)
	case w.within(v, sym.Primitive):
		return 0
	case v.IsKnown(), v.IsQuote(), converts(w.path, v): // parsed JSON has no object twice
		return 1
	}
	return several
}

// weighIdentity tells the path if the code may depend on which known objects are the same.
func (w *walk) weighIdentity(pc *parcel) {
	if pc.has(comparesObjects) && pc.objects > 1 && !pc.copiedObjects || pc.obstacle() != "" && pc.objects > 0 {
		w.path.UseIdentity()
	}
}

// needsIdentity reports whether the code may compare objects whose identity the search
// has lost. Its result is then unknown, and unlike any other.
func (pc *parcel) needsIdentity() bool {
	return pc.has(comparesObjects) && pc.objects > 1 && pc.copiedObjects
}

// sharing spells which of the known objects in the arguments are the same one, if the
// code can tell.
func (pc *parcel) sharing() string {
	if !pc.has(comparesObjects) || pc.objects < 2 {
		return ""
	}
	var repeats strings.Builder
	first, met := map[value.Value]int{}, 0
	var visit func(v value.Value)
	visit = func(v value.Value) {
		if primitive(v) {
			return
		}
		met++
		if earlier, seen := first[v]; seen {
			fmt.Fprintf(&repeats, " object %d is %d", met, earlier)
			return
		}
		first[v] = met
		for _, item := range value.ItemsAt(v) {
			visit(item)
		}
		for _, field := range value.ObjectAt(v).All() {
			visit(field)
		}
	}
	for _, arg := range pc.args {
		visit(known(arg))
	}
	return repeats.String()
}
