package flow_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// summary is an outcome in one line.
func summary(o workflow.Outcome) string {
	t := o.Trace()
	return string(t.Status) + " " + t.Result + t.Error
}

func TestTransitions(t *testing.T) {
	const (
		shipped = `done {"end":"done","outcome":"done"}`
		stopped = `done {"end":"stopped","outcome":"stopped"}`
	)
	for _, c := range []struct {
		name      string
		edit      [2]string
		world     world
		lastRoute []string
		want      string
	}{
		{
			name:      "a repeat runs once and then leads to its limit",
			world:     world{responses: []string{"p", low, "1", low, "1", decide("reject")}},
			lastRoute: []string{"steps.route.rules.0 admitted implement 1/1", "steps.implement.next admitted test", "steps.test.next admitted route", "steps.route.rules.0 limit review 1/1", "steps.review.decisions.reject admitted stopped"},
			want:      stopped,
		},
		{
			name:      "the visit limit fails the run and the repeat costs nothing",
			edit:      [2]string{"maxVisits: 12", "maxVisits: 4"},
			world:     world{responses: []string{"p", low, "1"}},
			lastRoute: []string{"steps.route.rules.0 visit-limit 0/1"},
			want:      "failed the run has used its 4 visits, so implement cannot start (visit-limit); raise maxVisits if the run needs more",
		},
		{
			name:      "stopped automation comes before the visit limit",
			edit:      [2]string{"maxVisits: 12", "maxVisits: 4"},
			world:     world{responses: []string{"p", low, "1"}, stopAfter: 4},
			lastRoute: []string{"steps.route.rules.0 automation-stopped 0/1"},
			want:      "suspended automation is stopped, so implement cannot start (automation-stopped)",
		},
		{
			name:      "an end is no visit",
			edit:      [2]string{"maxVisits: 12", "maxVisits: 4"},
			world:     world{responses: []string{"p", low, "0"}, stopAfter: 4},
			lastRoute: []string{"steps.route.rules.1 admitted done"},
			want:      shipped,
		},
		{
			name:      "a gate whose decisions are all stopped waits",
			edit:      [2]string{"      approve: done\n      request-changes: {returnTo: plan, max: 2, atLimit: stopped}\n      reject: stopped", "      again: {returnTo: plan, max: 2, atLimit: stopped}"},
			world:     world{responses: []string{"p", high, "0", decide("again")}, stopAfter: 4},
			lastRoute: []string{"steps.route.otherwise admitted review"},
			want:      "suspended the answer at review is refused: again is withheld, because automation is stopped, so plan cannot start (automation-stopped)",
		},
		{
			name:      "the gate after a crash offers retry",
			world:     world{responses: []string{"p", low, "crash", decide("retry"), "0"}},
			lastRoute: []string{"steps.test.unresolved admitted review", "steps.test.retry admitted test", "steps.test.next admitted route", "steps.route.rules.1 admitted done"},
			want:      shipped,
		},
		{
			name:      "retry is gone once the check has a result",
			world:     world{responses: []string{"p", high, "crash", decide("retry"), "0", decide("retry")}},
			lastRoute: []string{"steps.route.otherwise admitted review"},
			want:      `suspended the answer at review is refused: there is no decision "retry"; answer approve, request-changes or reject`,
		},
		{
			name:      "with no gate the run asks for the retry",
			edit:      [2]string{"    unresolved: review\n", ""},
			world:     world{responses: []string{"p", low, "crash", decide("retry"), "0"}},
			lastRoute: []string{"steps.implement.next admitted test", "steps.test.retry admitted test", "steps.test.next admitted route", "steps.route.rules.1 admitted done"},
			want:      shipped,
		},
		{
			name:      "no route runs an unresolved check again without a person",
			edit:      [2]string{"unresolved: review", "unresolved: {returnTo: test, max: 3, atLimit: review}"},
			world:     world{responses: []string{"p", low, "crash", "0"}},
			lastRoute: []string{"steps.implement.next admitted test"},
			want:      `suspended the answer at test is refused: it is not of the form {"decision": NAME}; answer retry`,
		},
		{
			name:      "a person lets that route go on",
			edit:      [2]string{"unresolved: review", "unresolved: {returnTo: test, max: 3, atLimit: review}"},
			world:     world{responses: []string{"p", low, "crash", decide("retry")}},
			lastRoute: []string{"steps.test.unresolved admitted test 1/3"},
			want:      "suspended no response",
		},
		{
			name:      "an unresolved check has no fields, not even earlier ones",
			edit:      [2]string{"unresolved: review", "unresolved: route"},
			world:     world{responses: []string{"p", high, "1", high, "crash"}},
			lastRoute: []string{"steps.test.unresolved admitted route", "steps.route.otherwise admitted review"},
			want:      "suspended no response",
		},
		{
			name:  "a reply that breaks its contract",
			world: world{responses: []string{"p", `{"risk":"none"}`}},
			want:  `failed the reply to implement breaks its report contract: "/risk" must be equal to one of the allowed values`,
		},
		{
			name:  "a failed turn",
			world: world{responses: []string{"crash"}},
			want:  "failed the turn of plan failed: crashed",
		},
		{
			name: "a prop with no default must be given",
			edit: [2]string{", default: Add a cache", ""},
			want: `failed the props do not suit the graph: "/request" must have required property 'request'`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := c.world.start(load(t, strings.Replace(shipChange(t), c.edit[0], c.edit[1], 1)), workflow.Input{})
			if got := summary(m.Run(t.Context())); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			routes := c.world.routes()
			if last := routes[max(0, len(routes)-len(c.lastRoute)):]; !slices.Equal(last, c.lastRoute) {
				t.Errorf("routes:\n%s", strings.Join(routes, "\n"))
			}
		})
	}
}

