package cli

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/testtree"
)

// escapes would retitle a terminal and clear it, in the 7-bit and the 8-bit form.
const escapes = "\x1b]0;title\a\x1b[2J\u009b2J"

// awkwardProject returns a project with escapes in a document, a reply, an error
// and a file's name, and with a finished run, "r", under a state root of its own.
func awkwardProject(t *testing.T) Env {
	t.Helper()
	dir := testtree.Write(t, map[string]string{
		"rehearse.yaml": "version: 1\n",
		"review.md": `<Prompt agent="reviewer" as="reply" throwOnError>Review ` + escapes + ".</Prompt>\n" +
			`<If condition={reply === "ok"}>Fine.</If> {reply}` + "\n",
		"new.md":                        `<Prompt agent="a" throwOnError>Go.</Prompt>`,
		"odd" + escapes + ".md":         "<Missing />\n",
		"testdata/scripts/review.txtar": "reply -f reply reviewer\nrun review.md\ngolden\n-- reply --\n" + escapes + "\n",
	})
	env := Env{Dir: dir, Environ: append(os.Environ(), "NO_COLOR=1", "GORACE=atexit_sleep_ms=0", "REHEARSE_STATE_ROOT="+t.TempDir())}
	for _, line := range []string{"test --update", "run review.md --id r --agent " + scripted} {
		if status, stderr := invoke(t, env, line, io.Discard); status != exitOK {
			t.Fatalf("%s: status %d: %s", line, status, stderr)
		}
	}
	return env
}

// scripted is an --agent value. arguments keeps its words together.
const scripted = "reviewer=rehearse+agent+testdata/scripts/review.txtar"

// arguments splits a command line at its spaces, and reads "+" as a space.
func arguments(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "+", " ")
	}
	return args
}

// invoke runs a command line in a process of its own, as only that can be killed by a pipe.
func invoke(t *testing.T, env Env, line string, stdout io.Writer) (status int, stderr string) {
	t.Helper()
	var said strings.Builder
	cmd := exec.CommandContext(t.Context(), "rehearse", arguments(line)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = env.Dir, env.Environ, stdout, &said
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), said.String()
}

// contents returns the text of each file under dir, and "" for each folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var text []byte
		if err == nil && !entry.IsDir() {
			text, err = os.ReadFile(path)
		}
		files[path] = string(text)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryCommandReportsLostOutput(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("this system has no full device:", err)
	}
	defer func() { _ = full.Close() }()
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = closed.Close() }()
	_ = reader.Close()

	for cause, stdout := range map[string]*os.File{"no space left on device": full, "broken pipe": closed} {
		env := awkwardProject(t)
		before := contents(t, env.Dir)
		for _, line := range []string{
			"--help", "version", "completion bash", "test", "test --json", "test --update", "mutate", "explore review.md",
			"lint", "explain review.md", "prove", "run -e text", "run review.md --id lost --agent " + scripted,
			"resume r", "runs", "runs r", "runs export r", "init new.md", "edit new.flow.yaml",
		} {
			status, stderr := invoke(t, env, line, stdout)
			if status != exitFailed || !strings.HasSuffix(stderr, "rehearse: cannot write to standard output: "+cause+"\n") {
				t.Errorf("%s, with %s: status %d: %q", line, cause, status, stderr)
			}
		}
		after := contents(t, env.Dir)
		for name, text := range before {
			if after[name] != text {
				t.Errorf("with %s, %q became %q", cause, name, after[name])
			}
		}
		var shown strings.Builder
		if status, stderr := invoke(t, env, "resume lost", &shown); status != exitOK || !strings.Contains(shown.String(), escapes) {
			t.Errorf("with %s, the run's reply is gone: status %d: %q %q", cause, status, shown.String(), stderr)
		}
	}
}

// A limit of no bytes for each file fails writes as a full disk does: after the file is made.
func TestFullDiskIsReportedAndLosesNothing(t *testing.T) {
	t.Parallel()
	env := awkwardProject(t)
	const stale = "testdata/golden/review.golden"
	if err := os.WriteFile(filepath.Join(env.Dir, stale), []byte("stale\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	before := contents(t, env.Dir)
	for _, line := range []string{
		"test --update", "test --junit " + stale, "init new.md", "runs export r", "prove", "run review.md --agent " + scripted,
	} {
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f 0 && exec rehearse "$@"`, "sh"}, arguments(line)...)...)
		cmd.Dir, cmd.Env = env.Dir, env.Environ
		if said, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(said), "file too large") {
			t.Errorf("%s: %v: %q", line, err, said)
		}
	}
	after := contents(t, env.Dir)
	for name := range after {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			delete(before, name) // a new folder that is empty does no harm
			delete(after, name)
		}
	}
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the files changed:\n%s", diff)
	}
}

func TestReadOnlyTreeIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root can write anywhere")
	}
	env := awkwardProject(t)
	if err := os.WriteFile(filepath.Join(env.Dir, "testdata/scripts/more.txtar"), []byte("reply reviewer ok\nrun review.md\ngolden\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	before := contents(t, env.Dir)
	chmod := func(mode fs.FileMode) {
		for name := range before {
			if err := os.Chmod(name, mode); err != nil {
				t.Fatal(err)
			}
		}
	}
	chmod(0o555)
	defer chmod(0o755)

	const passing = "testdata/scripts/review.txtar"
	for line, writes := range map[string]bool{
		"test " + passing: false, "lint review.md": false, "explain review.md": false, "explore new.md": false, "resume r": false,
		"test --update": true, "test --junit junit.xml " + passing: true, "init new.md": true, "prove": true,
		"runs export r": true, "mutate --suggest new " + passing: true,
	} {
		var stdout strings.Builder
		status, stderr := invoke(t, env, line, &stdout)
		if said := stdout.String() + stderr; writes != (status != exitOK) || writes != strings.Contains(said, "permission denied") {
			t.Errorf("%s: status %d: %q", line, status, said)
		}
	}
	if diff := cmp.Diff(before, contents(t, env.Dir)); diff != "" {
		t.Errorf("the tree changed:\n%s", diff)
	}
}

func TestNoCommandPassesEscapesToATerminal(t *testing.T) {
	t.Parallel()
	env := awkwardProject(t)
	env.Environ = append(env.Environ, "TERM=dumb") // a progress bar has escapes of its own
	for _, line := range []string{
		"test -v", "mutate -v", "lint", "lint --json", "explain review.md", "prove",
		"run review.md --raw --agent " + scripted, "resume r",
		"run odd" + escapes + ".md", "explore odd" + escapes + ".md", "init odd" + escapes + ".md", "verify " + escapes, "test --" + escapes,
	} {
		env.Args = arguments(line)
		if shown := onTerminal(t, env); strings.ContainsAny(shown, "\x1b\a\u009b") || !strings.Contains(shown, "title") {
			t.Errorf("%q: the terminal got %q", line, shown)
		}
	}
}
