package mutants_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// unpack writes an archive's files to a new folder.
func unpack(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func open(t testing.TB, dir string, workers int) *mutants.Lab {
	t.Helper()
	p, err := project.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	s, err := suite.Load(p, lang.New())
	if err != nil {
		t.Fatal(err)
	}
	lab, err := mutants.NewLab(t.Context(), s, suite.Options{}, workers)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func run(t testing.TB, dir string, workers int, options mutants.Options) *mutants.Report {
	t.Helper()
	report, err := open(t, dir, workers).Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const flag = `schema={{type: "object", properties: {ok: {type: "boolean"}}, required: ["ok"]}}`

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		name, doc, test string
		// mutant is an operator, and the start of its change.
		operator, change string
		want             mutants.Outcome
		note             string
	}{
		{
			"a focused check catches", `<Prompt>Do {props.a}.</Prompt>`, "reply -when 'Do same.' codex Done\nrun doc.md\nturns codex",
			"drop-value", "{props.a}", mutants.Caught, "",
		},
		{
			"reached and unnoticed", `<Prompt>Do {props.a}.</Prompt>`, "reply codex Done\nrun doc.md\nturns codex",
			"drop-value", "{props.a}", mutants.Missed, "tests reach it",
		},
		{
			"only the final text differs", `<Prompt as="r">Do.</Prompt><Output>Got {r}.</Output>`, "reply codex Done\nrun doc.md\nturns codex",
			"drop-value", "{r}", mutants.Missed, "tests reach it",
		},
		{
			"in a branch that no test takes", `<Elicit ` + flag + ` as="v">Go?</Elicit><Output><If condition={v.ok}>Did {props.a}.</If></Output>`,
			"answer '{\"ok\":false}'\nrun doc.md\nturns", "drop-value", "{props.a}", mutants.Missed, "no test reaches it",
		},
		{
			"in a branch that no path takes", `<Output><If condition={1 > 2}>Did {props.a}.</If></Output>`, "run doc.md\nturns",
			"drop-value", "{props.a}", mutants.Missed, "no path of the search reaches it",
		},
		{
			"in a list that is always empty", `<Output><Each in={[]} let="item">{item}.</Each></Output>`, "run doc.md\nturns",
			"drop-value", "{item}", mutants.Missed, "no path of the search reaches it",
		},
		{
			"no path differs", `<Loop max={2}><Prompt>Do.</Prompt><Break /></Loop>`, "reply codex Done\nrun doc.md\nturns codex",
			"move-bound", "2  ->  3", mutants.Equivalent, "no path",
		},
		{
			"props that happen to be equal", `<Part text={props.a} />`, "reply -when same codex Done\nrun doc.md\nturns codex",
			"wrong-prop", "text={props.a}  ->  text={props.b}", mutants.Missed, "tests reach it",
		},
		{
			"replies that happen to be equal", `<Prompt as="x">One.</Prompt><Prompt as="y">Two.</Prompt><Part text={x} />`,
			"reply -times 2 codex Same\nreply -when Same codex Done\nrun doc.md\nturns -times 3 codex",
			"wrong-prop", "text={x}  ->  text={y}", mutants.Missed, "tests reach it",
		},
		{
			"a reply that no test ends in white space", `<Prompt as="x">One.</Prompt><Let as="y">{x}</Let><Part text={y} />`,
			"reply codex One\nreply -when One codex Done\nrun doc.md\nturns -times 2 codex",
			"wrong-prop", "text={y}  ->  text={x}", mutants.Missed, "tests reach it",
		},
		{
			"a prop that happens to equal a literal", `<Part text="same" />`, "reply -when same codex Done\nrun doc.md b=other\nturns codex",
			"wrong-prop", `text="same"  ->  text={props.a}`, mutants.Missed, "tests reach it",
		},
		{
			"a prop that every scenario sets alike", `<Output><If condition={props.a !== "other"}>Did.</If></Output>`, "run doc.md\nstdout Did",
			"force-branch", `props.a !== "other"  ->  true`, mutants.Missed, "tests reach it",
		},
		{
			"files that no scenario has", `<Glob include={["docs/**/*.{md,txt}"]} as="found" /><Prompt>Read {found}.</Prompt>`, "reply codex Done\nrun doc.md\nturns codex",
			"drop-value", "{found}", mutants.Missed, "tests reach it",
		},
		{
			"an incomplete search", `<Prompt as="r">Do.</Prompt><Output><If condition={r.split("").reverse().join("") !== r + "!"}>No.</If></Output>`,
			"reply codex No\nrun doc.md\nstdout No", "force-branch", `r.split("").reverse().join("") !== r + "!"  ->  true`, mutants.Missed, "incomplete",
		},
		{
			"an unbound name", `<Elicit ` + flag + ` as="v">Go?</Elicit><Output><If condition={v.ok}>Did.</If></Output>`,
			"answer '{\"ok\":true}'\nrun doc.md\nstdout Did", "drop-question", "", mutants.Unviable, "v is not defined",
		},
		{
			"a runaway", `<Loop max={1000000}><Break /></Loop>`, "run doc.md\nturns", "remove-break", "", mutants.Timeout, "steps",
		},
		{
			"a printed schema cannot catch its loosening",
			`<Let as="s">{"type":"object","properties":{"ok":{"type":"boolean"}}}</Let><Prompt as="r">{s}</Prompt><Parse schema={s} as="v">{r}</Parse>`,
			"reply -when boolean codex '{}'\nrun doc.md\nturns codex", "loosen-schema", "ok must be boolean", mutants.Missed, "tests reach it",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := unpack(t, "-- doc.md --\n---\nprops: {a: {type: string, default: same}, b: {type: string, default: same}}\n---\n"+c.doc+
				"\n-- Part.md --\n---\nprops: {text: {type: string}}\n---\n<Prompt>{props.text}</Prompt>\n-- only.txtar --\n"+c.test+"\n")
			report := run(t, dir, 0, mutants.Options{Keep: func(m *mutants.Mutant) bool {
				return m.File == "doc.md" && m.Operator == c.operator && strings.HasPrefix(m.Change(), c.change)
			}})
			if len(report.Mutants) != 1 {
				t.Fatalf("%d mutants match", len(report.Mutants))
			}
			if m := report.Mutants[0]; m.Outcome != c.want || !strings.Contains(m.Note, c.note) {
				t.Errorf("it is %s (%s), want %s (%s)", m.Outcome, m.Note, c.want, c.note)
			}
		})
	}
}

