package expr

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A value here has no room for the named properties of a match, nor for an object's
// being frozen or having no prototype, as a match's groups have none. So a copy of such
// an object must never reach code that could tell the difference.

var matchNames = strings.Fields("index groups input indices")

// OfAMatch reports whether a match has a property of that name besides its items.
func OfAMatch(name string) bool { return slices.Contains(matchNames, name) }

// lockTests tell an object that is frozen, or the like, from its copy.
var lockTests = strings.Fields("isFrozen isSealed isExtensible")

// anyName notes a node that may see a property without spelling its name, or an inherited one.
func (s *surveyor) anyName(node ast.Node) {
	var may bool
	switch n := node.(type) {
	case *ast.BinaryExpression:
		may = n.Operator == token.IN || n.Operator == token.INSTANCEOF
	case *ast.BracketExpression:
		may = !is[*ast.NumberLiteral](n.Member)
	case *ast.DotExpression:
		may = value.Inherited(n.Identifier.Name.String()) || s.globalName(n.Left) == "Object"
	case *ast.ObjectLiteral:
		may = slices.ContainsFunc(n.Value, func(p ast.Property) bool { return is[*ast.SpreadElement](p) })
	case *ast.ForInStatement, *ast.ObjectPattern:
		may = true
	}
	if may {
		s.note(readsAnyName, node, "")
	}
}

// hidesSome reports whether a known value has a match, or an object with no prototype, anywhere in it.
func (r *Realm) hidesSome(v value.Value) bool {
	if !r.stateful || r.altered || r.js.abandoned {
		return false
	}
	switch v := v.(type) {
	case *value.Array:
		twin := r.js.twins[v]
		return twin != nil && slices.ContainsFunc(matchNames, func(name string) bool { return twin.Get(name) != nil }) ||
			slices.ContainsFunc(v.Items, r.hidesSome)
	case *value.Object:
		if twin := r.js.twins[v]; twin != nil && twin.Prototype() == nil {
			return true
		}
		for _, field := range v.All() {
			if r.hidesSome(field) {
				return true
			}
		}
	}
	return false
}

// missesNames reports whether the code could tell an argument from the copy that an
// operation gives for it.
func (pc *parcel) missesNames(arg sym.Value) (may bool) {
	if arg.IsKnown() || arg.IsQuote() || !pc.has(readsHidden) && !pc.has(readsAnyName) {
		return false
	}
	arg.Walk(func(part sym.Value) bool {
		may = may || part.Kind() == sym.OpKind && !part.IsQuote() && (pc.has(readsHidden) || mayHide(part.Op()))
		return !may
	})
	return may
}

// mayHide reports whether an operation's code, which its name spells, may make a match,
// an object with no prototype or a locked one.
func mayHide(op *sym.Op) bool {
	return slices.ContainsFunc(hiders, func(name string) bool { return strings.Contains(op.Name, name) })
}

var hiders = strings.Fields("match exec create groupBy freeze seal preventExtensions")

// isLocked reports whether a known value has an object anywhere in it that is frozen, or the like.
func (r *Realm) isLocked(v value.Value) (locked bool) {
	if !r.holds(v) {
		return false
	}
	if twin := r.js.twins[v]; twin != nil {
		err := r.js.briefly(func() error {
			locked = r.js.call(hasLock(), twin).ToBoolean()
			return nil
		})
		locked = locked || err != nil
	}
	for _, field := range value.ObjectAt(v).All() {
		locked = locked || r.isLocked(field)
	}
	return locked || slices.ContainsFunc(value.ItemsAt(v), r.isLocked)
}

var hasLock = ownScript(`object => !Object.isExtensible(object)`)
