// Package rehearse_test is this repository's own proof: the scenarios, sweeps and
// negative controls of rehearse.yaml, as part of go test.
package rehearse_test

import (
	"bytes"
	"flag"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/ui/cli"
)

func TestWorkflows(t *testing.T) { harness.Run(t, ".") }

// TestEvidenceMatrix runs every control and invariant. It fails if a claim does not
// pass, or if the committed matrix is stale; "make update" writes it anew.
func TestEvidenceMatrix(t *testing.T) {
	page := evidenceOf(t, ".").Markdown(func(file string) string { return "../" + file }) + programSection(t)
	goldens(t, "docs", ".md").Assert(t, "evidence-matrix", []byte(page))
}

// evidenceOf returns the matrix of the project in dir, all of whose tests and claims must pass.
func evidenceOf(t *testing.T, dir string) *matrix.Matrix {
	t.Helper()
	runner := testkit.Must(controls.Open(t.Context(), dir, lang.New(), controls.Options{}))(t)
	results := testkit.Must(verdict.Mutate(t.Context(), runner, verdict.MutateOptions{ControlsOnly: true}))(t)
	for _, item := range verdict.Attention(results.Items()) {
		if item.State != verdict.Noted || item.Group == verdict.ClaimGroup {
			t.Errorf("%s: %s: %s\n%s", dir, item.Title(), item.Result, item.Detail)
		}
	}
	for _, c := range results.Controls {
		if c.Check == "golden" {
			t.Errorf("control %s names the golden, which any change at all would fail; name a focused check", c.Name)
		}
	}
	return results.Matrix
}

func TestMutateOutput(t *testing.T) {
	var output bytes.Buffer
	status := cli.Main(t.Context(), cli.Env{
		Args: []string{"mutate", "--controls", "-v", "--run", "^(four|six)-rounds$|^drop-(verdict|proceed)-operand$"},
		Dir:  testkit.Must(project.Open("."))(t).Root, Stdout: &output, Stderr: &output,
	})
	if status != 0 {
		t.Errorf("exit status %d", status)
	}
	goldens(t, "testdata/output", ".txt").Assert(t, "mutate", output.Bytes())
}

// goldens compares with the files of a folder, also in a checkout with CRLF.
func goldens(t *testing.T, dir, suffix string) *goldie.Goldie {
	t.Helper()
	if flag.Lookup("clean").Value.String() == "true" {
		t.Fatalf("goldie's -clean would delete all of %s", dir)
	}
	return goldie.New(t, goldie.WithFixtureDir(dir), goldie.WithNameSuffix(suffix), goldie.WithEqualFn(func(actual, expected []byte) bool {
		return bytes.Equal(actual, bytes.ReplaceAll(expected, []byte("\r\n"), []byte("\n")))
	}))
}
