package flow_test

import (
	stdcmp "cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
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

func TestOnlyItsBoundNeedsACorrectionToBeReached(t *testing.T) {
	text := strings.Replace(mutable, "required: [k],", "required: [k], corrections: 1,", 1)
	step := parse(text).Step("a")
	for _, m := range mutations(t, text) {
		if m.Operator == workflow.Reword && m.Pos.Line == step.Pos.Line && m.Reach != step.Pos {
			t.Errorf("%s waits for %s, and not for the step", m.Original, m.Reach)
		}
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

// blockStyle writes a value as the rest of a line after a key or a dash. Texts
// of several lines become block scalars.
func blockStyle(v value.Value, margin, listIndent string) string {
	var b strings.Builder
	switch v := v.(type) {
	case *value.Object:
		for key, field := range v.All() {
			b.WriteString("\n" + margin + "  " + key + ":" + blockStyle(field, margin+"  ", listIndent))
		}
	case *value.Array:
		margin += listIndent
		for _, item := range v.Items {
			b.WriteString("\n" + margin + "- " + strings.TrimLeft(blockStyle(item, margin, listIndent), " \n"))
		}
	case string:
		if strings.Contains(v, "\n") {
			return " |-" + strings.ReplaceAll("\n"+v, "\n", "\n  "+margin)
		}
		if v != "true" && !strings.Contains(v, "{") {
			return " " + v
		}
	}
	return stdcmp.Or(b.String(), " "+value.JSON(v))
}

func TestMutationsMeanTheSameInEveryStyle(t *testing.T) {
	root, err := yamltree.Parse(&source.File{Text: mutable})
	if err != nil {
		t.Fatal(err)
	}
	want, data := meanings(t, mutable), root.Value()
	for style, text := range map[string]string{"block": blockStyle(data, "", ""), "indented": blockStyle(data, "", "  "), "JSON": value.JSON(data)} {
		if diff := cmp.Diff(want, meanings(t, text)); diff != "" {
			t.Errorf("%s: %s", style, diff)
		}
	}
}

// Listing judges a new target without reading the graph again, so the parser
// checks it here: of the ways to send a route to the end, just those that load are listed.
func TestListedMutantsAreThoseThatLoad(t *testing.T) {
	refused := 0
	for seed := range uint64(60) {
		text := strings.Replace(generate(rand.New(rand.NewPCG(seed, 1))), "prompt: p", `prompt: "{s2.text?}"`, 1)
		if parse(text).Err() != nil {
			text = strings.Replace(text, "{s2.text?}", "p", 1)
		}
		listed := map[source.Pos]bool{}
		g := parse(text)
		end := g.Steps[len(g.Steps)-1].Name
		for _, m := range mutations(t, text) {
			load(t, edited(text, m))
			listed[m.Pos] = listed[m.Pos] || m.Replacement == end
		}
		for _, s := range g.Steps {
			for _, r := range s.Routes() {
				if r.Repeat || r.To.Name == end {
					continue
				}
				at := g.File.Offset(r.To.Pos.Line, r.To.Pos.Column)
				err := parse(text[:at] + end + text[at+len(r.To.Name):]).Err()
				if err != nil {
					refused++
				} else if !listed[r.To.Pos] {
					t.Errorf("seed %d: %s could lead to the end:\n%s", seed, r.Path, text)
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no new target cut a field off its reader")
	}
}

// Listing is linear if ns/step stays level as the graph grows.
func BenchmarkMutations(b *testing.B) {
	for _, steps := range []int{200, 1000, 8000} {
		b.Run(fmt.Sprint(steps, "-steps"), func(b *testing.B) {
			files := sources(chain(steps))
			for b.Loop() {
				if _, err := flow.New().Mutations(files, name); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/step")
		})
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
		if got := w.start(wf.(workflow.Forkable), workflow.Input{}).Run(t.Context()); got.Status != want {
			t.Errorf("loosened %v: %s", loosened, summary(got))
		}
		prompts = append(prompts, w.entries(trace.Turn)[1].Request)
	}
	if prompts[0] != prompts[1] {
		t.Errorf("the prompts differ: %q", prompts)
	}
}
