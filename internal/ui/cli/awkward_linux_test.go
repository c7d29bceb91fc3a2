package cli

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// escapes would retitle a terminal and clear it, in the 7-bit and the 8-bit form.
const escapes = "\x1b]0;title\a\x1b[2J\u009b2J\u009d0;x\u009c\x7f"

// rawControls are the characters of escapes that must never reach a terminal.
const rawControls = "\x1b\a\u009b\u009c\u009d\x7f"

// requests is every command's input. It has agent answer a prompt.
const requests = `{"jsonrpc":"2.0","id":1,"method":"session/load","params":{"sessionId":"s","cwd":"/","mcpServers":[]}}
{"jsonrpc":"2.0","id":2,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"type":"text","text":"Go."}]}}
`

// An awkward is a project with escapes in its documents, replies, errors and
// file names. It has a receipt, and runs in each state under a root of its own.
type awkward struct {
	t          *testing.T
	dir, state string
	environ    []string
}

func awkwardProject(t *testing.T) *awkward {
	t.Helper()
	quoted := string(testkit.Must(json.Marshal(escapes))(t))
	quoted = strings.NewReplacer("\u009b", `\u009b`, "\u009c", `\u009c`, "\u009d", `\u009d`, "\x7f", `\u007f`).Replace(quoted) // for YAML
	reply := "-- reply --\n" + escapes + "\n"
	a := &awkward{t: t, dir: testkit.WriteTree(t, map[string]string{
		"rehearse.yaml": "version: 1\nuntested: [" + quoted + "]\nreplies: {reviewer: [" + quoted + "]}\n" +
			"claims: [{id: c, says: " + quoted + ", scenarios: [review], controls: [" +
			"{name: k, file: review.md, replace: '=== ', with: '!== ', fails: {scenario: review, check: expect}}]}]\n",
		"review.md": `<Prompt agent="reviewer" as="reply" throwOnError>Review ` + escapes + ".</Prompt>\n" +
			`<If condition={reply === "ok"}>Fine.</If> {reply}` + "\n",
		"new.md":                `<Prompt agent="a" throwOnError>Go.</Prompt>`,
		"odd" + escapes + ".md": "<Missing />\n",
		"gate.flow.yaml": "version: 1\nstart: ask\nmaxVisits: 1\nsteps:\n" +
			"  ask: {kind: gate, question: " + quoted + ", decisions: {approve: done}}\n  done: {kind: end}\n",
		"testdata/scripts/review.txtar":      "reply -always -f reply reviewer\nrun review.md\nexpect '!output.includes(\"Fine\")'\ngolden\n" + reply,
		"wrong.txtar":                        "reply -f reply reviewer\nrun review.md\nstdout absent\nexpect 'output === \"\"'\n" + reply,
		"failing.txtar":                      "reply -fail -error-file reply reviewer\n! run review.md\n" + reply,
		"testdata/scripts/kept.txtar":        "reply reviewer no\nrun review.md\ngolden\n",
		"inner/rehearse.yaml":                "version: 1\n",
		"inner/w.md":                         "Text.",
		"inner/testdata/scripts/stale.txtar": "run w.md\ngolden\n",
		"inner/testdata/golden/stale.golden": "stale\n",
		"die.sh":                             "echo '" + escapes + "' >&2; exit 1\n",
		"old.txt":                            "old\n",
	})}
	a.state = testkit.WriteTree(t, map[string]string{"scripted-sessions/s.json": `{"version":1,"conversation":"reviewer"}`})
	a.environ = append(os.Environ(), "NO_COLOR=1", "GORACE=atexit_sleep_ms=0", "REHEARSE_STATE_ROOT="+a.state)
	for _, u := range []use{
		{line: "test testdata/scripts --update"},
		{line: "run review.md --id done --agent " + scripted},
		{line: "run review.md --id failed --agent " + failing, status: exitFailed},
		{line: "run gate.flow.yaml --id waiting", status: exitUnfinished},
		{line: "run gate.flow.yaml --id answerable", status: exitUnfinished},
		{line: "run gate.flow.yaml --id stopped", status: exitUnfinished},
		{line: "runs stop stopped"},
	} {
		a.demand(u)
	}
	for _, line := range []string{"init -q", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -q --allow-empty -m empty"} {
		git := exec.CommandContext(t.Context(), testkit.NeedProgram(t, "git"), strings.Fields(line)...)
		git.Dir = a.dir
		testkit.Check(t, git.Run())
	}
	var proof struct{ Receipt string }
	testkit.Check(t, json.Unmarshal([]byte(a.demand(use{line: "prove --json", status: exitFailed})), &proof))
	a.write("receipt.json", string(testkit.Must(os.ReadFile(proof.Receipt))(t)))
	return a
}

func (a *awkward) write(name, text string) {
	a.t.Helper()
	testkit.Check(a.t, os.WriteFile(filepath.Join(a.dir, name), []byte(text), 0o666))
}

// arguments splits a command line at its spaces, and reads "+" as a space.
func arguments(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "+", " ")
	}
	return args
}

func (a *awkward) env(line string) Env {
	return Env{Args: arguments(line), Stdin: strings.NewReader(requests), Dir: a.dir, Environ: a.environ}
}

// demand runs a command line in this process, and returns its standard output.
func (a *awkward) demand(u use) string {
	a.t.Helper()
	var stdout, stderr strings.Builder
	env := a.env(u.line)
	env.Stdout, env.Stderr = &stdout, &stderr
	if status := Main(a.t.Context(), env); status != u.status {
		a.t.Fatalf("%s: status %d: %q %q", u.line, status, stdout.String(), stderr.String())
	}
	return stdout.String()
}

// patiently ends a command that hangs, long after any other would have finished.
func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// process prepares a command line for a process of its own, which a shell command sets up.
func (a *awkward) process(setUp, line string) *exec.Cmd {
	cmd := exec.CommandContext(patiently(a.t), "sh", append([]string{"-c", setUp + ` && exec rehearse "$@"`, "sh"}, arguments(line)...)...)
	cmd.Dir, cmd.Env, cmd.Stdin = a.dir, a.environ, strings.NewReader(requests)
	return cmd
}

// finish runs a process, and returns all that it printed but for what cmd sends elsewhere.
func (a *awkward) finish(cmd *exec.Cmd) (status int, said string) {
	a.t.Helper()
	var out strings.Builder
	if cmd.Stderr = &out; cmd.Stdout == nil {
		cmd.Stdout = &out
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		a.t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String()
}

// contents returns the text of each file under some folders.
func contents(t *testing.T, dirs ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, dir := range dirs {
		testkit.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = string(testkit.Must(os.ReadFile(path))(t))
			}
			return err
		}))
	}
	return files
}
