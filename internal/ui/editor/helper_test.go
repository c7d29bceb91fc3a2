package editor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/providers"
)

const graphName = "ship.flow.yaml"

// TestMain doubles as a live agent, and as the command of a check, which does
// what each line of the file "results" says in turn.
func TestMain(m *testing.M) {
	if os.Getenv("EDITOR_TEST_CHECK") == "" {
		os.Exit(m.Run())
	}
	if os.Args[1] == "agent" {
		reply := func(context.Context, acp.Request) (string, error) { return `{"risk":"low"}`, nil }
		agent := acp.Server{Begin: func(string) (acp.Script, error) { return reply, nil }}
		_ = agent.Serve(context.Background(), os.Stdin, os.Stdout)
		return
	}
	results, _ := os.ReadFile("results")
	result, rest, _ := strings.Cut(string(results), "\n")
	_ = os.WriteFile("results", []byte(rest), 0o600)
	switch result {
	case "pass":
		fmt.Println("ok")
		os.Exit(0)
	case "flood", "brim":
		fmt.Print(strings.Repeat("x", providers.MaxText+map[string]int{"flood": 1}[result]))
		os.Exit(0)
	case "crash":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		fallthrough
	case "hang":
		time.Sleep(time.Minute)
	}
	fmt.Println("FAIL <b>TestCache</b>")
	os.Exit(1)
}

// A fixture is a project, and an editor that serves a graph in it.
type fixture struct {
	t       testing.TB
	config  Config
	port    uint16 // 0 for any
	address string
	stop    func()
}

func newFixture(t testing.TB, files map[string]string) *fixture {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my project")
	f := &fixture{t: t, config: Config{Root: root, Document: graphName, WorkDir: root, Store: &live.Store{
		Root: acp.StateRoot(t.TempDir()), Language: lang.New(), Environ: append(os.Environ(), "EDITOR_TEST_CHECK=1", "GORACE=atexit_sleep_ms=0"),
	}}}
	f.write("results", "")
	for name, text := range files {
		f.write(name, text)
	}
	f.launch()
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// launch starts a server, after stopping the last one.
func (f *fixture) launch() {
	f.t.Helper()
	if f.stop != nil {
		f.stop()
	}
	server, err := New(f.config)
	f.must(err)
	if _, isTest := f.t.(*testing.T); isTest {
		server.budget = explore.Budget{Transitions: 1000} // the same on a machine of any speed
	}
	ctx, cancel := context.WithCancel(context.Background())
	f.address, err = server.Listen(ctx, f.port)
	served := make(chan error, 1)
	f.stop = sync.OnceFunc(func() {
		cancel()
		f.must(<-served)
	})
	f.must(err)
	go func() { served <- server.Serve(ctx) }()
	f.t.Cleanup(f.stop)
}

func (f *fixture) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.config.Root, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(text), 0o600))
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.config.Root, name))
	f.must(err)
	return string(data)
}

// send makes a request as the page would, unless alter changes it.
func (f *fixture) send(method, path string, body any, alter ...func(*http.Request)) (status int, text string) {
	f.t.Helper()
	data, err := json.Marshal(body)
	f.must(err)
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.address+path, bytes.NewReader(data))
	f.must(err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Origin", "http://"+request.Host)
	for _, change := range alter {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	f.must(err)
	defer response.Body.Close() //nolint:errcheck // it is only read
	data, err = io.ReadAll(response.Body)
	f.must(err)
	return response.StatusCode, string(data)
}

func call[Out any](f *fixture, method, path string, body any) (out Out) {
	f.t.Helper()
	status, text := f.send(method, "api/"+path, body)
	if status != http.StatusOK {
		f.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	f.must(json.Unmarshal([]byte(text), &out))
	return out
}

func (f *fixture) refuses(method, path string, body any, status int, words string) {
	f.t.Helper()
	if got, text := f.send(method, "api/"+path, body); got != status || !strings.Contains(text, words) {
		f.t.Errorf("%s %s: got %d %q, want %d %q", method, path, got, text, status, words)
	}
}

// edited returns the saved graph with one replacement made in its JSON.
func (f *fixture) edited(old, replacement string) work {
	f.t.Helper()
	w := call[opened](f, "GET", "file", nil).Saved
	data, err := json.Marshal(w.Graph)
	f.must(err)
	if !bytes.Contains(data, []byte(old)) {
		f.t.Fatalf("%s is not in %s", old, data)
	}
	f.must(json.Unmarshal(bytes.Replace(data, []byte(old), []byte(replacement), 1), &w.Graph))
	return w
}

func shipChange(t testing.TB) string {
	t.Helper()
	return string(testkit.Must(os.ReadFile("../../../workflows/ship-change/ship-change.flow.yaml"))(t))
}

const shipProject = `version: 1
workflows: [.]
claims:
  - id: safe
    says: Only a passing or approved change ships.
    invariants:
      - name: tested-or-approved
        doc: ship.flow.yaml
        holds: "!entered('done') || answer?.decision === 'approve' || returned('test').passed"
`

// longGraph returns a graph of that many steps, with rework in every fourth.
func longGraph(steps int) string {
	var b strings.Builder
	b.WriteString("version: 1\nstart: work0\nmaxVisits: 1000\nsteps:\n")
	last := steps/4 - 1
	for i := range last + 1 {
		next := fmt.Sprintf("work%d", i+1)
		if i == last {
			next = "stopped0"
		}
		fmt.Fprintf(&b, `  work%[1]d:
    kind: agent
    agent: coder
    prompt: Do part %[1]d.
    next: test%[1]d
  test%[1]d: {kind: check, command: make, next: route%[1]d}
  route%[1]d:
    kind: decision
    rules:
      - when: {field: test%[1]d.passed, op: eq, value: false}
        to: {returnTo: work%[1]d, max: 1, atLimit: stopped%[1]d}
    otherwise: %[2]s
  stopped%[1]d: {kind: end}
`, i, next)
	}
	return b.String()
}
