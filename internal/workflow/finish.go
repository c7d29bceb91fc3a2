package workflow

import (
	"context"
	"errors"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/trace"
)

// Finish runs a machine as far as it goes, and closes it. A run that cannot
// clean up after itself has failed.
func Finish(ctx context.Context, machine Machine) Outcome {
	outcome := machine.Run(ctx)
	outcome.Vars = machine.Vars
	if err := machine.Close(); err != nil && outcome.Failure == nil {
		outcome.Status, outcome.Failure = trace.Failed, &Failure{Message: err.Error()}
	}
	return outcome
}

// Unloaded returns the outcome of a run whose document did not load.
func Unloaded(err error) Outcome {
	failure := &Failure{Message: err.Error(), Cause: Broken}
	if located, ok := errors.AsType[*source.Error](err); ok && located.Error() == failure.Message {
		failure.Pos, failure.Message = located.Pos, located.Msg
	}
	return Outcome{Status: trace.Failed, Failure: failure}
}
