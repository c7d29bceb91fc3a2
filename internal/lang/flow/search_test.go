package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A log writes down all that a run tells the search.
type log struct {
	lines []string
}

func (l *log) add(parts ...any) { l.lines = append(l.lines, strings.TrimSpace(fmt.Sprintln(parts...))) }

func (l *log) Open(int)                               { l.add("open") }
func (l *log) Read(_ int, name string, path []string) { l.add("read", name, path) }
func (l *log) Write(_ int, name string)               { l.add("write", name) }
func (l *log) Reach(p *workflow.Point)                { l.add("reach", p.Label) }
func (l *log) Enter(name string)                      { l.add("enter", name) }
func (l *log) Return(name string, v sym.Value)        { l.add("return", name, jsonOf(v)) }
func (l *log) Prompting(sym.Value)                    {}
func (l *log) Extracted(sym.Value)                    {}
func (l *log) Parsed(sym.Value, *schema.Schema)       { l.add("parsed") }

func jsonOf(v sym.Value) string {
	known, _ := v.Known()
	return value.JSON(known)
}

func keyOf(m workflow.Machine) sym.Hash {
	key := sym.NewKey(sym.NewPath())
	m.Key(key)
	return key.Sum()
}

func TestRunReportsToTheSearch(t *testing.T) {
	var l log
	w := &world{responses: []string{`{"n":1,"s":"x"}`, "1"}}
	w.start(load(t, `
version: 1
start: a
steps:
  a: {kind: agent, agent: x, prompt: p, report: {n: {type: integer}, s: {type: string}}, required: [s], next: c}
  c: {kind: check, command: t, args: ["{a.text}"], next: d}
  d:
    kind: decision
    rules:
      - {when: {any: [{field: a.n, op: gt, value: 4}, {field: a.s, op: in, value: [p, q]}, {field: c.output, op: contains, value: ok}]}, to: e}
    otherwise: e
  e: {kind: end}`), workflow.Input{Observer: &l, Liveness: &l}).Run(t.Context())
	want := `open; write props; reach the route start
write a; reach the agent step a; enter a; parsed; write a; return a {"text":"{\"n\":1,\"s\":\"x\"}","n":1,"s":"x"}; reach the route steps.a.next
write c; reach the check step c; enter c; read a [text]; write c; return c {"exitCode":1,"passed":false,"output":"exit 1"}; reach the route steps.c.next
write d; reach the decision step d; enter d
read a [n]; read a [s]; read c [output]
return d {}; reach the route steps.d.otherwise
write e; reach the end step e; enter e; return e {"end":"e","outcome":"done"}`
	if diff := cmp.Diff(strings.Split(strings.ReplaceAll(want, "\n", "; "), "; "), l.lines); diff != "" {
		t.Error(diff)
	}
}

func TestHaltedRunRepeatsOneCall(t *testing.T) {
	wf := load(t, shipChange(t))
	responses := []string{"p", low, "1", high, "crash", decide("retry"), "0", decide("request-changes"), "q", low, "0"}
	var straight, halting log
	whole := &world{responses: responses}
	want := summary(whole.start(wf, workflow.Input{Observer: &straight, Liveness: &straight}).Run(t.Context()))

	w := &world{}
	m := w.start(wf, workflow.Input{Observer: &halting, Liveness: &halting})
	got := m.Run(t.Context())
	for _, response := range responses {
		w.responses = []string{response}
		got = m.Run(t.Context())
	}
	answered := slices.DeleteFunc(w.seam.Entries, func(e trace.Entry) bool { return e.Unanswered })
	if diff := cmp.Diff(whole.seam.Entries, answered) + cmp.Diff(straight.lines, halting.lines) + cmp.Diff(want, summary(got)); diff != "" {
		t.Error(diff)
	}
}

func TestForksAreIndependent(t *testing.T) {
	w := &world{responses: []string{"p", low}}
	m := w.start(load(t, shipChange(t)), workflow.Input{})
	m.Run(t.Context())
	key := keyOf(m)

	fork := m.Fork(nil)
	w.responses = []string{"1", high}
	fork.Run(t.Context())
	if keyOf(fork) == key {
		t.Error("the second test run should have another key")
	}
	if v, _ := m.Binding(0, "implement"); keyOf(m) != key || !strings.Contains(jsonOf(v), "low") {
		t.Error("the fork changed the original")
	}
	if v, _ := fork.Binding(0, "test"); jsonOf(v) != "null" {
		t.Error("entering a step should clear its fields")
	}
	w.responses = []string{"1"}
	m.Run(t.Context())
	if routes := w.routes(); routes[len(routes)-1] != "steps.route.rules.0 admitted implement 1/1" {
		t.Errorf("the fork spent the original's repeat: %q", routes)
	}
}
