package expr

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A parcel is some code with all that it reads, so that it can be run later as a
// function of its arguments. Those are data: a function is packed as its code.
type parcel struct {
	captures  []capture // the names of the code itself
	functions []*packedFunction
	args      []sym.Value
	hints     []value.Value

	// found says, for each kind of effect, what the code does of that kind.
	found [readsHidden + 1]*string
	// sharesData and sharesOther say that the arguments may hold something which
	// an effect of that kind could change.
	sharesData, sharesOther bool
	// copies says that the code can reach an object which is not wholly known.
	copies bool
	// incomplete says that it may read more than its arguments, through a [Func].
	incomplete bool
	// objects counts the innermost objects that it can reach. copiedObjects says that
	// some may be unknown, or copies that the search has made.
	objects       int
	copiedObjects bool
	// beyondJSON says that it may make a BigInt, or an object that holds itself.
	beyondJSON bool
}

// A capture is a name and its value: an argument, a function or a [Func].
type capture struct {
	name     string
	original sym.Value
	arg      int
	function *packedFunction
	calls    []packedCall
}

type packedFunction struct {
	closure
	code     *helperCode
	captures []capture
}

// A packedCall is a call of a [Func], whose result is an argument.
type packedCall struct {
	given []value.Value
	arg   int
}

func (pc *parcel) note(kind effectKind, what string) { pc.found[kind] = cmp.Or(pc.found[kind], &what) }

func (pc *parcel) has(kind effectKind) bool { return pc.found[kind] != nil }

// obstacle says why the code is no pure function of its arguments and of chance,
// or is "".
func (pc *parcel) obstacle() string {
	switch {
	case pc.has(alters):
		return *pc.found[alters]
	case pc.has(keepsState):
		return *pc.found[keepsState]
	case pc.has(changesData) && pc.sharesData:
		return *pc.found[changesData]
	case pc.has(changesOther) && pc.sharesOther:
		return *pc.found[changesOther]
	case pc.mayTamper():
		return tampers
	}
	return ""
}

func (pc *parcel) allKnown() bool {
	return !slices.ContainsFunc(pc.args, sym.Value.IsUnknown) && !pc.needsIdentity()
}

func isFunc(v sym.Value) bool {
	_, ok := known(v).(*Func)
	return ok
}

func isForeign(v value.Value) bool {
	_, isRegexp := v.(*value.Regexp)
	return !isRegexp && sym.TypeOf(v)&sym.Other != 0
}

// parcelOf packs a node of the code that the walk is in.
func (w *walk) parcelOf(n *Node) *parcel {
	pc := &parcel{}
	pc.captures = w.pack(pc, n, w.scope)
	return w.weigh(pc)
}

func (w *walk) parcelOfProgram() *parcel {
	p, pc := w.program, &parcel{}
	pc.captures = w.pack(pc, p.Root, scope{program: p, env: w.env})
	for _, name := range p.exports {
		if v := p.survey().top[name]; v != nil && v.function && p.helpers[name] == nil {
			pc.note(keepsState, "declares "+name+", a function that can see a variable")
		}
	}
	return w.weigh(pc)
}

// parcelOfValues packs values under the names $0, $1 and so on.
func (w *walk) parcelOfValues(values ...sym.Value) *parcel {
	pc := &parcel{}
	for i, v := range values {
		w.noteObjects(pc, v)
		pc.captures = append(pc.captures, w.capture(pc, placeholder(i), v))
	}
	return w.weigh(pc)
}

// pack notes what some code does, and captures the names that it does not declare.
func (w *walk) pack(pc *parcel, code *Node, s scope) (captures []capture) {
	survey, start, end := s.program.survey(), code.Start, code.End
	whole := s.program.block && code == s.program.Root
	if whole {
		start, end = math.MinInt, math.MaxInt
	}
	for _, e := range survey.effects {
		pc.beyondJSON = pc.beyondJSON || e.kind == changesData && start <= e.at && e.at < end && !strings.HasPrefix(e.what, "calls sort") && !strings.HasPrefix(e.what, "calls reverse")
		itself := code.function != nil && e.at == start && e.what == handsOnAFunction
		if e.showsOutside(start, end) && !itself {
			pc.note(e.kind, e.what)
		}
	}
	var free [][]*Node // the uses of each name
	var method *Node
	for n := range code.All() {
		if v := survey.uses[n.Start].variable; n.Kind == Name && (v == nil || v.at < start || v.at >= end) {
			if i := slices.IndexFunc(free, func(uses []*Node) bool { return uses[0].Op == n.Op }); i >= 0 {
				free[i] = append(free[i], n)
			} else {
				free = append(free, []*Node{n})
			}
		}
		if n.regexp != nil {
			pc.hint(n.regexp)
		}
		pc.hint(n.Value)
		pc.beyondJSON = pc.beyondJSON || n.Kind != Literal && strings.HasPrefix(n.Op, "Big")
		if n.Kind == Call {
			method = n.Kids[0]
		} else if n != method && (n.Kind == Member || n.Kind == Property) {
			pc.hints = append(pc.hints, sym.FieldHint(n.Op))
		}
	}
	for _, uses := range free {
		name := uses[0].Op
		var v sym.Value
		var found, ready bool
		for _, n := range uses {
			v, found, ready = s.resolve(name, n.Path)
		}
		handedOn := slices.ContainsFunc(uses, func(n *Node) bool { return survey.uses[n.Start].role == kept })
		onlyCalled := !slices.ContainsFunc(uses, func(n *Node) bool { return survey.uses[n.Start].role != called })
		switch {
		case !ready && name == "output" && whole && onlyCalled:
		case !ready:
			pc.noteGlobal(name, found, handedOn)
		case isFunc(v):
			captures = append(captures, w.captureCalls(pc, code, uses, v))
		default:
			if isClosure(v) && !onlyCalled {
				pc.note(keepsState, "hands on the function "+name)
			}
			// The survey takes a binding that is named like a built-in for that built-in.
			if !isClosure(v) && (IsGlobal(name) || slices.ContainsFunc(uses, func(n *Node) bool { return survey.uses[n.Start].role == called })) {
				pc.note(usesAnything, "")
			}
			if re, ok := known(v).(*value.Regexp); ok && w.realm.stateful && movesOn(re) {
				pc.note(keepsState, "uses "+name+", a regular expression that keeps its place")
			}
			c := w.capture(pc, name, w.prune(pc, w.realm.Current(v), lists.Map(uses, func(n *Node) []string {
				if survey.uses[n.Start].role == assigned {
					return nil
				}
				return n.Path
			})))
			c.original = v
			captures = append(captures, c)
		}
	}
	return captures
}

