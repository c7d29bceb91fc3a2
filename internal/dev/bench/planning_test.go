package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

type planningProps struct {
	Handoff      string
	Instructions string
	Checkpoint   struct{ Assessment, Response, Rationale string } `json:"handoffCheckpoint"`
}

// A round is the four replies of one round whose verdict fails.
type round struct{ plan, verdict, assessment, revision string }

// fiveRounds returns replies that no other seed gives, so that no cache can help.
func fiveRounds(seed int) []round {
	rounds := make([]round, 5)
	for i := range rounds {
		id := fmt.Sprintf("%d.%d", seed, i+1)
		rounds[i] = round{
			plan:       "Plan " + id + ":" + strings.Repeat("\n- Make one small change, and check that it works.", 8),
			verdict:    fmt.Sprintf(`{"passed":false,"review":"Review %[1]s.","revisionPrompt":"Fix %[1]s."}`, id),
			assessment: fmt.Sprintf(`{"requiresUser":false,"assessment":"Assessment %[1]s.","question":"","options":[],"recommendation":"Advice %[1]s."}`, id),
			revision:   "Noted " + id + ".",
		}
	}
	return rounds
}

// A planning is the real Planning.md, with its props in both sides' forms.
type planning struct {
	workflow workflow.Workflow
	props    *value.Object
	plain    planningProps
}

func loadPlanning(tb testing.TB) *planning {
	tb.Helper()
	root, err := project.Open("../../..")
	testkit.Check(tb, err)
	file, err := source.Read(root.Tree, project.SharedDir+"/planning-props.json")
	testkit.Check(tb, err)
	parsed, err := value.Parse(file.Text)
	testkit.Check(tb, err)
	p := &planning{props: parsed.(*value.Object)}
	testkit.Check(tb, json.Unmarshal([]byte(file.Text), &p.plain))
	p.workflow, err = lang.New().Load(root.Sources(), "workflows/adversarial-planning/Planning.md")
	testkit.Check(tb, err)
	return p
}

func (p *planning) run(ctx context.Context, rounds []round) *trace.Trace {
	var script providers.Script
	for _, r := range rounds {
		script.Reply("claude/implementor", providers.Cue{Text: r.plan}, providers.Cue{Text: r.revision})
		script.Reply("codex/planner", providers.Cue{Text: r.verdict})
		script.Reply("codex/user-checkpoint", providers.Cue{Text: r.assessment})
	}
	seam := &providers.Recorder{Host: script.Host(nil)}
	outcome := p.workflow.Run(ctx, workflow.Input{Seam: seam, Props: p.props})
	return &trace.Trace{Entries: seam.Entries, Outcome: outcome.Trace()}
}

func TestFloorDoesTheSameJob(t *testing.T) {
	p, rounds := loadPlanning(t), fiveRounds(0)
	byHand, err := newFloor(t).run(&p.plain, rounds)
	testkit.Check(t, err)
	byEngine := p.run(t.Context(), rounds).Turns()
	if len(byEngine) != 20 || len(byHand) != 20 {
		t.Fatalf("the engine takes %d turns and the floor %d, want 20", len(byEngine), len(byHand))
	}
	for i, e := range byEngine {
		if want := (turn{e.Conversation(), e.Request, e.Response}); byHand[i] != want {
			t.Fatalf("turn %d: give the floor the documents' wording\nengine: %q\nfloor:  %q", i+1, want, byHand[i])
		}
	}
}

// Times move with the machine's load, so it is allocations that are guarded. The
// fewest count, since the race detector has a sync.Pool drop its items at random.
func TestTwentyTurnsAllocations(t *testing.T) {
	const tries, limit = 100, 320
	p := loadPlanning(t)
	var text []byte
	fewest := math.Inf(1)
	for try := range tries {
		inputs := [][]round{fiveRounds(2 * try), fiveRounds(2*try + 1)} // the first warms up
		fewest = min(fewest, testing.AllocsPerRun(1, func() {
			text, inputs = p.run(t.Context(), inputs[0]).Append(text[:0]), inputs[1:]
		}))
	}
	if fewest > limit {
		t.Errorf("a run of twenty turns allocates %.0f times, want at most %d", fewest, limit)
	}
}