func TestWithheldDecisionChangesNothing(t *testing.T) {
	w := &world{responses: []string{"p", high, "0"}, stopAfter: 4}
	m := w.start(load(t, shipChange(t)), workflow.Input{})
	m.Run(t.Context())
	before, routes := keyOf(m), w.routes()

	w.responses = []string{decide("request-changes")}
	want := "suspended the answer at review is refused: request-changes is withheld, because automation is stopped, so plan cannot start (automation-stopped); answer approve or reject"
	if got := summary(m.Run(t.Context())); got != want {
		t.Errorf("got %s", got)
	}
	if keyOf(m) != before || !slices.Equal(w.routes(), routes) {
		t.Error("the refused answer changed the run")
	}
	if diff := cmp.Diff([]trace.Option{
		{Name: "schema", Value: `{"type":"object","properties":{"decision":{"type":"string","enum":["approve","reject"]}},"required":["decision"],"additionalProperties":false}`},
		{Name: "offered", Value: "approve: go to done"},
		{Name: "offered", Value: "reject: go to stopped"},
		{Name: "withheld", Value: "request-changes: automation is stopped, so plan cannot start (automation-stopped)"},
	}, w.entries(trace.Question)[1].Options); diff != "" {
		t.Error(diff)
	}

	w.responses, w.stopAfter = []string{decide("request-changes")}, 0
	m.Run(t.Context())
	if got := w.routes()[len(routes):]; !slices.Equal(got, []string{"steps.review.decisions.request-changes admitted plan 1/2"}) {
		t.Errorf("after the brake is released: %q", got)
	}
}

func TestBrakePulledWhileTheQuestionIsOut(t *testing.T) {
	w := &world{responses: []string{"p", high, "0", decide("request-changes")}}
	m := w.start(load(t, shipChange(t)), workflow.Input{})
	w.seam.After = func(e *trace.Entry) {
		if e.Kind == trace.Question {
			w.stopAfter = 1
		}
	}
	if got := summary(m.Run(t.Context())); !strings.Contains(got, "refused: request-changes is withheld") {
		t.Error(got)
	}
}

