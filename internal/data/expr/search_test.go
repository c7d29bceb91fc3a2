package expr

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

func TestProvedOnEveryPath(t *testing.T) {
	for _, src := range []string{
		`const go = /^yes/i.test(t) § !go || /^yes/i.test( t )`,
		`const go = t.toLowerCase().startsWith('ok') § go === t.toLowerCase().startsWith("ok")`,
		`t.split("\n")[0].trim().length >= 0`,
		`!(v.score * 10 >= 75) || v.score >= 8`,
		`!(Math.round(n) >= 8) || n >= 7.5`,
		`Math.min(Math.max(v.score, 0), 5) <= 5`,
		`typeof j !== "string" || j.trim().length >= 0`,
		`!["a", "b"].includes(t) || t === "a" || t === "b"`,
		`!Array.isArray(j) || j.length >= 0`,
		`!v.found.some(f => f.level === 'high') || !v.found.every(x => x.level !== "high")`,
		`v.found.some(f => f.level === 'high') || v.found.filter(x => x.level === "high").length === 0`,
		`const high = f => f.level === "high" § !v.found.some(high) || v.found.find((g) => g.level === 'high') !== undefined`,
		`v.found.length > 0 || v.found.every(f => f.n > n)`,
		`!v.tags.includes("a") || v.tags.length > 0`,
		`v.found.filter(f => f.n > 1).every(f => f.level === "high" || f.level === "low")`,
		`typeof v.found.map(f => f.level.toUpperCase()).join(", ") === "string"`,
		`typeof v.found.reduce((sum, f) => sum + f.n, 0) === "number"`,
		`const limit = v.score; function passes(x) { if (x > limit) return true; return false } § !passes(5) || v.score < 5`,
		`const {ok, kind} = v § !ok || v.ok && kind !== "c"`,
		`let k = 0; for (const c of v.kind) k++ § k <= 1`,
		`Math.random() < 1`,
	} {
		for _, o := range scriptOf(t, src).outcomes(t) {
			if o.err != nil || o.domain.Types != sym.True {
				t.Errorf("%s: a path gives %+v, %v", src, o.domain.Types, o.err)
			}
		}
	}
}