func (pc *parcel) hint(v value.Value) {
	switch v.(type) {
	case string, float64, *value.Regexp:
		pc.hints = append(pc.hints, v)
	}
}

func (pc *parcel) noteGlobal(name string, declared, handedOn bool) {
	switch {
	case slices.Contains(hazards, name):
		pc.note(alters, "uses "+name)
	case declared:
		pc.note(keepsState, "uses "+name+" before it has a value")
	case !IsGlobal(name):
		pc.note(keepsState, "uses "+name+", which may not be defined")
	case handedOn && name != "undefined" && name != "NaN" && name != "Infinity":
		pc.note(alters, "hands on the built-in "+name)
	}
}

// movesOn reports whether a regular expression starts where its last match ended.
func movesOn(re *value.Regexp) bool { return strings.ContainsAny(re.Flags, "gy") }

// prune returns an object with only the fields that some paths lead through, so
// that a result does not come to depend on the others.
func (w *walk) prune(pc *parcel, v sym.Value, paths [][]string) sym.Value {
	whole := func(path []string) bool { return len(path) == 0 || value.Inherited(path[0]) }
	if v.Source() == 0 && v.IsKnown() || slices.ContainsFunc(paths, whole) || w.path.Types(v) != sym.Object {
		w.noteObjects(pc, v)
		pc.copies = pc.copies || v.IsUnknown() && !isClosure(v) && !w.within(v, sym.Primitive)
		return v
	}
	var keys []string
	var fields []sym.Value
	for _, path := range paths {
		if key := path[0]; !slices.Contains(keys, key) {
			var rest [][]string
			for _, other := range paths {
				if other[0] == key {
					rest = append(rest, other[1:])
				}
			}
			keys, fields = append(keys, key), append(fields, w.prune(pc, sym.Field(v, key), rest))
		}
	}
	return sym.Record(keys, fields)
}

func (w *walk) capture(pc *parcel, name string, v sym.Value) capture {
	c, ok := closureIn(v)
	if !ok {
		pc.args = append(pc.args, v)
		return capture{name: name, arg: len(pc.args) - 1}
	}
	if i := slices.IndexFunc(pc.functions, func(f *packedFunction) bool { return f.node == c.node && f.frame == c.frame && sameEnv(f.env, c.env) }); i >= 0 {
		return capture{name: name, function: pc.functions[i]}
	}
	f := &packedFunction{closure: c}
	if h := helperIn(v); h != nil {
		f.code = h.code
	} else if f.code = c.program.piece(c.node); f.code == nil {
		pc.note(keepsState, "has a function that cannot be run by itself")
	}
	pc.functions = append(pc.functions, f)
	f.captures = w.pack(pc, c.node, c.scope)
	return capture{name: name, function: f}
}

// sameEnv tells apart the environments that one function's code can have in a
// walk: a helper has one for each time that its block ran.
func sameEnv(a, b Env) bool {
	x, _ := a.(*captured)
	y, _ := b.(*captured)
	return x == y
}

// captureCalls makes the calls of a [Func] beforehand.
func (w *walk) captureCalls(pc *parcel, code *Node, uses []*Node, v sym.Value) capture {
	c := capture{name: uses[0].Op, original: v, calls: []packedCall{}}
	f, _ := known(v).(*Func)
	for n := range code.All() {
		if n.Kind != Call || !slices.Contains(uses, n.Kids[0]) || slices.ContainsFunc(n.Kids[1:], func(arg *Node) bool { return arg.Kind != Literal }) {
			continue
		}
		given := lists.Map(n.Kids[1:], func(arg *Node) value.Value { return arg.Value })
		if result, err := f.Call(lists.Map(given, sym.Of), n.Path); err == nil && (w.path != nil || result.IsKnown()) {
			w.noteObjects(pc, result)
			c.calls, pc.args = append(c.calls, packedCall{given, len(pc.args)}), append(pc.args, result)
		}
	}
	if len(c.calls) < len(uses) {
		c.calls, pc.incomplete = nil, true
		pc.note(keepsState, "calls "+c.name+" with something other than literal text")
	}
	return c
}

