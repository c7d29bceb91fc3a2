package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// applyLimit bounds one application of an operation. Those come by the hundred.
const applyLimit = 500 * time.Millisecond

// scratches holds realms that have no state, in which operations are applied.
var scratches = sync.Pool{New: func() any { return &Realm{} }}

func borrow(limit time.Duration) *Realm {
	r, _ := scratches.Get().(*Realm)
	r.TimeLimit = limit
	return r
}

func giveBack(r *Realm) {
	if !r.stateful {
		scratches.Put(r)
	}
}

func (w *walk) release() {
	if w.scratch != nil {
		giveBack(w.scratch)
		w.scratch = nil
	}
}

var templates sync.Map

// template compiles one of this package's own expressions.
func template(src string) *Program {
	cached, ok := templates.Load(src)
	if !ok {
		p, err := Compile(src)
		if err != nil {
			panic(fmt.Sprintf("%s: %v", src, err))
		}
		cached, _ = templates.LoadOrStore(src, p)
	}
	p, _ := cached.(*Program)
	return p
}

func placeholder(i int) string { return "$" + strconv.Itoa(i) }

// calling returns the template for a call whose arguments start at $first.
func calling(callee string, first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = placeholder(first + i)
	}
	return callee + "(" + strings.Join(names, ", ") + ")"
}

// A rule says what an operation can give for some arguments. Apart from its
// sorts, that must follow from the operation and its known arguments alone.
type rule func(p *sym.Path, args []sym.Value) sym.Domain

func giving(d sym.Domain) rule { return func(*sym.Path, []sym.Value) sym.Domain { return d } }

var anything = sym.OfType(sym.AnyValue | sym.Thrown)

// converting is the rule for an operation that starts by making primitives of its
// arguments. It gives plain if that cannot go wrong, and otherwise may throw.
func converting(any, plain sym.Types) rule {
	return func(p *sym.Path, args []sym.Value) sym.Domain {
		if slices.ContainsFunc(args, func(v sym.Value) bool { return !converts(p, v) }) {
			return sym.OfType(any | sym.Thrown)
		}
		return sym.OfType(plain)
	}
}

// converts reports whether a value is sure to have a primitive form. An object
// with a field named toString has none.
func converts(p *sym.Path, v sym.Value) bool {
	if items, ok := v.Items(); ok {
		return !slices.ContainsFunc(items, func(item sym.Value) bool { return !converts(p, item) })
	}
	if keys, _, ok := v.Fields(); ok {
		return !slices.ContainsFunc(keys, value.Inherited)
	}
	types := p.Types(v)
	return types.Within(sym.Primitive) || types.Within(sym.Primitive|sym.Array) && p.Domain(v).Item().Types.Within(sym.Primitive)
}

func throwingUnless(d sym.Domain, safe bool) sym.Domain {
	if !safe {
		d.Types |= sym.Thrown
	}
	return d
}

// builtIn evaluates a template on some values, as an operation of its own.
func (w *walk) builtIn(n *Node, code string, result rule, args ...sym.Value) sym.Value {
	if !w.beyondBasics() {
		return sym.Value{}
	}
	pc, d := w.parcelOfValues(args...), anything
	if w.path != nil {
		for _, e := range template(code).survey().effects {
			if e.kind == comparesObjects || e.kind == readsAnyName {
				pc.note(e.kind, "")
			}
		}
		w.weighIdentity(pc)
	}
	if !pc.allKnown() || pc.has(takesChance) {
		d = result(w.path, args)
	}
	return w.operate(n, pc, template(code), code+pc.spell(nil, nil), d)
}

// opaque evaluates a node that the walk cannot follow, if it is pure.
func (w *walk) opaque(n *Node) sym.Value {
	code := w.program.piece(n)
	if !w.beyondBasics() || code == nil {
		return w.giveUp()
	}
	pc := w.parcelOf(n)
	if pc.obstacle() == "" {
		w.split(pc)
	}
	return w.operate(n, pc, code.program, pc.spell(w.program, n), anything)
}

// split makes a parcel's arguments known, if they have few possible values.
func (w *walk) split(pc *parcel) {
	if pc.allKnown() || pc.has(takesChance) || pc.has(readsHidden) || pc.needsIdentity() {
		return
	}
	if slices.ContainsFunc(pc.args, func(arg sym.Value) bool { return pc.missesNames(arg) && !w.within(arg, sym.Primitive) }) {
		return
	}
	if all, ok := w.path.Split(sym.List(slices.Clone(pc.args)...), w.pos); ok {
		pc.args, _ = all.Items()
	}
}

