package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
)

// An everydayEdit is a change that a workflow's author makes in an ordinary week.
type everydayEdit struct {
	name, file string
	replace    []string // pairs of old and new text
	// left lists, as SCENARIO/CHECK, the expectations that state the old behaviour.
	left []string
}

func TestEverydayEditsOfThePlanningWorkflow(t *testing.T) {
	t.Parallel()
	const dir = "workflows/adversarial-planning/"
	base := folder(t.TempDir())
	for _, name := range []string{"workflows", "testdata"} {
		testkit.Check(t, os.CopyFS(filepath.Join(string(base), name), os.DirFS(filepath.Join("..", "..", "..", name))))
	}
	base.write(t, "rehearse.yaml", string(testkit.Must(os.ReadFile("../../../rehearse.yaml"))(t)))
	base.tryEdits(t, []everydayEdit{
		{name: "reword a shared prompt", file: dir + "UserCheckpoint.md", replace: []string{"When in doubt, ask them.", "If unsure, ask."}},
		{
			name: "add a step", file: dir + "start.md",
			replace: []string{"        <Implementation\n", "<Prompt agent=\"scribe\" throwOnError>Announce this work: {planning.plan}</Prompt>\n        <Implementation\n"},
			// Each counts turns, or names the last by its number.
			left: []string{"braces/instructions-intact", "failed-implementation/ends-there", "instructions/implementation-instructions", "instructions/authorization"},
		},
		{name: "rename an agent", file: dir + "start.md", replace: []string{"default: claude", "default: builder"}},
		{
			name: "add a required field", file: dir + "Planning.md",
			replace: []string{`"required": ["passed",`, `"required": ["severity", "passed",`, `    "passed": {`, "    \"severity\": { \"enum\": [\"low\", \"high\"] },\n    \"passed\": {"},
		},
		{
			name: "lower a bound", file: dir + "Planning.md", replace: []string{"max={5}", "max={4}"},
			// Each names the fifth round, or a turn after it by its number.
			left: []string{
				"direction-plan-again/guidance", "direction-plan-again/new-plan-implemented", "direction-stop/report", "exhausted-twice/report",
				"exhaustion-at-gate/direction-asked", "exhaustion/twenty-turns", "exhaustion/last-round",
			},
		},
	})
}

func TestEverydayEditsOfAGraph(t *testing.T) {
	t.Parallel()
	const file = "release.flow.yaml"
	base := folder(t.TempDir())
	testkit.Check(t, os.CopyFS(string(base), os.DirFS("testdata/edits")))
	base.rehearse(t, "init", file)
	base.write(t, "testdata/scripts/third-try.txtar", `reply analyst '{"sort":"bug"}'
reply -times 3 coder 'Fixed.'
result -times 2 -exit 1 'FAIL'
result 'ok'
reply reviewer '{"risk":"low"}'
result
run release.flow.yaml
expect -as ships 'entered("publish")'
golden
`)
	base.rehearse(t, "test", "--update")
	base.tryEdits(t, []everydayEdit{
		{name: "reword a shared prompt", file: file, replace: []string{"as little as you can", "only what you must"}},
		{name: "add a step", file: file, replace: []string{
			"    next: reviewed\n", "    next: notes\n  notes: {kind: agent, agent: writer, prompt: \"Write release notes for: {fix.text}\", next: reviewed}\n",
		}},
		{name: "rename an agent", file: file, replace: []string{"agent: analyst", "agent: helpdesk"}},
		{name: "add a required field", file: file, replace: []string{"high]}}", "high]}, why: {type: string}}", "[risk]", "[risk, why]"}},
		{name: "lower a bound", file: file, replace: []string{"max: 2", "max: 1"}, left: []string{"third-try/ships"}},
	})
}

// tryEdits commits a project, and takes a copy of it through each edit.
func (f folder) tryEdits(t *testing.T, edits []everydayEdit) {
	t.Helper()
	f.commit(t)
	for _, edit := range edits {
		t.Run(edit.name, func(t *testing.T) {
			project := folder(t.TempDir())
			testkit.Check(t, os.CopyFS(string(project), os.DirFS(string(f))))
			project.write(t, edit.file, strings.NewReplacer(edit.replace...).Replace(project.read(t, edit.file)))

			if out := project.rehearse(t, "test"); strings.Count(out, "\n") > 40 || !strings.Contains(out, "FAIL") {
				t.Errorf("test should fail in at most 40 lines, and prints %d:\n%s", strings.Count(out, "\n"), out)
			}
			left := project.repair(t)
			if diff := cmp.Diff(edit.left, left, cmpopts.SortSlices(strings.Compare)); diff != "" {
				t.Fatalf("what the repair leaves to the user: %s", diff)
			}
			var diff struct{ Changes []json.RawMessage }
			testkit.Check(t, json.Unmarshal([]byte(project.rehearse(t, "diff", "--json")), &diff))
			if n := len(diff.Changes); n < 1 || n > 2 {
				t.Errorf("diff should have one entry or two:\n%s", project.rehearse(t, "diff"))
			}

			for _, check := range left {
				scenario, name, _ := strings.Cut(check, "/")
				file := "testdata/scripts/" + scenario + ".txtar"
				project.write(t, file, regexp.MustCompile("(?m)^expect -as "+name+" .*\n").ReplaceAllString(project.read(t, file), ""))
			}
			if left := project.repair(t); len(left) > 0 {
				t.Errorf("once those checks are gone, these fail: %v", left)
			}
		})
	}
}

// repair repairs the scenarios, and returns the checks that still fail.
func (f folder) repair(t *testing.T) (left []string) {
	t.Helper()
	var summary testrun.Summary
	testkit.Check(t, json.Unmarshal([]byte(f.rehearse(t, "test", "--repair", "--json", "testdata/scripts")), &summary))
	for _, test := range summary.Tests {
		for _, failure := range test.Failures {
			left = append(left, test.Name+"/"+failure.Check)
		}
	}
	if summary.OK != (len(left) == 0) {
		t.Errorf("ok is %v, with the failures %v", summary.OK, left)
	}
	return slices.Compact(left)
}

// rehearse returns what a command prints on its standard output.
func (f folder) rehearse(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	Main(t.Context(), Env{Args: args, Stdout: &out, Stderr: t.Output(), Dir: string(f), Environ: []string{"PATH=" + os.Getenv("PATH")}})
	return out.String()
}

func (f folder) read(t *testing.T, name string) string {
	t.Helper()
	return string(testkit.Must(os.ReadFile(filepath.Join(string(f), name)))(t))
}

func (f folder) commit(t *testing.T) {
	t.Helper()
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c maintenance.auto=false commit -qm base"} {
		cmd := exec.CommandContext(t.Context(), testkit.NeedProgram(t, "git"), strings.Fields(args)...)
		cmd.Dir = string(f)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}
