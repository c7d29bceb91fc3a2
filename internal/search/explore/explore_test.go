package explore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
)

const workDir = "/somewhere/work"

func load(t testing.TB, sources workflow.Sources, name string) explore.Subject {
	t.Helper()
	w, err := lang.New().Load(sources, name)
	if err != nil {
		t.Fatal(err)
	}
	return explore.Subject{Workflow: w, Files: providers.NewMemoryFiles(workDir, nil)}
}

// document loads a root's text, and components given as name and text in turn.
func document(t testing.TB, root string, components ...string) explore.Subject {
	t.Helper()
	files := fstest.MapFS{"main.md": {Data: []byte(root)}}
	for i := 0; i < len(components); i += 2 {
		files[components[i]+".md"] = &fstest.MapFile{Data: []byte(components[i+1])}
	}
	return load(t, workflow.Sources{FS: files, Search: []string{"."}}, "main.md")
}

func TestAPrintedMisuseBreaksTheSearch(t *testing.T) {
	const (
		ask    = `<Prompt agent="a" as="t" throwOnError>x</Prompt>`
		misuse = `<Parse schema="x" as="v">1</Parse>`
	)
	for _, root := range []string{
		ask + `<File path="none" />` + misuse,
		ask + misuse + `<If condition={v.ok}>y</If>`,
		// Only the misuse tells the two branches apart afterwards.
		`<File path="none" />` + ask + `<If condition={t === "k"}>` + misuse + `</If>` + ask,
		`<File path="none" />` + ask + `<If condition={t !== "k"}>` + misuse + `</If>` + ask,
	} {
		if search(t, document(t, root), explore.Options{}).Broken() == nil {
			t.Errorf("%s passes for a sound document", root)
		}
	}
}

const planningFolder = "../../../workflows/adversarial-planning"

func planning(t testing.TB, name string, edits ...string) explore.Subject {
	t.Helper()
	return edited(t, planningFolder, name, edits...)
}

// edited loads a document from a folder, with edits given as file, old text and
// new text in turn.
func edited(t testing.TB, folder, name string, edits ...string) explore.Subject {
	t.Helper()
	tree := source.NewTree(folder)
	for i := 0; i < len(edits); i += 3 {
		file, err := source.Read(tree, edits[i])
		if err != nil || !strings.Contains(file.Text, edits[i+1]) {
			t.Fatalf("%s does not hold %q: %v", edits[i], edits[i+1], err)
		}
		tree = tree.With(edits[i], strings.Replace(file.Text, edits[i+1], edits[i+2], 1))
	}
	return load(t, workflow.Sources{FS: tree, Search: []string{"../../standins", "."}}, name) // the public documents need theirs
}