func TestAGoldenSettlesOnlyARewording(t *testing.T) {
	const script = "reply codex Done\nrun doc.md a=this\ngolden\n"
	dir := unpack(t, "-- rehearse.yaml --\nversion: 1\n-- doc.md --\n---\nprops: {a: {type: string}}\n---\n<Prompt>Do {props.a} now.</Prompt>\n"+
		"-- testdata/scripts/one.txtar --\n"+script+"-- testdata/scripts/two.txtar --\n"+script)
	if _, err := open(t, dir, 1).Suite.Run(t.Context(), suite.Options{Update: true}); err != nil {
		t.Fatal(err)
	}
	type trial struct {
		Catches    int
		GoldenOnly bool
	}
	got := map[string]trial{}
	chosen := func(m *mutants.Mutant) bool { return m.Operator == "reword" || m.Operator == "drop-value" }
	for _, m := range run(t, dir, 1, mutants.Options{Keep: chosen}).Mutants {
		got[m.Operator] = trial{len(m.CaughtBy), m.GoldenOnly}
	}
	if diff := cmp.Diff(map[string]trial{"reword": {1, false}, "drop-value": {2, true}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRedBaselineHasNoScore(t *testing.T) {
	dir := unpack(t, "-- doc.md --\n<Prompt>Do.</Prompt>\n-- only.txtar --\nrun doc.md\nturns\n")
	if _, err := open(t, dir, 0).Run(t.Context(), mutants.Options{}); !errors.Is(err, mutants.ErrRed) {
		t.Errorf("got %v, want ErrRed", err)
	}
}

// review has a suite and no scenario, and a document and a graph that nothing calls.
const review = `
-- review.test.md --
<Test name="approval ends it"><Answers><Answer value={{ok: true}} /><Review topic="cats" as="r" /></Answers>
<AssertStringIncludes actual={r} expected="cats" /></Test>
-- Review.md --
---
props: {topic: {type: string}}
required: [topic]
---
<Loop max={3}>
  <Elicit ` + flag + ` as="v">Is {props.topic} fine?</Elicit>
  <If condition={v.ok}><Break /></If>
</Loop>
<Output>Reviewed {props.topic}.</Output>
-- retry.flow.yaml --
version: 1
start: test
steps:
  test: {kind: check, command: make, next: route}
  route:
    kind: decision
    rules: [{when: {field: test.passed, op: eq, value: true}, to: done}]
    otherwise: {returnTo: test, max: 2, atLimit: done}
  done: {kind: end}
-- Alone.md --
<Session name="s"><Prompt as="r" throwOnError>First.</Prompt><Prompt>Then {r}.</Prompt></Session>
`

func TestSuggestionsCloseEveryGap(t *testing.T) {
	dir := unpack(t, review)
	before := run(t, dir, 1, mutants.Options{Suggest: true})
	if before.Caught == 0 || before.Missed == 0 || len(before.Suggestions) >= before.Missed {
		t.Fatalf("%d caught, %d missed, %d suggestions", before.Caught, before.Missed, len(before.Suggestions))
	}
	if diff := cmp.Diff(before.Suggestions, run(t, dir, 8, mutants.Options{Suggest: true}).Suggestions); diff != "" {
		t.Errorf("one worker against eight: %s", diff)
	}
	if !slices.ContainsFunc(before.Suggestions, func(s *mutants.Scenario) bool { return strings.Contains(string(s.Text), "\ngolden -f ") }) {
		t.Error("no suggestion carries a trace, though only that shows the graph's routes")
	}
	responses := map[string]int{}
	for _, s := range before.Suggestions {
		if err := os.WriteFile(filepath.Join(dir, s.Name+".txtar"), s.Text, 0o600); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(s.Text)) {
			if strings.HasPrefix(line, "answer -times 3") {
				responses[s.Name] += 3
			} else if strings.HasPrefix(line, "answer") {
				responses[s.Name]++
			}
		}
	}
	after := run(t, dir, 0, mutants.Options{Thorough: true})
	for i, m := range before.Mutants {
		if m.Outcome != mutants.Missed {
			continue
		}
		if now := after.Mutants[i]; !slices.ContainsFunc(now.CaughtBy, func(c mutants.Catch) bool { return c.Test == m.Suggestion }) {
			t.Errorf("%s is %s, and not caught by its suggestion %q", m.Name(), now.Outcome, m.Suggestion)
		}
		// A bound of 4 shows only after three refusals; the topic, in the first question.
		if want, ok := map[string]int{"3  ->  4": 3, "{props.topic} is gone": 1}[m.Change()]; ok && responses[m.Suggestion] != want {
			t.Errorf("%s is caught by %d answers, want %d", m.Name(), responses[m.Suggestion], want)
		}
	}
}

const repository = "../../.."

func TestOurWorkflowsMissNothing(t *testing.T) {
	report := run(t, repository, 0, mutants.Options{})
	counts := map[string]int{}
	for _, m := range report.Mutants {
		counts[filepath.Base(filepath.Dir(m.File))]++
		if m.Outcome == mutants.Missed || m.Outcome == mutants.Ignored {
			t.Errorf("%s is %s: %s", m.Name(), m.Outcome, m.Note)
		}
	}
	if counts["adversarial-planning"] < 200 || counts["ship-change"] == 0 {
		t.Errorf("too few mutants: %v", counts)
	}
}

func TestFastRunAgreesWithThoroughOne(t *testing.T) {
	some := func(m *mutants.Mutant) bool { return m.Index%4 == 0 } // a thorough run is slow
	describe := func(workers int, thorough bool) (verdicts []string, catches [][]mutants.Catch) {
		for _, m := range run(t, repository, workers, mutants.Options{Thorough: thorough, Keep: some}).Mutants {
			verdict := m.Name() + " " + string(m.Outcome)
			if m.GoldenOnly {
				verdict += " by a golden alone"
			}
			verdicts, catches = append(verdicts, verdict), append(catches, m.CaughtBy)
		}
		return verdicts, catches
	}
	one, byOne := describe(1, false)
	eight, byEight := describe(8, false)
	thorough, byAll := describe(0, true)
	if diff := cmp.Diff(one, eight) + cmp.Diff(byOne, byEight); diff != "" {
		t.Errorf("one worker against eight: %s", diff)
	}
	if diff := cmp.Diff(thorough, one); diff != "" {
		t.Fatalf("thorough against fast: %s", diff)
	}
	for i := range one {
		if len(byOne[i]) > len(byAll[i]) || !slices.Equal(byOne[i], byAll[i][:len(byOne[i])]) {
			t.Errorf("%s: %v does not start %v", one[i], byOne[i], byAll[i])
		}
	}
}
