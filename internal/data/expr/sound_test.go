package expr

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

func parsed(text string) value.Value {
	v, err := value.Parse(text)
	if err != nil {
		panic(err)
	}
	return v
}

// The programs here read four replies: a text t, a number n, any JSON j, and a
// verdict v that meets this schema.
var verdict, _ = schema.Compile(parsed(`{"type": "object", "required": ["ok", "kind", "score", "tags", "found"], "properties": {
	"ok": {"type": "boolean"}, "kind": {"enum": ["a", "b", ""]}, "score": {"type": "integer", "minimum": -2, "maximum": 10},
	"note": {"type": ["string", "null"]}, "tags": {"type": "array", "items": {"type": "string"}},
	"found": {"type": "array", "items": {"type": "object", "required": ["level", "n"],
		"properties": {"level": {"enum": ["high", "low"]}, "n": {"type": "number"}, "why": {"type": "string"}}}}}}`))

var hostile = map[string][]value.Value{
	"t": {"", " ", "a", "YES", " yes, a b\n", "3", "-0", `{"a":[1]}`, "null", " true", "no", "é😀", "length", "constructor", "a,b"},
	"n": {0.0, math.Copysign(0, -1), 1.0, -1.0, 0.5, -0.5, 2.5, 0.49999999999999994, 7.0, 1e21, -1e308, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()},
	"j": value.ItemsAt(parsed(`[null, true, false, 0, -0, 2, 1e999, "", "a", "2", [], [2], [null, "a"], [[1], {"a": 1}], {}, {"a": null},
		{"a": {"a": 2}, "length": 1}, {"toString": 1}, [{"toString": 1}], {"trim": 1, "some": 2, "index": 3}]`)),
	"v": value.ItemsAt(parsed(`[{"ok": true, "kind": "a", "score": 10, "tags": [], "found": []},
		{"ok": false, "kind": "", "score": -2, "note": null, "tags": ["", "a"], "found": [{"level": "low", "n": -0}]},
		{"ok": false, "kind": "b", "score": 0, "note": " a", "tags": ["b"], "a": [1], "found": [{"level": "low", "n": 1e308, "why": "a"}, {"level": "high", "n": 1e308}]},
		{"ok": true, "kind": "a", "score": 5, "note": "", "tags": ["a", "a", "c"], "a": {"toString": 0}, "found": [{"level": "high", "n": 2, "why": ""}]}]`)),
}

func unknowns(p *sym.Path) (env bindings) {
	for _, name := range []string{"t", "n", "j", "v"} {
		types := map[string]sym.Types{"t": sym.String, "n": numeric, "j": sym.JSON, "v": sym.Object}[name]
		env = append(env, Binding{name, p.Unknown(sym.Input{Name: name, What: name, Source: sym.Reply, Types: types})})
	}
	p.Assume(env[3].Value, p.Meeting(verdict))
	return env
}

// A script is some blocks and then an expression, with "§" between them.
type script []*Program

func scriptOf(t *testing.T, src string) (s script) {
	parts := strings.Split(src, "§")
	for i, part := range parts {
		compile := CompileBlock
		if i == len(parts)-1 {
			compile = Compile
		}
		p, err := compile(part)
		if err != nil {
			t.Fatalf("%s: %v", part, err)
		}
		s = append(s, p)
	}
	return s
}

func (s script) run(t *testing.T, r *Realm, env bindings) (result sym.Value, err error) {
	for _, p := range s {
		block, err := r.Exec(t.Context(), p, env, source.Pos{})
		if err != nil {
			return result, err
		}
		result, env = r.Current(block.Output), slices.Concat(block.Bindings, bindings{{"shown", block.Output}}, env)
	}
	return result, nil
}

// An outcome is where one tape leads.
type outcome struct {
	facts           []*sym.Fact
	result, wording sym.Value
	domain          sym.Domain
	err             error
	gap             *sym.Gap
}

func (s script) outcomes(t *testing.T) (all []outcome) {
	p, tape := sym.NewPath(), &sym.Tape{}
	env := unknowns(p)
	for mark, more := p.Mark(), true; more; more = tape.Next() {
		p.Begin(1, tape)
		var o outcome
		o.result, o.err = s.run(t, &Realm{Path: p}, env)
		o.gap, _ = errors.AsType[*sym.Gap](p.Stopped())
		if o.facts, o.domain = p.Facts(mark), p.Domain(o.result); o.domain.Types == sym.String {
			o.wording = p.Wording(o.result)
		}
		if !errors.Is(p.Stopped(), sym.ErrImpossible) {
			all = append(all, o)
		}
		p.Undo(mark)
	}
	return all
}

