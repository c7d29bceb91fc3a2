package sym

import (
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// maxCombinations bounds how often a term is evaluated to decide one thing.
const maxCombinations = 256

// A variable is a term with few enough values to try them all.
type variable struct {
	Value
	values []value.Value
}

// A basis is some variables whose values settle a term's. Evaluating the term on
// each combination needs no rule for any operation in between.
type basis struct {
	variables    []variable
	combinations int
}

// basisOf returns the basis that lies closest to the inputs.
func (p *Path) basisOf(v Value, seen map[*term]*basis) *basis {
	if v.IsKnown() {
		return &basis{combinations: 1}
	}
	b, ok := seen[v.term]
	if ok {
		return b
	}
	if b = p.basisOfParts(v, seen); b == nil && p.Types(v).Within(Primitive) {
		if values, ok := p.Domain(v).Values(maxCombinations); ok {
			b = &basis{[]variable{{v, values}}, len(values)}
		}
	}
	seen[v.term] = b
	return b
}

func (p *Path) basisOfParts(v Value, seen map[*term]*basis) *basis {
	if v.Kind() == InputKind || v.Kind() == OpKind && v.Op().Apply == nil {
		return nil
	}
	all := &basis{combinations: 1}
	for _, part := range v.Parts() {
		b := p.basisOf(part, seen)
		if b == nil {
			return nil
		}
		for _, x := range b.variables {
			if !slices.ContainsFunc(all.variables, func(y variable) bool { return Identical(x.Value, y.Value) }) {
				all.variables, all.combinations = append(all.variables, x), all.combinations*len(x.values)
			}
			if all.combinations > maxCombinations {
				return nil
			}
		}
	}
	return all
}

// A row is what a term comes to for one value of each variable.
type row struct {
	given  []value.Value
	result value.Value
}

// table evaluates a term on each combination that the facts allow.
func (p *Path) table(v Value, b *basis) (rows []row, ok bool) {
	for n := range b.combinations {
		e := evaluation{path: p, values: map[Hash]value.Value{}}
		given := make([]value.Value, len(b.variables))
		for i, x := range slices.Backward(b.variables) {
			given[i], n = x.values[n%len(x.values)], n/len(x.values)
			e.values[x.term.id()] = given[i]
		}
		switch result, err := e.evaluate(v); {
		case err == nil:
			rows = append(rows, row{given, result})
		case !errors.Is(err, ErrImpossible):
			return nil, false
		}
	}
	return rows, true
}

// testByValues decides whether a term is in a domain by trying all its values.
func (p *Path) testByValues(v Value, yes *Domain, at source.Pos) (inYes, ok bool) {
	if v.IsQuote() && v.Kind() == FieldKind {
		return false, false // its own domain says it all
	}
	b := p.basisOfParts(v, map[*term]*basis{})
	if b == nil || exact(v) && len(b.variables) == 1 && p.Types(b.variables[0].Value) == Number {
		return false, false // a rule does that as well, and keeps a range a range
	}
	rows, ok := p.table(v, b)
	if !ok {
		return false, false
	}
	left, ok := p.narrow(b, rows, func(x, y value.Value) bool { return yes.Has(x) == yes.Has(y) }, at)
	if !ok {
		return false, true // the path is impossible, and has stopped
	}
	inYes = yes.Has(left[0].result)
	var types Types
	for _, r := range rows {
		if yes.Has(r.result) == inYes {
			types |= TypeOf(r.result)
		}
	}
	if !p.Assume(v, OfType(types)) {
		_ = p.RuleOut() // the run goes on, to no effect
	}
	return inYes, true
}

// narrow decides on the variables, one after another, until the rows that are
// left all have alike results. Values that make no difference stay together, and
// the rows for one of them are returned.
func (p *Path) narrow(b *basis, rows []row, alike func(x, y value.Value) bool, at source.Pos) ([]row, bool) {
	if len(rows) == 0 {
		_ = p.RuleOut() // the run goes on, to no effect
		return nil, false
	}
	for i, x := range b.variables {
		if !slices.ContainsFunc(rows, func(r row) bool { return !alike(r.result, rows[0].result) }) {
			break
		}
		groups := group(rows, i, alike)
		assume := func(arm int) bool { return p.Assume(x.Value, OneOf(groups[arm].values...)) }
		rows = groups[p.fork(len(groups), assume, Fact{At: at, Guessed: !exact(x.Value)})].rows
	}
	return rows, true
}

// A valueGroup is the values of one variable that lead to alike results.
type valueGroup struct {
	values []value.Value
	rows   []row // for the first of them
}

// group sorts rows by their i'th variable. Those before it must be settled.
func group(rows []row, i int, alike func(x, y value.Value) bool) (groups []valueGroup) {
	for len(rows) > 0 {
		v := rows[0].given[i]
		end := slices.IndexFunc(rows, func(r row) bool { return !value.Same(r.given[i], v) })
		if end < 0 {
			end = len(rows)
		}
		own := rows[:end]
		rows = rows[end:]
		at := slices.IndexFunc(groups, func(g valueGroup) bool {
			return slices.EqualFunc(g.rows, own, func(a, b row) bool {
				return alike(a.result, b.result) && slices.EqualFunc(a.given[i+1:], b.given[i+1:], value.Same)
			})
		})
		if at < 0 {
			at, groups = len(groups), append(groups, valueGroup{rows: own})
		}
		groups[at].values = append(groups[at].values, v)
	}
	return groups
}

// Cases returns how many cases [Path.Split] would make of a value, or 0 if too many.
func (p *Path) Cases(v Value) int {
	if b := p.basisOf(v, map[*term]*basis{}); b != nil {
		return b.combinations
	}
	return 0
}

// Split returns a value as a known one, if all that is unknown in it has few
// possible values. It decides on each of those, and keeps the value's sources.
func (p *Path) Split(v Value, at source.Pos) (Value, bool) {
	if v.IsKnown() {
		return v, true
	}
	b := p.basisOf(v, map[*term]*basis{})
	if b == nil {
		return v, false
	}
	for _, x := range b.variables {
		assume := func(arm int) bool { return p.Assume(x.Value, OneOf(x.values[arm])) }
		p.fork(len(x.values), assume, Fact{At: at, Guessed: !exact(x.Value)})
	}
	v = p.Settle(v)
	return v, v.IsKnown()
}

// Settle fills in each part of a value that the facts leave no doubt about.
func (p *Path) Settle(v Value) Value { return p.settle(v, map[*term]Value{}) }

func (p *Path) settle(v Value, done map[*term]Value) Value {
	if v.IsKnown() {
		return v
	}
	settled, ok := done[v.term]
	if ok {
		return settled
	}
	settled = v
	if kind := v.Kind(); kind == InputKind || kind == FieldKind || kind == OpKind {
		// Which pieces of a computed text are quoted cannot be told from its value.
		if x, ok := p.Domain(v).Single(); ok && (v.IsQuote() || TypeOf(x) != String || v.Source()&Response == 0) {
			settled = v.With(x)
		}
	}
	if settled.IsUnknown() {
		parts, changed := slices.Clone(v.Parts()), false
		for i, part := range parts {
			parts[i] = p.settle(part, done)
			changed = changed || parts[i].term != part.term
		}
		if changed {
			settled = p.rebuild(v, parts)
		}
	}
	done[v.term] = settled
	return settled
}

// rebuild returns a value that is made as v is, from other parts. An operation
// stays as it is unless it can now be applied, since facts may be about it.
func (p *Path) rebuild(v Value, parts []Value) Value {
	switch t := v.term; {
	case t.kind == ConcatKind && slices.ContainsFunc(parts, mayEndAPair):
	case t.kind == ConcatKind:
		return Concat(parts...)
	case t.kind == ListKind:
		return List(parts...)
	case t.sparse:
		return Sparse(t.keys, parts[:len(t.keys)])
	case t.kind == RecordKind && len(parts) > len(t.keys):
		return Overlay(parts[len(t.keys)], t.keys, parts[:len(t.keys)])
	case t.kind == RecordKind:
		return Record(t.keys, parts)
	case slices.ContainsFunc(parts, Value.IsUnknown):
	case t.kind == FieldKind:
		return Field(parts[0], t.name)
	case t.op.trims:
		return p.trim(t.op, parts[0])
	case t.op.Apply != nil:
		if result, err := t.op.applyKnown(parts); err == nil {
			return result
		}
	}
	return v
}
