package expr

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// maxCalls bounds the calls that one walk follows. Past it, each is opaque.
const maxCalls = 20_000

// A scope says what the names in some code mean.
type scope struct {
	program *Program
	env     Env
	frame   *frame
}

// A frame holds the names that a block or a function declares.
type frame struct {
	outer  *frame
	names  []string
	values bindings // of those whose declarations have run
}

// resolve looks a name up. It is not ready between the start of its scope and
// its declaration.
func (s scope) resolve(name string, path []string) (v sym.Value, found, ready bool) {
	for f := s.frame; f != nil; f = f.outer {
		if v, ok := f.values.Lookup(name, nil); ok || slices.Contains(f.names, name) {
			return v, true, ok
		}
	}
	if name == "arguments" {
		return v, true, false
	}
	v, ready = s.env.Lookup(name, path)
	return v, ready || name == "output" && s.program.block, ready
}

// A closure is a function during a walk, which it does not outlive. As a value it is a
// pointer, since values are compared and a scope may not be comparable.
type closure struct {
	node *Node
	scope
}

// closureIn returns the function that a value is, if the walk knows its code.
func closureIn(v sym.Value) (closure, bool) {
	if h := helperIn(v); h != nil {
		return closure{h.code.function(), scope{program: h.code.program, env: h.captured}}, true
	}
	if c, ok := known(v).(*closure); ok {
		return *c, true
	}
	return closure{}, false
}

func isClosure(v sym.Value) bool {
	_, ok := closureIn(v)
	return ok
}

func isLocalFunction(v sym.Value) bool {
	_, ok := known(v).(*closure)
	return ok
}

// follow goes through a call of a function.
func (w *walk) follow(c closure, args ...sym.Value) sym.Value {
	f := c.node.function
	if w.calls++; f.body == nil || w.calls > maxCalls || slices.Contains(w.open, c.node) || w.ctx.Err() != nil {
		return w.giveUp()
	}
	outer := w.scope
	w.scope, w.open = c.scope, append(w.open, c.node)
	if f.name != "" {
		w.frame = &frame{outer: w.frame, values: bindings{{f.name, sym.Of(new(c))}}}
	}
	w.frame = &frame{outer: w.frame}
	for i, param := range f.params {
		if i < len(args) {
			w.bind(param, args[i])
		} else {
			w.bind(param, undefined)
		}
	}
	result, _ := w.statements(f.body)
	w.scope, w.open = outer, w.open[:len(w.open)-1]
	return result
}

func (w *walk) bind(target pattern, v sym.Value) {
	if target.name != "" && w.state == going {
		w.frame.values = slices.Insert(w.frame.values, 0, Binding{target.name, v})
	}
	for i, key := range target.keys {
		if w.state == going && w.beyondBasics() {
			w.bind(target.fields[i], w.field(v, key))
		}
	}
}

// statements goes through a scope, and reports whether it met a return.
func (w *walk) statements(s *statements) (result sym.Value, returned bool) {
	outer := w.frame
	w.enter(s)
	result = undefined
	for i := 0; i < len(s.list) && !returned && w.state == going; i++ {
		result, returned = w.statement(&s.list[i])
	}
	w.frame = outer
	return result, returned
}

func (w *walk) enter(s *statements) {
	w.frame = &frame{outer: w.frame, names: s.names}
	for _, n := range s.functions {
		w.bind(pattern{name: n.function.name}, w.eval(n))
	}
}

func (w *walk) statement(s *statement) (result sym.Value, returned bool) {
	if s.kind != declares && !w.beyondBasics() {
		return undefined, false
	}
	switch s.kind {
	case otherStatement:
		w.giveUp()
	case declares:
		w.bind(s.target, w.eval(s.value))
	case exports:
	case evaluates:
		w.eval(s.value)
	case returns:
		if s.value == nil {
			return undefined, true
		}
		return w.eval(s.value), true
	case throws:
		if w.parcelOf(s.value).obstacle() != "" {
			return w.giveUp(), false
		}
		w.throw(nil)
	case branches:
		if test := w.eval(s.value); w.state == going && w.decide(test) {
			return w.statements(s.then)
		}
		return w.statements(s.otherwise)
	case nests:
		return w.statements(s.then)
	case tries:
		if result, returned = w.statements(s.then); w.state != threw || w.thrown != nil && w.thrown.Unsupported {
			return result, returned
		}
		w.state, w.thrown = going, nil
		return w.statements(s.otherwise)
	}
	return undefined, false
}

// run goes through the whole program. If it gives up in a block, it returns the
// bindings that it had made by then.
func (w *walk) run() Block {
	if w.program.block {
		return w.block()
	}
	if v := w.eval(w.program.Root); w.state == going && !isLocalFunction(v) {
		return Block{Output: v}
	}
	return Block{Output: w.giveUp()}
}

func (w *walk) block() (block Block) {
	p := w.program
	w.output = sym.Of("")
	w.enter(p.statements)
	result, returned := undefined, false
	var helpers *captured
	for i := 0; i < len(p.statements.list) && !returned && w.state == going; i++ {
		s, before := &p.statements.list[i], len(w.frame.values)
		result, returned = w.statement(s)
		made := w.frame.values[:len(w.frame.values)-before]
		if s.kind == exports {
			v, _ := w.frame.values.Lookup(s.target.name, nil)
			made = bindings{{s.target.name, v}}
		}
		for _, b := range slices.Backward(made) {
			if code := p.helpers[b.Name]; code != nil {
				if helpers == nil {
					helpers = &captured{}
				}
				b.Value = sym.Of(&helper{code, helpers})
			} else if isLocalFunction(b.Value) {
				w.giveUp()
				break
			}
			block.Bindings = append(block.Bindings, b)
		}
	}
	if w.state == going && returned && !w.decide(w.output) && !w.is(result, sym.Nullish) {
		w.output = w.text(result)
	}
	if w.state != going {
		return block
	}
	if helpers != nil {
		helpers.capture(w.path, p, block.Bindings, w.env)
	}
	block.Output = w.output
	return block
}

var undefined = sym.Of(value.Undefined{})
