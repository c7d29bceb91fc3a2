package sym

import (
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An Op is a function of its arguments and of nothing else. With only a name and
// a result it is opaque: it may give any value of those sorts. Rules add precision.
type Op struct {
	// Name identifies the function. Two ops with the same name must be the same.
	Name string
	// What says what it does, for a message, and Pos where that is written.
	What string
	Pos  source.Pos
	// Result is the sorts of value that it can give, with [Thrown] if it can throw.
	Result Types
	// Quotes says that the result is just its first argument in another form.
	Quotes bool
	// Hints are constants that it works with, from which inputs can be guessed.
	Hints []value.Value
	// Phrases, if set, says that the wording of its result is some sequence of these
	// texts. They must follow from its name.
	Phrases []string

	// Apply computes the result. An error is [ErrCannotTell], or what it throws.
	Apply func(args []value.Value) (value.Value, error)
	// Bound returns a domain that has the result, whatever the arguments are.
	Bound func(p *Path, args []Value) Domain
	// Back assumes what follows for the arguments from the result's being in a
	// domain, and returns false if no arguments give such a result. Exact says that
	// it then loses nothing, as long as only one argument is unknown.
	Back  func(p *Path, args []Value, result Domain) bool
	Exact bool

	trims, unwraps bool
}

// A FieldHint is a hint that an operation uses a field of that name.
type FieldHint string

// Func returns an opaque operation on one value that cannot throw.
func Func(name, what string, result Types, f func(value.Value) value.Value) *Op {
	return &Op{Name: name, What: what, Result: result, Apply: func(args []value.Value) (value.Value, error) { return f(args[0]), nil }}
}

// Format returns an operation that writes a value as text, and so quotes it.
func Format(name string, f func(value.Value) string) *Op {
	op := Func(name, "", String, func(v value.Value) value.Value { return f(v) })
	op.Quotes = true
	return op
}

func (op *Op) bound(p *Path, args []Value) Domain {
	if op.Bound == nil {
		return OfType(op.Result)
	}
	return op.Bound(p, args).Only(op.Result)
}

func (op *Op) applyKnown(args []Value) (Value, error) {
	known := make([]value.Value, len(args))
	for i, arg := range args {
		known[i] = arg.known
	}
	result, err := op.Apply(known)
	return marked(result, sourceOf(args), op.Quotes && args[0].IsQuote()), err
}

// Apply returns the result of an operation that cannot throw.
func (p *Path) Apply(op *Op, args ...Value) Value {
	if !slices.ContainsFunc(args, Value.IsUnknown) {
		result, _ := op.applyKnown(args)
		return result
	}
	quote := op.Quotes && args[0].IsQuote()
	if p.Tamper != nil && op != messageOp {
		op = p.Tamper(op)
	}
	return Value{term: &term{kind: OpKind, unknown: true, op: op, parts: slices.Clone(args), source: sourceOf(args), quote: quote}}
}

// Assumed returns what has been assumed of the named operation's result on some
// arguments. It lets a rule draw on a decision that was spelt in another way.
func (p *Path) Assumed(name string, args ...Value) Domain {
	if slices.ContainsFunc(args, Value.IsUnknown) {
		t := &term{kind: OpKind, unknown: true, op: &Op{Name: name}, parts: args}
		p.ask(t)
		if f := p.facts[t.id()]; f != nil {
			return f.Domain
		}
	}
	return OfType(AnyValue | Thrown)
}

// Try returns the result of an operation that can throw, and decides whether it
// does. The error is the operation's own if the arguments are known, and
// otherwise an [*Error].
func (p *Path) Try(op *Op, at source.Pos, args ...Value) (Value, error) {
	if !slices.ContainsFunc(args, Value.IsUnknown) {
		return op.applyKnown(args)
	}
	result := p.Apply(op, args...)
	if p.Is(result, Thrown, at) {
		return Value{}, &Error{p.Apply(messageOp, result)}
	}
	return result, nil
}

var messageOp = &Op{Name: "message", What: "the message of an error", Result: String, Apply: func(args []value.Value) (value.Value, error) {
	if t, ok := args[0].(thrown); ok {
		return t.err.Error(), nil
	}
	return nil, ErrCannotTell
}}

// An Error is one whose message is, or may be, unknown.
type Error struct{ Message Value }

// Error returns what is known of the message.
func (e *Error) Error() string { return Sketch(e.Message) }

// Message returns the whole message of an error. One that wraps an [*Error] must
// add nothing to it.
func Message(err error) Value {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Message
	}
	return Of(err.Error())
}