// weigh finds out what the arguments give the code to change.
func (w *walk) weigh(pc *parcel) *parcel {
	for _, arg := range pc.args {
		pc.hint(known(arg))
		if pc.has(readsHidden) && w.realm.stateful && mayShare(arg, w.realm.isLocked) {
			pc.note(keepsState, "may read an object that has since been frozen")
		}
		if _, isRegexp := known(arg).(*value.Regexp); pc.has(changesData) && !isRegexp && !w.within(arg, sym.Primitive) {
			pc.sharesData = true
		}
		w.weighParts(pc, arg)
	}
	w.weighIdentity(pc)
	return pc
}

func (w *walk) weighParts(pc *parcel, v sym.Value) {
	switch x, ok := v.Known(); {
	case ok:
		contains(x, func(inner value.Value) bool {
			re, isRegexp := inner.(*value.Regexp)
			if w.realm.hasMoved(inner) {
				pc.note(keepsState, "uses a regular expression that keeps its place")
			}
			f, _ := inner.(*foreign)
			ours := f != nil && w.scratch != nil && f.js == w.scratch.js
			if isRegexp && strings.Contains(re.Flags, "y") || isForeign(inner) && !ours {
				pc.note(keepsState, "reads something that can hold state, such as a Map, a Date or a function inside an object")
			}
			if f != nil && f.callable() {
				pc.note(holdsBuiltIn, "")
				pc.note(usesAnything, "")
			}
			pc.sharesOther = pc.sharesOther || ours || isRegexp && movesOn(re)
			return false
		})
		if w.path != nil && (w.realm.hidesSome(x) || pc.has(readsHidden) && w.realm.stateful && !v.IsQuote() && !primitive(x)) {
			pc.note(keepsState, "may read more of an earlier match or object than its items and fields")
		}
	case isClosure(v):
		pc.note(keepsState, "reads a function inside an object")
	case v.Kind() == sym.RecordKind, v.Kind() == sym.ListKind:
		for _, part := range v.Parts() {
			w.weighParts(pc, part)
		}
	case pc.has(usesAnything) && w.path.Types(v)&sym.Other != 0:
		pc.note(holdsBuiltIn, "")
	case pc.has(changesOther) && !w.within(v, sym.Primitive):
		pc.sharesOther = pc.sharesOther || !plainData(w.path.Domain(v))
	}
}

// plainData reports whether a domain's values hold nothing but arrays, objects
// and primitives.
func plainData(d sym.Domain) bool {
	return d.Types&sym.Other == 0 && (d.Data || d.Types&sym.Object == 0 && (d.Types&sym.Array == 0 || d.Item().Types.Within(sym.Primitive)))
}

// unpack binds the code's names, given the arguments.
func (pc *parcel) unpack(args []sym.Value) bindings {
	helpers := map[*packedFunction]*helper{}
	var unpack func([]capture) bindings
	unpack = func(captures []capture) (list bindings) {
		for _, c := range captures {
			v := c.original
			switch {
			case c.function != nil:
				h := helpers[c.function]
				if h == nil {
					h = &helper{c.function.code, &captured{}}
					helpers[c.function] = h
					h.captured.bindings = unpack(c.function.captures)
				}
				v = h.value(nil)
			case c.calls != nil:
				v = sym.Of(replay(c.calls, args))
			case !isFunc(v):
				v = args[c.arg]
			}
			list = append(list, Binding{c.name, v})
		}
		return list
	}
	return unpack(pc.captures)
}

func replay(calls []packedCall, args []sym.Value) *Func {
	return &Func{Call: func(given []sym.Value, _ []string) (sym.Value, error) {
		for _, call := range calls {
			if slices.Equal(call.given, lists.Map(given, known)) {
				return args[call.arg], nil
			}
		}
		return sym.Value{}, errors.New("the call was not foreseen")
	}}
}

// piece returns a node of a program as a program of its own, or nil.
func (p *Program) piece(n *Node) *helperCode {
	cached, ok := p.survey().pieces.Load(n)
	if !ok {
		code := &helperCode{source: p.Text(n)}
		var err error
		switch {
		case p.block && n.function != nil:
			code.program, err = CompileBlock("return (" + code.source + "\n)")
		case p.block:
			code.program, err = Compile("(() => {'use strict'; return (" + code.source + "\n)})()")
		default:
			code.program, err = Compile("(" + code.source + "\n)")
		}
		if err != nil {
			code = nil
		}
		cached, _ = p.survey().pieces.LoadOrStore(n, code)
	}
	code, _ := cached.(*helperCode)
	return code
}
