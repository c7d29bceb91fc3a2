//go:build conformance

package conformance

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
)

// TestClaims proves the planning claims of upstream's own documents.
func TestClaims(t *testing.T) {
	c := openCorpus(t)
	c.installProject(t)

	if got := c.rehearse(t, "claims", "test"); got.status != 0 {
		t.Errorf("rehearse test: %v", got)
	}
	got := c.rehearse(t, "claims", "mutate", "--controls", "--json")
	var summary struct{ Matrix matrix.Matrix }
	if err := json.Unmarshal([]byte(got.stdout), &summary); err != nil || len(summary.Matrix.Claims) == 0 {
		t.Fatalf("rehearse mutate gave no matrix (%v): %v", err, got)
	}
	if got.status != 0 {
		t.Errorf("rehearse mutate: exit status %d\n%s", got.status, got.stderr)
	}
	for _, claim := range summary.Matrix.Claims {
		t.Run(claim.ID, func(t *testing.T) {
			want := matrix.Proven
			if claim.ID == "instructions-intact" {
				want = matrix.KnownFault
			}
			if claim.Status != want {
				t.Errorf("the claim is %s, want %s: %q", claim.Status, want, claim.Reasons)
			}
			for _, s := range claim.Scenarios {
				t.Logf("scenario %s: %s", s.Name, s.Result)
			}
			for _, control := range claim.Controls {
				t.Logf("control %s: %s %s", control.Name, control.Result, control.Message)
			}
		})
	}
}

var goldenLine = regexp.MustCompile(`(?m)^golden\r?\n`)

// installProject makes the corpus's folder "claims" a project of the public
// workflow, its stand-ins and our scenarios.
func (c corpus) installProject(t *testing.T) {
	t.Helper()
	const ours = "../../../testdata"
	root := filepath.Join(c.dir, "claims")
	testkit.Check(t, os.MkdirAll(root, 0o777))
	testkit.Check(t, os.CopyFS(filepath.Join(root, "testdata"), os.DirFS("testdata")))
	testkit.Check(t, os.Rename(filepath.Join(root, "testdata", project.FileName), filepath.Join(root, project.FileName)))
	for _, dir := range []string{"shared", "documents"} {
		testkit.Check(t, os.CopyFS(filepath.Join(root, "testdata", dir), os.DirFS(filepath.Join(ours, dir))))
	}
	for _, dir := range []string{"workflows", "standins"} {
		testkit.Check(t, os.Rename(filepath.Join(c.dir, dir), filepath.Join(root, dir)))
	}

	p, err := project.Open(root)
	testkit.Check(t, err)
	for _, claim := range p.Claims {
		for _, name := range claim.Scenarios {
			file := name.Value + project.ScenarioSuffix
			target := filepath.Join(root, project.DefaultScripts, file)
			if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
				text, err := os.ReadFile(filepath.Join(ours, "scripts", file))
				testkit.Check(t, err)
				testkit.Check(t, os.WriteFile(target, goldenLine.ReplaceAll(text, nil), 0o666))
			}
		}
	}
}
