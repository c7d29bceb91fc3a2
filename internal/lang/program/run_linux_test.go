package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// shellProgram returns a project whose program is a bash script. more holds names and texts by turns.
func shellProgram(t *testing.T, keys, script string, more ...string) *source.Tree {
	t.Helper()
	testkit.NeedProgram(t, "bash")
	files := map[string]string{"src/a.sh": script, "a.program.yaml": "version: 1\ncommand: [bash, src/a.sh]\nsources: [src]\n" + keys}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = pair[1]
	}
	return source.NewTree(testkit.WriteTree(t, files))
}

type ran struct {
	workflow.Outcome
	entries []trace.Entry
}

// runWith answers every request in the same way.
func runWith(t *testing.T, language *Language, tree *source.Tree, files providers.Files) ran {
	t.Helper()
	var script providers.Script
	for _, agent := range []string{"a", "b"} {
		script.Reply(agent, providers.Cue{Text: "from " + agent, Always: true})
	}
	script.Answer(providers.Cue{Text: "yes"})
	script.Result(providers.Cue{Always: true})
	w, err := language.Load(workflow.Sources{FS: tree}, "a.program.yaml")
	if err != nil {
		return ran{Outcome: workflow.Unloaded(err)}
	}
	seam := &providers.Recorder{Host: script.Host(files)}
	return ran{w.Run(t.Context(), workflow.Input{Seam: seam}), seam.Entries}
}

func runScript(t *testing.T, keys, script string, more ...string) ran {
	t.Helper()
	return runWith(t, New(), shellProgram(t, keys, script, more...), nil)
}

func (r ran) want(t *testing.T, output string, requests ...string) {
	t.Helper()
	var got []string
	for _, e := range r.entries {
		if e.Kind != trace.Provider {
			got = append(got, e.Request)
		}
	}
	if r.Failure != nil || r.Output != output || !slices.Equal(got, requests) {
		t.Errorf("got %v, output %q and requests %q\nwant output %q and requests %q", r.Failure, r.Output, got, output, requests)
	}
}

func needGuard(t *testing.T, name string) {
	t.Helper()
	if !slices.ContainsFunc(runScript(t, "", "").Guards, func(g workflow.Guard) bool { return g.Name == name && g.Held }) {
		t.Skipf("this system cannot give the guard %q", name)
	}
}

func TestRequestsMadeAtOnceKeepOneOrder(t *testing.T) {
	needGuard(t, "processes")
	tree := shellProgram(t, "agents: {a: {prompt: early}, b: {}}\ncommands: [notify]",
		`notify & claude -p y >/dev/null & claude -p x >/dev/null &
		(for ((i=0; i<20000; i++)); do :; done; claude -p early; claude -p 'early again') & wait`)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			runWith(t, New(), tree, nil).want(t, "from a\nfrom a\n", "early", "x", "y", "notify", "early again")
		})
	}
	runs.Wait()
}

func TestWhatAProgramSees(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "from-the-user")
	t.Setenv("OTHER", "from-the-user")
	runScript(t, "env: {GREETING: 'hi {props.n}'}\nprops: {n: {type: number, default: 3}}\nlinks: [lib]\nmask: ['pid \\d+']",
		`shopt -s dotglob nullglob; echo ${OPENAI_API_KEY/from-the-user/LEAK} $OTHER $GREETING $HOME/* src/* lib/* $PWD pid $$`,
		"src/.env", "KEY=1", "src/notes", "-----BEGIN PRIVATE KEY", "lib/x", "").
		want(t, "made-up-key hi 3 src/a.sh lib/x $WORK <masked>\n")
}

func TestAQuestionCarriesWhatLedUpToIt(t *testing.T) {
	runScript(t, "asks: '\\(yes/no\\) $'\nagents: {a: {}}", `echo old; r=$(claude -p go); echo "$r"; read -p "Sure? (yes/no) " a; echo $a`).
		want(t, "old\nfrom a\nyes\n", "go", "from a\nSure? (yes/no) ")
}

func TestACommandLeavesItsInputToTheLoop(t *testing.T) {
	runScript(t, "commands: [notify]", `printf 'x\ny\n' | while read -r i; do notify $i; done; while read -r i; do notify $i; done < src/list; notify last &`, "src/list", "1\n2\n").
		want(t, "", "notify x", "notify y", "notify 1", "notify 2", "notify last")
}