func TestStoppedRunGoesOnWhenReleased(t *testing.T) {
	w := &world{responses: []string{"p", low, "0"}, stopAfter: 1}
	m := w.start(load(t, shipChange(t)), workflow.Input{})
	if got := m.Run(t.Context()); got.Status != trace.Suspended || !got.Failure.Halt.Suspended {
		t.Fatal(summary(got))
	}
	w.stopAfter = 0
	if got := m.Run(t.Context()); got.Status != trace.Done || len(w.entries(trace.Turn)) != 2 {
		t.Error(summary(got), w.routes())
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	wf := load(t, shipChange(t))
	w := &world{responses: []string{"p", low, "0"}}
	if got := w.start(wf, workflow.Input{MaxSteps: 2}).Run(t.Context()); got.Failure.Cause != workflow.OverBudget {
		t.Error(summary(got))
	}

	// A check that is interrupted has not crashed.
	ctx, cancel := context.WithCancel(t.Context())
	w = &world{responses: []string{"p", low, "crash"}}
	m := w.start(wf, workflow.Input{})
	w.seam.Before = func(e *trace.Entry) error {
		if e.Kind == trace.Command {
			cancel()
		}
		return nil
	}
	if got := m.Run(ctx); got.Failure.Cause != workflow.Halted || len(w.routes()) != 3 {
		t.Error(summary(got), w.routes())
	}
	cancel()
}

func TestTextsReadFields(t *testing.T) {
	w := &world{responses: []string{`{"n":1.5,"meta":{"tags":["a"]},"gone":null}`, "3"}}
	m := w.start(load(t, `
version: 1
start: <b>a.1</b>
props: {für: {type: string}}
steps:
  <b>a.1</b>:
    kind: agent
    agent: x
    session: shared
    prompt: '{"json": {"a.b": 1}} { props.für } \{props.für} {{.Dir}} {1.5}'
    report: {n: {type: number}, meta: {type: object, properties: {tags: {type: array}}}, gone: {type: [string, "null"]}}
    next: b
  b: {kind: check, command: echo, args: ["{<b>a.1</b>.n}", "{<b>a.1</b>.meta.tags}", "{<b>a.1</b>.gone}", 5], timeout: 1s, next: c}
  c: {kind: gate, question: "{b.passed} {b.exitCode} {b.output}", decisions: {ok: d}}
  d: {kind: end}`), workflow.Input{Props: value.ObjectOf("für", "{b.output}")})
	m.Run(t.Context())
	turn := w.entries(trace.Turn)[0]
	prompt, contract, _ := strings.Cut(turn.Request, "\n\n")
	got := []string{turn.Conversation(), prompt, w.entries(trace.Command)[0].Request, w.entries(trace.Question)[0].Request}
	want := []string{"x/shared", `{"json": {"a.b": 1}} {b.output} {props.für} {{.Dir}} {1.5}`, `echo 1.5 '["a"]' '' 5`, "false 3 exit 3"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(contract, `"n":{"type":"number"}`) {
		t.Errorf("the agent was not shown its contract: %q", contract)
	}
	if got := value.JSON(m.Vars()); !strings.HasSuffix(got, `"b":{"exitCode":3,"passed":false,"output":"exit 3"}}`) {
		t.Error(got)
	}
}

func TestOperators(t *testing.T) {
	replies := []string{`{"n":1,"s":"ab","l":["a"]}`, `{"n":2,"s":"b","l":[]}`, `{"n":3,"s":"c","l":["ab"]}`, `{}`, `{"n":null}`}
	for when, want := range map[string]string{
		"field: a.n, op: eq, value: 2":       ".x...",
		"field: a.n, op: ne, value: 2":       "x.x..",
		"field: a.n, op: lt, value: 2":       "x....",
		"field: a.n, op: le, value: 2":       "xx...",
		"field: a.n, op: gt, value: 2":       "..x..",
		"field: a.n, op: ge, value: 2":       ".xx..",
		"field: a.s, op: in, value: [b, c]":  ".xx..",
		"field: a.s, op: contains, value: b": "xx...",
		"field: a.l, op: contains, value: a": "x....",
		"field: a.n, op: present":            "xxx..",
		"field: a.n, op: absent":             "...xx",
		"any: [{field: a.n, op: absent}, {all: [{field: a.n, op: gt, value: 1}, {field: a.s, op: ne, value: c}]}]": ".x.xx",
	} {
		wf := load(t, `
version: 1
start: a
steps:
  a: {kind: agent, agent: x, prompt: p, report: {n: {type: [integer, "null"]}, s: {type: string}, l: {type: array}}, next: d}
  d: {kind: decision, rules: [{when: {`+when+`}, to: x}], otherwise: .}
  x: {kind: end}
  .: {kind: end}`)
		got := ""
		for _, reply := range replies {
			result, _ := (&world{responses: []string{reply}}).start(wf, workflow.Input{}).Run(t.Context()).Result.(*value.Object)
			end, _ := result.Get("end")
			got += value.String(end)
		}
		if got != want {
			t.Errorf("%s: matched %s, want %s", when, got, want)
		}
	}
}
