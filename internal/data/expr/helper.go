package expr

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A helper is a function from the top of an eval block that closes over
// constants alone. It is as good as data: any engine can make it again from its
// source and those constants, so a run that holds one can be forked and merged.
type helper struct {
	code     *helperCode
	captured *captured
}

// helperCode is what is known of a helper before its block runs.
type helperCode struct {
	name    string
	source  string   // of the function
	program *Program // which gives the function
	free    []string // the names that it may take from outside
}

// function returns the function's node in its own program.
func (code *helperCode) function() *Node {
	if code.program.block {
		return code.program.statements.list[0].value
	}
	return code.program.Root
}

// captured holds what the helpers of one block close over, themselves included.
type captured struct{ bindings }

var _ value.Foreign = (*helper)(nil)

func (h *helper) Text() string                   { return h.code.source }
func (h *helper) Data() value.Value              { return value.Undefined{} }
func (h *helper) TypeOf() string                 { return "function" }
func (h *helper) Truthy() bool                   { return true }
func (h *helper) Same(other value.Foreign) bool  { return other == h }
func (h *helper) Equal(other value.Foreign) bool { return other == h }

// Captured returns the known values on which the function's behaviour depends,
// besides its text. The unknown ones are in its term; see [helper.value].
func (h *helper) Captured() (values []sym.Value) {
	for _, b := range h.captured.bindings {
		if v, ok := b.Value.Known(); ok {
			values = append(values, sym.Of(b.Name), b.Value)
			if v, cut := h.withoutSiblings(v); cut {
				values[len(values)-1] = sym.Computed(v, b.Value)
			}
		}
	}
	return values
}

// withoutSiblings puts the source in place of each helper from the same block,
// which would lead back to this one.
func (h *helper) withoutSiblings(v value.Value) (_ value.Value, cut bool) {
	isSibling := func(v value.Value) bool {
		sibling, ok := v.(*helper)
		return ok && sibling.captured == h.captured
	}
	if !contains(v, isSibling) {
		return v, false
	}
	parts := value.NewArray()
	switch v := v.(type) {
	case *helper:
		return v.code.source, true
	case *value.Array:
		for _, item := range v.Items {
			item, _ = h.withoutSiblings(item)
			parts.Items = append(parts.Items, item)
		}
	case *value.Object:
		for key, field := range v.All() {
			field, _ = h.withoutSiblings(field)
			parts.Items = append(parts.Items, value.ObjectOf(key, field))
		}
	}
	return parts, true
}

// contains reports whether a value, or anything in it, passes a test.
func contains(v value.Value, test func(value.Value) bool) bool {
	switch v := v.(type) {
	case *value.Array:
		return slices.ContainsFunc(v.Items, func(item value.Value) bool { return contains(item, test) })
	case *value.Object:
		for _, field := range v.All() {
			if contains(field, test) {
				return true
			}
		}
		return false
	}
	return test(v)
}

// helperOp stands for a helper, its first argument, that has captured the others.
var helperOp = &sym.Op{Name: "function", What: "a function", Result: sym.TruthyOther}

// value returns the helper as a value, which is unknown if a capture is.
func (h *helper) value(path *sym.Path) sym.Value {
	var all []sym.Value
	unknown := []sym.Value{{}}
	for _, b := range h.captured.bindings {
		if all = append(all, b.Value); b.Value.IsUnknown() {
			unknown = append(unknown, sym.Of(b.Name), b.Value)
		}
	}
	if unknown[0] = sym.Computed(h, all...); len(unknown) == 1 {
		return unknown[0]
	}
	return path.Apply(helperOp, unknown...)
}

// helperIn returns the helper that a value is, or nil.
func helperIn(v sym.Value) *helper {
	if v.Kind() == sym.OpKind && v.Op().Name == helperOp.Name {
		v = v.Parts()[0]
	}
	h, _ := known(v).(*helper)
	return h
}

// findHelpers compiles the functions that a block declares. If one can see a
// variable, then none counts as a helper: the block holds state in any case.
func (p *Program) findHelpers(functions map[string]*Node) map[string]*helperCode {
	isConstant := func(name string) bool {
		return functions[name] != nil || slices.ContainsFunc(p.Root.Kids, func(n *Node) bool { return n.Kind == Declaration && n.Op == name })
	}
	helpers := map[string]*helperCode{}
	for name, n := range functions {
		code := &helperCode{name: name, source: p.Text(n)}
		var err error
		if code.program, err = CompileBlock("return (" + code.source + "\n)"); err != nil || slices.Contains(p.assigned, name) {
			return nil
		}
		for _, use := range code.program.names {
			switch {
			case n.function.takes(use.Op), slices.Contains(code.free, use.Op):
			case use.Op == "output", use.Op == "eval", use.Op == "arguments":
				return nil
			case p.declared[use.Op] && !isConstant(use.Op) && (slices.Contains(p.exports, use.Op) || !code.program.declared[use.Op]):
				return nil
			default:
				code.free = append(code.free, use.Op)
			}
		}
		helpers[name] = code
	}
	return helpers
}

// capture gives a block's helpers, which share c, the constants that they use.
func (c *captured) capture(path *sym.Path, p *Program, exported bindings, env Env) {
	for _, name := range p.exports {
		if code := p.helpers[name]; code != nil {
			for _, free := range code.free {
				v, ok := exported.Lookup(free, nil)
				if !ok {
					v, ok = env.Lookup(free, nil)
				}
				if ok {
					c.bindings = append(c.bindings, Binding{free, v})
				}
			}
		}
	}
	for i, b := range exported {
		if h := helperIn(b.Value); h != nil && h.captured == c {
			exported[i].Value = h.value(path)
		}
	}
}

// revive makes a helper's function again.
func (js *bridge) revive(h *helper) *goja.Object {
	js.install(h.code.program)
	scope := js.vm.CreateObject(nil)
	function, err := js.run(h.code.program, scope)
	if err != nil {
		panic(err)
	}
	twin := js.pair(h, function.ToObject(js.vm))
	js.define(twin, "name", h.code.name)
	js.revived = append(js.revived, h)
	js.bind(scope, h.captured.bindings, h.code.program) // only now, since it may call itself
	return twin
}

// leftState reports whether a call of a helper has changed anything.
func (js *bridge) leftState(h *helper) bool {
	return len(js.twins[h].Keys()) > 0 || js.changed(h.captured.bindings)
}
