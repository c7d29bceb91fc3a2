package live

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// interruptAt executes the run until an effect of a kind is written down.
func (f *fixture) interruptAt(kind trace.Kind, finished bool, answer *Answer) *State {
	f.Helper()
	ctx, interrupt := context.WithCancel(f.Context())
	defer interrupt()
	run, err := f.Acquire(f.spec.ID)
	f.must(err)
	state, err := run.Execute(ctx, Options{Answer: answer, Watch: func(e trace.Entry) {
		if e.Kind == kind && e.Unanswered != finished {
			interrupt()
		}
	}})
	f.must(errors.Join(err, run.Close()))
	return state
}

func (f *fixture) create() {
	f.Helper()
	run, err := f.Create(f.spec)
	f.must(err)
	f.must(run.Close())
}

func TestAGateWithEveryDecisionStoppedWaits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", strings.Replace(graph, "      approve: done\n", "", 1))
	seq := f.start().Question.Seq
	f.must(f.StopAutomation("r", true))
	state := f.decide("again")
	if f.waitsFor(state, "Ship reply 1?"); state.Question.Offered != nil || !strings.Contains(state.Refused, "again is withheld") {
		t.Fatalf("got %+v with %+v", state, state.Question)
	}
	f.must(f.StopAutomation("r", false))
	f.waitsFor(f.resume(&Answer{Text: DecisionAnswer("again"), Seq: seq}), "Ship reply 2?")
}

func TestStoppedAutomationWithholdsRetryAfterAnInterruption(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.create()
	f.waitsFor(f.interruptAt(trace.Command, false, nil), "Repeat")
	f.must(f.StopAutomation("r", true))
	state := f.answer(retry)
	if f.waitsFor(state, "Repeat"); state.Question.Offers(retry) || !strings.Contains(state.Refused, "retry is withheld") || len(f.performed()) != 1 {
		t.Fatalf("got %+v after %q", state, f.performed())
	}
	f.must(f.StopAutomation("r", false))
	f.waitsFor(f.answer(retry), "Ship reply 1?")
}

func TestStoppedAutomationHoldsAStepThatHasNotBegun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.create()
	f.interruptAt(trace.Route, true, nil)
	f.must(f.StopAutomation("r", true))
	if state := f.resume(nil); state.Reason != automationStopped || len(f.performed()) > 0 {
		t.Fatalf("got %+v after %q", state, f.performed())
	}
	f.must(f.StopAutomation("r", false))
	f.waitsFor(f.resume(nil), "Ship reply 1?")
}

func TestOneRetryRepeatsAnEffectOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.create()
	first := &Answer{Text: retry, Seq: f.interruptAt(trace.Command, false, nil).Question.Seq}
	f.waitsFor(f.interruptAt(trace.Command, false, first), "Repeat")
	for _, again := range []*Answer{first, {Text: retry}} {
		if state := f.resume(again); state.Refused == "" || slices.Contains(f.performed(), "command") {
			t.Fatalf("%+v gave %+v after %q", again, state, f.performed())
		}
	}
	f.waitsFor(f.answer(retry), "Ship reply 1?")
}

func TestAnInterruptedCheckCanTakeItsUnresolvedRoute(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.create()
	first := f.interruptAt(trace.Command, false, nil).Question
	f.interruptAt(trace.Command, false, &Answer{Text: retry, Seq: first.Seq})
	state := f.answer(MoveOn)
	if f.waitsFor(state, "Ship reply 1?"); !state.Question.Offers(retry) || slices.Contains(f.performed(), "command") {
		t.Fatalf("got %+v after %q", state.Question, f.performed())
	}
	if attempts := state.Attempts(); len(attempts) != len(state.Entries)+1 {
		t.Errorf("the check began twice, but the attempts are %+v", attempts)
	}
	if state = f.decide("approve"); state.Status != trace.Done {
		t.Errorf("got %+v", state)
	}
}

func TestAFullDiskUnderTheAgentLeavesTheRunResumable(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.create()
	f.must(os.WriteFile(f.effects+".failure", []byte("ENOSPC: cannot save the session"), 0o600))
	state, err := f.try(Options{})
	if f.waitsFor(state, "Repeat"); !lacksRoom(err) {
		t.Fatalf("got %v", err)
	}
	f.must(os.Remove(f.effects + ".failure"))
	f.waitsFor(f.answer(retry), "Ship reply 1?")

	f.must(os.WriteFile(f.effects+".failure", []byte("out of ideas"), 0o600))
	if state := f.decide("again"); state.Status != Failed {
		t.Errorf("a turn that failed with room to spare: %+v", state)
	}
}

func TestOnlyAWriteThatLacksRoomHalts(t *testing.T) {
	for cause, want := range map[error]bool{syscall.ENOSPC: true, syscall.EDQUOT: true, fs.ErrPermission: false} {
		if _, halted := errors.AsType[*providers.Halt](haltIfFull(&fs.PathError{Op: "write", Path: "a.txt", Err: cause})); halted != want {
			t.Errorf("%v: halted is %t", cause, halted)
		}
	}
}

func TestACheckWithNoUnresolvedRouteCannotMoveOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", strings.Replace(graph, ", unresolved: review", "", 1))
	f.create()
	if q := f.interruptAt(trace.Command, false, nil).Question; q.Offers(MoveOn) || !q.Offers(retry) {
		t.Errorf("got %+v", q)
	}
	state := f.answer(MoveOn)
	if f.waitsFor(state, "Repeat"); !strings.Contains(state.Refused, "only the answer retry") {
		t.Fatalf("got %+v", state)
	}
	f.edit("next: review}", "next: review, unresolved: review}")
	f.waitsFor(f.answer(MoveOn), "Ship reply 1?")
}
