package flow_test

import (
	stdcmp "cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/flow"
	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/yamltree"
	"github.com/rehearse/rehearse/trace"
)

const mutable = `version: 1
start: a
maxVisits: 9
props: {p: {type: string, default: x}}
steps:
  a: {kind: agent, agent: x, prompt: "{props.p} and\n{props.p}", report: {n: {type: number}, k: {enum: [u, v]}}, required: [k], next: b}
  b: {kind: agent, agent: "true", session: s, prompt: '{a.n}', next: d}
  d:
    kind: decision
    rules:
      - {when: {all: [{field: a.n, op: gt, value: 2}, {field: a.k, op: in, value: [u, v]}]}, to: {returnTo: a, max: 1, atLimit: g}}
      - {when: {field: a.text, op: contains, value: hi}, to: done}
    otherwise: g
  g: {kind: gate, question: q, decisions: {reject: stopped, approve: done}}
  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
`

func mutations(t *testing.T, text string) []workflow.Mutation {
	t.Helper()
	found, err := flow.New().Mutations(sources(text), name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func edited(text string, m workflow.Mutation) string {
	for _, e := range slices.Backward(m.Edits) {
		text = text[:e.Start] + e.With + text[e.End:]
	}
	return text
}

func TestMutations(t *testing.T) {
	var got strings.Builder
	for _, m := range mutations(t, mutable) {
		fmt.Fprintf(&got, "%d %s: %s => %s\n", m.Pos.Line, m.Operator, m.Original, stdcmp.Or(m.Replacement, `""`))
	}
	if diff := cmp.Diff(readFile(t, "testdata/mutations.txt"), got.String()); diff != "" {
		t.Errorf("%s\nall of them:\n%s", diff, &got)
	}
}

// meanings returns what each mutant of a text says, whatever its style.
func meanings(t *testing.T, text string) (all []string) {
	t.Helper()
	for _, m := range mutations(t, text) {
		mutant := edited(text, m)
		if !slices.ContainsFunc(load(t, text).Points(), func(p workflow.Point) bool { return p.Pos == m.Reach }) {
			t.Errorf("%s at %s has no point to reach", m.Operator, m.Pos)
		}
		load(t, mutant)
		root, _ := yamltree.Parse(&source.File{Text: mutant})
		all = append(all, m.Operator+" "+value.JSON(root.Value()))
	}
	slices.Sort(all)
	return all
}

func TestMutationsMeanTheSameInEveryStyle(t *testing.T) {
	var data yaml.MapSlice
	if err := yaml.UnmarshalWithOptions([]byte(mutable), &data, yaml.UseOrderedMap()); err != nil {
		t.Fatal(err)
	}
	want := meanings(t, mutable)
	for style, option := range map[string]yaml.EncodeOption{"block": yaml.IndentSequence(false), "indented": yaml.IndentSequence(true), "JSON": yaml.JSON()} {
		text, err := yaml.MarshalWithOptions(data, option)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, meanings(t, string(text))); diff != "" {
			t.Errorf("%s: %s", style, diff)
		}
	}
}

func TestLooseningShowsInNoPrompt(t *testing.T) {
	text := shipChange(t)
	i := slices.IndexFunc(mutations(t, text), func(m workflow.Mutation) bool { return m.Loosened != nil && m.Loosened.Pointer == "/required/0" })
	var prompts []string
	for loosened, want := range map[*workflow.Loosening]trace.Status{nil: trace.Failed, mutations(t, text)[i].Loosened: trace.Suspended} {
		s := sources(text)
		s.Loosened = loosened
		wf, err := flow.New().Load(s, name)
		if err != nil {
			t.Fatal(err)
		}
		w := &world{responses: []string{"p", "{}"}}
		if got := w.start(wf, workflow.Input{}).Run(t.Context()); got.Status != want {
			t.Errorf("loosened %v: %s", loosened, summary(got))
		}
		prompts = append(prompts, w.entries(trace.Turn)[1].Request)
	}
	if prompts[0] != prompts[1] {
		t.Errorf("the prompts differ: %q", prompts)
	}
}
