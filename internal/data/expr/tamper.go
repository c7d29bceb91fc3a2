package expr

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Code need not spell a built-in to get hold of it: "".trim is one, and so is x[key]
// for some keys. If it then changes or calls what it holds, it may change what all
// other code does. Whether it did is seen only by running it; see [bridge.builtInParts].

// staticMethods are those of Object and Date that change their argument or read the clock.
var staticMethods = append([]string{"now", "create"}, objectChangers...)

// hold notes a read of a property that may give a built-in.
func (s *surveyor) hold(base ast.Expression, name string, key ast.Node) {
	switch global := s.globalName(base); {
	case name == "" && !is[*ast.NumberLiteral](key):
		s.note(holdsBuiltIn, key, "")
	case name != strings.ToUpper(name) && IsGlobal(global), methodNames()[name]:
		s.note(holdsBuiltIn, key, "")
	}
}

// invoke notes a call of something that may be any function.
func (s *surveyor) invoke(callee ast.Expression) {
	switch base, name, _ := access(callee); {
	case isFunction(callee), IsGlobal(s.globalName(base)), s.globalName(callee) != "":
	case s.holder(callee) != nil && s.holder(callee).function:
	case base != nil && methodNames()[name] && !slices.Contains(staticMethods, name):
	case base != nil && slices.Contains(staticMethods, name):
		s.note(alters, callee, "may call "+name+" of a built-in that it does not name")
	default:
		s.note(usesAnything, callee, "")
	}
}

// falseMethod notes a node that may store a function under the name of a method, since
// a call of that would pass for a call of the built-in method.
func (s *surveyor) falseMethod(node ast.Node) {
	var may bool
	switch n := node.(type) {
	case *ast.PropertyShort:
		may = mayNameMethod(&n.Name)
	case *ast.PropertyKeyed:
		if n.Computed && !is[*ast.StringLiteral](n.Key) {
			may = mayBeFunction(n.Value)
		} else {
			may = mayNameMethod(n.Key)
		}
	case *ast.AssignExpression:
		base, name, _ := access(n.Left)
		may = base != nil && (name == "" || methodNames()[name]) && mayBeFunction(n.Right)
	case *ast.DotExpression, *ast.BracketExpression:
		_, name, _ := access(n)
		may = name == "fromEntries"
	case *ast.CallExpression:
		_, name, _ := access(n.Callee)
		may = name == "parse" && len(n.ArgumentList) > 1 // a reviver
	}
	if may {
		s.note(usesAnything, node, "")
	}
}

func mayNameMethod(key ast.Node) bool {
	switch key := key.(type) {
	case *ast.StringLiteral:
		return methodNames()[key.Value.String()]
	case *ast.Identifier:
		return methodNames()[key.Name.String()]
	}
	return false
}

func mayBeFunction(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.ArrayLiteral, *ast.ObjectLiteral, *ast.NullLiteral, *ast.BooleanLiteral, *ast.NumberLiteral, *ast.StringLiteral, *ast.UnaryExpression:
		return false
	case *ast.BinaryExpression:
		return e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR || e.Operator == token.COALESCE
	case *ast.CallExpression:
		_, name, _ := access(e.Callee)
		return !slices.Contains(makers, name)
	}
	return true
}

// mayTamper reports whether the code may change a built-in, or call one that is
// more than a function of its arguments, without naming it.
func (pc *parcel) mayTamper() bool { return pc.has(holdsBuiltIn) && pc.has(usesAnything) }

const tampers = "changes or calls something that may be one of JavaScript's own objects"

// methodNames holds the methods that values have without being given them.
var methodNames = sync.OnceValue(func() map[string]bool {
	names, vm := map[string]bool{}, goja.New()
	for _, class := range strings.Fields("Object Array String Number RegExp Date Map Set") {
		prototype := vm.Get(class).ToObject(vm).Get("prototype").ToObject(vm)
		for _, name := range prototype.GetOwnPropertyNames() {
			_ = vm.Try(func() { _, names[name] = goja.AssertFunction(prototype.Get(name)) }) // a getter throws
		}
	}
	return names
})

// listBuiltIns lists all that the global object leads to.
var listBuiltIns = goja.MustCompile("", `(() => {
	const {ownKeys, getOwnPropertyDescriptor, getPrototypeOf, isExtensible} = Reflect;
	const objects = new Set([globalThis, [].keys(), ""[Symbol.iterator](), "".matchAll(/a/g), new Map().keys(), new Set().keys()]);
	const partsOf = o => {
		const keys = ownKeys(o), parts = [getPrototypeOf(o), isExtensible(o)];
		for (let i = 0; i < keys.length; i++) {
			const d = getOwnPropertyDescriptor(o, keys[i]);
			parts.push(keys[i], d.value, d.get, d.set);
		}
		return parts;
	};
	const all = [];
	for (const o of objects) for (const part of partsOf(o)) {
		all.push(part);
		if (Object(part) === part) objects.add(part);
	}
	return all;
})()`, true)

// builtInParts lists what the built-ins consist of, or returns nil if they no longer allow that.
func (js *bridge) builtInParts() (parts []goja.Value) {
	_ = js.briefly(func() error {
		list, err := js.vm.RunProgram(listBuiltIns)
		if err == nil {
			err = js.vm.ExportTo(list, &parts)
		}
		return err
	})
	return parts
}

// watchBuiltIns gives the realm an engine of its own for a program, and returns a
// function that notes afterwards whether the built-ins have changed.
// Looking is slow, so it is done once for the same code and data.
func (r *Realm) watchBuiltIns(ctx context.Context, p *Program, pc *parcel) (done func()) {
	args, seen := value.NewArray(lists.Map(pc.args, known)...), &p.survey().tampered
	var key string
	if contains(args, isForeign) {
		seen = &sync.Map{} // its text does not say what it is
	} else {
		key = pc.spell(p, p.Root) + value.JSON(args)
	}
	if changed, ok := seen.Load(key); ok {
		if value.As[bool](changed) {
			r.altered, r.js = true, r.ownEngine()
		}
		return func() {}
	}
	js := r.ownEngine()
	js.install(p)
	before := js.builtInParts()
	r.js = js
	return func() {
		changed := js.abandoned || before == nil || !slices.EqualFunc(before, js.builtInParts(), goja.Value.SameAs)
		if changed {
			r.altered, r.stateful, js.stateful = true, true, true
		}
		if ctx.Err() == nil {
			seen.Store(key, changed)
		}
	}
}
