package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"rehearse": func() {
			time.Local = time.UTC
			os.Exit(Process())
		},
	})
}

// TestScripts runs testdata/*.txtar. Beside testscript's own words they have
// "rehearse ARG...", "replace FILE OLD NEW", and "status N PROGRAM ARG...", which demands an exit status.
// $REPO is this repository's root.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                "testdata",
		RequireUniqueNames: true,
		Cmds:               map[string]func(*testscript.TestScript, bool, []string){"status": demandStatus, "replace": replaceText},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("REHEARSE_STATE_ROOT", t.TempDir()) // it may not lie inside a workflow's folder
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(replaceInFile(ts.MkAbs(args[0]), args[1], args[2]))
}

func demandStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM [ARG...]")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
