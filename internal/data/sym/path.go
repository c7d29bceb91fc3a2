package sym

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A Path is what one run has assumed about its unknowns. A search keeps one, and
// takes assumptions back as it backs up. A nil *Path serves an ordinary run, in
// which every value is known.
type Path struct {
	// Tamper, if set, replaces each operation on unknowns. Tests use it to show that
	// a missing rule costs only precision, and that a wrong one is caught.
	Tamper func(*Op) *Op
	// Comparing says that two versions of a workflow share the path; see [Path.Name].
	Comparing bool
	// WordingCounts says that some rule reads [Path.Wording].
	WordingCounts bool
	// ParsedFreely, if set, hears of each unknown text that is parsed with no schema.
	ParsedFreely func(text Value)

	facts   map[Hash]*Fact // the latest about each term
	trail   []*Fact
	version int // changes whenever the facts do
	clock   int
	// identityAt is the clock when a run last depended on which objects are the same.
	identityAt int

	inputs  map[inputName]*Input
	globals []*Input
	schemas map[string]*shape

	step, fresh int
	second      bool // of the two versions is running
	tape        *Tape
	stop        error
	reason      Fact // how the facts that are now being added came about
}

// A Fact says what a term may be.
type Fact struct {
	Of     Value
	Domain Domain
	// At is the place of the decision that led to it, and Guessed says that the
	// decision was taken without knowing whether any input leads that way.
	At      source.Pos
	Guessed bool

	earlier       *Fact // about the same term
	times, within *big.Int
}

// NewPath returns a path that has assumed nothing.
func NewPath() *Path {
	return &Path{facts: map[Hash]*Fact{}, inputs: map[inputName]*Input{}, schemas: map[string]*shape{}, tape: &Tape{}, version: 1}
}

// Begin starts the stretch of a run that follows its step'th response. The tape
// supplies the choices.
func (p *Path) Begin(step int, tape *Tape) {
	p.step, p.fresh, p.second, p.tape, p.stop = step, 0, false, tape, nil
}

// Again starts the same stretch for a second version of the workflow, whose clock
// and random numbers are then those of the first.
func (p *Path) Again() { p.fresh, p.second = 0, true }

type inputName struct {
	step       int
	name, what string
	types      Types
	source     Source
	expect     Expect
}

// Unknown returns an input of the current step. Equal descriptions give the
// same input.
func (p *Path) Unknown(input Input) Value {
	input.Step = p.step
	return Value{term: p.intern(input).term}
}

// Global returns an input that any step may come back to, such as the props. It
// must be made before the first [Key] is written.
func (p *Path) Global(input Input) Value {
	input.Step = 0
	known := p.intern(input)
	if !slices.Contains(p.globals, known) {
		p.globals = append(p.globals, known)
	}
	return Value{term: known.term}
}

// Fresh returns an input that is unlike any other, for what can differ each time
// that it is asked for, such as a random number.
func (p *Path) Fresh(what string, types Types) Value {
	p.fresh++
	return p.Unknown(Input{Name: "#" + strconv.Itoa(p.fresh), What: what, Source: Chance, Types: types})
}

// Untracked is [Path.Fresh] for what follows from a state that no term shows, such as
// which objects are the same one. Two versions need not agree on it.
func (p *Path) Untracked(what string, types Types) Value {
	if p.second {
		what += " in the edited version"
	}
	return p.Fresh(what, types)
}

// Drawn returns how many fresh inputs the present stretch has asked for.
func (p *Path) Drawn() int { return p.fresh }

func (p *Path) intern(input Input) *Input {
	name := inputName{input.Step, input.Name, input.What, input.Types, input.Source, input.Expect}
	known := p.inputs[name]
	if known == nil {
		known = new(input)
		known.term = &term{kind: InputKind, unknown: true, quote: true, source: input.Source, input: known}
		p.inputs[name] = known
	}
	return known
}

// A Mark is a point to which a path can go back.
type Mark int

