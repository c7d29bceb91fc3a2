package workflow

import (
	"io"
	"time"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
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
	// Splicing, if set, is asked before a hole is filled that came from outside the
	// workflow, in a run that follows sources. An error ends the run.
	Splicing func(hole string) error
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
