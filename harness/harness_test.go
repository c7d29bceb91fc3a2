package harness_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// TestProject is also what TestRunFails runs, in a process of its own.
func TestProject(t *testing.T) {
	harness.Run(t, cmp.Or(os.Getenv("HARNESS_PROJECT"), "testdata/review"))
}

var claimed = map[string]string{
	"w.md":    `<Prompt agent="shipper" throwOnError>Ship it.</Prompt>`,
	"free.md": `<Prompt agent="a" as="r">Go.</Prompt><Prompt agent="b" session={r}>On.</Prompt>`,
	"rehearse.yaml": `version: 1
claims:
  - id: never
    says: Nothing ships.
    invariants:
      - {name: none, doc: w.md, holds: "count('shipper') === 0"}
      - {name: once, doc: w.md, holds: "count('shipper') <= 1"}
      - {name: idle, doc: w.md, holds: "count('nobody') === 0"}
      - {name: free-text, doc: free.md, holds: "count('a') <= 1"}
`,
}

func TestRunChecksOnlyTheInvariantsThatGoTestSelects(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProject$/never/once", "-test.v")
	cmd.Env = append(os.Environ(), "HARNESS_PROJECT="+testkit.WriteTree(t, claimed))
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "PASS: TestProject/never/once") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func TestRunFails(t *testing.T) {
	broken := map[string]string{
		"rehearse.yaml":                  "version: 1\nclaims: [{id: c, says: C., forbid: [Plan]}]",
		"plan.md":                        `<Prompt agent="a">Plan.</Prompt>`,
		"testdata/scripts/wrong.txtar":   "reply a x\nrun plan.md\nturns b",
		"testdata/scripts/skipped.txtar": "skip later\nrun plan.md\nturns b",
		"plan.test.md":                   `<Test name="bad"><Assert expr={false} /></Test><Test name="good"><Assert expr={true} /></Test>`,
	}
	for dir, wants := range map[string][]string{
		t.TempDir(): {"no scenario, *.test.md suite, sweep or invariant"},
		testkit.WriteTree(t, broken): {
			"FAIL: TestProject/wrong", "wrong.txtar:3:1: turns: turn 1 should go to b", "SKIP: TestProject/skipped",
			"FAIL: TestProject/plan.test.md/bad", "PASS: TestProject/plan.test.md/good", "FAIL: TestProject/c/sweep",
		},
		testkit.WriteTree(t, claimed): {
			"FAIL: TestProject/never/none", "count('shipper') = 1", "PASS: TestProject/never/once",
			"FAIL: TestProject/never/free-text", "neither proved nor broken", "FAIL: TestProject/never/idle", "vacuous",
		},
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProject$", "-test.v")
		cmd.Env = append(os.Environ(), "HARNESS_PROJECT="+dir)
		out, err := cmd.CombinedOutput()
		for _, want := range wants {
			if err == nil || !strings.Contains(string(out), want) {
				t.Errorf("want a failure with %q, got %v:\n%s", want, err, out)
			}
		}
	}
}

const workspace = "/home/someone/checkout"

// A leakingHost adds the workspace to what it selects.
type leakingHost struct {
	providers.Script
	agent, sessionDir string
}

func (h *leakingHost) SelectAgent(_ context.Context, s providers.Selection) (string, error) {
	return s.Name + h.agent, nil
}

func (h *leakingHost) SelectSession(_ context.Context, s providers.Selection) (providers.Session, error) {
	return providers.Session{Name: s.Name, Dir: h.sessionDir}, nil
}

func TestALeakIsCaughtOnEachChannel(t *testing.T) {
	review, err := harness.Load("testdata/review", "review.md")
	if err != nil {
		t.Fatal(err)
	}
	run := func(host *leakingHost, change string) *trace.Trace {
		ran, _ := review.Run(t.Context(), providers.Host{Agents: host}, map[string]string{"change": change})
		return ran
	}
	// No document can set these, so the host calls the seam itself.
	direct := func(config providers.Config, prompt providers.Prompt) *trace.Trace {
		seam := providers.Recorder{Host: new(providers.Script).Host(nil)}
		_ = seam.Open(t.Context(), config)
		_, _ = seam.Prompt(t.Context(), prompt)
		return &trace.Trace{Entries: seam.Entries}
	}
	for want, leaked := range map[string]*trace.Trace{
		"is in the provider's configuration":      direct(providers.Config{DefaultAgent: workspace}, providers.Prompt{}),
		"granted in the provider's configuration": direct(providers.Config{Directories: []string{"docs"}}, providers.Prompt{}),
		"is in the agent selection":               run(&leakingHost{agent: " --cwd=" + workspace}, "x"),
		"is in the session selection":             run(&leakingHost{sessionDir: workspace}, "x"),
		"is in the prompt's text":                 run(&leakingHost{}, "file://"+workspace),
		"is in the prompt's options":              direct(providers.Config{}, providers.Prompt{Session: providers.Session{Dir: workspace}}),
		"granted in the prompt's options":         direct(providers.Config{}, providers.Prompt{Directories: []string{"."}}),
	} {
		if err := harness.CheckAuthority(leaked, workspace); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := harness.CheckAuthority(run(&leakingHost{sessionDir: "/private/empty"}, "x"), workspace); err != nil {
		t.Errorf("a host that leaks nothing: %v", err)
	}
}

func TestRunReturnsTheHostsHaltAndTheTraceSoFar(t *testing.T) {
	review, err := harness.Load("testdata/review", "review.md")
	if err != nil {
		t.Fatal(err)
	}
	ran, err := review.Run(t.Context(), new(providers.Script).Host(nil), nil)
	if !errors.Is(err, providers.ErrScript) || len(ran.Turns()) != 1 || ran.Outcome.Status != trace.Failed {
		t.Errorf("got %v and\n%s", err, ran)
	}
	if _, err := review.Run(t.Context(), providers.Host{}, []int{1}); err == nil || !strings.Contains(err.Error(), "must be an object") {
		t.Errorf("got %v", err)
	}
}
