//go:build linux && faults

package faults

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/ui/cli"
)

type search struct {
	Starts     int
	Invariants []struct{ Invariant, Status, Scenario string }
}

type tests struct {
	Passed int
	Tests  []struct{ Failures []struct{ Check string } }
}

func TestEachFaultIsFoundFromItsRuleUntilItIsMended(t *testing.T) {
	for _, f := range All {
		t.Run(f.Name, func(t *testing.T) {
			if filepath.Ext(f.Source) == ".mjs" {
				testkit.NeedNode(t)
			}
			t.Parallel()
			dir := t.TempDir()
			testkit.Check(t, f.Write(dir))
			found := rehearse[search](t, dir, 1, "explore", ProgramFile, "--invariant", f.Rule)
			rule := found.Invariants[0]
			if rule.Status != "violated" {
				t.Fatalf("the rule is %s, want violated", rule.Status)
			}
			failures := rehearse[tests](t, dir, 1, "test", rule.Scenario).Tests[0].Failures
			if len(failures) != 1 || failures[0].Check != rule.Invariant {
				t.Errorf("the counterexample fails %v, want only %s", failures, rule.Invariant)
			}

			testkit.Check(t, f.Mend(dir))
			if passed := rehearse[tests](t, dir, 0, "test", rule.Scenario).Passed; passed != 1 {
				t.Errorf("%d tests pass on the mended program, want 1", passed)
			}
			mended := rehearse[search](t, dir, 0, "explore", ProgramFile, "--invariant", f.Rule)
			if status := mended.Invariants[0].Status; status != "bounded" {
				t.Errorf("the mended program is %s, want bounded", status)
			}
			t.Logf("violated after %d starts; mended, bounded after %d", found.Starts, mended.Starts)
		})
	}
}

// rehearse runs a command that must end with a status, and decodes what it prints.
func rehearse[T any](t *testing.T, dir string, want int, args ...string) (result T) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := cli.Main(t.Context(), cli.Env{Args: append(args, "--json"), Dir: dir, Stdout: &stdout, Stderr: &stderr, Environ: os.Environ()})
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || status != want {
		t.Fatalf("rehearse %q exited with %d, want %d\n%s%s", args, status, want, &stdout, &stderr)
	}
	return result
}