func search(t testing.TB, subject explore.Subject, options explore.Options, invariants ...string) *explore.Result {
	t.Helper()
	for i, text := range invariants {
		name := fmt.Sprint("invariant-", i)
		check, err := check.Invariant(text, source.Pos{File: name})
		if err != nil {
			t.Fatal(err)
		}
		options.Invariants = append(options.Invariants, explore.Invariant{Name: name, Check: check})
	}
	r, err := explore.Search(t.Context(), subject, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var valid = explore.Options{Classes: sample.Valid}

// ask prompts the agent a and binds its reply as v, parsed with these properties.
func ask(properties string) string {
	var names []string
	for _, field := range strings.Split(properties, ";") {
		name, _, _ := strings.Cut(field, ":")
		names = append(names, `"`+strings.TrimSpace(name)+`"`)
	}
	return fmt.Sprintf(`<Prompt agent="a" as="r" throwOnError>Go.</Prompt>
<Parse as="v" schema={{type: "object", additionalProperties: false, required: [%s], properties: {%s}}}>{r}</Parse>
`, strings.Join(names, ", "), strings.ReplaceAll(properties, ";", ","))
}

func act(condition string) string {
	return `<If condition={` + condition + `}><Prompt agent="b" as="done">Act.</Prompt></If>`
}

func TestPlanningPaths(t *testing.T) {
	for level, want := range map[sample.Level]string{sample.Valid: "156", sample.Repair: "6669061"} {
		r := search(t, planning(t, "Planning.md"), explore.Options{Classes: level})
		if r.Paths.String() != want || !r.Complete() {
			t.Errorf("%s: %v paths, gaps %v; want %s and none", level, r.Paths, r.Gaps, want)
		}
		if most := map[sample.Level]int{sample.Valid: 20, sample.Repair: 40}[level]; r.FewestTurns != 3 || r.MostTurns != most {
			t.Errorf("%s: %d to %d turns, want 3 to %d", level, r.FewestTurns, r.MostTurns, most)
		}
		if untaken := len(r.Untaken) > 0; untaken != (level == sample.Valid) {
			t.Errorf("%s: untaken %v; only valid replies leave the repairs untaken", level, r.Untaken)
		}
	}
}

func TestStatesGrowWithRoundsAndNotWithPaths(t *testing.T) {
	options := explore.Options{Classes: sample.Repair}
	five := search(t, planning(t, "Planning.md"), options)
	fifty := search(t, planning(t, "Planning.md", "Planning.md", "max={5}", "max={50}"), options)
	if !fifty.Complete() || fifty.States > 11*five.States {
		t.Errorf("%d states for 5 rounds, %d for 50; gaps %v", five.States, fifty.States, fifty.Gaps)
	}
}

func TestEitherGateOperandIsNeeded(t *testing.T) {
	const gate = "planning.decision.proceed && planning.verdictPassed"
	invariants := []string{
		"!entered('Implementation') || returned('Planning').verdictPassed",
		"!entered('Implementation') || returned('Planning').decision.proceed",
	}
	for condition, want := range map[string]struct {
		statuses [2]explore.Status
		turns    int
	}{
		gate:                        {[2]explore.Status{explore.Holds, explore.Holds}, 0},
		"planning.decision.proceed": {[2]explore.Status{explore.Violated, explore.Holds}, 23},
		"planning.verdictPassed":    {[2]explore.Status{explore.Holds, explore.Violated}, 6},
	} {
		r := search(t, planning(t, "start.md", "start.md", gate, condition), valid, invariants...)
		for i, v := range r.Verdicts {
			if v.Status != want.statuses[i] {
				t.Errorf("gate %s: %s is %s, want %s", condition, v.Check, v.Status, want.statuses[i])
			} else if v.Status == explore.Violated && len(v.Counterexample.Trace().Turns()) != want.turns {
				t.Errorf("gate %s: the counterexample has %d turns, want %d", condition, len(v.Counterexample.Trace().Turns()), want.turns)
			}
		}
	}
}

// Each workflow can reach b, but only for a value that its own text names.
func TestClassesComeFromTheDocuments(t *testing.T) {
	const relay = "---\nprops:\n  x: {}\nreturns:\n  y: {}\n---\n<Return value={{y: props.x}} />"
	const score, text = `score: {type: "number"}`, `s: {type: "string"}`
	for name, root := range map[string]string{
		"a range":          ask(score) + act("v.score > 0.7 && v.score < 0.75"),
		"a bound":          ask(`n: {type: "integer", minimum: 0, multipleOf: 5}`) + act("v.n > 11 && v.n <= 15"),
		"a small integer":  ask(`n: {type: "integer", minimum: 1, maximum: 9}`) + act("v.n * v.n === 49"),
		"a string":         ask(text) + act(`v.s === "ship"`),
		"an empty string":  ask(text) + act(`!v.s`),
		"a list of words":  ask(text) + act(`["x", "y"].includes(v.s)`),
		"a length":         ask(`l: {type: "array", items: {type: "string"}}`) + act(`v.l.length >= 3`),
		"a short list":     ask(`l: {type: "array", maxItems: 3, items: {type: "boolean"}}`) + act(`v.l.filter(x => x).length === 2 && !v.l[1]`),
		"a nested enum":    ask(`o: {type: "object", properties: {e: {enum: ["p", "q", "r"]}}}`) + act(`v.o.e === "r"`),
		"an absent field":  ask(`o: {type: "object", properties: {s: {type: "string"}}}`) + act(`v.o.s === undefined`),
		"a null":           ask(`s: {type: ["string", "null"]}`) + act(`v.s === null`),
		"a union":          ask(`u: {anyOf: [{type: "string"}, {type: "number"}]}`) + act(`v.u === 4`),
		"a spread":         ask(score) + `<Let as="w" value={{...v, k: 1}} />` + act("w.score === 41"),
		"a ternary":        ask(score) + `<Let as="w" value={v.score >= 9 ? "high" : "low"} />` + act(`w === "high"`),
		"a component":      ask(score) + `<Relay x={v} as="w" />` + act("w.y.score < -3"),
		"an eval block":    ask(score+";"+text) + "```js eval\nconst w = {n: v.score, s: v.s.toUpperCase()};\n```\n" + act("w.n === 12"),
		"a function":       ask(`b: {type: "boolean"}`) + "```js eval\nfunction not(x) { return !x; }\n```\n" + act("not(v.b)"),
		"a bound constant": ask(score) + `<Let as="limit" value={6 * 7} />` + act("v.score === limit"),
		"a command":        "```sh exec as=\"c\"\nexit 0\n```\n" + act("c.exitCode === 7"),
		"an answer":        `<Elicit as="v" schema={{type: "object", properties: {n: {type: "integer"}}}}>How many?</Elicit>` + act("v.n === 3"),
		"a rebound reply": `<Prompt agent="a" as="r">Go.</Prompt><Let as="t" select="code">{r}</Let><Relay x={t.trim()} as="w" />` +
			`<Parse as="v" schema={{type: "object", properties: {n: {type: "integer"}}}}>{w.y}</Parse>` + act("v.n === 3"),
	} {
		r := search(t, document(t, root, "Relay", relay), valid, "count('b') === 0")
		if v := r.Verdicts[0]; v.Status != explore.Violated || !r.Complete() {
			t.Errorf("%s: the invariant is %s, gaps %v, outcomes %v; want a violation and no gap", name, v.Status, r.Gaps, r.Outcomes)
		}
	}
}

const free = "<Prompt agent=\"a\" as=\"r\">Go.</Prompt>\n\n"

func TestABoundHoldsWhateverIsComputedFromAReply(t *testing.T) {
	const strict = "---\nprops:\n  x: {type: string, pattern: '^ok'}\n---\n"
	for name, root := range map[string]string{
		"a search":         free + act(`r.includes("ship") && r.includes("now")`),
		"an equality":      free + act(`r === "yes"`),
		"a regexp":         free + act(`/ship/.test(r)`),
		"quoted text":      free + `<Let as="t">It said {r}</Let>` + act(`t.length > 99`),
		"two replies":      free + `<Prompt agent="a" as="q">Again.</Prompt>` + act(`r === q`),
		"two numbers":      ask(`m: {type: "number"}; n: {type: "number"}`) + act(`v.m > v.n`),
		"arithmetic":       ask(`n: {type: "number"}`) + act(`v.n * 2 > 9`),
		"a prop's pattern": free + `<Strict x={r} />` + act("true"),
		"a file":           free + `<File path="f">{r}</File><File path="f" as="t" />` + act(`t.includes("x")`),
		"JSON.parse":       free + act(`JSON.parse(r).ok`),
		"a spliced reply":  free + `<Parse as="v" schema={{type: "string"}}>"{r}"</Parse>` + act(`v === "x"`),
	} {
		r := search(t, document(t, root, "Strict", strict), explore.Options{}, "count('b') <= 1", "count('b') === 0")
		if bound, never := r.Verdicts[0], r.Verdicts[1]; bound.Status != explore.Holds || never.Status != explore.Violated {
			t.Errorf("%s: the bound is %s (%s), and that b never acts is %s (%s)", name, bound.Status, bound.Reason, never.Status, never.Reason)
		}
	}
}

func TestWhatARunCannotGoOnWithoutIsAGap(t *testing.T) {
	for name, root := range map[string]string{
		"an agent's name": free + `<Prompt agent={r} as="q">Go.</Prompt>`,
		"a loop's bound":  ask(`n: {type: "integer", minimum: 1}`) + `<Loop max={v.n}><Prompt agent="b" as="q">Go.</Prompt></Loop>`,
		"a fan-out":       ask(`l: {type: "array", items: {type: "string"}}`) + `<Each in={v.l} let="x"><Prompt agent="b" as="q">{x}</Prompt></Each>`,
		"hidden state":    "```js eval\nconst log = [];\n```\n" + `<Prompt agent="a" as="r">Go.</Prompt><Let as="n" value={log.push(r)} />` + act(`log[0].length > 99`),
		"a prop's file":   "---\nprops:\n  name: {type: string, default: a.txt}\n---\n" + free + `<File path={props.name} as="t" />`,
	} {
		r := search(t, document(t, root), explore.Options{}, "count('a') < 9")
		if r.Complete() || r.Verdicts[0].Status != explore.Unknown {
			t.Errorf("%s: gaps %v and the invariant %s; want a gap and no verdict", name, r.Gaps, r.Verdicts[0].Status)
		} else if pos := r.Gaps[0].Pos; pos.File != "main.md" || pos.Line < 3 {
			t.Errorf("%s: the gap is at %s, which is not where the value is used", name, pos)
		}
	}
}

func TestAGateOnAWordOpensForNothingElse(t *testing.T) {
	for gate, want := range map[string]explore.Status{`r === "YES"`: explore.Holds, `r.includes("YES")`: explore.Violated, `r !== "NO"`: explore.Violated} {
		if v := search(t, document(t, `<Prompt agent="a" as="r" throwOnError>Go.</Prompt>`+act(gate)), explore.Options{}, "count('b') === 0 || said('a') === 'YES'").Verdicts[0]; v.Status != want {
			t.Errorf("%s: %s (%s), want %s", gate, v.Status, v.Reason, want)
		}
	}
}

func TestWordingLeavesOutWhatIsQuoted(t *testing.T) {
	root := ask(`s: {type: "string"}; n: {type: "number"}`) + `<Let as="label" value={v.n > 3 ? "HIGH" : "low"} /><Prompt agent="b" as="q">{r} {v.s} {label}</Prompt>`
	for invariant, want := range map[string]explore.Status{
		"!turn?.prompt.includes('SECRET')":  explore.Violated,
		"!turn?.wording.includes('SECRET')": explore.Holds,
		"!turn?.wording.includes('HIGH')":   explore.Violated,
	} {
		if v := search(t, document(t, root), explore.Options{}, invariant).Verdicts[0]; v.Status != want {
			t.Errorf("%s: %s (%s), want %s", invariant, v.Status, v.Reason, want)
		}
	}
}

func TestFieldsThatNothingReadsOnlyMultiplyThePaths(t *testing.T) {
	var fields []string
	for i := range 40 {
		fields = append(fields, fmt.Sprintf(`f%d: {type: "boolean"}`, i))
	}
	if r := search(t, document(t, ask(strings.Join(fields, ";"))+act("v.f7")), valid); r.Paths.Int64() != 1<<40 || r.States != 2 || r.UpperBound {
		t.Errorf("%v paths through %d states, upper bound %v; want exactly 2⁴⁰ through 2", r.Paths, r.States, r.UpperBound)
	}
}

func TestLimitsLeaveTheSearchIncomplete(t *testing.T) {
	for name, c := range map[string]struct {
		root   string
		budget int
		want   string
	}{
		"a million turns":  {`<Loop max={1000000}><Prompt agent="a" as="r">Go.</Prompt></Loop>`, 0, "too long to search"},
		"a growing output": {`<Loop max={1000000}><Prompt agent="a" as="r">Go.</Prompt>` + strings.Repeat("text ", 999) + `</Loop>`, 0, "too long to search"},
		"endless outcomes": {`<Loop max={4}>` + ask(`e: {enum: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]}`) + `<Loop max={v.e}>x</Loop>.</Loop>`, 0, "different outcomes"},
		"a small budget":   {`<Loop max={99}><Prompt agent="a" as="r">Go.</Prompt></Loop>`, 20, "budget of 20 transitions"},
	} {
		options := explore.Options{Classes: sample.Valid, Budget: explore.Budget{Transitions: c.budget}}
		r := search(t, document(t, c.root), options, "count('a') >= 0")
		if r.Complete() || !strings.Contains(r.Gaps[0].Reason, c.want) || r.Gaps[0].Pos.Line != 1 || r.Verdicts[0].Status != explore.Unknown {
			t.Errorf("%s: gaps %v and the invariant %s; want %q and no verdict", name, r.Gaps, r.Verdicts[0].Status, c.want)
		}
	}
}

func TestALongOutputDoesNotStopTheSearch(t *testing.T) {
	prose := strings.Repeat("text ", 200)
	r := search(t, document(t, `<Agent name="a">`+strings.Repeat(prose+`<Prompt throwOnError>Go.</Prompt>`, 500)+`</Agent>`), explore.Options{}, "count('a') <= 500")
	if !r.Complete() || r.Paths.String() != "501" || strings.Count(r.Outcomes[0].Summary, "text") != 200*500 {
		t.Errorf("%v paths, and the gaps %v", r.Paths, r.Gaps)
	}
}

func TestOutputThatIsSetAsideChangesNoOutcome(t *testing.T) {
	const pause = `<Prompt agent="b" as="r" throwOnError>Go.</Prompt>`
	flag, prose := ask(`ok: {type: "boolean"}`), strings.Repeat("text ", 60)
	for _, root := range []string{
		strings.Repeat(flag+prose+`<If condition={v.ok}>yes<Else>no!</Else></If>`+pause, 3),
		strings.Repeat(flag+prose+`<If condition={v.ok}>`+pause+`</If>`+prose, 3),
		`a{"b"}` + flag + ` {v.ok} c ` + pause + ` d {r} ` + pause + act(`v.ok`) + `e`,
		`a <Loop max={2}>b <Let as="x">c ` + pause + ` d</Let> e {x} ` + pause + `</Loop> f`,
		`a <Agent name="x">b ` + flag + ` c <If condition={v.ok}><PrintErrors><Parse schema={{}} as="p">{</Parse></PrintErrors></If>` + pause + `</Agent> d`,
		`a <Agent name="x">b ` + flag + ` <Session name="s">c {v.ok} ` + pause + `</Session> d ` + pause + `</Agent> e`,
		`a <Agent name="x" as="t">b ` + pause + `</Agent> <PrintErrors><Agent name="x">c ` + pause + ` d</Agent></PrintErrors> {t}`,
		`a <TempDir><Agent name="x">b ` + pause + ` c</Agent></TempDir> <Output><Agent name="x">d ` + pause + `</Agent></Output>`,
	} {
		outcomes := func(invariant string) (all []string, states int) {
			r := search(t, document(t, root), explore.Options{}, invariant)
			for _, o := range r.Outcomes {
				all = append(all, fmt.Sprint(o.Status, o.Summary, o.Paths))
			}
			return all, r.States
		}
		want, most := outcomes("!done || output !== 'x'") // which keeps the output whole
		if got, states := outcomes("!done || count('a') < 9"); !slices.Equal(got, want) || states > most {
			t.Errorf("%s\ngot  %q in %d states\nwant %q in %d", root, got, states, want, most)
		}
	}
}

func TestABugThatNeedsSeveralRoundsInARow(t *testing.T) {
	root := `<Let as="seen" value={[]} /><Loop max={9}>` + ask(`e: {enum: ["x", "y", "z"]}`) +
		`<Let as="seen" value={[...seen, v.e].slice(-4)} />` + act(`seen.join("") === "zyzx"`) + `</Loop>`
	r := search(t, document(t, root), valid, "count('b') === 0")
	v := r.Verdicts[0]
	if v.Status != explore.Violated || r.Paths.String() != "19683" {
		t.Fatalf("the invariant is %s on %v paths, gaps %v", v.Status, r.Paths, r.Gaps)
	}
	var said []string
	for _, response := range v.Counterexample.Path.Responses {
		said = append(said, response.Text)
	}
	if got := strings.Join(said, " "); got != `{"e":"z"} {"e":"y"} {"e":"z"} {"e":"x"} B reply 1.` {
		t.Errorf("the counterexample is %s", got)
	}
}

func TestVerdicts(t *testing.T) {
	root := ask(`ok: {type: "boolean"}; n: {type: "number"}; s: {type: "string"}`) +
		`<If condition={v.ok}><Step /><Prompt agent="b" session="x" as="q">Act on {v.s}</Prompt></If>`
	for invariant, want := range map[string]string{
		"!entered('Step') || said('a').ok":                         "holds ",
		"turn?.agent !== 'b' || turn.prompt.includes(said('a').s)": "holds ",
		"!entered('Step') || said('a').n !== 17":                   "violated",
		"!entered('Step') || said('a').s.length < 9":               "violated",
		"!done || count('b') === 1":                                "violated",
		"said('a').ok || true":                                     "error Cannot read properties of null",
		"!entered('Step') || !/x/.test(said('a').s)":               "violated",
		"!entered('Stepp')":                                        "vacuous no path enters Stepp",
		"count('c') === 0":                                         "vacuous no path has a turn of c",
		"count('b/y') === 0":                                       "vacuous no path has a turn of b/y",
		"turn?.session !== 'y'":                                    "vacuous no path has a turn in the session y",
		"!entered('Step') || said('a').ok !== 'true'":              "error ok can never be \"true\"",
		"!entered('Step') || said('a').okay !== false":             "vacuous no reply of a on any path has the field okay",
		"answer?.proceed !== false":                                "vacuous no path has an answer from the person",
		"count('a') < 2 || said('a').ok":                           "vacuous no path reaches the case that it guards",
		"!(count('b') > 1 && entered('Step'))":                     "vacuous no path reaches the case that it guards",
	} {
		v := search(t, document(t, root, "Step", "step"), explore.Options{}, invariant).Verdicts[0]
		if got := string(v.Status) + " " + v.Reason; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", invariant, got, want)
		}
	}
}

func TestAStaleReplyIsNotTheLatest(t *testing.T) {
	const root = `<Prompt agent="a" as="first">Go.</Prompt><Prompt agent="a" as="second">Again.</Prompt><Prompt agent="b" as="q">{%s}</Prompt>`
	for quoted, want := range map[string]explore.Status{"second": explore.Holds, "first": explore.Violated} {
		r := search(t, document(t, fmt.Sprintf(root, quoted)), valid, "turn?.agent !== 'b' || turn.prompt.includes(said('a'))")
		if got := r.Verdicts[0].Status; got != want {
			t.Errorf("quoting the %s reply: %s, want %s", quoted, got, want)
		}
	}
}

func TestAuthorityIsCheckedOnEveryPath(t *testing.T) {
	root := ask(`ok: {type: "boolean"}`) + `<If condition={!v.ok}><Prompt agent="b" as="q">Look in ` + workDir + `.</Prompt></If>`
	v := search(t, document(t, root), explore.Options{Authority: authority.New(workDir)}).Verdicts[0]
	if v.Name != explore.Authority || v.Status != explore.Violated || len(v.Counterexample.Path.Responses) != 1 {
		t.Errorf("got %+v, want a violation of authority after one reply", v)
	}
}

func TestCompare(t *testing.T) {
	const base = `<Loop max={2}>%s<Prompt agent="b" as="q">{shown}</Prompt></Loop><Output>Done.</Output>`
	round := ask(`s: {type: "string"}; t: {type: "string"}; m: {type: "number"}; n: {type: "number"}; ok: {type: "boolean"}`)
	stale := `<Let as="shown" value={typeof shown === "undefined" ? v.%[1]s : shown} />`
	show := func(expression string) string { return `<Let as="shown" value={` + expression + `} />` }
	for name, c := range map[string]struct {
		original, edited string
		differs          bool
	}{
		"the same in other words": {show("v.ok && v.n > 3"), show("!(v.n <= 3 || !v.ok)"), false},
		"another text":            {show("v.s"), show("v.t"), true},
		"another number":          {show("v.m"), show("v.n"), true},
		"an earlier turn's text":  {show("v.s"), fmt.Sprintf(stale, "s"), true},
		"an earlier number":       {show("v.n"), fmt.Sprintf(stale, "n"), true},
		"a constant of the edit":  {show("v.ok"), show("v.ok && v.n !== 77"), true},
		"a text that is trimmed":  {show("v.s"), `<Let as="shown">{v.s}</Let>`, true},
		"a reply that is trimmed": {`<Prompt as="r">Go</Prompt>` + show("r"), `<Prompt as="r">Go</Prompt><Let as="shown">{r}</Let>`, true},
		"a trim that goes further": {
			`<Let as="end">{v.s}</Let>` + show("`Hi ${end}`"), `<Let as="shown">Hi {v.s}</Let>`, true,
		},
	} {
		original := document(t, fmt.Sprintf(base, round+c.original))
		edited := document(t, fmt.Sprintf(base, round+c.edited))
		got, err := explore.Compare(t.Context(), original, edited.Workflow, explore.Options{}, true)
		if err != nil {
			t.Fatal(err)
		}
		if got.Differs != c.differs || len(got.Gaps) > 0 || c.differs && got.Witness == nil {
			t.Errorf("%s: got %+v, witness %+v; want differs %v", name, got, got.Witness, c.differs)
		}
	}
}

func TestCompareTellsApartTheSizesOfOneReplysFields(t *testing.T) {
	const list = `{type: "array", items: {type: "string"}}`
	for kind, use := range map[string]string{
		list:               `<Prompt><Each in={picked} let="item">*</Each></Prompt>`,
		`{type: "string"}`: `<Let as="size" value={picked.length} /><Prompt>{size}</Prompt>`,
	} {
		version := func(field string) explore.Subject {
			return document(t, ask("a: "+kind+"; b: "+kind)+`<Let as="picked" value={v.`+field+`} />`+use+`<Output>Done.</Output>`)
		}
		got, err := explore.Compare(t.Context(), version("a"), version("b").Workflow, explore.Options{}, false)
		if err != nil {
			t.Fatal(err)
		}
		if !got.Differs {
			t.Errorf("two fields of %s pass for one, with gaps %v", kind, got.Gaps)
		}
	}
}

func TestTourReachesEveryBranch(t *testing.T) {
	subject := planning(t, "Planning.md")
	subject.Props, _ = explore.InventProps(subject.Workflow.Props(), nil)
	reached := map[workflow.Point]bool{}
	tour := search(t, subject, explore.Options{Tour: true}).Tour
	for _, path := range tour {
		for _, point := range run(t, subject, scripted(path.Responses)).points {
			reached[point] = true
		}
	}
	for _, point := range workflow.Points(subject.Workflow) {
		if !reached[point] {
			t.Errorf("none of the %d paths reaches %s: %s", len(tour), point.Pos, point.Label)
		}
	}
}

func TestAnUnknownExitCodeHasAStandIn(t *testing.T) {
	t.Parallel()
	for _, outcome := range search(t, document(t, "```sh exec\nmake\n```\n"), valid).Outcomes {
		if outcome.Failure != nil && outcome.Summary != "Command failed (exit N)" {
			t.Errorf("the failure is %q", outcome.Summary)
		}
	}
}
