//go:build install

package install

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

const (
	module = "github.com/rehearse/rehearse"
	tag    = "v0.3.1"
)

// A world has a Git repository of its own that holds the working tree, and in
// which Go finds our module. The user's settings and caches of modules are not
// written to, so no release that never was is left behind.
type world struct {
	repo    string
	environ []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	checkout := testkit.Must(filepath.Abs("../../.."))(t)
	here := &world{environ: os.Environ()}
	here.run(t, checkout, "go", "mod", "download")
	downloads := filepath.Join(here.run(t, checkout, "go", "env", "GOMODCACHE"), "cache", "download")

	dir := t.TempDir()
	w := &world{repo: filepath.Join(dir, "origin")}
	w.environ = append(os.Environ(),
		"GIT_CONFIG_GLOBAL="+filepath.Join(dir, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE="+module, "GONOPROXY="+module, "GOPROXY=file://"+downloads, "GOSUMDB=off",
		"GOMODCACHE="+filepath.Join(dir, "modules"), "GOWORK=off",
		// With the settings of a release, what one build has compiled serves the next.
		"GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0",
		"MAKEFLAGS=",
	)
	for name := range strings.SplitSeq(here.run(t, checkout, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if data, err := os.ReadFile(filepath.Join(checkout, name)); name != "" && !errors.Is(err, fs.ErrNotExist) {
			write(t, filepath.Join(w.repo, name), string(testkit.Must(data, err)(t)))
		}
	}
	for _, args := range [][]string{
		{"config", "--global", "url.file://" + w.repo + ".insteadOf", "https://" + module},
		{"config", "--global", "user.name", "test"},
		{"config", "--global", "user.email", "test@example.com"},
		{"init", "--quiet", "--initial-branch=main"},
		{"add", "."},
		{"commit", "--quiet", "--message=Release"},
		{"tag", tag},
	} {
		w.run(t, w.repo, append([]string{"git"}, args...)...)
	}
	return w
}

// with returns the world with more environment variables.
func (w *world) with(variables ...string) *world {
	return &world{w.repo, slices.Concat(w.environ, variables)}
}

// try returns all that a command prints, and its exit status.
func (w *world) try(t *testing.T, dir string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, w.environ
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out)), cmd.ProcessState.ExitCode()
}

// run returns all that a command prints. It must succeed.
func (w *world) run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, status := w.try(t, dir, args...)
	if status != 0 {
		t.Fatalf("%q: exit status %d\n%.4000s", args, status, out)
	}
	return out
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}