func TestGaps(t *testing.T) {
	for src, gap := range map[string]bool{
		`const out = []; let k = 0; for (const f of v.found) { out.push(f); k++ } § out.length + k`:                 false,
		`const by = {}; for (const l of t.split("\n")) (by[l[0]] ??= []).push(l) § by.a`:                            false,
		`const by = {}; for (const f of v.found) (by[f.level] ??= []).push(f) § by.a`:                               false,
		`v.found.reduce((by, f) => { by[f.level] = 1; return by }, {})`:                                             false,
		`const top = [...v.found].sort((a, b) => b.n - a.n)[0], l = v.tags.filter(Boolean).sort() § top`:            false,
		`const re = /a/g; let m, k = 0; while ((m = re.exec(t))) k++ § k`:                                           false,
		`const all = [/a/, /b/] § let k = 0; for (const re of all) if (re.test(t + v.tags)) k++ § k`:                false,
		`const seen = new Set(); for (const x of v.tags) seen.add(x) § seen.has("a")`:                               false,
		`function count(l) { let k = 0; l.forEach(() => k++); return k } § count(v.tags) > 2`:                       false,
		`v.found.reduce((by, f) => { (by[f.level] ||= []).push(f); return by }, {})`:                                false,
		`const m = new Map(); for (const f of v.found) { if (!m.has(f.n)) m.set(f.n, []); m.get(f.n).push(f) } § 1`: false,
		`let k = 0; for (const c of t) k++; return k § 1`:                                                           false,
		`const log = [] § log.push(v.kind) § log.length`:                                                            false,
		`const m = new Map() § t.trim() === "a"`:                                                                    false,
		`const at = new Date().toISOString() § at + t`:                                                              false,
		`Object.prototype.hasOwnProperty.call(v, "a")`:                                                              false,

		`const o = {l: []}; [o.l] = [v.tags]; o.l.pop() § 1`:                   true,
		`const o = {l: []}, f = () => o, p = f(); p.l = v.tags; o.l.pop() § 1`: true,
		`const m = new Map(); m.set(1, v.tags); m.get(1).pop() § 1`:            true,
		`v.found.reduce((a, f) => { a.l.pop(); return {l: v.tags} }, {l: []})`: true,
		`let x; [x, v.ok] = [1, 2] § 1`:                                        true,
		`const by = {}; by[t] ??= {}; by[t].seen = 1 § 1`:                      true,
		`const {constructor} = {}; constructor.last = t § 1`:                   true,
		`const log = [] § log.push(t) § 1`:                                     true,
		`v.tags.sort()`:                                                        true,
		`const l = v.tags, alias = l; alias.reverse() § 1`:                     true,
		`const o = {l: v.tags}; o.l.pop() § 1`:                                 true,
		`const o = {l: []}; o.l = v.tags; o.l.pop() § 1`:                       true,
		`const o = {l: []}, p = o; p.l = v.tags; o.l.pop() § 1`:                true,
		`const o = {l: []}; Object.assign(o, {l: v.tags}); o.l.pop() § 1`:      true,
		`const o = []; o.push(v.tags); o[0].pop() § 1`:                         true,
		`const o = {...v}; o.tags.pop() § 1`:                                   true,
		`for (const f of v.found) f.n = 0 § 1`:                                 true,
		`let l = []; if (t) l = v.tags; l.push(1) § 1`:                         true,
		`const [l] = [v.tags]; l.push(1) § 1`:                                  true,
		`v.found.reduce((a, f) => { a.n = 1; return f }, {})`:                  true,
		`Object.assign(v, {a: 1})`:                                             true,
		`delete v.ok`:                                                          true,
		`[].push.call(v.tags, 1)`:                                              true,
		`const add = l => l.push(1) § add(v.tags)`:                             true,
		`let k = t.length; const next = () => k++ § 1`:                         true,
		`const next = (k => () => k++)(t.length) § 1`:                          true,
		`let k = 0; const next = x => k += x § next(n)`:                        true,
		`const o = {get a() { return t }} § 1`:                                 true,
		`const re = /a/g § re.test(t)`:                                         true,
		`const m = new Map() § m.get(t)`:                                       true,
		`const m = new Set(v.tags) § m.add(1)`:                                 true,
		`const all = t.matchAll(/a/g) § 1`:                                     true,
		`const l = t.split(""), add = l.push.bind(l) § 1`:                      true,
		`Math.last = t § 1`:                                                    true,
		`const m = Math; m.last = t § 1`:                                       true,
		`String.prototype.trim = () => "a" § t.trim()`:                         true,
		`const l = [] § const o = {l, t} § l.push(1) § o.l.length`:             true,
		`{ const v = []; v.push(1) } v.tags.push(1) § 1`:                       true,
	} {
		if got := slices.ContainsFunc(scriptOf(t, src).outcomes(t), func(o outcome) bool { return o.gap != nil }); got != gap {
			t.Errorf("%s: gap %v, want %v", src, got, gap)
		}
	}
}

