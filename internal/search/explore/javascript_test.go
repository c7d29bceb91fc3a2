package explore_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

const (
	findings = `l: {type: "array", items: {type: "object", required: ["hard", "n"], properties: {hard: {type: "boolean"}, n: {type: "number"}, s: {type: "string"}}}}`
	sentence = `s: {type: "string"}`
	command  = "```sh exec as=\"c\"\nmake\n```\n"
)

func script(code string) string { return "```js eval\n" + code + "\n```\n" }

func TestOrdinaryJavaScriptIsSearchedCompletely(t *testing.T) {
	t.Parallel()
	const tags, score = `l: {type: "array", items: {enum: ["x", "y", "z"]}}`, `n: {type: "number"}; s: {type: "string"}`
	for name, root := range map[string]string{
		"some":               ask(findings) + act("v.l.some(f => f.hard && f.n === 31)"),
		"three witnesses":    ask(findings) + act("v.l.some(f => f.n === 1) && v.l.some(f => f.n === 2) && !v.l.every(f => f.n < 2 || f.n === 2)"),
		"a count":            ask(findings) + act("v.l.filter(f => f.hard).length === 3 && !v.l[0].hard"),
		"two filters":        ask(findings) + `<Let as="h" value={v.l.filter(f => f.hard)} />` + act("h.length > 0 && h.filter(f => !f.n).length === 0 && !v.l[0].hard"),
		"find":               ask(findings) + act("v.l.find(f => f.hard)?.n === 7 && !v.l[0].hard"),
		"includes":           ask(tags) + act(`v.l.includes("x") && v.l.includes("y") && v.l.includes("z")`),
		"one test, thrice":   ask(tags) + act(`["x", "y", "z"].every(tag => v.l.some(l => l === tag))`),
		"votes":              ask(score) + `<Let as="w" value={v} />` + ask(score) + act("[v, w].filter(x => x.n > 5).length === 2"),
		"a helper":           script("const least = 17; const good = x => x.n === least;") + ask(score) + act("good(v)"),
		"a helper's helper":  script("const at = (x, n) => x.n === n;") + script("function good(x) { return at(x, 5); }") + ask(score) + act("good(v)"),
		"a helper with ifs":  script(`function grade(x) { if (x.n > 90) return "A"; return "B"; }`) + ask(score) + act(`grade(v) === "A"`),
		"a helper as a test": script("const big = f => f.n > 50;") + ask(findings) + act("v.l.some(big)"),
		"a helper at once":   ask(score) + script("function good(x) { return x.n === 4; }\nconst yes = good(v);") + act("yes"),
		"a guard":            ask(score) + script(`if (v.n !== 4) throw new Error("Bad: " + v.s);`) + act("true"),
		"any type":           ask(`x: {}`) + act(`typeof v.x === "number"`),
		"a second type":      ask(`x: {type: ["null", "number"]}`) + act(`typeof v.x === "number"`),
		"error output":       command + act(`c.exitCode === 0 && c.stderr !== ""`),
		"a command's JSON":   command + `<Parse as="v" schema={{type: "object", properties: {n: {type: "integer"}}}}>{c.stdout}</Parse>` + act("v.n === 3"),
		"a file of its own":  command + `<File path="f">x</File><File path="f" as="t" />` + act(`t === "x"`),
	} {
		r := search(t, document(t, root), valid, "count('b') === 0")
		if v := r.Verdicts[0]; v.Status != explore.Violated || !r.Complete() {
			t.Errorf("%s: the invariant is %s, gaps %v; want a violation and no gap", name, v.Status, r.Gaps)
		}
	}
}

// In each workflow some response gets b to act, or ends the run before it can.
func TestHiddenDependenciesAreNeverProvedAway(t *testing.T) {
	t.Parallel()
	const try = `<Prompt agent="a" as="r">Go.</Prompt><SafeParse as="v" schema={{type: "object", required: ["x", "y", "z"], properties: {x: {}, y: {}, z: {}}}}>[{r}]</SafeParse>`
	for name, root := range map[string]string{
		"a throw":               ask(sentence) + script(`if (/bad/.test(v.s)) throw new Error("no");`),
		"a helper's throw":      script(`function check(x) { if (/bad/.test(x)) throw new Error("no"); }`) + ask(sentence) + script("check(v.s);"),
		"a helper's regexp":     script(`const bad = x => /bad/.test(x.s);`) + ask(sentence) + act("bad(v)"),
		"a captured reply":      ask(sentence) + script(`const bad = () => /bad/.test(v.s);`) + act("[1].reduce(bad, 0)"),
		"a hidden parameter":    script(`function bad(go, x) { go = true; return go && /bad/.test(x); }`) + ask(sentence) + act("bad(false, v.s)"),
		"a test of free text":   ask(findings) + act("v.l.some(f => /bad/.test(f.s))"),
		"a fan-out over a part": ask(findings) + `<Each in={v.l.filter(f => f.hard)} let="f"><Prompt agent="b" as="q">Go.</Prompt></Each>`,
		"a changed object":      script("const l = [];") + ask(sentence) + script("l.push(1); const bad = l.length > 0 && /bad/.test(v.s);") + act("bad"),
		"the clock":             act("new Date().getFullYear() > 2050"),
		"the clock in a block":  script("const now = Date.now();") + act("now > 1e12"),
		"chance":                act("Math.random() > 0.999"),
		"the breaches":          try + act("!v.ok && v.errors.length === 1"),
		"a command's file":      command + `<File path="report" as="t" />`,
		"a command's files":     command + `<Glob include={["*"]} as="g" />` + act("g.length > 0"),
		"a rewritten file":      `<File path="f">x</File>` + "\n" + command + `<File path="f" as="t" />` + act(`t !== "x"`),
		"a pattern's others":    ask(`s: {type: "string", pattern: "^(yes|no|maybe)$"}`) + act(`v.s !== "yes" && v.s !== "no"`),
		"different items":       ask(`l: {type: "array", uniqueItems: true, items: {type: "number"}}`) + act("v.l.length === 2"),
	} {
		if v := search(t, document(t, root), valid, "count('b') === 0 && error === null && !output.includes('ERROR')").Verdicts[0]; v.Status != explore.Violated && v.Status != explore.Unknown {
			t.Errorf("%s: the invariant is %s (%s)", name, v.Status, v.Reason)
		}
	}
}

