package flow_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

const name = "test.flow.yaml"

func sources(text string) workflow.Sources {
	return workflow.Sources{FS: fstest.MapFS{name: {Data: []byte(text)}}}
}

func parse(text string) *flow.Graph {
	return flow.Parse(sources(text).FS, &source.File{Name: name, Text: text})
}

func load(t testing.TB, text string) workflow.Forkable {
	t.Helper()
	w, err := flow.New().Load(sources(text), name)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return w.(workflow.Forkable)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	return string(testkit.Must(os.ReadFile(path))(t))
}

func shipChange(t testing.TB) string {
	return readFile(t, "../../../workflows/ship-change/ship-change.flow.yaml")
}

// A world answers each turn, command and question with its next response, and
// suspends the run when it has none. For a command that is an exit code, or "crash".
type world struct {
	responses []string
	stopAfter int // visits; zero never stops
	seam      *providers.Recorder
}

func (w *world) start(wf workflow.Forkable, input workflow.Input) workflow.Machine {
	w.seam = &providers.Recorder{Host: providers.Host{Agents: w, Person: w, Shell: w, Brake: w}}
	input.Seam = w.seam
	return wf.Start(input)
}

func (w *world) next() (string, error) {
	if len(w.responses) == 0 {
		return "", providers.Suspend("no response")
	}
	response := w.responses[0]
	w.responses = w.responses[1:]
	if response == "crash" {
		return "", errors.New("crashed")
	}
	return response, nil
}

func (*world) Open(context.Context, providers.Config) error { return nil }

func (*world) SelectAgent(_ context.Context, s providers.Selection) (string, error) {
	return s.Name, nil
}

func (*world) SelectSession(_ context.Context, s providers.Selection) (providers.Session, error) {
	return providers.Session{Name: s.Name}, nil
}

func (w *world) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	text, err := w.next()
	return providers.Reply{Text: text}, err
}

func (w *world) Ask(context.Context, providers.Question) (providers.Answer, error) {
	text, err := w.next()
	return providers.Answer{JSON: text}, err
}

func (w *world) Run(context.Context, providers.Command) (providers.Result, error) {
	text, err := w.next()
	code, _ := strconv.Atoi(text)
	return providers.Result{ExitCode: code, Stdout: "exit " + text}, err
}

func (*world) Start(context.Context, providers.Command) (func() error, error) {
	return nil, errors.ErrUnsupported
}

func (w *world) Stopped(_ context.Context, p providers.Progress) (bool, error) {
	return w.stopAfter > 0 && p.Visits >= w.stopAfter, nil
}

func (w *world) entries(kind trace.Kind) (entries []trace.Entry) {
	for _, e := range w.seam.Entries {
		if e.Kind == kind {
			entries = append(entries, e)
		}
	}
	return entries
}

// routes returns each transition as "route outcome to [repeats/max]".
func (w *world) routes() (routes []string) {
	for _, e := range w.entries(trace.Route) {
		line := e.Subject + " " + e.Option("outcome")
		if to := e.Option("to"); to != "" {
			line += " " + to
		}
		if e.Option("max") != "" {
			line += fmt.Sprintf(" %s/%s", e.Option("repeats"), e.Option("max"))
		}
		routes = append(routes, line)
	}
	return routes
}

func decide(decision string) string { return `{"decision":"` + decision + `"}` }

const (
	low  = `{"risk":"low"}`
	high = `{"risk":"high"}`
)
