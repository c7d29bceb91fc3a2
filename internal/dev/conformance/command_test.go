//go:build conformance

package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A corpus is a private copy of the public documents, and the command to run on it.
type corpus struct {
	dir, command string
}

// openCorpus copies the folder that REHEARSE_XMD names, and builds the command.
func openCorpus(t *testing.T) corpus {
	t.Helper()
	original := os.Getenv("REHEARSE_XMD")
	if _, err := os.Stat(filepath.Join(original, "corpus.tsv")); err != nil {
		t.Fatalf("REHEARSE_XMD=%q is not the corpus: %v", original, err)
	}
	c := corpus{dir: t.TempDir(), command: filepath.Join(t.TempDir(), "rehearse.exe")}
	if err := os.CopyFS(c.dir, os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", c.command, "../../../cmd/rehearse").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return c
}

// An exit is what a command left behind.
type exit struct {
	status         int
	stdout, stderr string
}

func (e exit) String() string {
	return fmt.Sprintf("exit status %d\n[stdout]\n%s\n[stderr]\n%s", e.status, e.stdout, e.stderr)
}

// rehearse runs the command in a folder of the corpus.
func (c corpus) rehearse(t *testing.T, dir string, args ...string) exit {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), c.command, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(c.dir, dir), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "REHEARSE_STATE_ROOT="+t.TempDir())
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