func TestWordsThatFreeTextPicksAreFound(t *testing.T) {
	for _, expression := range []string{
		`/x/.test(v.s) ? "DANGER" : "safe"`,
		`({x: "DANGER"})[v.s] ?? "safe"`,
		`(() => { if (/x/.test(v.s)) return "DANGER"; return "safe"; })()`,
		`v.s.toUpperCase()`,
	} {
		root := ask(sentence) + `<Let as="t" value={` + expression + `} /><Prompt agent="b" as="q">{t}</Prompt>`
		if got := search(t, document(t, root), valid, "!turn?.wording.includes('DANGER')").Verdicts[0]; got.Status != explore.Violated {
			t.Errorf("%s: %s (%s), want it violated", expression, got.Status, got.Reason)
		}
	}
}

func TestOrdinaryLoopsMerge(t *testing.T) {
	t.Parallel()
	round := ask(`n: {type: "number"}; s: {type: "string"}`)
	for name, parts := range map[string][2]string{
		"printed errors": {"", "{v.s}"},
		"a helper":       {script("function show(x) { return `Score ${x.n}`; }"), `<Let as="t" value={show(v)} />`},
		"a history":      {`<Let as="all" value={[]} />`, `<Let as="all" value={[...all, v.s]} /><Let as="t" value={all.join("; ")} />`},
	} {
		root := parts[0] + `<Loop max={12}>` + round + parts[1] + `<If condition={v.n > 7}><Break /></If></Loop>`
		if name == "a history" {
			root += "<Output>Done.</Output>" // or each round that fails to parse would give another history
		}
		if r := search(t, document(t, root), explore.Options{Budget: explore.Budget{Transitions: 20_000}}); !r.Complete() {
			t.Errorf("%s: %d states, gaps %v", name, r.States, r.Gaps)
		}
	}
}

func TestHelpersMergeOnlyIfTheyCapturedTheSame(t *testing.T) {
	root := ask(`ok: {type: "boolean"}`) + script("const was = v.ok; const recall = () => was;") +
		`<Prompt agent="a" as="q">Wait.</Prompt>` + act("!recall()")
	if v := search(t, document(t, root), valid, "count('b') === 0").Verdicts[0]; v.Status != explore.Violated {
		t.Errorf("the invariant is %s, want it violated", v.Status)
	}
}

func TestCompareNeverCallsDifferentComputationsAlike(t *testing.T) {
	t.Parallel()
	version := func(limit, expression string) explore.Subject {
		return document(t, "---\nreturns: {type: array}\n---\n"+ask(`s: {type: "string"}; n: {type: "number"}`)+command+
			`<Let as="limit" value={`+limit+`} /><Return value={[`+expression+`]} />`)
	}
	for _, pair := range [][2]string{
		{"v.s.toUpperCase()", "v.s"}, {"v.s", "v.s.trim()"}, {"Math.min(v.n, 10)", "Math.min(v.n, 11)"},
		{"v.s.slice(0, limit)", "v.s.slice(0, limit)"}, {"c.stderr", `""`},
	} {
		for _, edited := range []bool{false, true} {
			twin := version("100", pair[0])
			if edited {
				twin = version("101", pair[1])
			}
			got, err := explore.Compare(t.Context(), version("100", pair[0]), twin.Workflow, valid, false)
			if err != nil {
				t.Fatal(err)
			}
			if alike := !got.Differs && len(got.Gaps) == 0; alike == edited {
				t.Errorf("%s, edited %v: differs %v, gaps %v", strings.Join(pair[:], " and "), edited, got.Differs, got.Gaps)
			}
		}
	}
}

func TestABlockCallsItsOwnFunctionAfterAChangeInPlace(t *testing.T) {
	t.Parallel()
	root := `<Let as="state" value={{seen: false}} />` + ask(`ok: {type: "boolean"}`) + script("state.seen = true;") +
		script("const passes = () => v.ok;\nconst yes = passes();") + act("yes")
	if v := search(t, document(t, root), valid, "count('b') === 0").Verdicts[0]; v.Status != explore.Violated {
		t.Errorf("%s (%s)", v.Status, v.Reason)
	}
}

func TestAnObjectThatWasChangedInPlaceIsStillItself(t *testing.T) {
	t.Parallel()
	for _, same := range []string{"[alias].indexOf(state) === 0", "new Set([alias, state]).size === 1", "[box.state].includes(alias)", "Object.is(alias, state)"} {
		root := `<Let as="state" value={{seen: false}} /><Let as="alias" value={state} /><Let as="box" value={{state}} />` + "\n" +
			script("state.seen = true;") + act(same)
		if v := search(t, document(t, root), valid, "count('b') === 0").Verdicts[0]; v.Status != explore.Violated {
			t.Errorf("%s: %s (%s)", same, v.Status, v.Reason)
		}
	}
}
