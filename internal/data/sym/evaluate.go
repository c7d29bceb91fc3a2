package sym

import (
	"errors"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// ErrCannotTell is the error of an operation that has not found its result, and
// does not mean that it throws.
var ErrCannotTell = errors.New("the result cannot be worked out")

// An evaluation works out what terms come to for certain values of their unknowns.
type evaluation struct {
	values map[Hash]value.Value
	inputs func(*Input) (value.Value, bool)
	// path, if set, rules out the values that contradict a fact on the way.
	path *Path
	// guessing is set for an [Assignment].
	guessing bool
}

// Evaluate returns what a value comes to when its inputs have certain values.
// An error is [ErrCannotTell], or what the outermost operation throws.
//
// It and [Fact.Holds] are how the tests of the front ends hold a path to an ordinary
// run. Unlike an [Assignment], they never guess.
func Evaluate(v Value, inputs func(*Input) (value.Value, bool)) (value.Value, error) {
	e := evaluation{values: map[Hash]value.Value{}, inputs: inputs}
	result, err := e.evaluate(v)
	if t, ok := result.(thrown); ok {
		return nil, t.err
	}
	if err != nil {
		return nil, ErrCannotTell
	}
	return result, nil
}

// Holds reports whether a fact is true when the inputs have certain values. Its
// only error is [ErrCannotTell].
func (f *Fact) Holds(inputs func(*Input) (value.Value, bool)) (bool, error) {
	e := evaluation{values: map[Hash]value.Value{}, inputs: inputs}
	result, err := e.evaluate(f.Of)
	if errors.Is(err, ErrImpossible) {
		return false, nil
	}
	return err == nil && f.Domain.Accepts(result), err
}

func (e *evaluation) evaluate(v Value) (value.Value, error) {
	if v.IsKnown() {
		return v.known, nil
	}
	t := v.term
	if result, ok := e.values[t.id()]; ok {
		return result, nil
	}
	parts := make([]value.Value, len(t.parts))
	for i, part := range t.parts {
		var err error
		if parts[i], err = e.evaluate(part); err != nil {
			return nil, err
		}
		if TypeOf(parts[i]) == Thrown && t.op != messageOp {
			return nil, ErrImpossible // a run would not have come this far
		}
	}
	result, err := e.combine(t, parts)
	if err != nil {
		return nil, err
	}
	if e.path != nil {
		if f := e.path.facts[t.id()]; f != nil && !f.Domain.Has(result) {
			return nil, ErrImpossible
		}
	}
	e.values[t.id()] = result
	return result, nil
}

func (e *evaluation) combine(t *term, parts []value.Value) (value.Value, error) {
	switch t.kind {
	case InputKind:
		if e.inputs != nil {
			if v, ok := e.inputs(t.input); ok {
				return v, nil
			}
		}
	case FieldKind:
		if TypeOf(parts[0])&Other == 0 {
			return own(parts[0], t.name), nil
		}
	case OpKind:
		if t.op.Apply == nil {
			if e.guessing && t.op.Result == String && TypeOf(parts[0]) == String {
				return parts[0], nil
			}
			break
		}
		result, err := t.op.Apply(parts)
		if err == nil {
			return result, nil
		}
		if t.op.Result&Thrown != 0 && !errors.Is(err, ErrCannotTell) {
			return thrown{err}, nil
		}
	case ConcatKind:
		var b strings.Builder
		for _, piece := range parts {
			if e.path != nil && mayEndAPair(Of(piece)) { // a proof rests on this
				return nil, ErrCannotTell
			}
			b.WriteString(value.String(piece))
		}
		return b.String(), nil
	case ListKind:
		return value.NewArray(parts...), nil
	case RecordKind:
		o := value.NewObject(len(parts))
		if len(parts) > len(t.keys) {
			o = value.ObjectAt(parts[len(t.keys)]).Clone()
		}
		for i, key := range t.keys {
			if !t.sparse || TypeOf(parts[i]) != Undefined {
				o.Set(key, parts[i])
			}
		}
		return o, nil
	}
	return nil, ErrCannotTell
}
