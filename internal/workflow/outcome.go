package workflow

import (
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// An Outcome is how a run ended, or where it halted.
type Outcome struct {
	Status trace.Status
	Output string
	// Result is a value root's value, if HasResult is set. A run that fails may have one.
	Result    value.Value
	HasResult bool
	// Symbolic is set in the search. The output and the failure's message are then
	// only sketches, and the result is nil; see [Outcome.Ending].
	Symbolic *Ending
	// Failure is set unless the run is done.
	Failure *Failure
	// Printed lists the errors that were rendered outside <PrintErrors>.
	Printed []*Failure
	Tests   []Test
	Steps   int
	// Guards says what kept a program's run from the world, and what did not.
	Guards []Guard
	// Vars, if set, returns the root's bindings.
	Vars func() *value.Object
}

// A Guard is something that keeps a program's run harmless or repeatable.
type Guard struct {
	Name string
	Held bool
	// Otherwise says what is left open where it does not hold.
	Otherwise string
}

// Failures returns the errors that were printed, and then the one that ended the run, if any.
func (o *Outcome) Failures() []*Failure {
	if o.Failure == nil {
		return o.Printed
	}
	return append(slices.Clip(o.Printed), o.Failure)
}

// An Ending is what a run ends with. Error is null unless it has a failure.
type Ending struct{ Output, Result, Error sym.Value }

// Ending returns the output, the result and the failure's message, known or not.
func (o *Outcome) Ending() Ending {
	if o.Symbolic != nil {
		return *o.Symbolic
	}
	end := Ending{Output: sym.Of(o.Output), Result: sym.Of(o.Result)}
	if o.Failure != nil {
		end.Error = sym.Of(o.Failure.Message)
	}
	return end
}

// PrintedFlaw returns an error that was only printed, but shows the document to
// be at fault however the run went on, or nil.
func (o *Outcome) PrintedFlaw() *Failure {
	for i, f := range o.Printed {
		// An unbound name may follow from an earlier error, unless there is none.
		if f.Cause == Broken || f.Cause == Unbound && i == 0 {
			return f
		}
	}
	return nil
}

// Trace returns the outcome as a trace records it.
func (o *Outcome) Trace() trace.Outcome {
	t := trace.Outcome{Status: o.Status, Output: o.Output}
	if o.HasResult {
		t.Result = value.JSON(o.Result)
	}
	if o.Failure != nil {
		t.Error = o.Failure.Message
	}
	return t
}

// A Failure is why a run, or a test in it, did not finish.
type Failure struct {
	Pos     source.Pos
	Message string // with no position in it, since goldens hold it
	Detail  string // follows the message, and is kept out of goldens
	Cause   Cause
	Halt    *providers.Halt // set when Cause is Halted
}

func (f *Failure) Error() string {
	return (&source.Error{Pos: f.Pos, Msg: f.Message}).Error() + f.Detail
}

// Unwrap returns the halt with which the host stopped the run, if it did.
func (f *Failure) Unwrap() error {
	if f.Halt == nil {
		return nil
	}
	return f.Halt
}

// Status returns the status of a run that the failure stopped.
func (f *Failure) Status() trace.Status {
	if f.Halt != nil && f.Halt.Suspended {
		return trace.Suspended
	}
	return trace.Failed
}

// A Cause sorts failures by what they prove.
type Cause int

// The causes of failure.
const (
	// Raised is the document's own error: a reply that does not parse, a failed
	// turn, command or assertion.
	Raised Cause = iota
	// Broken means that the document makes no sense: it does not parse, misuses
	// an element, or needs what cannot be found or is not supported.
	Broken
	// Unbound means that an expression used a name with no binding.
	Unbound
	// OverBudget means that the run passed its step budget or another limit.
	OverBudget
	// Halted means that the host stopped or suspended the run, or that its
	// context ended.
	Halted
)

// A Test is the result of one <Test> element.
type Test struct {
	Name    string
	Pos     source.Pos
	Failure *Failure // nil if it passed
}

// Unloaded returns the outcome of a run whose document did not load.
func Unloaded(err error) Outcome {
	failure := &Failure{Message: err.Error(), Cause: Broken}
	if located, ok := errors.AsType[*source.Error](err); ok && located.Error() == failure.Message {
		failure.Pos, failure.Message = located.Pos, located.Msg
	}
	return Outcome{Status: trace.Failed, Failure: failure}
}