// Each of these ends in true when t is "ba".
func TestNoPathIsMissed(t *testing.T) {
	const assign = `const c = "constr" + "uctor", a = "ass" + "ign", k = "tr" + "im" § `
	for _, src := range []string{
		`const m = "ba".match(/a/) § Object.keys(m).length > 1`,
		`const m = "ba".match(/a/), k = "ind" + "ex" § m[k] === 1`,
		`const o = {l: ["ba".match(/a/)]} § Object.keys(o.l[0]).length > 1`,
		`const m = "ba".match(/a/) § ({...m}).input === t`,
		`const m = t.match(/a/) § t === "ba" && Object.keys(m).length > 1`,
		`const m = /a/.exec(t) § t === "ba" && "index" in m`,
		`const m = t.match(/(?<a>a)/) § t === "ba" && m.groups.toString === undefined`,
		`const keep = new Map(), o = Object.create(null) § t === "ba" && !("toString" in o)`,
		`const o = Object.create(null) § t === "ba" && !("toString" in o)`,
		`const keep = new Map(), l = Object.freeze([1]) § t === "ba" && Object.isFrozen(l)`,
		`const keep = new Map() § const o = Object.seal({t}) § t === "ba" && Object.isSealed(o)`,
		assign + `({[k]: ({})[c][a]}).trim(v, {ok: 2}) § v.ok === 2`,
		assign + `{ const trim = ({})[c][a]; ({trim}).trim(v, {ok: 2}) } § v.ok === 2`,
		assign + `const f = ({t})[c][a] § const o = {trim: f} § o.trim(v, {ok: 2}) § v.ok === 2`,
		assign + `const f = ({t})[c][a] § const o = [f].map(g => ({trim: g}))[0] § o.trim(v, {ok: 2}) § v.ok === 2`,
		assign + `const f = ({t})[c][a] § const Math = {abs: f} § Math.abs(v, {ok: 2}) § v.ok === 2`,
		assign + `{ let h = () => 1; h = ({})[c][a]; h(v, {ok: 2}) } § v.ok === 2`,
		assign + `{ function h() {}; h = ({})[c][a]; h(v, {ok: 2}) } § v.ok === 2`,
		assign + `{ const run = (h = () => 1) => { for (;;) return h(v, {ok: 2}) }; run(({})[c][a]) } § v.ok === 2`,
		assign + `Object.fromEntries([[k, ({})[c][a]]]).trim(v, {ok: 2}) § v.ok === 2`,
		assign + `{ const o = {}; o[k] = ({})[c][a]; o.trim(v, {ok: 2}) } § v.ok === 2`,
		assign + `{ const o = {}; [o.trim] = [({})[c][a]]; o.trim(v, {ok: 2}) } § v.ok === 2`,
	} {
		if !slices.ContainsFunc(scriptOf(t, src).outcomes(t), func(o outcome) bool { return o.gap != nil || o.err == nil && o.domain.Types&sym.True != 0 }) {
			t.Errorf("%s: no path gives true, and there is no gap", src)
		}
	}
}

func TestChanceAndIdentityAreUnknown(t *testing.T) {
	for _, src := range []string{
		`Date.now() > 1e12`, `Math.random() < 0.5`, `Math.random() === Math.random()`, `new Date().getFullYear() === 2000`,
		`const roll = () => { for (;;) return Math.random() } § roll() === roll()`, `const a = {}, b = {} § a === b`,
	} {
		var types sym.Types
		for _, o := range scriptOf(t, src).outcomes(t) {
			types |= o.domain.Types
		}
		if !sym.Boolean.Within(types) {
			t.Errorf("%s can only be %v", src, types)
		}
	}
}

func TestOperationsSayWhatAndWhere(t *testing.T) {
	p, at := sym.NewPath(), source.Pos{Line: 7}
	v, err := (&Realm{Path: p}).Eval(t.Context(), template(`t && /^yes/i.test(t)`).Part(template(`t && /^yes/i.test(t)`).Root.Kids[1]), unknowns(p), at)
	if what, where := sym.Describe(v); err != nil || !strings.Contains(what, "/^yes/i.test(t)") || where != at || len(v.Op().Hints) != 1 {
		t.Errorf("got %q at %v, %v", what, where, err)
	}
}

func TestFunctionsThatDifferAreNotIdentical(t *testing.T) {
	p := sym.NewPath()
	env := unknowns(p)
	var seen []sym.Value
	for _, src := range []string{
		`const k = t, f = () => k § f`, `const k = n, f = () => k § f`, `const k = 1, f = () => k § f`,
		`const k = () => 1, f = () => k § f`, `const k = () => 2, f = () => k § f`, `function f() { return k } const k = [f] § f`,
	} {
		f, err := scriptOf(t, src).run(t, &Realm{Path: p}, env)
		if err != nil || slices.ContainsFunc(seen, func(g sym.Value) bool { return sym.Identical(f, g) }) {
			t.Errorf("%s is like an earlier one (%v)", src, err)
		}
		seen = append(seen, f)
	}
}