// covers reports whether an outcome allows what an ordinary run did, and whether
// all of it could be worked out.
func (o outcome) covers(given map[string]value.Value, got sym.Value, gotErr error) (covers, exactly bool) {
	inputs := func(input *sym.Input) (value.Value, bool) {
		v, ok := given[input.Name]
		return v, ok
	}
	exactly = o.gap == nil
	agrees := func(symbolic, ordinary sym.Value) bool {
		x, err := sym.Evaluate(symbolic, inputs)
		exactly = exactly && err == nil
		return errors.Is(err, sym.ErrCannotTell) || err == nil && value.StrictlyEqual(x, known(ordinary))
	}
	for _, f := range o.facts {
		holds, err := f.Holds(inputs)
		if exactly = exactly && err == nil; err == nil && !holds {
			return false, false
		}
	}
	switch {
	case o.gap != nil:
		return true, false
	case o.err != nil || gotErr != nil:
		covers = o.err != nil && gotErr != nil && agrees(sym.Message(o.err), sym.Message(gotErr))
	case contains(known(got), isForeign):
		return o.domain.Has(known(got)), false
	default:
		covers = o.domain.Accepts(known(got)) && agrees(o.result, got)
		if was := exactly; covers && o.domain.Types == sym.String {
			covers, exactly = agrees(o.wording, (*sym.Path)(nil).Wording(got)), was
		}
	}
	return covers, exactly
}

// checkSound tries a script on hostile inputs, and returns on how many of them
// the search's outcome could be worked out in full.
func checkSound(t *testing.T, r *rand.Rand, src string, rounds int) (exact int) {
	s := scriptOf(t, src)
	outcomes := s.outcomes(t)
	for range rounds {
		given := map[string]value.Value{}
		var plain, quoted bindings
		for _, name := range []string{"t", "n", "j", "v"} {
			given[name] = hostile[name][r.IntN(len(hostile[name]))]
			plain, quoted = append(plain, Binding{name, sym.Of(given[name])}), append(quoted, Binding{name, sym.Quote(given[name], sym.Reply)})
		}
		want, wantErr := s.run(t, &Realm{gojaOnly: true}, plain)
		got, gotErr := s.run(t, &Realm{}, quoted)
		about := fmt.Sprintf("%s\nwith t = %q, n = %v, j = %s, v = %s\n", src, given["t"], given["n"], value.JSON(given["j"]), value.JSON(given["v"]))
		if (gotErr != nil) != (wantErr != nil) || gotErr == nil && show(known(got), nil) != show(known(want), nil) {
			t.Errorf("%sordinary: %s\ngoja: %s", about, show(known(got), gotErr), show(known(want), wantErr))
			return exact
		}
		if checked, err := s.run(t, &Realm{Checking: true}, plain); (err != nil) != (wantErr != nil) || err == nil && show(known(checked), nil) != show(known(want), nil) {
			t.Errorf("%sas a check: %s\ngoja: %s", about, show(known(checked), err), show(known(want), wantErr))
			return exact
		}
		var covered, exactly bool
		for _, o := range outcomes {
			c, e := o.covers(given, got, gotErr)
			covered, exactly = covered || c, exactly || c && e
		}
		if !covered {
			t.Errorf("%snone of %d paths gives %s", about, len(outcomes), show(known(got), gotErr))
			return exact
		}
		if exactly {
			exact++
		}
	}
	return exact
}

