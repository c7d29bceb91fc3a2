package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// tasks uses every option with which a graph goes on after a setback.
const tasks = `
version: 1
start: plan
steps:
  plan: {kind: agent, agent: planner, prompt: Plan., next: code}
  code:
    kind: agent
    agent: coder
    freshSession: true
    prompt: Code.
    report: {ok: {type: boolean}}
    required: [ok]
    extract: true
    corrections: 1
    onFailure: broken
    next: route
  route:
    kind: decision
    rules:
      - when: {field: code.ok, op: eq, value: false}
        to: {returnTo: code, max: 1, atLimit: broken, per: plan}
    otherwise: note
  note: {kind: agent, agent: coder, session: code, prompt: Sum up., next: again}
  again: {kind: decision, otherwise: {returnTo: plan, max: 1, atLimit: done}}
  done: {kind: end, fails: false}
  broken: {kind: end, outcome: failed}
`

const (
	good   = `{"ok":true}`
	bad    = `{"ok":false}`
	broken = `failed {"end":"broken","outcome":"failed"}the run fails at the end broken, with the outcome failed`
)

func TestSetbacks(t *testing.T) {
	const done = `done {"end":"done","outcome":"done"}`
	for name, c := range map[string]struct {
		old, edited    string
		responses      []string
		sessions, want string
	}{
		"each task gets its retry":       {"", "", []string{"p", bad, good, "n", "p", bad, good, "n"}, "plan code~1 code~2 code~2 plan code~3 code~4 code~4", done},
		"without per it is spent":        {", per: plan", "", []string{"p", bad, good, "n", "p", bad}, "plan code~1 code~2 code~2 plan code~3", broken},
		"each visit gets its correction": {"", "", []string{"p", "?", bad, "{}", bad}, "plan code~1 code~1 code~2 code~2", broken},
		"corrections run out":            {"", "", []string{"p", "?", "?"}, "plan code~1 code~1", broken},
		"a failed turn is not corrected": {"", "", []string{"p", "crash"}, "plan code~1", broken},
		"an end can say that it passes":  {"outcome: failed", "outcome: failed, fails: false", []string{"p", "crash"}, "plan code~1", `done {"end":"broken","outcome":"failed"}`},
		"any end can fail":               {"outcome: failed", "fails: true", []string{"p", "crash"}, "plan code~1", `failed {"end":"broken","outcome":"done"}the run fails at the end broken, with the outcome done`},
		"no way for a failure":           {"onFailure: broken", "", []string{"p", "?", "crash"}, "plan code~1 code~1", "failed the turn of code failed: crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{responses: c.responses}
			got := summary(w.start(load(t, strings.Replace(tasks, c.old, c.edited, 1)), workflow.Input{}).Run(t.Context()))
			sessions := lists.Map(w.entries(trace.Turn), func(e trace.Entry) string { return e.Session })
			if diff := cmp.Diff(c.want, got) + cmp.Diff(strings.Fields(c.sessions), sessions); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestACorrectionGivesTheErrorsAndIsPartOfTheState(t *testing.T) {
	w := &world{responses: []string{"p"}}
	m := w.start(load(t, tasks), workflow.Input{})
	m.Run(t.Context())
	key, fork := keyOf(m), m.Fork(nil)

	w.responses = []string{`{"ok":1}`}
	fork.Run(t.Context())
	turns := w.entries(trace.Turn)
	if asked := turns[len(turns)-1].Request; !strings.Contains(asked, "must be boolean") || !strings.Contains(asked, `"required":["ok"]`) || keyOf(fork) == key {
		t.Errorf("the key is the same, or the correction is %q", asked)
	}
	w.responses = []string{bad}
	if fork.Run(t.Context()); keyOf(m) != key {
		t.Error("the fork changed the original")
	}
}

func TestExtract(t *testing.T) {
	step := parse(tasks).Step("code")
	for reply, flaw := range map[string]string{
		"@":                                   "",
		"So:\n\n^^^json\n@\n^^^\nDone.":       "",
		"So:\r\n^^^JSON\r\n@\r\n^^^\r\n":      "",
		"1. So:\n     ~~~\n     @\n     ~~~~": "",
		"^^^x^^^ is code.\n^^^\n@":            "",
		"So: @":                               "it has no fenced block",
		"@\n^^^\n^^^":                         "its fenced block is not JSON",
		"^^^^\n^^^\n@\n^^^\n^^^^":             "its fenced block is not JSON",
		"^^^\n@\n^^^\n^^^\n@":                 "it has 2 fenced blocks",
		"^^^\n{}\n^^^":                        "required property",
	} {
		err := step.CheckReply(strings.NewReplacer("^", "`", "@", good).Replace(reply))
		if (err == nil) != (flaw == "") || !strings.Contains(fmt.Sprint(err), flaw) {
			t.Errorf("%q: got %v, want %q", reply, err, flaw)
		}
	}
}

func TestLintOfSetbacks(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", ""},
		{"kind: decision, otherwise", "kind: decision, rules: [], otherwise", ""},
		{"end, fails: false", "end", "limit-ends-well"},
		{"outcome: failed", "outcome: stuck", "limit-ends-well"},
		{"{kind: end, outcome: failed}", "{kind: gate, question: Stop?, decisions: {stop: done}}", ""},
		{"per: plan", "per: code", "unbounded-cycle"},
		{"atLimit: done", "atLimit: done, per: code", "unbounded-cycle unbounded-cycle"},
		{"onFailure: broken", "onFailure: code", "unbounded-cycle"},
		{"per: plan", "per: done", "never-restarted"},
		{"per: plan", "per: plans", "dangling-target"},
		{"onFailure: broken", "onFailure: route", "field-may-not-have-run"},
		{"prompt: Plan.", "prompt: Plan., extract: true, corrections: 1", "no-report no-report"},
		{"corrections: 1", "corrections: 101", "bad-value"},
		{"extract: true", "extract: yes", "bad-value"},
		{"session: code", `session: "s-{code.ok}"`, "field-in-session"},
		{"session: code", "session: code~2", "session-taken"},
	} {
		rules := lists.Map(parse(strings.Replace(tasks, c[0], c[1], 1)).Problems, func(p workflow.Problem) string { return p.Rule })
		if got := strings.Join(rules, " "); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
	load(t, strings.Replace(tasks, "session: code", `session: "s-{code.ok}"`, 1)) // as a stored run needs
	if err := parse(strings.Replace(tasks, "next: code", "next: [code, note]", 1)).Err(); !strings.Contains(fmt.Sprint(err), "steps run one at a time") {
		t.Error(err)
	}
}

func TestMutantsOfSetbacksLoad(t *testing.T) {
	mutations, err := flow.New().Mutations(sources(tasks), name)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, m := range mutations {
		text, _ := workflow.Apply(tasks, m.Edits)
		load(t, text)
		found = append(found, m.Operator+" "+m.Original+" → "+m.Replacement)
	}
	for _, want := range []string{
		"drop-option extract: true → extract: false", "drop-option freshSession: true → freshSession: false", "drop-option fails: true → fails: false",
		"drop-option onFailure: broken → ", "drop-option per: plan → ", "move-bound 1 → 0",
	} {
		if !slices.Contains(found, want) {
			t.Errorf("no mutant %q among %q", want, found)
		}
	}
}
