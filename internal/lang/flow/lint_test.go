package flow_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
)

func faultyGraphs(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.flow.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatal("no graphs in testdata", err)
	}
	graphs := map[string]string{}
	for _, path := range paths {
		graphs[filepath.Base(path)] = readFile(t, path)
	}
	return graphs
}

// Each line that has a problem says so: "# want RULE PATH".
func TestLint(t *testing.T) {
	for file, text := range faultyGraphs(t) {
		t.Run(file, func(t *testing.T) {
			var want, got []string
			for i, line := range strings.Split(text, "\n") {
				if _, problem, ok := strings.Cut(line, "# want "); ok {
					want = append(want, fmt.Sprint(i+1, " ", problem))
				}
			}
			problems := flow.New().Lint(sources(text), name)
			for _, p := range problems {
				got = append(got, strings.TrimSpace(fmt.Sprint(p.Pos.Line, " ", p.Rule, " ", p.Path)))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			saved := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n")
			if diff := cmp.Diff(problems, flow.New().Lint(sources(saved), name)); diff != "" {
				t.Errorf("as Windows saves it: %s", diff)
			}
		})
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	manual := readFile(t, "../../../docs/lint.md")
	for _, text := range faultyGraphs(t) {
		for _, p := range parse(text).Problems {
			// Related rules share a row.
			row := regexp.MustCompile(fmt.Sprintf(`(?m)^\| [^|]*%s[^|]* \| %s \|`, "`"+p.Rule+"`", p.Severity))
			if !row.MatchString(manual) {
				t.Errorf("docs/lint.md does not list the %s %s", p.Severity, p.Rule)
			}
		}
	}
}

func TestOnlyErrorsBlockARun(t *testing.T) {
	for file, text := range faultyGraphs(t) {
		if _, err := flow.New().Load(sources(text), name); (err == nil) != (file == "shadows.flow.yaml") {
			t.Errorf("loading %s: %v", file, err)
		}
	}
}

func TestAnErrorSpellsOutTheControlCharactersOfItsPath(t *testing.T) {
	err := parse(`{version: 1, start: "a\e[2J", steps: {"a\e[2J": {kind: end, fails: 3}}}`).Err()
	if err == nil || strings.Contains(err.Error(), "\x1b") || !strings.Contains(err.Error(), "[2J.fails: ") {
		t.Errorf("got %q", err)
	}
}

func TestMessages(t *testing.T) {
	graphs := faultyGraphs(t)
	for file, messages := range map[string][]string{
		"shape.flow.yaml": {
			`5:1: prop: a step graph has no key "prop"; did you mean "props"?`,
			`14:5: steps.plan.retryPolicy: the option "retryPolicy" is not supported: nothing is run again by itself`,
		},
		"routes.flow.yaml": {"10:14: steps.g.decisions.plain: the cycle a → b → g → a is unbounded"},
		"fields.flow.yaml": {
			`21:23: steps.d.rules.0.when.all.0: the field "a.rsk" is not in the contract of a; did you mean "a.risk"?`,
			`25:46: steps.d.rules.0.when.all.4: a.risk is "low" or "high", so it cannot be compared with "medium"`,
		},
	} {
		got := parse(graphs[file]).Err().Error()
		for _, message := range messages {
			if !strings.Contains(got, name+":"+message) {
				t.Errorf("%s has no %s in\n%s", file, message, got)
			}
		}
	}
}

func TestAMistypedFieldIsNotTextThoughItsNameHasSpaces(t *testing.T) {
	for question, broken := range map[string]bool{
		"{write it.txet}": true, "{props.my size}": true, "{write it.no such?}": true,
		"{write it.text}": false, "{read it.text}": false, "{write it. Then stop}": false, "{props.size = 1}": false,
	} {
		g := parse(`{version: 1, start: write it, steps: {write it: {kind: agent, agent: a, prompt: p, next: g},
  g: {kind: gate, question: "` + question + `", decisions: {ok: e}}, e: {kind: end}}}`)
		if err := g.Err(); (err != nil) != broken {
			t.Errorf("%s: %v", question, err)
		}
	}
}

func TestTermLimit(t *testing.T) {
	for terms, refused := range map[int]bool{flow.MaxTerms: false, flow.MaxTerms + 1: true} {
		when := "{any: [" + strings.Repeat("{field: test.passed, op: present}, ", terms) + "]}"
		err := parse(strings.Replace(shipChange(t), "{field: implement.risk, op: eq, value: low}", when, 1)).Err()
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "the rule has 65 terms") {
			t.Errorf("%d terms: %v", terms, err)
		}
	}
}

// An editor works on graphs with errors, so all that it asks for must be there.
func TestHalfFinishedGraph(t *testing.T) {
	g := parse(`
steps:
  a: {kind: agent, report: {risk: {enum: [low]}, n: {type: integer}}, required: [n], next: d}
  d: {kind: decision, rules: [{when: {all: [{field: a.n, op: gt}, {}]}, to: {returnTo: a}}, {}], otherwise: z}
  z: {kind: check}`)
	var fields []string
	for _, f := range g.Upstream(g.Step("d")) {
		fields = append(fields, fmt.Sprint(f.Name, " ", f.Type, " ", f.Optional))
	}
	if want := []string{"a.text string false", "a.risk enum true", "a.n integer false"}; !slices.Equal(fields, want) {
		t.Errorf("upstream: %q", fields)
	}
	want := []string{
		"The first rule that matches wins.",
		"Rule 1. Reads as: If a.n is more than (not set) and (not set) (not set), return to a at most (not set) times; at the limit, go to (not set).",
		"Rule 2. Reads as: If (not set), go to (not set).",
		"Otherwise, go to z.",
	}
	if diff := cmp.Diff(want, g.Outline().Nodes[1].Says); diff != "" {
		t.Error(diff)
	}
}

func TestReadsAsCoversAbsentFields(t *testing.T) {
	when := "{any: [{field: implement.notes, op: absent}, {all: [{field: test.passed, op: eq, value: true}, {field: implement.risk, op: in, value: [low, high]}]}]}"
	g := parse(strings.Replace(shipChange(t), "{field: implement.risk, op: eq, value: low}", when, 1))
	want := `If implement.notes is absent or (test.passed is true and implement.risk is one of "low", "high"), go to done.` +
		" If test.passed or implement.risk is absent, the rule's other fields decide. If implement.notes is absent, the rule matches."
	if got := g.Step("route").Rules[1].ReadsAs(); got != want {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(shipChange(f))
	for _, text := range faultyGraphs(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ToValidUTF8(text, "") != text {
			return
		}
		g := parse(text)
		g.Outline()
		for _, s := range g.Steps {
			g.Upstream(s)
		}
		for _, p := range g.Problems {
			if p.Message == "" || p.Rule != "syntax" && p.Pos.Line == 0 {
				t.Errorf("a problem with no message or place: %+v", p)
			}
		}
		if wf, err := flow.New().Load(sources(text), name); err == nil {
			workflow.Points(wf)
			(&world{responses: []string{"p", low, "1", high, "crash", decide("retry")}}).start(wf.(workflow.Forkable), workflow.Input{MaxSteps: 1000}).Run(t.Context())
		}
	})
}

// chain returns a graph of stages of four steps, each with a rule, a repeat that
// overlaps the one before, a way to the end, and a field from far upstream.
func chain(steps int) string {
	var b strings.Builder
	b.WriteString("version: 1\nstart: a0\nsteps:\n")
	for i := range steps / 4 {
		fmt.Fprintf(&b, `  a%[1]d: {kind: agent, agent: x, prompt: "{props.p}", report: {n: {type: integer}}, next: t%[1]d}
  t%[1]d: {kind: check, command: t, next: d%[1]d, unresolved: g%[1]d}
  d%[1]d:
    kind: decision
    rules:
      - {when: {all: [{field: t%[1]d.passed, op: eq, value: false}, {field: a0.n, op: gt, value: 1}]}, to: {returnTo: a%[1]d, max: 1, atLimit: g%[1]d}}
    otherwise: g%[1]d
  g%[1]d: {kind: gate, question: q, decisions: {go: a%[2]d, back: {returnTo: %[3]s, max: 1, atLimit: end}}}
`, i, i+1, map[bool]string{true: "g0", false: fmt.Sprint("t", i-1)}[i == 0])
	}
	fmt.Fprintf(&b, "  a%d: {kind: end}\n  end: {kind: end}\nprops: {p: {type: string}}\n", steps/4)
	return b.String()
}

// Lint is linear if ns/step stays level as the graph grows.
func BenchmarkLint(b *testing.B) {
	for _, steps := range []int{100, 1000, 8000} {
		b.Run(fmt.Sprint(steps, "-steps"), func(b *testing.B) {
			text := chain(steps)
			for b.Loop() {
				if g := parse(text); g.Problems != nil {
					b.Fatal(g.Problems[0])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/step")
		})
	}
}

func TestLintAllocatesInProportion(t *testing.T) {
	perStep := func(steps int) float64 {
		text := chain(steps)
		return testing.AllocsPerRun(1, func() { parse(text) }) / float64(steps)
	}
	if small, large := perStep(100), perStep(1000); large > small*1.1 {
		t.Errorf("%.0f allocations a step at 100 steps, but %.0f at 1,000", small, large)
	}
}