var (
	operands = strings.Fields(`t t n n j j v.ok v.kind v.score v.score v.note v.tags v.found v.a j?.a t.length "a" "" 0 2 -1.5 null undefined [t,n] ({a:t}) ["a",0]`)
	// In an operation, each _ stands for an operand.
	operations = strings.Split(`_ && _ ¦ _ || _ ¦ _ ?? _ ¦ _ ? _ : _ ¦ !_ ¦ -_ ¦ +_ ¦ ~_ ¦ typeof _ ¦ typeof _ === "object" ¦ _ === _ ¦ _ !== _ ¦ _ == _ ¦ _ != null ¦
		_ < _ ¦ _ <= _ ¦ _ > 2 ¦ _ >= _ ¦ _ + _ ¦ "x" + t + _ ¦ _ - _ ¦ _ * _ ¦ _ / _ ¦ _ % _ ¦ _ ** 2 ¦ "a" in _ ¦ n * -2 < 3 ¦ 3 - n >= 2 ¦ n / 4 > 0 ¦
		Math.round(_) ¦ Math.round(n) >= 1 ¦ Math.floor(_ / 4) ¦ Math.ceil(_) ¦ Math.abs(_) < 1 ¦ Math.min(_, _) ¦ Math.max(_, 1) > 1 ¦ Math.sqrt(_) ¦
		_.a ¦ _?.a.a ¦ _.length ¦ _[0] ¦ _[_] ¦ ["x", "y"][_] ¦ _.index ¦ ({..._, b: _}) ¦ ({b: 1, ..._}) ¦ [_, ..._] ¦ `+"`<${_}|${t}>`"+` ¦
		_.trim() ¦ _?.trim().length ¦ _.includes(_) ¦ ["a", 0, null].includes(_) ¦ _.startsWith(_) ¦ _.toLowerCase() ¦ _.slice(_) ¦ _.slice(0, -1) ¦ _.at(_) ¦
		_.split(_) ¦ t.split(",")[0].trim() ¦ t.split(/(x)?,/) ¦ _.replace(/a/g, _) ¦ t.replace(/a/, m => m + _) ¦ _.indexOf(_) ¦ _.padEnd(3, _) ¦ _.toFixed(1) ¦
		/^y/i.test(_) ¦ _.match(/(a)|b/)?.[1] ¦ t.match(/a/)?.index ¦ /(?<x>a)/.exec(_)?.groups.x ¦ [...t.matchAll(/a/g)].length ¦ _.concat(_) ¦ _.join(_) ¦ [_, t].join() ¦
		Number(_) ¦ String(_) ¦ Boolean(_) ¦ parseInt(_) ¦ Number.isInteger(_) ¦ Array.isArray(_) ¦ JSON.parse(_) ¦ JSON.stringify(_) ¦ Object.keys(_) ¦ Object.entries(_) ¦
		_.some(x => x === _) ¦ _.every(x => x.a) ¦ _.filter(Boolean) ¦ _.find(x => !x) ¦ _.findIndex(x => x > _) ¦ _.map((x, i) => x + i) ¦ _.reduce((a, x) => a + x, _) ¦
		v.found.some(f => f.level !== "high") ¦ v.found.every(({n}) => n > _) ¦ v.found.find(f => f.why.length)?.n ¦ v.found.filter(f => f.why)[0]?.level ¦
		v.found.map(f => f.why).join(t) ¦ v.found.some(a => v.found.some(b => a.level !== b.level && a.why.length)) ¦ v.found.some(f => f.level === "none") ¦
		[1, , n].slice(n > 1 ? 0 : 1).map(x => 1)[0] ¦ Array(t.length).fill(1, 1).find(x => x !== 2) ¦ [..._].sort() ¦ new Set(_).size ¦ (x => { if (x) return t; const y = _; return [y] })(_) ¦ (x => { try { return x.a.a } catch { return t } })(_) ¦
		(x => { let k = 0; for (const y of x) k++; return k })(_) ¦ (x => { if (!x) throw new Error("no " + t); return x })(_)`, "¦")
	blocks = []string{
		`const a = _, b = [a, _] § b`,
		`const {a, length: b} = _; output(t + a) § shown + b`,
		`const k = _; const f = x => g(x) + k; function g(x) { return x ?? t } § f(_)`,
		`const k = _, f = x => x === k § const g = l => l.some(f) § g(v.tags)`,
		`const head = "<" + t, out = []; for (const x of [_, _]) if (x) out.push(x) § head + out.length`,
		`let k = 0; try { k = _ } catch { k = t } § [k]`,
		`const m = t.match(/a/), o = {t}, x = _ § "<" + o.t + m?.index`,
		`const seen = new Set([_]), said = "<" + t § said + seen.has("a")`,
		`for (const x of [_]) if (x) return x; const late = 1 § shown + typeof late`,
		`const f = x => { if (x) { var t = 1 } return t } § f(_)`,
		`const a = /^(yes|no)\b/i.test(t), b = t.trim().toLowerCase() === "true", c = /^\s*nul?/.test(t) || t.startsWith("n") § a || b || c ? 1 : _`,
		`const f = x => x ?? _, y = f(_) § [y]`,
		`if (_) return _; output("none") § shown`,
		`const l = [1] § const x = [l, _].find(y => { for (;;) return y }) § l.push(2) § x.length`,
	}
)

func fill(r *rand.Rand, form string, depth int) string {
	var b strings.Builder
	for i, piece := range strings.Split(strings.TrimSpace(form), "_") {
		switch {
		case i == 0:
		case depth > 0 && r.IntN(2) == 0:
			b.WriteString("(" + fill(r, operations[r.IntN(len(operations))], depth-1) + ")")
		default:
			b.WriteString("(" + operands[r.IntN(len(operands))] + ")")
		}
		b.WriteString(piece)
	}
	return b.String()
}

func TestSomePathCoversEveryRun(t *testing.T) {
	const inputs = 6
	r := rand.New(rand.NewPCG(*seed, 15))
	tried, exact := 0, 0
	for _, form := range slices.Concat(operations, blocks, blocks) {
		for i := range *programs {
			tried, exact = tried+inputs, exact+checkSound(t, r, fill(r, form, i%3), inputs)
		}
	}
	if t.Logf("%d of %d runs were worked out in full", exact, tried); exact < tried*9/10 {
		t.Error("that is too few to show much")
	}
}

// Once an object has been changed in place, every name is read through the engine.
func TestSomePathCoversEveryRunAfterAChangeInPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 16))
	for _, form := range slices.Concat(operations, blocks, blocks) {
		for i := range max(1, *programs/3) {
			checkSound(t, r, "const kept = [0] § kept.push(1) § "+fill(r, form, i%3), 6)
		}
	}
}

var (
	seed     = flag.Uint64("seed", 1, "for generated programs")
	programs = flag.Int("programs", 3, "how many to generate for each operation")
)
