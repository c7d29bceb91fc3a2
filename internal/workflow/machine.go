package workflow

import (
	"context"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/trace"
)

// A Machine is one run. Its state is all in its fields and none on Go's stack,
// so that it can stop at any effect, and be compared, copied and continued.
type Machine interface {
	// Run goes on until the workflow ends or the seam returns a
	// [*providers.Halt]. After a halt in a turn, a question or a command,
	// calling Run again repeats exactly that one call to the seam and carries on.
	Run(ctx context.Context) Outcome
	// Vars returns the root's bindings.
	Vars() *value.Object
	// Close stops the run's daemons and removes its temporary directories.
	Close() error

	// Fork copies a halted run. The copy shares the Input, so the two must take
	// turns. It may take over the memory of spare, a run that is done with, or nil.
	// It returns nil when JavaScript holds state that cannot be copied; the key is
	// then unlike that of any run which can be.
	Fork(spare Machine) Machine
	// Key writes all of a halted run's state that can affect its future, except
	// its bindings, its step count and the text of the pending request.
	Key(key *sym.Key)
	// Binding returns what one scope holds under a name, or false. Equal keys
	// mean that two runs have the same scopes.
	Binding(scope int, name string) (sym.Value, bool)
}

// Liveness is told of every use of a binding, so that the search can merge
// states that differ only in what no path goes on to read. Scopes are numbered
// from zero, and a number may be used again.
type Liveness interface {
	// Open reports a new, empty scope.
	Open(scope int)
	// Read reports a look-up, whether or not the name is bound there. path lists
	// the fields that lead to the part that is used; it must not change later.
	Read(scope int, name string, path []string)
	// Write reports that a name is bound or unbound.
	Write(scope int, name string)
}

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
