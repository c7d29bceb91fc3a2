package explore

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A state is a run in progress, with the run of the edited version beside it
// for as long as the two agree.
type state struct {
	runs     [2]run
	sites    [2]origin.Site
	pending  trace.Entry // the effect at which they wait
	past     check.State
	diverged bool
	shown    int // bytes of output, which the key may leave out
}

type run struct {
	machine workflow.Machine // nil if there is no such run
	files   *providers.MemoryFiles
	steps   int
}

// fork returns a copy of a state, or nil if there can be none.
func (s *search) fork(st *state) *state {
	fork := &state{}
	if last := len(s.spare) - 1; last >= 0 {
		fork, s.spare = s.spare[last], s.spare[:last]
	}
	fork.sites, fork.diverged = st.sites, st.diverged
	for i, r := range st.runs {
		if r.machine != nil {
			if r.machine, r.files = r.machine.Fork(fork.runs[i].machine), r.files.Clone(); r.machine == nil {
				return nil
			}
		}
		fork.runs[i] = r
	}
	st.past.CopyTo(&fork.past)
	return fork
}

// A step is what happened between one response and the next state.
type step struct {
	outcome *workflow.Outcome // set if the run ended
	broken  bitset
	points  bitset

	reads   bitset // the slots whose earlier values were read
	written bitset // the variables that were written
	opened  bitset // the scopes that were opened
	clock   int    // of the state's past, when the step began
}

func (s *search) start() *state {
	st := &state{}
	for i, r := range s.runners {
		st.runs[i] = run{machine: r.start(), files: r.subject.Files.Clone()}
	}
	return st
}

// advance gives st the last response of a path, or starts it if the path is
// empty, and runs it to its next halt or its end.
func (s *search) advance(ctx context.Context, st *state, path []sample.Class) *step {
	s.transitions++
	step := &step{clock: st.past.Clock()}
	var response *sample.Class
	if len(path) > 0 {
		stamped := path[len(path)-1]
		stamped.Text, stamped.Stderr = sample.Stamp(stamped.Text, len(path)), sample.Stamp(stamped.Stderr, len(path))
		response = &stamped
	}
	s.watcher.begin(ctx, s.memo, st, step)
	original := s.runners[0]
	outcome, halted := original.resume(ctx, st, step, response)
	if st.runs[1].machine != nil {
		edited := s.runners[1]
		other, otherHalted := edited.resume(ctx, st, step, response)
		if halted != otherHalted || !slices.EqualFunc(original.seam.Entries, edited.seam.Entries, sameEntry) || !halted && outcome.Trace() != other.Trace() {
			st.runs[1], st.sites[1], st.diverged, s.differs = run{}, origin.Site{}, true, true
		} else {
			original.steerUnshared(edited)
			edited.steerUnshared(original)
		}
	}
	if halted {
		st.shown = len(outcome.Output)
		st.pending = original.seam.Entries[len(original.seam.Entries)-1]
		s.watcher.halted(&st.pending, original.request)
	} else {
		step.outcome = &outcome
		s.watcher.ended(&outcome)
	}
	return step
}

func sameEntry(a, b trace.Entry) bool {
	return a.Kind == b.Kind && a.Agent == b.Agent && a.Session == b.Session && a.Subject == b.Subject &&
		a.Request == b.Request && a.Response == b.Response && a.Failure == b.Failure && slices.Equal(a.Options, b.Options)
}
