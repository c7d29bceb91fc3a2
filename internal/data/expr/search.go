package expr

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// search runs a program that may read unknowns.
func (r *Realm) search(ctx context.Context, p *Program, env Env, pos source.Pos) (Block, error) {
	w := walk{ctx: ctx, realm: r, path: r.Path, pos: pos, scope: scope{program: p, env: env}, full: true}
	defer w.release()
	var block Block
	if r.altered || r.hasOddList() {
		w.giveUp()
	} else {
		block = w.run()
	}
	if w.chance && (!w.vouchesFor(block.Output) || slices.ContainsFunc(block.Bindings, func(b Binding) bool { return !w.vouchesFor(b.Value) })) {
		w.giveUp()
	}
	switch {
	case r.Path.Stopped() != nil:
		return Block{}, r.Path.Stopped()
	case w.state == going:
		return w.doubting(block), nil
	case ctx.Err() != nil:
		return Block{}, context.Cause(ctx)
	case w.thrown != nil && (w.thrown.Unbound || w.thrown.Unsupported):
		return Block{}, w.thrown
	}
	if _, err := p.compiled(); err != nil {
		return Block{}, err
	}
	w.scope = scope{program: p, env: env}
	return w.wholly(w.doubting(block).Bindings)
}

// wholly takes a program as one operation, after the walk has given up or thrown.
// made holds the bindings that it had come to.
func (w *walk) wholly(made bindings) (Block, error) {
	r, p, pc := w.realm, w.program, w.parcelOfProgram()
	if r.altered {
		pc.note(keepsState, "runs after code that may have changed a built-in")
	}
	if r.hasOddList() && pc.objects > 0 {
		pc.note(keepsState, "may read a list that has a hole or a named property")
	}
	// Responses that are known beforehand come in too many forms to watch each.
	scripted := pc.allKnown() && sym.List(slices.Clone(pc.args)...).Source()&sym.Response != 0
	// Splitting copies an object, so a change to it would be lost.
	copies := pc.obstacle() != "" && pc.copies
	if w.state == gaveUp && !copies && r.affords(pc) {
		w.split(pc)
	}
	if pc.allKnown() && !pc.has(takesChance) && (w.state != threw || !pc.incomplete || w.thrown != nil) {
		env := pc.unpack(pc.args)
		for i, c := range pc.captures {
			if c.original.IsKnown() && c.calls == nil {
				env[i].Value = c.original
			}
		}
		switch {
		case pc.has(alters), pc.mayTamper() && scripted:
			r.altered, r.js = true, r.ownEngine()
		case pc.mayTamper() && !r.altered:
			defer r.watchBuiltIns(w.ctx, p, pc)()
		}
		return r.runKnown(w.ctx, p, env, w.pos)
	}
	name := pc.spell(p, p.Root)
	if w.state == threw {
		return Block{}, w.failure(pc, name)
	}
	if obstacle := pc.obstacle(); obstacle != "" {
		what := "the clock or a random number"
		if i := slices.IndexFunc(pc.args, sym.Value.IsUnknown); i >= 0 {
			what, _ = sym.Describe(pc.args[i])
		}
		return Block{}, w.path.StopAt(sym.Gap{
			Pos: w.pos, Of: sym.List(slices.Clone(pc.args)...), Hints: pc.hints,
			Reason: "JavaScript that depends on " + what + " " + obstacle + "; the search can follow only code that changes nothing but what it makes itself",
		})
	}
	w.state = going
	args, result := w.arguments(pc), anything.Types
	if p.block {
		result = sym.String | sym.Thrown
	}
	output := w.try(w.operation(p.Root, pc, p, name, result), args)
	switch {
	case w.state == threw:
		return Block{}, w.failure(pc, name)
	case !p.block:
		return Block{Output: output}, nil
	case p.survey().returns == nil && !mentions(p.Root, "output"):
		output = sym.Of("")
	}
	return Block{w.exports(pc, name, args, made), output}, nil
}

// Runs with state in JavaScript never merge, so the cases that they are split into
// multiply. Past mostCases, only a value with a few is split further.
const (
	mostCases = 2048
	fewCases  = 8
)

// affords reports whether to split a parcel's arguments, and counts the cases if so.
func (r *Realm) affords(pc *parcel) bool {
	if !r.stateful {
		r.cases = 1
	}
	n := r.Path.Cases(sym.List(slices.Clone(pc.args)...))
	if pc.obstacle() != "" && n > fewCases && r.cases*n > mostCases {
		return false
	}
	r.cases = min(max(1, r.cases)*max(1, n), mostCases)
	return true
}

// ownEngine returns an engine that no fork of the realm shares.
func (r *Realm) ownEngine() *bridge {
	if r.stateful {
		return r.js
	}
	return newBridge(r)
}

// exports gives each name that an opaque block declares a term of its own.
func (w *walk) exports(pc *parcel, block string, args []sym.Value, made bindings) (exported bindings) {
	p, helpers := w.program, &captured{}
	for _, name := range p.exports {
		export := func(part string, result sym.Types, take func(v sym.Value, declared bool) value.Value) sym.Value {
			op := &sym.Op{Name: part + " of " + block, What: name + ", which an eval block computes", Pos: w.pos, Result: result, Hints: pc.hints}
			op.Apply = pc.applying(w.ctx, p, func(block Block, err error) (value.Value, error) {
				return take(bindings(block.Bindings).Lookup(name, nil)), err
			})
			return w.path.Apply(op, args...)
		}
		v, ok := made.Lookup(name, nil)
		if returns := p.survey().returns; !ok && returns != nil && returns[0] < p.survey().top[name].at {
			if !w.decide(export("whether there is "+name, sym.Boolean, func(_ sym.Value, declared bool) value.Value { return declared })) {
				break // the block has returned
			}
		}
		for _, s := range p.statements.list {
			if s.kind == declares && s.target.name == name && s.value.Kind == Literal {
				v, ok = sym.Of(s.value.Value), true
			}
		}
		switch {
		case p.helpers[name] != nil:
			v = sym.Of(&helper{p.helpers[name], helpers})
		case ok && w.vouchesFor(v) && (w.within(v, sym.Primitive) || !p.survey().changesObjects()):
		default:
			v = export(name, sym.AnyValue, func(v sym.Value, _ bool) value.Value { return known(v) })
		}
		exported = append(exported, Binding{name, v})
	}
	helpers.capture(w.path, p, exported, w.env)
	return exported
}

// failure returns the error of a program that throws. goja's words for it depend
// on the code around, so the message is whatever an ordinary run gives.
func (w *walk) failure(pc *parcel, program string) error {
	op := &sym.Op{Name: "error of " + program, What: "the message of an error in JavaScript", Pos: w.pos, Result: sym.String}
	op.Apply = pc.applying(w.ctx, w.program, func(_ Block, err error) (value.Value, error) {
		if err == nil {
			return nil, sym.ErrCannotTell
		}
		return err.Error(), nil
	})
	args := pc.args
	if op.Apply == nil {
		args = append(slices.Clip(args), w.path.Untracked(op.What, sym.String))
	}
	return &Error{Message: "JavaScript throws", cause: &sym.Error{Message: w.path.Apply(op, args...)}}
}
