package explore

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A state is a run in progress, with the run of the edited version beside it
// for as long as the two are sure to agree.
type state struct {
	runs     [2]run
	pending  trace.Entry // the effect at which they wait, less its text
	at       source.Pos
	past     check.State
	diverged bool
	shown    int // bytes of output, which the key may leave out
}

type run struct {
	machine workflow.Machine // nil if there is no such run
	disk    disk
	steps   int
}

// fork returns a copy of a state, or nil if there can be none.
func (s *search) fork(st *state) *state {
	fork := &state{}
	if last := len(s.spare) - 1; last >= 0 {
		fork, s.spare = s.spare[last], s.spare[:last]
	}
	fork.pending, fork.at, fork.diverged = st.pending, st.at, st.diverged
	for i, r := range st.runs {
		if r.machine != nil {
			if r.machine, r.disk = r.machine.Fork(fork.runs[i].machine), r.disk.clone(); r.machine == nil {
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
	response  response
	outcome   *workflow.Outcome // set if the run ended
	stopped   error             // as [sym.Path.Stopped] gives it
	broken    bitset
	points    bitset
	diverges  bool
	lacksFile bool // it has taken a file that is there now to be missing

	reads   bitset // the slots whose earlier values were read
	written bitset // the variables that were written
	opened  bitset // the scopes that were opened
	clock   int    // of the state's past, when the step began
}

func (s *search) start() *state {
	st := &state{}
	st.past.Contracts = s.watcher.contracts
	for i, r := range s.runners {
		st.runs[i] = run{machine: r.start(), disk: disk{MemoryFiles: r.subject.Files.Clone(), unknown: s.files}}
	}
	return st
}

// advance gives st its n'th response, or starts it if n is zero, and runs it to
// its next halt or its end.
func (s *search) advance(ctx context.Context, st *state, n int, tape *sym.Tape) *step {
	s.transitions++
	s.path.Begin(n, tape)
	step := &step{clock: st.past.Clock()}
	if n > 0 {
		step.response = s.respond(&st.pending, n)
	}
	s.watcher.begin(ctx, st, step)
	original := s.runners[0]
	original.resume(ctx, st, step, n > 0)
	if st.runs[1].machine != nil && s.path.Stopped() == nil {
		s.path.Again()
		if s.runners[1].resume(ctx, st, step, n > 0); s.path.Stopped() == nil && s.mayDiffer(original, s.runners[1]) {
			st.runs[1], st.diverged, step.diverges = run{}, true, true
		}
	}
	switch step.stopped = s.path.Stopped(); {
	case step.stopped != nil:
	case original.halted:
		st.shown, st.at = len(original.outcome.Output), original.at
		st.pending = original.seam.Entries[len(original.seam.Entries)-1]
	default:
		step.outcome = new(original.outcome)
		s.watcher.ended(step.outcome)
	}
	return step
}

// mayDiffer reports whether some inputs could make two versions do different
// things in the step that both have just taken.
func (s *search) mayDiffer(a, b *runner) (may bool) {
	ours, theirs := a.said(), b.said()
	alike := a.halted == b.halted && len(ours) == len(theirs) && slices.EqualFunc(a.seam.Entries, b.seam.Entries, sameEntry) &&
		(a.halted || endAlike(&a.outcome, &b.outcome))
	if alike && slices.EqualFunc(ours, theirs, sym.Identical) {
		return false
	}
	tried := s.path.EachCase(func() bool {
		differs := !alike
		for i := 0; !differs && i < len(ours); i++ {
			differs = !s.path.Decide(s.path.Alike(ours[i], theirs[i]), b.at)
		}
		if differs && s.path.Stopped() == nil {
			may = true
			s.watcher.suspect(difference)
		}
		return !may || s.watcher.suspected != nil
	})
	return may || !tried
}

// endAlike leaves the texts aside. A printed error fails a run even where it is not rendered.
func endAlike(a, b *workflow.Outcome) bool {
	return a.Status == b.Status && a.HasResult == b.HasResult && (len(a.Printed) > 0) == (len(b.Printed) > 0)
}

func sameEntry(a, b trace.Entry) bool {
	return a.Kind == b.Kind && a.Agent == b.Agent && a.Session == b.Session && a.Subject == b.Subject &&
		a.Response == b.Response && a.Failure == b.Failure && slices.Equal(a.Options, b.Options)
}
