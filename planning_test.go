package rehearse_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// failRounds adds replies for rounds in which the verdict fails and nobody objects.
func failRounds(script *providers.Script, rounds int) {
	for n := 1; n <= rounds; n++ {
		cue := func(format string) providers.Cue { return providers.Cue{Text: fmt.Sprintf(format, n)} }
		script.Reply("claude/implementor", cue("Plan %d."), cue("Noted %d."))
		script.Reply("codex/planner", cue(`{"passed":false,"review":"Review %[1]d.","revisionPrompt":"Fix %[1]d."}`))
		script.Reply("codex/user-checkpoint", cue(`{"requiresUser":false,"assessment":"Assessment %[1]d.","question":"","options":[],"recommendation":"Advice %[1]d."}`))
	}
}

// The Go API must give the very trace that the scenario named exhaustion does.
func TestTwentyTurns(t *testing.T) {
	props := json.RawMessage(testkit.Must(os.ReadFile("testdata/shared/planning-props.json"))(t))
	var script providers.Script
	failRounds(&script, 5)
	got := testkit.Must(testkit.Must(harness.Load(".", "Planning.md"))(t).Run(t.Context(), script.Host(nil), props))(t)

	var conversations []string
	for _, turn := range got.Turns() {
		conversations = append(conversations, turn.Conversation())
	}
	round := []string{"claude/implementor", "codex/planner", "codex/user-checkpoint", "claude/implementor"}
	if diff := cmp.Diff(slices.Repeat(round, 5), conversations); diff != "" {
		t.Errorf("turns (-want +got):\n%s", diff)
	}
	goldens(t, "testdata/golden", ".golden").Assert(t, "exhaustion", got.Append(nil))
}

// start runs start.md in dir as far as its first question, and returns the trace.
func start(t *testing.T, dir string, wrap func(providers.Agents) providers.Agents) *trace.Trace {
	t.Helper()
	var script providers.Script
	script.Reply("codex/planner", providers.Cue{Text: "The handoff."})
	script.Reply("codex/user-checkpoint", providers.Cue{Text: `{"requiresUser":false,"assessment":"","question":"","options":[],"recommendation":""}`})
	failRounds(&script, 5)
	host := script.Host(providers.DiskFiles{Dir: dir})
	host.Agents = wrap(host.Agents)
	got, err := testkit.Must(harness.Load(".", "start.md"))(t).Run(t.Context(), host, map[string]string{"request": "Cache the price list."})
	if got.Outcome.Status != trace.Suspended {
		t.Fatalf("the run is %s: %v", got.Outcome.Status, err)
	}
	return got
}

func asIs(agents providers.Agents) providers.Agents { return agents }

// A scenario's archive cannot hold these bytes, since it is read as clean text.
func TestInstructionFilesKeepTheirBytes(t *testing.T) {
	const text = "\uFEFFWrite {plan} here. \r\n\r\nA brace is \\{.\t\r\nNo final newline"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "AGENTS.md"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	carried := 0
	for _, turn := range start(t, dir, asIs).Turns() {
		if strings.Contains(turn.Request, "### AGENTS.md\n\n"+text) {
			carried++
		}
	}
	if want := 1 + 5 + 5; carried != want {
		t.Errorf("%d prompts carry the file intact, want %d: discovery, five plans and five verdicts", carried, want)
	}
}

// showsDir is a host that gives each session a folder.
type showsDir struct {
	providers.Agents
	dir string
}

func (h showsDir) SelectSession(_ context.Context, s providers.Selection) (providers.Session, error) {
	return providers.Session{Name: s.Name, Dir: h.dir}, nil
}

// No edit of a document reaches these channels, so a leaking host stands in for a control.
func TestAuthorityCatchesALeakingHost(t *testing.T) {
	dir := t.TempDir()
	built := func(config providers.Config) *trace.Trace {
		seam := providers.Recorder{Host: new(providers.Script).Host(nil)}
		if err := seam.Open(t.Context(), config); err != nil {
			t.Fatal(err)
		}
		return &trace.Trace{Entries: seam.Entries}
	}
	inDir := start(t, dir, func(agents providers.Agents) providers.Agents { return showsDir{agents, dir} })
	for name, test := range map[string]struct {
		trace   *trace.Trace
		channel string
	}{
		"a path in the provider's settings": {built(providers.Config{DefaultAgent: dir}), "provider"},
		"a directory grant":                 {built(providers.Config{Directories: []string{"."}}), "provider"},
		"a session's folder":                {inDir, "session"},
		"a prompt's folder":                 {&trace.Trace{Entries: inDir.Turns()}, "options"},
	} {
		if err := harness.CheckAuthority(test.trace, dir); err == nil || !strings.Contains(err.Error(), test.channel) {
			t.Errorf("%s: got %v, want a leak in the %s", name, err, test.channel)
		}
	}
	if err := harness.CheckAuthority(start(t, dir, asIs), dir); err != nil {
		t.Errorf("with an honest host: %v", err)
	}
}

func TestNoComponentGrantsADirectory(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("workflows/adversarial-planning")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "grant.md"), []byte(`<Agent.AddDir path="." />`), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := testkit.Must(harness.Load(dir, "grant.md"))(t).Run(t.Context(), new(providers.Script).Host(nil), nil)
	if err == nil || !strings.Contains(err.Error(), "Cannot resolve component: Agent.AddDir") {
		t.Errorf("got %v, want Agent.AddDir not to exist", err)
	}
}
