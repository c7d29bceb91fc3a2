package mutants_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

func allocations(do func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs)
}

// oneRun returns the allocations of an untouched run, which are the unit of work here.
func oneRun(t *testing.T, lab *mutants.Lab) float64 {
	return testing.AllocsPerRun(1, func() { lab.RunUnit(t.Context(), lab.Suite.Units[0], lab.Options) })
}

const (
	config = "-- rehearse.yaml --\nversion: 1\n-- testdata/scripts/s.txtar --\n"
	prompt = `<Prompt agent="a" as="r%[1]d" throwOnError>Do part %[2]d.</Prompt>` + "\n"
)

func TestAMutantCostsAFewRuns(t *testing.T) {
	for name, c := range map[string]struct {
		archive  string
		mostRuns float64
	}{
		"a long graph": {config + "reply -always a '{\"ok\":true}'\nrun w.flow.yaml\nturns -times 20 a\n-- w.flow.yaml --\nversion: 1\nstart: s0\nsteps:\n" + numbered(20,
			"  s%[1]d: {kind: agent, agent: a, prompt: p, report: {ok: {type: boolean}}, required: [ok], next: d%[1]d}\n"+
				"  d%[1]d: {kind: decision, rules: [{when: {field: s%[1]d.ok, op: eq, value: true}, to: s%[2]d}], otherwise: stop}\n",
		) + "  s20: {kind: end}\n  stop: {kind: end}\n", 5},
		"a long document": {config + "reply -always a ok\nrun w.md\nturns -times 40 a\n-- w.md --\n" +
			numbered(40, prompt), 5},
		"more paths than a search can follow": {config + "reply -always a '{\"n\":0}'\nrun w.md\nturns -times 14 a\n-- w.md --\n" + numbered(14,
			`<Parse as="v%[1]d" schema={{type: "object", required: ["n"], properties: {n: {type: "integer"}}}}><Prompt agent="a" throwOnError>Count.</Prompt></Parse>`+
				`<If condition={v%[1]d.n > 1%[2]d}><Prompt agent="b" throwOnError>Fix.</Prompt></If>`,
		), 15},
		"a wide schema": {config + "reply a '{" + numbered(40, `"f%[1]d":"%[2]d",`) + "\"ok\":true}'\nrun w.md\nturns a\n-- w.md --\n" +
			`<Parse as="v" schema={{type: "object", properties: {` + numbered(40, `f%[1]d: {type: "string", maxLength: 1%[2]d}, `) +
			`ok: {}}}}><Prompt agent="a">Go.</Prompt></Parse>`, 30},
	} {
		lab := open(t, unpack(t, c.archive), 1)
		var report *mutants.Report
		all := allocations(func() { report = testkit.Must(lab.Run(t.Context(), mutants.Options{}))(t) })
		if runs := all / oneRun(t, lab) / float64(len(report.Mutants)); runs > c.mostRuns || report.Missed < 40 {
			t.Errorf("%s: a mutant costs %.1f runs, and %d are missed", name, runs, report.Missed)
		}
		if m := lists.Find(report.Mutants, func(m *mutants.Mutant) bool { return strings.Contains(m.Note, "incomplete") }); m != nil {
			t.Errorf("%s: %s: %s", name, m.Name(), m.Note)
		}
	}
}

// A chain of n prompts gets n scenarios and some 7n mutants. To run each on each would cost n³ turns.
func TestStartingAChainCostsAFewRunsForEachMutant(t *testing.T) {
	const prompts = 40
	lab := open(t, unpack(t, config+"reply -always a ok\nrun w.md\nturns -times 40 a\n-- w.md --\n"+numbered(prompts, prompt)), 1)
	var s *mutants.Starter
	all := allocations(func() { s = testkit.Must(lab.Starter(t.Context(), "w.md", nil, nil))(t) })
	if len(s.Missed) > 0 || len(s.Scenarios) != prompts+1 {
		t.Errorf("%d scenarios miss %d mutants", len(s.Scenarios), len(s.Missed))
	}
	if runs := all / oneRun(t, lab) / float64(s.Mutants); runs > 8 {
		t.Errorf("a mutant costs %.1f runs", runs)
	}
}
