package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// A limit on each file's size fails writes as a full disk does: after the file is made.
const (
	noRoom   = "ulimit -f 0"
	tooLarge = "file too large"
	denied   = "permission denied"
)

// refuse demands that a command fails, and says why.
func (a *awkward) refuse(setUp, line, cause string) {
	a.t.Helper()
	if status, said := a.finish(a.process(setUp, line)); status != exitFailed && status != exitUsage || !strings.Contains(said, cause) {
		a.t.Errorf("%s: status %d: %q", line, status, said)
	}
}

// refuseSave demands that the editor answers a save with a cause.
func (a *awkward) refuseSave(setUp, cause string) {
	t := a.t
	t.Helper()
	cmd := a.process(setUp, "edit gate.flow.yaml")
	printed := testkit.Must(cmd.StdoutPipe())(t)
	testkit.Check(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	address := strings.TrimSpace(testkit.Must(bufio.NewReader(printed).ReadString('\n'))(t))
	call := func(method, body string) (int, []byte) {
		request := testkit.Must(http.NewRequestWithContext(t.Context(), method, address+"api/file", strings.NewReader(body)))(t)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Origin", "http://"+request.Host)
		response, err := http.DefaultClient.Do(request)
		testkit.Check(t, err)
		defer func() { _ = response.Body.Close() }()
		return response.StatusCode, testkit.Must(io.ReadAll(response.Body))(t)
	}
	var opened struct{ Saved json.RawMessage }
	_, body := call(http.MethodGet, "")
	testkit.Check(t, json.Unmarshal(body, &opened))
	if status, body := call(http.MethodPut, strings.Replace(string(opened.Saved), `"maxVisits":1`, `"maxVisits":2`, 1)); status == http.StatusOK || !strings.Contains(string(body), cause) {
		t.Errorf("saving in the editor: status %d: %q", status, body)
	}
}

// watch returns a check that no file has been changed or left behind since.
func (a *awkward) watch(dirs ...string) (unchanged func()) {
	before := contents(a.t, dirs...)
	return func() {
		a.t.Helper()
		if diff := cmp.Diff(before, contents(a.t, dirs...)); diff != "" {
			a.t.Errorf("the files changed:\n%s", diff)
		}
	}
}

func TestFullDiskIsReportedAndLosesNothing(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	unchanged := a.watch(a.dir, a.state)
	for _, u := range uses {
		if u.saves != 0 && !u.needsNoRoom {
			a.refuse(noRoom, u.line, tooLarge)
		}
	}
	a.refuse(noRoom, "prove --junit old.txt", "old.txt: "+tooLarge) // or it would pass for this proof's
	if _, said := a.finish(a.process(noRoom, "run gate.flow.yaml")); !strings.Contains(said, tooLarge) || strings.Contains(said, "rehearse resume") {
		t.Errorf("a run that never began: %q", said)
	}
	a.refuseSave(noRoom, tooLarge)
	if _, said := a.finish(a.process(noRoom, "agent testdata/scripts/review.txtar")); !strings.Contains(said, `"error"`) || !strings.Contains(said, tooLarge) {
		t.Errorf("agent did not tell its client: %q", said)
	}
	unchanged()
	a.demand(use{line: `resume answerable --answer {"decision":"approve"}`})
}

func TestADiskThatFillsMidwayLosesNothing(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	// Shells count in blocks of 512 or 1024 bytes.
	const someRoom, more = "ulimit -f 16", 20_000
	long := strings.Repeat("x", more)
	a.write("testdata/scripts/review.txtar", "reply reviewer "+long+"\nrun review.md\ngolden\n")
	before := contents(t, a.dir)
	for _, line := range []string{"test --update", "prove", "run review.md --id torn --agent " + scripted} {
		a.refuse(someRoom, line, tooLarge)
	}
	after := contents(t, a.dir)
	maps.DeleteFunc(after, func(name, text string) bool {
		_, old := before[name]
		return !old && strings.Contains(name, "workflow-tests") && !strings.HasSuffix(name, ".tmp") && !strings.Contains(text, `"status": "passed"`)
	})
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("more changed than a failed proof's folder:\n%s", diff)
	}
	a.demand(use{line: "resume torn", status: exitUnfinished})
	if shown := a.demand(use{line: "resume torn --answer retry"}); !strings.Contains(shown, long) {
		t.Errorf("the resumed run printed %q", shown)
	}
}

func TestAnExportWritesBothFilesOrNeither(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	heedModes(t)
	readOnly(t, filepath.Join(a.dir, "testdata", "scripts"))
	defer a.watch(a.dir)()
	a.refuse("true", "runs export done --name kept --force", denied)
}

func TestReadOnlyTreeIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()
	a := awkwardProject(t)
	heedModes(t)
	readOnly(t, a.dir)
	defer a.watch(a.dir)()

	restore, unchanged := readOnly(t, a.state), a.watch(a.state)
	for _, u := range uses {
		switch {
		case u.saves != inStateRoot:
		case strings.HasPrefix(u.line, "run "):
			// A new run would set the mode of a folder of runs that is there.
			a.refuse("true", u.line+" --state-root "+filepath.Join(a.state, "new"), denied)
		default:
			a.refuse("true", u.line, denied)
		}
	}
	unchanged()
	restore()

	a.refuseSave("true", denied)
	for _, u := range uses {
		switch {
		case u.saves == inProject:
			a.refuse("true", u.line, denied)
		case !u.serves():
			if status, said := a.finish(a.process("true", u.line)); status != u.status || strings.Contains(said, denied) {
				t.Errorf("%s needs no writable project, but: status %d: %q", u.line, status, said)
			}
		}
	}
}

// readOnly takes the right to write from all under dir, until restore or the test's end.
func readOnly(t *testing.T, dir string) (restore func()) {
	t.Helper()
	chmod := func(mode fs.FileMode) {
		testkit.Check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return os.Chmod(path, mode)
		}))
	}
	chmod(0o500)
	restore = func() { chmod(0o700) }
	t.Cleanup(restore)
	return restore
}

// heedModes makes file modes bind the processes that this test starts, even as
// root. Under another user they could not reach a private temporary folder, so
// they stay root and lose its power to override modes. That belongs to a thread,
// and this one ends with the test, since it is never unlocked.
func heedModes(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	runtime.LockOSThread()
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	testkit.Check(t, unix.Capget(&header, &sets[0]))
	if sets[0].Permitted&(1<<unix.CAP_DAC_OVERRIDE) == 0 {
		return
	}
	sets[0].Inheritable &^= 1 << unix.CAP_DAC_OVERRIDE
	testkit.Check(t, unix.Capset(&header, &sets[0]))
	testkit.Check(t, unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0))
}
