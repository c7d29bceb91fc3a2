package flow_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// conduct returns the traces of some runs with random responses, or why there are none.
func conduct(t *testing.T, frontEnd workflow.FrontEnd, text string) (all string) {
	t.Helper()
	wf, err := frontEnd.Load(sources(text), name)
	if err != nil {
		return err.Error()
	}
	for seed := range uint64(4) {
		w := &chanceWorld{r: rand.New(rand.NewPCG(seed, 2))}
		w.seam = &providers.Recorder{Host: providers.Host{Agents: w, Person: w, Shell: w, Brake: w}}
		m := wf.(workflow.Forkable).Start(workflow.Input{Seam: w.seam})
		outcome := m.Run(t.Context())
		for i := 0; i < 20 && outcome.Status == trace.Suspended && w.question.Offered != nil; i++ {
			w.responses = []string{decide(w.question.Offered[w.r.IntN(len(w.question.Offered))].Name)}
			outcome = m.Run(t.Context())
		}
		all += (&trace.Trace{Entries: w.seam.Entries, Outcome: outcome.Trace()}).String()
	}
	return all
}

func reload(m workflow.Mutation, text string) workflow.FrontEnd {
	return m.Reload(sources(text).FS, &source.File{Name: name, Text: text})
}

// entangled has steps that share anchors, sessions and counts, and text whose last line breaks matter.
const entangled = `version: 1
start: a
steps:
  a:
    kind: agent
    agent: x
    session: s
    freshSession: true
    next: b
    prompt: &p First. Second.
  b: {kind: agent, agent: y, session: s, prompt: *p, report: {n: {type: integer}}, next: c}
  c:
    kind: agent
    agent: x
    session: s
    next: d
    prompt: |+
      {b.n} is kept.


  d: {kind: decision, rules: [{when: {field: b.n, op: gt, value: 0}, to: {returnTo: b, max: 1, per: a, atLimit: e}}], otherwise: e}
  e: {kind: decision, otherwise: {returnTo: a, max: 2, atLimit: done}}
  done: {kind: end}
`

func TestAReloadedMutantRunsAsIfItWereParsed(t *testing.T) {
	texts := []string{entangled, strings.Replace(mutable, "required: [k], ", "", 1)}
	root, _ := yamltree.Parse(&source.File{Text: texts[1]})
	texts = append(texts, blockStyle(root.Value(), "", ""), value.JSON(root.Value()))
	for seed := range uint64(8) {
		text := generate(rand.New(rand.NewPCG(seed, 3)))
		if reading := strings.ReplaceAll(text, "question: q", `question: "{s1.text?}"`); parse(reading).Err() == nil {
			text = reading
		}
		texts = append(texts, text)
	}
	refused := 0
	for _, text := range texts {
		steps := parse(text).Steps
		for i, m := range mutations(t, text) {
			if m.Edits == nil {
				continue
			}
			versions := []string{edited(text, m)}
			if m.Operator == "retarget-route" { // any other target too, of which many do not load
				m.Edits = []workflow.Edit{{Start: m.Edits[0].Start, End: m.Edits[0].End, With: steps[i%len(steps)].Name}}
				versions = append(versions, edited(text, m))
			}
			for _, version := range versions {
				want := conduct(t, flow.New(), version)
				if got := conduct(t, reload(m, version), version); got != want {
					t.Fatalf("%s at %s:\n%s\ngot:\n%s\nwant:\n%s", m.Operator, m.Pos, version, got, want)
				}
				if strings.HasPrefix(want, name) {
					refused++
				}
			}
		}
	}
	if refused < 10 {
		t.Errorf("only %d versions do not load", refused)
	}
}

func TestReloadingCostsOneStep(t *testing.T) {
	allocations := func(steps int) float64 {
		text := chain(steps)
		all := mutations(t, text)
		m := all[slices.IndexFunc(all, func(m workflow.Mutation) bool { return m.Operator == "negate-operand" })]
		return testing.AllocsPerRun(1, func() { reload(m, edited(text, m)) })
	}
	if few, many := allocations(8), allocations(200); many > 1.1*few {
		t.Errorf("%v allocations for a mutant of 8 steps, and %v for one of 200", few, many)
	}
}
