package explore_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

// In each workflow some reply gets b to act.
func TestWhatValuesDoNotShowIsNeverProvedAway(t *testing.T) {
	t.Parallel()
	const size = `n: {enum: [1, 2]}`
	for name, root := range map[string]string{
		"an aliased function":   ask(sentence) + script(`{ const f = Math.abs; f.seen = v.s }`) + act(`Math.abs.seen === "x"`),
		"a method":              ask(sentence) + script(`"".trim.seen = v.s`) + act(`"".trim.seen === "x"`),
		"a change beforehand":   script(`{ const f = Math.abs; f.seen = "x" }`) + ask(sentence) + act(`Math.abs.seen === v.s`),
		"a computed maker":      ask(sentence) + script(`{ const k = "constr" + "uctor", s = v.s; s[k][k]("x", "Math.seen = x")(s) }`) + act(`Math.seen === "x"`),
		"a computed Object":     ask(sentence) + script(`{ const o = {}["constr" + "uctor"]; o.assign(v, {more: 1}) }`) + act(`v.more === 1`),
		"a named property":      ask(sentence) + `<Let as="l" value={Object.assign(v.s.split(","), {flag: true})} />` + act(`Array.isArray(l) && l.flag`),
		"a known list's name":   script(`const l = Object.assign([], {flag: true})`) + ask(size) + act(`l.flag`),
		"a false method":        ask(sentence) + script(`{ const k = "constr" + "uctor", s = v.s; ({trim: ({trim: s[k][k]}).trim("x", "Math.seen = x")}).trim(s) }`) + act(`Math.seen === "x"`),
		"a hole":                ask(size) + `<Let as="l" value={Array(v.n)} />` + act(`!(0 in l)`),
		"an unknown list's gap": ask(sentence) + `<Let as="l" value={Array(v.s.length)} />` + act(`Array.isArray(l) && l.length > 0 && l.every(x => false)`),
		"one object twice":      ask(sentence) + `<Let as="x" value={{s: v.s}} /><Let as="y" value={{s: v.s}} />` + act(`Object.is(x, x) !== Object.is(x, y)`),
	} {
		if v := search(t, document(t, root), valid, "count('b') === 0").Verdicts[0]; v.Status != explore.Violated && v.Status != explore.Unknown {
			t.Errorf("%s: the invariant is %s (%s)", name, v.Status, v.Reason)
		}
	}
}

func TestAChangeThatLeavesTheBuiltInsAloneIsNoGap(t *testing.T) {
	t.Parallel()
	root := script(`const rows = [{}, {}]; for (let i = 0; i < 2; i++) rows[i].n = i`) + ask(sentence) + act(`v.s.includes("x")`)
	if v := search(t, document(t, root), valid, "count('b') <= 1").Verdicts[0]; v.Status != explore.Holds {
		t.Errorf("the invariant is %s (%s)", v.Status, v.Reason)
	}
}

func TestNamesAndValuesInFreeTextAreFound(t *testing.T) {
	t.Parallel()
	for _, test := range []string{
		`Object.fromEntries(v.s.split(";").map(l => l.split(":"))).build === "ok"`,
		`v.s.split("\n").map(l => l.split(": ")).some(([k, x]) => k === "Status" && x === "done")`,
	} {
		if v := search(t, document(t, ask(sentence)+act(test)), valid, "count('b') === 0").Verdicts[0]; v.Status != explore.Violated {
			t.Errorf("%s: the invariant is %s (%s)", test, v.Status, v.Reason)
		}
	}
}

func TestASumInJavaScriptStateIsNotSplitWithoutEnd(t *testing.T) {
	t.Parallel()
	root := script("const state = {total: 0}") + "<Loop max={3}>" + ask(`n: {type: "integer", minimum: 0, maximum: 50}`) +
		script("state.total += v.n") + "</Loop>" + act("state.total > 100")
	if r := search(t, document(t, root), valid, "count('b') === 0"); r.States > 200 || r.Verdicts[0].Status != explore.Violated {
		t.Errorf("%d states, and the invariant is %s (%s)", r.States, r.Verdicts[0].Status, r.Verdicts[0].Reason)
	}
}

// mustNotProve fails unless an invariant, which some run breaks, is violated or unknown.
func mustNotProve(t *testing.T, name string, subject explore.Subject, options explore.Options, invariant string) {
	t.Helper()
	if v := search(t, subject, options, invariant).Verdicts[0]; v.Status != explore.Violated && v.Status != explore.Unknown {
		t.Errorf("%s: the invariant is %s (%s)", name, v.Status, v.Reason)
	}
}

func TestTheItemsOfACopiedListAreCopiesToo(t *testing.T) {
	t.Parallel()
	const rows = `rows: {type: "array", maxItems: 2, items: {type: "object", properties: {s: {type: "string"}, n: {type: "integer"}}}}`
	for list, test := range map[string]string{
		`v.rows.map(x => x.s)`:                        `item === null`,
		`v.rows.map(x => x.n * 2)`:                    `item === null`,
		`v.rows.map(x => -0)`:                         `Object.is(item, 0)`,
		`v.rows.map(x => /a/)`:                        `typeof item === "object" && !Array.isArray(item)`,
		`v.rows.map(x => v.rows.map(y => y.s))`:       `item[0] === null`,
		`v.rows.map(x => (x.s ?? "").match(/(a)?b/))`: `item?.[1] === null`,
	} {
		root := ask(rows) + `<Each in={` + list + `} let="item">` + act(test) + `</Each>`
		mustNotProve(t, list, document(t, root), valid, "count('b') === 0")
	}
}

