package draft

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A trial is a program whose runs a draft learns from.
type trial struct {
	*program.Program
	draft *Draft
}

// A round is what the runs of one trial have shown.
type round struct {
	runs     int
	failures []string // with the end of their output
	// stillborn is the outcome of a run that was stopped before its first response.
	// Any other would be too, and might take the whole timeout over it.
	stillborn *workflow.Outcome
	// outdated says that these runs would go otherwise now.
	outdated bool
}

// Run implements [workflow.Workflow].
func (t trial) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	d := t.draft
	d.mu.Lock()
	stillborn := d.stillborn
	d.mu.Unlock()
	if stillborn != nil {
		return *stillborn
	}
	input.Seam.Host.Shell = talkativeShell{input.Seam.Host.Shell}
	outcome := t.Program.Run(ctx, input)
	if ctx.Err() == nil {
		d.see(&trace.Trace{Entries: slices.Clone(input.Seam.Entries), Outcome: outcome.Trace()}, outcome)
	}
	return outcome
}

func (d *Draft) see(t *trace.Trace, outcome workflow.Outcome) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range t.Entries {
		if e.Kind == trace.Command {
			d.commands.add(strings.Trim(strings.Fields(e.Request)[0], "'"))
		}
	}
	failure := outcome.Failure
	halted := failure != nil && failure.Halt != nil
	if failure != nil && !halted {
		if d.failures = append(d.failures, failure.Error()); outcome.Steps == 0 && failure.Cause != workflow.Raised {
			d.stillborn = &outcome
		}
	}
	if d.runs++; d.runs == 1 && !d.outdated {
		d.outdated = d.turns.fit(len(t.Turns()), outcome.Steps, halted)
	}
	d.outdated = d.masks.see(t, failure == nil || failure.Cause == workflow.Raised) || d.outdated
}

// Name implements [program.Witness].
func (d *Draft) Name(request *modelapi.Request) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.agents.of(request).name
}

// Refused implements [program.Witness].
func (d *Draft) Refused(command string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outdated = d.commands.add(filepath.Base(command)) || d.outdated
}

// Waits implements [program.Witness].
func (d *Draft) Waits(printed []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outdated = d.questions.add(printed) || d.outdated
}

// A talkativeShell has a script's tools print something. With nothing at all, a loop
// over what seq prints, or a prompt that cat reads, would never get to an agent.
type talkativeShell struct{ providers.Shell }

func (s talkativeShell) Run(ctx context.Context, command providers.Command) (providers.Result, error) {
	result, err := s.Shell.Run(ctx, command)
	name := command.Args[0]
	if slices.Contains(ordinaryTools, name) && !slices.Contains([]string{"mkdir", "touch", "test", "cmp"}, name) && result == (providers.Result{}) {
		result.Stdout = cmp.Or(map[string]string{"seq": "1", "wc": "1", "expr": "1", "dirname": ".", "mktemp": "scratch"}[name], "output-of-"+name)
	}
	return result, err
}

// turns finds a bound for the search within which the plainest run ends.
type turns struct {
	bound            int // zero for the default
	probing, settled bool
}

// fit learns from the plainest run, and reports whether the bound has changed.
func (t *turns) fit(taken, responses int, halted bool) bool {
	const generous, spare, responsesPerTurn = 30, 2, 10
	switch {
	case t.settled || !t.probing && !halted:
		return false
	case !t.probing:
		t.bound, t.probing = generous, true
		return true
	}
	// The search also bounds the other responses, to somewhat more than this.
	needed := max(taken, responses/responsesPerTurn)
	if t.bound, t.settled = 0, true; !halted && needed >= program.DefaultBound.Turns { // or else only some response ends it
		t.bound = needed + spare
	}
	return true
}
