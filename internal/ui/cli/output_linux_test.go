package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// waitingInput holds the requests and then stays open, as a client's pipe does.
func waitingInput(t *testing.T) *os.File {
	t.Helper()
	input, client, err := os.Pipe()
	testkit.Check(t, err)
	t.Cleanup(func() { _, _ = client.Close(), input.Close() })
	testkit.Must(client.WriteString(requests))(t)
	return input
}

func TestEveryCommandReportsLostOutput(t *testing.T) {
	t.Parallel()
	for cause, lose := range map[string]func(a *awkward, line string) (status int, stderr string){
		"no space left on device": func(a *awkward, line string) (int, string) {
			var stderr strings.Builder
			full := testkit.Must(os.OpenFile("/dev/full", os.O_WRONLY, 0))(a.t)
			defer func() { _ = full.Close() }()
			env, ctx := a.env(line), patiently(a.t)
			env.Stdin, env.Stdout, env.Stderr = waitingInput(a.t), full, &stderr
			status := Main(ctx, env)
			testkit.Check(a.t, ctx.Err())
			return status, stderr.String()
		},
		// Only a process of its own can be killed by a pipe.
		"broken pipe": func(a *awkward, line string) (int, string) {
			syscall.ForkLock.RLock() // or another test's child could hold the reader for a moment
			reader, closed, err := os.Pipe()
			_ = reader.Close()
			syscall.ForkLock.RUnlock()
			testkit.Check(a.t, err)
			defer func() { _ = closed.Close() }()
			cmd := a.process("true", line)
			cmd.Stdin, cmd.Stdout = waitingInput(a.t), closed
			return a.finish(cmd)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			a := awkwardProject(t)
			check := func(line string) (stderr string) {
				status, stderr := lose(a, line)
				if status != exitFailed || !strings.HasSuffix(stderr, "rehearse: cannot write to standard output: "+cause+"\n") || strings.Count(stderr, cause) > 1 {
					t.Errorf("%s: status %d: %q", line, status, stderr)
				}
				return stderr
			}
			before := contents(t, a.dir)
			for _, u := range uses {
				a.write("old.txt", "old\n")
				if check(u.line); strings.HasSuffix(u.line, "old.txt") && string(testkit.Must(os.ReadFile(filepath.Join(a.dir, "old.txt")))(t)) == "old\n" {
					t.Errorf("%s: an earlier run's file stands for this one's", u.line)
				}
			}
			after, rewritten := contents(t, a.dir), []string{"old.txt", "stale.golden", "kept.golden", "kept.txtar"}
			for name, text := range before {
				if after[name] != text && (after[name] == "" || !slices.Contains(rewritten, filepath.Base(name))) {
					t.Errorf("%q became %q", name, after[name])
				}
			}
			if stderr := check("test wrong.txtar --junit old.txt/j.xml"); !strings.Contains(stderr, "cannot write old.txt/j.xml") {
				t.Errorf("the lost output hides another error: %q", stderr)
			}
			check("run review.md --id lost --agent " + scripted)
			if shown := a.demand(use{line: "resume lost"}); !strings.Contains(shown, escapes) {
				t.Errorf("the run's reply is gone: %q", shown)
			}
			if session := contents(t, a.state)[filepath.Join(a.state, "scripted-sessions", "s.json")]; strings.Contains(session, "Go.") {
				t.Errorf("agent used up a reply for a client that had gone: %s", session)
			}
		})
	}
}

func TestNoCommandPassesEscapesToATerminal(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	a.environ = append(a.environ, "TERM=dumb") // a progress bar has escapes of its own
	var named []use
	for _, command := range []string{"run odd", "explore odd", "init odd", "agent odd", "edit odd", "verify odd", "resume odd", "test --"} {
		named = append(named, use{line: command + escapes + ".md", quotes: true})
	}
	for _, u := range append(named, uses...) {
		if u.serves() {
			continue
		}
		if shown := onTerminal(t, a.env(u.line)); strings.ContainsAny(shown, rawControls) || u.quotes && !strings.Contains(shown, "]0;title") {
			t.Errorf("%q: the terminal got %q", u.line, shown)
		}
	}
}

// JSON is often piped through a program that prints it as it comes.
func TestJSONHoldsNoRawControlsAndKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	for _, line := range []string{"agent testdata/scripts/review.txtar", "resume done --json"} {
		printed, decoded := a.demand(use{line: line}), ""
		for tokens := json.NewDecoder(strings.NewReader(printed)); ; {
			token, err := tokens.Token()
			if err != nil {
				break
			}
			text, _ := token.(string)
			decoded += text
		}
		if strings.ContainsAny(printed, rawControls) || !strings.Contains(decoded, escapes) {
			t.Errorf("%s printed %q", line, printed)
		}
	}
}
