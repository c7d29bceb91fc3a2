package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// TestWhatAReleaseStoredStillOpens holds the promise that users' files outlive an upgrade.
func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	projects := testkit.Must(filepath.Glob("testdata/released/*/project"))(t)
	if len(projects) == 0 {
		t.Fatal("testdata/released holds no release")
	}
	for _, project := range projects {
		release := filepath.Dir(project)
		t.Run(filepath.Base(release), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Files: []string{"testdata/released/open.txtar", "testdata/released/any-name.txtar"},
				Setup: func(env *testscript.Env) error { return restoreRelease(env, release) },
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"status":  demandStatus,
					"replace": replaceText,
				},
			})
		})
	}
}

// restoreRelease puts a release's files where it had them, and names its proof's folder $PROOF.
func restoreRelease(env *testscript.Env, release string) error {
	proofs := filepath.Join(env.WorkDir, "project", ".local", "workflow-tests")
	state := filepath.Join(env.WorkDir, "state")
	for from, to := range map[string]string{"project": filepath.Join(env.WorkDir, "project"), "proofs": proofs, "state": state} {
		if err := os.CopyFS(to, os.DirFS(filepath.Join(release, from))); err != nil {
			return err
		}
	}
	folders, err := os.ReadDir(proofs)
	if err != nil {
		return err
	}
	env.Setenv("PROOF", filepath.Join(proofs, folders[0].Name()))
	env.Setenv("REHEARSE_STATE_ROOT", state)
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	work, _ := json.Marshal(env.WorkDir)
	for _, run := range []string{"review", "ship"} {
		if err := replaceInFile(filepath.Join(state, "runs", run, "journal.jsonl"), "$WORK", strings.Trim(string(work), `"`)); err != nil {
			return err
		}
	}
	return nil
}

func replaceInFile(name, old, with string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(name, []byte(strings.ReplaceAll(string(text), old, with)), 0o600)
}
