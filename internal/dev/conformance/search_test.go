//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type exploration struct {
	Complete   bool
	Paths      string
	Violations []struct{ Invariant, Scenario string }
}

// explore searches a public document, with the stand-ins, and demands an exit status.
func (c corpus) explore(t *testing.T, status int, args ...string) (found exploration) {
	t.Helper()
	got := c.rehearse(t, "workflows/adversarial-implementation", append([]string{"explore", "--json", "--component-dir", "../../standins"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &found); err != nil || got.status != status || !found.Complete {
		t.Fatalf("explore %q: want a complete search and exit status %d; got %v", args, status, got)
	}
	return found
}

func TestSearchCountsThePublicPaths(t *testing.T) {
	c := openCorpus(t)
	for classes, want := range map[string]string{"valid": "156", "repair": "6669061"} {
		if got := c.explore(t, 0, "Planning.md", "--classes", classes).Paths; got != want {
			t.Errorf("--classes %s: %s paths, want %s", classes, got, want)
		}
	}
	c.explore(t, 0, "Planning.md")
}

func TestSearchNeedsBothGateOperands(t *testing.T) {
	const gate = "planning.decision.proceed && planning.verdictPassed"
	c := openCorpus(t)
	args := []string{
		"start.md",
		"--invariant", "!entered('Implementation') || returned('Planning').verdictPassed",
		"--invariant", "!entered('Implementation') || returned('Planning').decision.proceed",
	}
	c.explore(t, 0, args...)

	start := filepath.Join(c.dir, "workflows", "adversarial-implementation", "start.md")
	text, err := os.ReadFile(start)
	if err != nil {
		t.Fatal(err)
	}
	for kept, broken := range map[string]string{"planning.decision.proceed": "invariant-1", "planning.verdictPassed": "invariant-2"} {
		if err := os.WriteFile(start, []byte(strings.Replace(string(text), gate, kept, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if found := c.explore(t, 1, args...).Violations; len(found) != 1 || found[0].Invariant != broken || found[0].Scenario == "" {
			t.Errorf("with only %s: got %+v, want a counterexample to %s", kept, found, broken)
		}
	}
}