// operate runs a parcel's code if all that it reads is known, and otherwise makes
// it an operation with some result.
func (w *walk) operate(n *Node, pc *parcel, code *Program, name string, result sym.Domain) sym.Value {
	switch {
	case pc.obstacle() != "", pc.has(takesChance) && w.path == nil:
		return w.giveUp()
	case pc.allKnown() && !pc.has(takesChance):
		return w.runNow(pc, code)
	}
	op := w.operation(n, pc, code, fmt.Sprintf("%s giving %d", name, result.Types), result.Types)
	if result.Types != sym.String {
		op.Bound = giving(result)
	}
	op.Back = proseRule(code.Source)
	return w.try(op, w.arguments(pc))
}

func (w *walk) try(op *sym.Op, args []sym.Value) sym.Value {
	v := w.path.Apply(op, args...)
	if op.Result&sym.Thrown != 0 && w.is(v, sym.Thrown) {
		return w.throw(nil)
	}
	return v
}

// arguments returns what a parcel's result is a function of.
func (w *walk) arguments(pc *parcel) []sym.Value {
	args := slices.Clip(pc.args)
	if pc.has(takesChance) {
		w.chance = true
		args = append(args, w.path.Fresh("the clock or a random number", sym.Number))
	}
	if pc.needsIdentity() {
		args = append(args, w.path.Untracked("which objects are the very same", sym.Number))
	}
	return args
}

func (w *walk) runNow(pc *parcel, code *Program) sym.Value {
	if w.scratch == nil {
		w.scratch = borrow(w.realm.TimeLimit)
	}
	block, err := w.scratch.runKnown(w.ctx, code, pc.unpack(lists.Map(pc.args, sourceless)), source.Pos{})
	switch {
	case w.scratch.stateful && w.path != nil: // the result may be more than it shows
		w.release()
		return w.giveUp()
	case err == nil:
		return sym.Computed(known(block.Output), pc.args...)
	case isThrow(err):
		return w.throw(nil)
	}
	w.stopped = true
	return w.giveUp()
}

func sourceless(v sym.Value) sym.Value { return sym.Of(known(v)) }

// isThrow tells what JavaScript throws from what stops it from outside.
func isThrow(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && !e.OverBudget && !e.Syntax && !e.Unsupported
}

// operation returns an operation whose result is that of a parcel's code.
func (w *walk) operation(n *Node, pc *parcel, code *Program, name string, result sym.Types) *sym.Op {
	op := w.described(n, &sym.Op{Name: name, Result: result, Hints: pc.hints})
	op.Apply = pc.applying(w.ctx, code, func(block Block, err error) (value.Value, error) { return known(block.Output), err })
	return op
}

// described gives an operation its place and, for messages, its source.
func (w *walk) described(n *Node, op *sym.Op) *sym.Op {
	const longest = 80
	if op.Pos = w.pos; n != nil {
		op.What = "`" + words.Clip(words.OneLine(w.program.Text(n)), longest, "…") + "`"
	}
	return op
}

// applying returns an operation's Apply, which runs the code and takes a part of
// what it gives.
func (pc *parcel) applying(ctx context.Context, code *Program, take func(Block, error) (value.Value, error)) func([]value.Value) (value.Value, error) {
	if pc.has(takesChance) || pc.obstacle() != "" {
		return nil
	}
	return func(args []value.Value) (value.Value, error) {
		if ctx.Err() != nil {
			return nil, sym.ErrCannotTell
		}
		for i, arg := range args {
			// A match that another operation made has come without its named properties.
			if !primitive(arg) && pc.missesNames(pc.args[i]) {
				return nil, sym.ErrCannotTell
			}
		}
		r := borrow(applyLimit)
		defer giveBack(r)
		block, err := r.runKnown(ctx, code, pc.unpack(lists.Map(args, sym.Of)), source.Pos{})
		if err != nil && !isThrow(err) {
			return nil, sym.ErrCannotTell
		}
		result, err := take(block, err)
		if contains(result, isForeign) || r.hasOddList() || r.stateful && slices.ContainsFunc(r.js.patterns, moved) { // the result would be less than it is
			return nil, sym.ErrCannotTell
		}
		return result, err
	}
}
