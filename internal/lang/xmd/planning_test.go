package xmd_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// stubborn fails every review, so that planning takes all its twenty turns.
type stubborn struct{ world }

func (stubborn) Prompt(_ context.Context, p providers.Prompt) (providers.Reply, error) {
	switch p.Session.Name {
	case "planner":
		return providers.Reply{Text: `{"passed":false,"review":"The cache is never emptied.","revisionPrompt":"Say when it is emptied."}`}, nil
	case "user-checkpoint":
		return providers.Reply{Text: `{"requiresUser":false,"assessment":"Nothing to choose.","question":"","options":[],"recommendation":"Go on."}`}, nil
	}
	return providers.Reply{Text: "Put a cache in front of the store, and measure it."}, nil
}

func planning(t testing.TB) (workflow.Forkable, func() workflow.Input) {
	t.Helper()
	w, err := xmd.New().Load(workflow.Sources{FS: source.NewTree("../../../workflows/adversarial-planning")}, "Planning.md")
	if err != nil {
		t.Fatal(err)
	}
	props := value.ObjectOf("handoff", strings.Repeat("A theory. ", 40), "instructions", strings.Repeat("A rule. ", 60), "planner", "codex", "implementor", "claude",
		"handoffCheckpoint", value.ObjectOf("proceed", true, "assessment", "Fine.", "response", "Go on.", "rationale", "No choice."))
	return w.(workflow.Forkable), func() workflow.Input {
		seam := world{}.seam()
		seam.Host.Agents = stubborn{}
		return workflow.Input{Seam: seam, Props: props}
	}
}

func TestPlanningInParallel(t *testing.T) {
	w, input := planning(t)
	stories := make([]story, 4)
	var group sync.WaitGroup
	for i := range stories {
		group.Go(func() { stories[i] = interrupted(t.Context(), w, input()) })
	}
	group.Wait()
	want := straight(t.Context(), w, input())
	if turns := (&trace.Trace{Entries: want.Entries}).Turns(); len(turns) != 20 || !strings.Contains(want.Outcome, `"verdictPassed":false`) {
		t.Fatalf("%d turns ended in %s", len(turns), want.Outcome)
	}
	for _, got := range stories {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPlanningAllocatesLittle(t *testing.T) {
	w, input := planning(t)
	if allocs := testing.AllocsPerRun(10, func() { w.Start(input()).Run(t.Context()) }); allocs > 500 {
		t.Errorf("twenty turns took %.0f allocations", allocs)
	}
}

func BenchmarkPlanning(b *testing.B) {
	w, input := planning(b)
	b.ReportAllocs()
	for b.Loop() {
		if o := w.Start(input()).Run(b.Context()); o.Failure != nil {
			b.Fatal(o.Failure)
		}
	}
}

// BenchmarkFork is what the search pays for each state, here inside a component.
func BenchmarkFork(b *testing.B) {
	w, newInput := planning(b)
	input := newInput()
	input.Seam.Before = func(e *trace.Entry) error {
		if e.Kind == trace.Turn && e.Session == "user-checkpoint" {
			return providers.Suspend("here")
		}
		return nil
	}
	m := w.Start(input)
	m.Run(b.Context())
	b.ReportAllocs()
	for b.Loop() {
		m.Fork(nil)
	}
}