func TestGojaKeepsSources(t *testing.T) {
	env := bindings{{"t", sym.Quote("secret", sym.Reply)}}
	for _, src := range []string{
		`t.toUpperCase()`, `let s = ""; for (const c of t) s += c; const all = s § all`, `const f = () => t § [0].flatMap(f)[0]`,
		`const l = [] § l.push(t) § l[0]`, `const m = new Map() § m.set(1, t) § m.get(1)`, `globalThis.x = t § x`,
		`let k; const put = x => k = x, get = () => k § put(t) § get()`, `null[t]`, `throw new Error(t) § 1`,
	} {
		v, err := scriptOf(t, src).run(t, &Realm{}, env)
		if err != nil {
			v = sym.Message(err)
		}
		if text, _ := known(v).(string); !strings.Contains(strings.ToLower(text), "secret") || v.Source() != sym.Reply {
			t.Errorf("%s gives %q from %v", src, text, v.Source())
		}
	}
}

func TestAFirstWordRulesOutJSON(t *testing.T) {
	for src, prose := range map[string]bool{
		`/^yes/i.test(t)`: true, `/^\s*(?:yes|no)\b/.test(t.trim())`: true, `t.startsWith("OK")`: true, `t.trim().toLowerCase() === "ship it"`: true,
		`/yes/.test(t)`: false, `/^yes|1/.test(t)`: false, `/^yes/m.test(t)`: false, `/^y?/.test(t)`: false, `/^(yes|)/.test(t)`: false,
		`/^(yes)*/.test(t)`: false, `/^(yes|t)/.test(t)`: false, `t.startsWith("{")`: false, `t.toUpperCase() === "TRUE"`: false,
	} {
		p := sym.NewPath()
		env := unknowns(p)
		test, err := scriptOf(t, src).run(t, &Realm{Path: p}, env)
		if err != nil || !p.Assume(test, sym.OneOf(true)) {
			t.Fatalf("%s cannot be true (%v)", src, err)
		}
		got := true
		p.EachCase(func() bool {
			got = sym.Identical(p.Reading(env[0].Value, source.Pos{}), env[0].Value)
			return got
		})
		if got != prose {
			t.Errorf("%s: prose %v, want %v", src, got, prose)
		}
	}
}

func TestFuncsMayGiveUnknowns(t *testing.T) {
	for src, gap := range map[string]bool{
		`said("a").length`: false, `["a"].some(x => said(x).a.b)`: false, `said(["a"][0]).a.b`: false,
		`(() => { for (;;) return said("a") })()`: false, `(() => { for (const x of ["a"]) return said(x) })()`: true,
	} {
		p := sym.NewPath()
		j, got := unknowns(p)[2].Value, false
		env := bindings{{"said", sym.Of(&Func{Call: func([]sym.Value, []string) (sym.Value, error) { return j, nil }})}}
		p.EachCase(func() bool {
			v, err := scriptOf(t, src).run(t, &Realm{Path: p}, env)
			if got = got || p.Stopped() != nil; err == nil && v.IsKnown() && p.Mark() == 1 {
				t.Errorf("%s is known with no decision", src)
			}
			return true
		})
		if got != gap {
			t.Errorf("%s: gap %v, want %v", src, got, gap)
		}
	}
}

func TestAnOperationEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := sym.NewPath()
	v, err := (&Realm{Path: p}).Eval(ctx, template(`t.toUpperCase()`), unknowns(p), source.Pos{})
	if cancel(); err != nil {
		t.Fatal(err)
	}
	if got, err := v.Op().Apply([]value.Value{"a"}); !errors.Is(err, sym.ErrCannotTell) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnOrdinaryRunKeepsAListsNamedProperties(t *testing.T) {
	got, err := scriptOf(t, `const l = Object.assign([1], {flag: true}) § l.flag`).run(t, &Realm{}, nil)
	if known(got) != true {
		t.Errorf("got %v, %v", known(got), err)
	}
}
