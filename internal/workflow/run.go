package workflow

import (
	"io"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// DefaultMaxSteps bounds a run that sets no budget of its own.
const DefaultMaxSteps = 10_000_000

// Input is what a run starts from.
type Input struct {
	Seam  *providers.Recorder
	Props *value.Object
	// Config builds the root provider; the front end fills in what is empty.
	Config providers.Config
	// MaxSteps stops a runaway at the same place on every machine.
	MaxSteps int
	// RealTime gives JavaScript the real clock and real randomness.
	RealTime bool
	// Now and Random, if set, are JavaScript's clock and randomness instead. A
	// journal sets them, so that a resumed run sees what the first one saw.
	Now    func() time.Time
	Random func() float64
	// Testing runs <Test> elements: those that RunTest accepts, if it is set.
	Testing bool
	RunTest func(name string) bool
	// Stdout and Stderr get what commands print outside the rendered text.
	Stdout, Stderr io.Writer
	// PromptTimeout and ExecTimeout apply where the document sets none.
	PromptTimeout, ExecTimeout time.Duration

	Observer Observer // may be nil
	// FollowSources makes each value keep where its parts came from, at some cost.
	FollowSources bool
	// Splicing, if set, is asked before each [Splice] in a run that follows sources.
	// An error ends the run.
	Splicing func(Splice) error
	// Printing, if set, is told of an error as it is added to [Outcome.Printed].
	Printing func(*Failure)
	// World, if set, stands in for [Direct].
	World World
	// Path and Liveness are set by the search alone.
	Path     *sym.Path
	Liveness Liveness
	// FailuresOnly says that of a run that fails, only the failure is of interest,
	// so its key may leave out its output.
	FailuresOnly bool
	// SketchOutput says further that the root's text is read only as [sym.Sketch] gives
	// it, apart from pieces that may settle, and only if the run has no failure.
	SketchOutput bool

	files fileSources // so that text keeps its sources through a file
}

// Outside returns the world through which the run takes text in and gives it out.
func (in *Input) Outside() World {
	if in.World != nil {
		return in.World
	}
	return Direct(in)
}

// Reach tells the observer of a point, if there is an observer and a point.
func (in *Input) Reach(point *Point) {
	if in.Observer != nil && point != nil {
		in.Observer.Reach(point)
	}
}

// An Observer follows a run.
type Observer interface {
	// Reach reports a point. The pointer is the same for as long as its
	// document is unedited.
	Reach(point *Point)
	// Enter reports that a component or step begins, and Return its value, or
	// its text if it has none.
	Enter(name string)
	Return(name string, v sym.Value)
	// Prompting reports the text of the turn that is about to go out.
	Prompting(text sym.Value)
	// Extracted reports that the reply which has just come is read by a part of it.
	Extracted(part sym.Value)
	// Parsed reports that a text has been parsed, and has met a schema.
	Parsed(text sym.Value, contract *schema.Schema)
}

// PointsOnly is for an [Observer] to embed if it has no method but Reach.
type PointsOnly struct{}

// Enter implements [Observer].
func (PointsOnly) Enter(string) {}

// Return implements [Observer].
func (PointsOnly) Return(string, sym.Value) {}

// Prompting implements [Observer].
func (PointsOnly) Prompting(sym.Value) {}

// Extracted implements [Observer].
func (PointsOnly) Extracted(sym.Value) {}

// Parsed implements [Observer].
func (PointsOnly) Parsed(sym.Value, *schema.Schema) {}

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

// A Splice is a hole that is filled although it came from outside the workflow.
type Splice struct {
	Hole string
	From sym.Source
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
