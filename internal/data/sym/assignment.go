package sym

import "github.com/rehearse/rehearse/internal/data/value"

// An Assignment gives the inputs certain values, and remembers what terms come
// to. It serves the hunt for a witness, and no proof may rest on it: where an
// operation on text cannot be applied, it guesses that the text stays as it is.
type Assignment struct{ evaluation evaluation }

// Assign returns an assignment. inputs must always give the same answers.
func Assign(inputs func(*Input) (value.Value, bool)) *Assignment {
	return &Assignment{evaluation{values: map[Hash]value.Value{}, inputs: inputs, guessing: true}}
}

// Value returns what a value comes to, which is of the sort [Thrown] if its
// outermost operation throws. The error is [ErrImpossible] if an inner one does,
// and otherwise [ErrCannotTell].
func (a *Assignment) Value(v Value) (value.Value, error) { return a.evaluation.evaluate(v) }

// ID returns a hash that is the same for unknown values that are [Identical].
func (v Value) ID() Hash { return v.term.id() }

// Trimmed returns the text from which a value was made by trimming, if it was.
func (v Value) Trimmed() (text Value, ok bool) {
	if v.Kind() != OpKind || !v.Op().trims {
		return Value{}, false
	}
	return v.Parts()[0], true
}

// Value returns the input as a value.
func (in *Input) Value() Value { return Value{term: in.term} }
