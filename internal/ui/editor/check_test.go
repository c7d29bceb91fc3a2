package editor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAProblemNamesItsStepEvenIfThatHasDots(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: "version: 1\nstart: x\nsteps: {a: {kind: end}, a.b: {kind: check, command: c}}"})
	c := call[checked](f, "POST", "check", f.edited("", ""))
	steps := map[string]string{}
	for _, p := range c.Problems {
		steps[p.Path] = p.Step
	}
	if step, found := steps["start"]; !found || step != "" || steps["steps.a.b.next"] != "a.b" || c.Runnable {
		t.Errorf("got %+v", c.Problems)
	}
}

func TestRenamingFollowsMentionsAndNothingElse(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: `
start: a
steps:
  a: {kind: agent, agent: a, prompt: 'a {a.text} { a.x?} \{a.text} {aa.text}', next: {returnTo: a, atLimit: aa}}
  b: {kind: decision, rules: [{when: {any: [{field: a.text, value: a}, {field: aa.text, value: a.text}]}, to: a}]}
  c: {kind: gate, decisions: {a: b, b: a}}`})
	got := fmt.Sprint(call[[]change](f, "POST", "rename", renameRequest{f.edited("", "").Graph, []string{"steps", "a"}, "$z"}))
	want := `[{[start] $z} {[steps a next returnTo] $z} {[steps c decisions b] $z} {[steps b rules 0 to] $z} ` +
		`{[steps a prompt] a {$z.text} { $z.x?} \{a.text} {aa.text}} {[steps b rules 0 when any 0 field] $z.text}]`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRenamingAFieldFollowsItsMentions(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: `
steps:
  a: {prompt: '{props.n} {a.n?} {a.n.x} {a.nn} {"k": {a.n}}', question: '{a.text}', required: [nn, n], next: a.n}
  b: {rules: [{when: {all: [{field: a.n, value: a.n}, {field: props.n}]}}], required: [n]}`})
	for path, want := range map[string]string{
		"steps a report n":    `[{[steps a required 1] z} {[steps a prompt] {props.n} {a.z?} {a.z.x} {a.nn} {"k": {a.z}}} {[steps b rules 0 when all 0 field] a.z}]`,
		"props n":             `[{[steps a prompt] {props.z} {a.n?} {a.n.x} {a.nn} {"k": {a.n}}} {[steps b rules 0 when all 1 field] props.z}]`,
		"steps props":         `[]`,
		"steps a report text": `[]`,
		"steps a decisions n": `[]`,
	} {
		if got := fmt.Sprint(call[[]change](f, "POST", "rename", renameRequest{f.edited("", "").Graph, strings.Fields(path), "z"})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}

func TestRenamingKeepsWhatTheGraphMeans(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: `
props: {p: {enum: [x, y, y], default: x}}
steps:
  a: {kind: agent, agent: one, prompt: '{a.b.text}', onFailure: {returnTo: 1.10, max: 1, per: 1.10}}
  a.b: {kind: agent, agent: one, session: a}
  c: {kind: agent, agent: two, session: a}
  d: {kind: agent, agent: one, session: talk}
  "1.10": {rules: [{when: {any: [{value: [y, x], field: props.p}, {field: props.q, value: x}, {field: g.decision, value: x}]}}]}`})
	graph := f.edited("", "").Graph
	for names, want := range map[string]string{
		"steps a z":             `[{[steps a.b session] z}]`,
		"steps a talk":          `[{[steps a session] a}]`,
		"steps 1.10 z":          `[{[steps a onFailure returnTo] z} {[steps a onFailure per] z}]`,
		"props p enum 0 z":      `[{[props p default] z} {[steps 1.10 rules 0 when any 0 value 1] z}]`,
		"props p enum 1 z":      `[]`,
		"props p enum 9 z":      `[]`,
		"steps g decisions x z": `[{[steps 1.10 rules 0 when any 2 value] z}]`,
	} {
		path := strings.Fields(names)
		if got := fmt.Sprint(call[[]change](f, "POST", "rename", renameRequest{graph, path[:len(path)-1], path[len(path)-1]})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", names, got, want)
		}
	}
	f.refuses("POST", "rename", renameRequest{graph, []string{"steps", "a"}, "props"}, 422, "no step can be named props")
	f.refuses("POST", "rename", renameRequest{graph, []string{"props", "p"}, "p?"}, 422, "could not mention")
}

func TestANewGraphIsNotToldOffForHavingNoSteps(t *testing.T) {
	f := newFixture(t, nil)
	if c := call[checked](f, "POST", "check", f.edited("", "")); c.Problems != nil || c.Runnable {
		t.Errorf("runnable %t, with the problems %+v", c.Runnable, c.Problems)
	}
}

func TestTheSearchFindsWhatTheShapeAloneDoesNotShow(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: shipChange(t), "rehearse.yaml": shipProject})
	if got := call[found](f, "POST", "search", f.edited("", "")); !got.Complete || len(got.Ends) != 2 || got.Unreachable != nil || got.Invariants[0].Status != "holds" {
		t.Errorf("as saved: %+v", got)
	}
	got := call[found](f, "POST", "search", f.edited(`"maxVisits":12`, `"maxVisits":2`))
	if want := []string{"test", "route", "review", "done", "stopped"}; !slices.Equal(got.Unreachable, want) || got.Ends != nil {
		t.Errorf("with two visits, unreachable are %v and the ends %v", got.Unreachable, got.Ends)
	}
	got = call[found](f, "POST", "search", f.edited(`"atLimit":"review"`, `"atLimit":"done"`))
	if v := got.Invariants[0]; v.Status != "violated" || !slices.Contains(v.Trail.Edges, "steps.route.rules.0.to.atLimit") {
		t.Errorf("shipping at the limit: %+v by %+v", v, v.Trail)
	}
}

func TestARunThatStopsAtAGateIsNotSaidToEnd(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: "version: 1\nstart: c\nmaxVisits: 1\nsteps: {c: {kind: check, command: x, next: e}, e: {kind: end}}"})
	if got := fmt.Sprint(call[found](f, "POST", "search", f.edited("", "")).Ends); !strings.Contains(got, "Stops at c, with no decision left") {
		t.Errorf("the ends are %s", got)
	}
}

func TestASearchThatRunsOutClaimsNothing(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: shipChange(t), "rehearse.yaml": shipProject})
	f.write(graphName, strings.NewReplacer("maxVisits: 12", "maxVisits: 900000", "max: 1,", "max: 9000,").Replace(shipChange(t))+"  spare: {kind: end}\n")
	if got := call[found](f, "POST", "search", f.edited("", "")); got.Complete || got.Unreachable != nil || !strings.Contains(got.Summary, "may be missing") || got.Gaps == nil || got.Invariants[0].Status != "unknown" {
		t.Errorf("complete %t, unreachable %v, gaps %v, invariants %+v", got.Complete, got.Unreachable, got.Gaps, got.Invariants)
	}
}

// BenchmarkEdit times the requests that one keystroke causes.
func BenchmarkEdit(b *testing.B) {
	for _, steps := range []int{20, 200, 2000} {
		f := newFixture(b, map[string]string{graphName: longGraph(steps)})
		request := checkRequest{f.edited("Do part 0", "Do it"), "route" + strconv.Itoa(steps/4-1)}
		for _, path := range []string{"check", "search"} {
			b.Run(fmt.Sprint(path, "-", steps), func(b *testing.B) {
				for b.Loop() {
					call[none](f, "POST", path, request)
				}
			})
		}
	}
}