// Mark returns the present point.
func (p *Path) Mark() Mark { return Mark(len(p.trail)) }

// Undo takes back all that was assumed since a mark.
func (p *Path) Undo(mark Mark) {
	for _, f := range slices.Backward(p.trail[mark:]) {
		x := f.Of.term.indexed()
		if f.earlier != nil {
			p.facts[x.id] = f.earlier
		} else {
			delete(p.facts, x.id)
		}
		first := x.inputs[0]
		first.facts = first.facts[:len(first.facts)-1]
		p.version++
	}
	p.trail = p.trail[:mark]
}

// Facts returns what has been assumed since a mark, in order. A later fact about
// a term says all that an earlier one does.
func (p *Path) Facts(since Mark) []*Fact { return slices.Clone(p.trail[since:]) }

// Domain returns all that a value may be on this path.
func (p *Path) Domain(v Value) Domain {
	if v.IsKnown() {
		d := OneOf(v.known)
		if items, ok := v.Items(); ok {
			d.Items = Range{float64(len(items)), float64(len(items))}
		}
		return d
	}
	t := v.term
	p.ask(t)
	if t.version != p.version {
		d := p.bound(v)
		if f := p.facts[t.id()]; f != nil {
			d = f.Domain.Meet(d)
		}
		t.domain, t.version = &d, p.version
	}
	return *t.domain
}

// Types returns the sorts that a value may have on this path.
func (p *Path) Types(v Value) Types {
	switch {
	case v.IsKnown():
		return TypeOf(v.known)
	case v.Kind() == ConcatKind, v.Kind() == OpKind && v.Op().Result == String:
		return String // whatever the facts are, so nothing comes to depend on them
	case v.Kind() == InputKind && v.Input().Types == String:
		return String
	case v.Kind() == RecordKind:
		return Object
	case v.Kind() == ListKind:
		return Array
	}
	return p.Domain(v).Types
}

// bound returns what follows for an unknown value from its parts.
func (p *Path) bound(v Value) Domain {
	switch t := v.term; t.kind {
	case InputKind:
		d := OfType(t.input.Types)
		d.Data = true
		return d
	case FieldKind:
		return p.Domain(t.parts[0]).field(t.name)
	case OpKind:
		return t.op.bound(p, t.parts)
	case ConcatKind:
		return p.boundConcat(t.parts)
	case ListKind:
		d := OfType(Array)
		d.Items = Range{float64(len(t.parts)), float64(len(t.parts))}
		return d
	}
	return OfType(Object)
}

// Assume narrows a value to a domain, along with what follows for its parts. It
// returns false if that contradicts what is already known. Only a rule or the
// search may call it; a run asks with [Path.Decide].
func (p *Path) Assume(v Value, d Domain) bool {
	if v.IsKnown() {
		return d.Has(v.known)
	}
	before := p.Domain(v)
	now := before.Meet(d)
	if now.Empty() || now.equal(before) {
		return !now.Empty()
	}
	t, f := v.term, new(p.reason)
	x := t.indexed()
	f.Of, f.Domain, f.earlier = v, now, p.facts[x.id]
	f.times, f.within = share(v, now, before)
	p.facts[x.id], p.trail, x.inputs[0].facts = f, append(p.trail, f), append(x.inputs[0].facts, f)
	p.version++
	switch t.kind {
	case FieldKind:
		return p.Assume(t.parts[0], holderOf(t.name, now))
	case OpKind:
		return t.op.Back == nil || t.op.Back(p, t.parts, now)
	case RecordKind, ListKind:
		return p.assumeParts(v, now)
	}
	return true
}

// Stopped returns why the stretch that began last leads nowhere: [ErrImpossible]
// or a [*Gap]. Whatever the run did after that means nothing.
func (p *Path) Stopped() error {
	if p == nil {
		return nil
	}
	return p.stop
}

func (p *Path) fail(err error) error {
	if p.stop == nil {
		p.stop = err
	}
	return p.stop
}
