//go:build linux && clients

package clients

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

var runs = flag.Int("runs", 2, "how often each program must give its golden")

// A client has a program file, a scenario and a golden of its name.
type client struct {
	name, source string
	need         func(testing.TB)
}

var clients = []client{
	{"openai-js", "openai.mjs", needPackages},
	{"openai-go", "go/openai/main.go", needModules},
	{"openai-python", "openai_chat.py", needPython},
	{"anthropic-js", "anthropic.mjs", needPackages},
	{"anthropic-go", "go/anthropic/main.go", needModules},
	{"langgraph-js", "langgraph.mjs", needPackages},
	{"langgraph-python", "graph.py", needPython},
	{"vercel", "vercel.mjs", needPackages},
	{"agents", "agents.mjs", needPackages},
	{"gemini", "gemini.mjs", needPackages},
	{"alike", "alike.mjs", func(t testing.TB) { testkit.NeedNode(t) }},
	{"shell", "loop.sh", func(t testing.TB) { testkit.NeedProgram(t, "jq") }},
}

func needPackages(t testing.TB) {
	testkit.NeedNode(t)
	testkit.NeedSuccess(t, "the npm packages of make clients-install", "test", "-d", "testdata/node_modules")
}

func needModules(t testing.TB) {
	testkit.NeedSuccess(t, "the Go modules of make clients-install", "env", "GOPROXY=off", "go", "list", "-C", "testdata/go", "-deps", "./...")
}

func needPython(t testing.TB) {
	// Another version of an SDK may send other requests.
	testkit.NeedSuccess(t, "a python3 with the packages of testdata/requirements.txt", "python3", "-c", `
from importlib.metadata import version
for name, wanted in (line.strip().split("==") for line in open("testdata/requirements.txt")):
    assert version(name) == wanted`)
}

// Each program makes requests at once, and its runs go side by side, more of them
// than there are cores. That load is what the order of a trace must withstand.
func TestEachClientGivesItsGoldenUntilAWordChanges(t *testing.T) {
	rehearse, dir := filepath.Join(t.TempDir(), "rehearse"), t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("testdata")))
	build := sync.OnceValues(exec.CommandContext(t.Context(), "go", "build", "-o", rehearse, "../../../cmd/rehearse").CombinedOutput)
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			c.need(t)
			t.Parallel()
			if output, err := build(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			scripts := filepath.Join(dir, "testdata", "scripts", c.name)
			for i := range *runs {
				testkit.Check(t, os.WriteFile(fmt.Sprintf("%s-%d.txtar", scripts, i), testkit.Must(os.ReadFile(scripts+".txtar"))(t), 0o666))
			}
			if got := test(t, rehearse, dir, c.name+`-\d`); got.Passed != *runs || !got.OK {
				t.Fatalf("%d of %d runs passed: %+v", got.Passed, *runs, got.failures())
			}

			source := filepath.Join(dir, c.source)
			edited := bytes.Replace(testkit.Must(os.ReadFile(source))(t), []byte("politely"), []byte("rudely"), 1)
			testkit.Check(t, os.WriteFile(source, edited, 0o666))
			failures := test(t, rehearse, dir, c.name+"-0$").failures()
			if len(failures) != 1 || failures[0].Check != "golden" || !strings.Contains(failures[0].Message, "rudely") {
				t.Errorf("the golden alone should show the changed word: %+v", failures)
			}
		})
	}
}

type failure struct{ Check, Message string }

type results struct {
	OK     bool
	Passed int
	Tests  []struct{ Failures []failure }
}

func (r results) failures() (all []failure) {
	for _, test := range r.Tests {
		all = append(all, test.Failures...)
	}
	return all
}

func test(t *testing.T, rehearse, dir, pattern string) (got results) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), rehearse, "test", "--json", "--run", pattern)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, status := cmd.Output()
	if err := json.Unmarshal(output, &got); err != nil || got.OK != (status == nil) {
		t.Fatalf("rehearse test: %v\n%s%s", status, output, &stderr)
	}
	return got
}
