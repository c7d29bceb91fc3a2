// Package sym lets a workflow run on values that are not known yet.
//
// A [Value] is either known, or a term that says how it is made from the run's
// unknown inputs. A [Path] holds what one run has assumed about those terms.
// Where the run needs to know more, the path takes one of the possibilities and
// notes the others on its [Tape], so that the search can come back for them.
//
// The package keeps one promise: whatever values the inputs have, some tape
// leads to a path whose assumptions they meet. So an operation without a rule
// can cost precision, but never a behaviour. TestPathsCoverEveryInput holds that.
//
// An ordinary run uses the same code with a nil *Path, and only known values.
package sym

import "github.com/rehearse/rehearse/internal/data/value"

// A Value is a JavaScript value of which some or all may be unknown. The zero
// Value is null. It has no sample to look at, so code cannot forget the unknown
// case and still compile.
type Value struct {
	known value.Value
	term  *term // nil for a known value that owes nothing to the outside
}

// Of returns a known value that the workflow itself supplies.
func Of(v value.Value) Value { return Value{known: v} }

// Known returns the value, or false if any part of it is unknown.
func (v Value) Known() (value.Value, bool) { return v.known, v.IsKnown() }

// IsKnown reports whether all of the value is known.
func (v Value) IsKnown() bool { return !v.IsUnknown() }

// IsUnknown reports whether any part of the value is unknown.
func (v Value) IsUnknown() bool { return v.term != nil && v.term.unknown }

// KnownText returns a value that is a known string.
func (v Value) KnownText() (string, bool) {
	s, ok := v.known.(string)
	return s, ok
}

// A Kind says how a value is put together.
type Kind uint8

// The kinds of value. A concat, a record or a list can be known as a whole, and
// then keeps its parts for the sake of their sources.
const (
	PlainKind  Kind = iota // known, with no parts of different sources
	InputKind              // see [Value.Input]
	FieldKind              // the field [Value.Name] of its one part
	OpKind                 // [Value.Op] applied to its parts
	ConcatKind             // its parts, which are texts, joined
	RecordKind             // an object with a part for each of [Value.Keys]
	ListKind               // an array of its parts
)

// Kind returns how the value is put together.
func (v Value) Kind() Kind {
	if v.term == nil {
		return PlainKind
	}
	return v.term.kind
}

// Parts returns what the value is made of. The caller must not change them. A
// record made by [Overlay] has one more part than keys: the object beneath.
func (v Value) Parts() []Value {
	if v.term == nil {
		return nil
	}
	return v.term.parts
}

// Input returns the input that a value of [InputKind] is.
func (v Value) Input() *Input { return v.term.input }

// Name returns the name of the field that a value of [FieldKind] is.
func (v Value) Name() string { return v.term.name }

// Op returns the operation that makes a value of [OpKind].
func (v Value) Op() *Op { return v.term.op }

// Keys returns the keys of a value of [RecordKind], in JavaScript's order.
func (v Value) Keys() []string { return v.term.keys }

// Identical reports whether two values are equal whatever the inputs are, by
// being made in the same way. Sources do not count.
func Identical(a, b Value) bool {
	if a.IsUnknown() || b.IsUnknown() {
		return a.IsUnknown() && b.IsUnknown() && (a.term == b.term || a.term.id() == b.term.id())
	}
	if value.Same(a.known, b.known) {
		return true
	}
	var x, y digest
	x.known(a.known)
	y.known(b.known)
	return x.sum() == y.sum()
}
