//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/project"
)

// mutate runs the command in a folder, and demands an exit status.
func (c corpus) mutate(t *testing.T, dir string, status int, args ...string) (report mutants.Report) {
	t.Helper()
	got := c.rehearse(t, dir, append([]string{"mutate", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.status != status || len(report.Mutants) == 0 {
		t.Fatalf("rehearse mutate %q: want mutants and exit status %d (%v): %v", args, status, err, got)
	}
	t.Logf("%d mutants: %d caught, %d missed, %d equivalent, %d unviable", len(report.Mutants), report.Caught, report.Missed, report.Equivalent, report.Unviable)
	return report
}

// TestSuggestions measures upstream's own suite on its four stages, and closes its gaps.
func TestSuggestions(t *testing.T) {
	c := openCorpus(t)
	testkit.Check(t, os.CopyFS(filepath.Join(c.dir, "stages", publicWorkflow), os.DirFS(filepath.Join(c.dir, publicWorkflow))))
	config := "version: 1\nworkflows: [" + publicWorkflow + "]\nexclude: [" + publicWorkflow + "/start.md, " + publicWorkflow + "/Implementation.md]\n"
	testkit.Check(t, os.WriteFile(filepath.Join(c.dir, "stages", project.FileName), []byte(config), 0o666))

	before := c.mutate(t, "stages", 1, "--suggest", project.DefaultScripts)
	if !slices.ContainsFunc(before.Mutants, func(m *mutants.Mutant) bool {
		return path.Base(m.File) == "Planning.md" && m.Operator == "move-bound" && m.Original == "5" && m.Outcome == mutants.Missed
	}) {
		t.Error("the round limit is not reported as missed")
	}
	if after := c.mutate(t, "stages", 0); after.Caught != before.Caught+before.Missed {
		t.Errorf("%d mutants are caught, want all %d that were caught or missed", after.Caught, before.Caught+before.Missed)
	}
}

// TestInit starts a project from upstream's Planning document, among its neighbours.
func TestInit(t *testing.T) {
	c := openCorpus(t)
	testkit.Check(t, os.RemoveAll(filepath.Join(c.dir, publicWorkflow, "tests")))
	for _, args := range [][]string{{"init", "Planning.md"}, {"test"}} {
		if got := c.rehearse(t, publicWorkflow, args...); got.status != 0 {
			t.Fatalf("rehearse %q: %v", args, got)
		}
	}
	c.mutate(t, publicWorkflow, 0)
	scenarios, err := os.ReadDir(filepath.Join(c.dir, publicWorkflow, project.DefaultScripts))
	if testkit.Check(t, err); len(scenarios) > 30 {
		t.Errorf("%d scenarios are too many to read", len(scenarios))
	}
	t.Logf("%d scenarios", len(scenarios))
}