func TestAFailingRunStillReturnsItsOwnText(t *testing.T) {
	t.Parallel()
	for _, test := range []string{"v.ok", "!v.ok"} {
		root := `<Prompt agent="c" as="q">Go.</Prompt>` + ask(`ok: {type: "boolean"}`) +
			`<If condition={` + test + `}>Hold.<Else>Ship.</Else></If><Prompt agent="d" as="z" throwOnError>Go.</Prompt>`
		mustNotProve(t, test, document(t, root), explore.Options{}, "!returned('main')?.includes('Ship') || reply('c') !== null")
	}
}

func TestWhatATermDoesNotShowIsNeverProvedAway(t *testing.T) {
	t.Parallel()
	const twins = `<Let as="x" value={{k: 1}} /><Let as="y" value={{k: 1}} />`
	for name, root := range map[string]string{
		"an iterator": ask(`l: {type: "array"}`) + `<Let as="it" value={Iterator.from(v.l)} />` + act(`[...it].length > 0 && !([...it].length > 0)`),
		"a later freeze": `<Let as="table" value={{k: {}}} />` + ask(sentence) + `<Let as="x" value={table[v.s]} /><Let as="was" value={Object.isFrozen(x)} />` +
			`<Let as="frozen" value={Object.freeze(table.k)} />` + act(`!was && Object.isFrozen(x)`),
		"a later match": `<Let as="table" value={{k: /a/g}} />` + ask(sentence) + `<Let as="x" value={table[v.s]} /><Let as="was" value={x.lastIndex === 0} />` +
			`<Let as="found" value={table.k.test("a")} />` + act(`was && x.lastIndex !== 0`),
		"one object or two": script(`function same(a, b, s) { for (const c of s) if (a === b) return true; return false; }`) + twins + ask(sentence) +
			act(`same(x, x, v.s) && !same(x, y, v.s)`),
	} {
		mustNotProve(t, name, document(t, root), valid, "count('b') === 0")
	}
}

func TestFilesAfterACommand(t *testing.T) {
	t.Parallel()
	const list = `<Glob include={["f"]} as="found" />`
	root := "<TempDir>\n" + command + list + `<Let as="first" value={found.length} /></TempDir><TempDir>` + list + `</TempDir>`
	mustNotProve(t, "a second directory", document(t, root+act(`first > 0 && !(found.length > 0)`)), valid, "count('b') === 0")
	if v := search(t, document(t, root+act("true")+act(`found.length > 0`)), valid, "count('b') <= 1").Verdicts[0]; v.Status != explore.Holds {
		t.Errorf("that a new directory is empty is %s (%s)", v.Status, v.Reason)
	}

	root = `<File path="out/a">x</File>` + "\n" + command + `<File path="out">x</File><Output>` + act("true") + `</Output>`
	mustNotProve(t, "a folder that may be gone", document(t, root), valid, "count('b') === 0")
}

func TestACopyLosesWhatOnlyJavaScriptSees(t *testing.T) {
	t.Parallel()
	match, frozen := ask(sentence)+`<Let as="m" value={v.s.match(/x/)} />`, ask(sentence)+`<Let as="m" value={Object.freeze({s: v.s})} />`
	const answer = `<Answers><Answer value={m} /><Elicit schema={{}} as="copy">Which?</Elicit></Answers>`
	find := "---\nreturns: {type: array}\n---\n" + match + `<Return value={[m, m.index === 0]} />`
	for name, root := range map[string]string{
		"an answer":       match + answer + act(`m.index === 0 && copy.index !== 0`),
		"a frozen answer": frozen + answer + act(`Object.isFrozen(m) && !Object.isFrozen(copy)`),
		"a result":        `<Find as="got" /><Let as="m" value={got[0]} />` + act(`got[1] && m.index !== 0`),
	} {
		mustNotProve(t, name, document(t, root, "Find", find), valid, "count('b') === 0")
	}
}

func TestTwoHalvesMakeACharacter(t *testing.T) {
	t.Parallel()
	for _, test := range []string{`v.e[0] + v.e[1] === "😀"`, `({"😀": true})[v.e[0] + v.e[1]]`} {
		mustNotProve(t, test, document(t, ask(`e: {enum: ["😀", "ab"]}`)+act(test)), valid, "count('b') === 0")
	}
}

// Ajv checks allOf, oneOf and the like before it fills in the defaults beside them.
func TestADefaultMayBreakWhatWasCheckedBeforeIt(t *testing.T) {
	t.Parallel()
	const props = "---\nprops: {type: object, properties: {s: {}, k: {type: integer, default: 3}}, allOf: [{properties: {k: {type: integer, maximum: 1}}}]}\n---\n"
	body := props + act(`props.k === 3`)
	mustNotProve(t, "the root", document(t, body), valid, "count('b') === 0")
	mustNotProve(t, "a component", document(t, ask(sentence)+`<Kid s={v.s} />`, "Kid", body), valid, "count('b') === 0")
}