func TestTheHostsFolderShowsWhatTheProgramDid(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{"gone": "", "edited": "a\n", "kept": ""})
	runWith(t, New(), shellProgram(t, "allow: [rm]", "rm gone; echo b > edited; echo > new"), providers.DiskFiles{Dir: dir}).want(t, "")
	names, _ := filepath.Glob(dir + "/*")
	if text, _ := os.ReadFile(dir + "/edited"); string(text) != "b\n" || !slices.Equal(names, []string{dir + "/edited", dir + "/kept", dir + "/new"}) {
		t.Errorf("the folder holds %q, and edited %q", names, text)
	}
}

func TestEachVersionIsBuiltOnce(t *testing.T) {
	count, language := filepath.Join(t.TempDir(), "count"), New()
	tree := shellProgram(t, "build: [sh, -c, 'echo >> "+count+"; cp src/word built']", "echo $(<built); echo spoilt > built", "src/word", "one")
	runWith(t, language, tree, nil).want(t, "one\n")
	runWith(t, language, tree.With("src/word", "two"), nil).want(t, "two\n")
	runWith(t, language, tree, nil).want(t, "one\n")
	if builds, _ := os.ReadFile(count); len(builds) != 2 {
		t.Errorf("%d builds, want 2", len(builds))
	}
}

func TestABadProgramFailsWithTheEndOfItsOutput(t *testing.T) {
	needGuard(t, "processes")
	const post = `a=${OPENAI_BASE_URL#*1:}; exec 3<>/dev/tcp/127.0.0.1/${a%/*}; printf 'POST /v1/nothing HTTP/1.1\r\nHost: x\r\n\r\n' >&3; read -r <&3`
	for name, test := range map[string]struct {
		keys, script, want string
		cause              workflow.Cause
	}{
		"exits":     {"", "echo why >&2; exit 3", "exited with status 3\nThe end of its standard error:\n  | why", workflow.Raised},
		"build":     {"build: [sh, -c, 'echo why; exit 2']", "", "the build failed: exit status 2\nThe end of its output:\n  | why", workflow.Broken},
		"missing":   {"build: [no-such-program]", "", "there is no program no-such-program", workflow.Broken},
		"link":      {"links: [lib]", "", "there is no lib to link", workflow.Broken},
		"hangs":     {"timeout: 300ms", "while :; do :; done", "did not end within 300ms", workflow.OverBudget},
		"floods":    {"allow: [yes]", "yes", "limit of 16 MiB\nThe end of its output:\n  | y", workflow.OverBudget},
		"reads":     {"asks: 'ok\\?'", "echo Name:; read -r a", "does not match asks\nThe end of its output:\n  | Name:", workflow.OverBudget},
		"route":     {"", post, "/v1/nothing", workflow.OverBudget},
		"command":   {"", "rm nothing; exit 0", "tried to start rm, and was refused", workflow.OverBudget},
		"no agent":  {"", "claude -p 'Sort this'", `NAME: {prompt: "Sort this"}`, workflow.Halted},
		"no answer": {"asks: 'ok\\?'", "read -p ok? a; read -p ok? a", "waiting for a person", workflow.Halted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if f := runScript(t, test.keys, test.script).Failure; f == nil || f.Cause != test.cause || !strings.Contains(f.Error(), test.want) {
				t.Errorf("got %v, want %q with cause %d", f, test.want, test.cause)
			}
		})
	}
}

func TestNoProcessOutlivesItsRun(t *testing.T) {
	t.Parallel()
	needGuard(t, "processes")
	r := runScript(t, "allow: [setsid, sleep]", "setsid sleep 600 & echo $!")
	if r.Failure == nil || !strings.Contains(r.Failure.Message, "left sleep running") {
		t.Errorf("got %v", r.Failure)
	}
	if child := testkit.Must(strconv.Atoi(strings.TrimSpace(r.Output)))(t); !errors.Is(syscall.Kill(child, 0), syscall.ESRCH) {
		t.Errorf("process %d is still there", child)
	}
}

func TestAProgramReachesNoOtherServer(t *testing.T) {
	needGuard(t, "network")
	server := testkit.Must(new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:0"))(t)
	defer func() { _ = server.Close() }()
	port := server.Addr().(*net.TCPAddr).Port
	runScript(t, "", fmt.Sprintf("[[ $OPENAI_BASE_URL != *:%d/* ]] && : <>/dev/tcp/127.0.0.1/%[1]d && echo reached; exit 0", port)).want(t, "")
}

func TestAProgramWritesOnlyInItsCopy(t *testing.T) {
	needGuard(t, "writes")
	outside := testkit.WriteTree(t, map[string]string{"kept": "as it was"})
	runScript(t, "links: [lib]\nallow: [rm]\nenv: {OUT: "+outside+"}",
		`exec 2>/dev/null; for f in $OUT/kept $OUT/new lib/x here $TMPDIR/there; do echo > $f && echo ${f##*/}; done; rm $OUT/kept || echo stays`, "lib/x", "").
		want(t, "here\nthere\nstays\n")
}

// Scripts keep a reply in /tmp/NAME and look at it later. If that write failed, every such look would miss.
func TestARunHasATmpOfItsOwn(t *testing.T) {
	needGuard(t, "network") // which brings mounts of its own
	stale := testkit.Must(os.CreateTemp("/tmp", "rehearse-test-"))(t)
	t.Cleanup(func() { testkit.Check(t, os.Remove(stale.Name())) })
	testkit.Must(stale.WriteString("stale"))(t)
	testkit.Check(t, stale.Close())
	script := strings.ReplaceAll(`[[ -e FILE || -e FILE.d ]] && echo left over
		echo '{"type":"string"}' > FILE; mkdir FILE.d
		codex exec --output-schema FILE -o FILE.d/reply go >/dev/null; echo "$(<FILE.d/reply)" "$(<lib/x)"`, "FILE", stale.Name())
	for range 2 {
		runScript(t, "agents: {a: {}}\nallow: [mkdir]\nlinks: [lib]", script, "lib/x", "linked").want(t, "from a linked\n", "go")
	}
	if got := testkit.Must(os.ReadFile(stale.Name()))(t); string(got) != "stale" || exists(stale.Name()+".d") {
		t.Errorf("the run wrote to the real /tmp: %q", got)
	}
}

func TestAWriteToTmpWorksOrFailsTheRun(t *testing.T) {
	needGuard(t, "writes")
	r := runScript(t, "", "echo > /tmp/rehearse-test-$$ && echo written; exit 0")
	if r.Output != "written\n" && (r.Failure == nil || r.Failure.Cause == workflow.Raised || !strings.Contains(r.Failure.Message, "TMPDIR")) {
		t.Errorf("got %v and %q", r.Failure, r.Output)
	}
	for line, want := range map[string]string{
		"a.sh: 1: cannot create /tmp/out.txt: Permission denied":     "/tmp/out.txt",
		"Error: EACCES: permission denied, open '/tmp/out.txt'":      "/tmp/out.txt",
		"mkdir: cannot create directory ‘/tmp/a’: Permission denied": "/tmp/a",
		"open /var/tmp/x: permission denied":                         "",
		"saved /tmp/x\ngit: Permission denied (publickey)":           "",
	} {
		if got := deniedInTmp(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestACommandIsRefusedByItsPathToo(t *testing.T) {
	needGuard(t, "commands by path")
	outside := t.TempDir()
	testkit.Check(t, writeScript(outside, "deploy", "#!/bin/sh\necho started"))
	for _, command := range []string{outside + "/deploy", "src/claude"} {
		r := runScript(t, "env: {OUT: "+outside+"}", command+"; exit 0", "src/claude", "#!/bin/sh\necho started")
		if r.Failure == nil || r.Output != "" || !strings.Contains(r.Failure.Message, command+", and was refused") {
			t.Errorf("%s: got %v and %q", command, r.Failure, r.Output)
		}
	}
}

func TestAVersionManagerIsAskedBeforeTheRun(t *testing.T) {
	manager := testkit.WriteTree(t, map[string]string{".pyenv/shims/x": "", ".pyenv/bin/x": ""}) + "/.pyenv"
	testkit.Check(t, errors.Join(
		writeScript(manager+"/shims", "snake", "#!/bin/sh\nexec "+manager+"/bin/pyenv exec snake"),
		writeScript(manager+"/bin", "pyenv", "#!/bin/sh\necho "+manager+"/snake3"),
		writeScript(manager, "snake3", "#!/bin/sh\necho the real one")))
	runScript(t, "allow: ["+manager+"/shims/snake]", "snake").want(t, "the real one\n")
}

func TestStrykerReachesTheProgramFromItsSandbox(t *testing.T) {
	t.Setenv("__STRYKER_ACTIVE_MUTANT__", "7")
	t.Setenv("__STRYKER_OTHER__", "leaked")
	tree := shellProgram(t, "links: [node_modules]", `. node_modules/lib.sh; echo "$lib $__STRYKER_ACTIVE_MUTANT__ $__STRYKER_OTHER__"`)
	original := testkit.WriteTree(t, map[string]string{"node_modules/lib.sh": "lib=linked"})
	testkit.Check(t, os.Symlink(filepath.Join(original, "node_modules"), tree.Path("node_modules")))
	runWith(t, New(), tree, nil).want(t, "linked 7 \n")
}
