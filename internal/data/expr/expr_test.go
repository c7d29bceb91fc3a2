package expr

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

func sampleEnv(t testing.TB) bindings {
	all, err := value.Parse(`{"n":3,"z":0,"s":"héllo 😀","e":"","yes":true,"nil":null,"list":[1,"a",null,{"k":2}],
		"o":{"a":1,"b":{"c":"deep"},"2":"two","length":9},"half":"\ud83d"}`)
	if err != nil {
		t.Fatal(err)
	}
	var env bindings
	for name, v := range all.(*value.Object).All() {
		env = append(env, Binding{Name: name, Value: sym.Of(v)})
	}
	return env
}

func show(v value.Value, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	if f, ok := v.(float64); ok {
		return fmt.Sprint(f)
	}
	if v == (value.Undefined{}) {
		return "undefined"
	}
	return value.JSON(v)
}

func eval(t testing.TB, r *Realm, env Env, src string) (value.Value, error) {
	p, err := Compile(src)
	if err != nil {
		return nil, err
	}
	v, err := r.Eval(t.Context(), p, env, source.Pos{})
	return known(r.Current(v)), err
}

func TestEval(t *testing.T) {
	for src, want := range map[string]string{
		`o.b.c`:                           `"deep"`,
		`s.length`:                        `8`,
		`nil?.a.b`:                        `undefined`,
		`{...o.b, n, "x y": [...list]}`:   `{"c":"deep","n":3,"x y":[1,"a",null,{"k":2}]}`,
		`list.map(x => typeof x)`:         `["number","string","object","object"]`,
		`typeof missing`:                  `"undefined"`,
		`/l+o/.test(s)`:                   `true`,
		`s.slice(0, 7).slice(6) === half`: `true`,
		`s.slice(6, 7)`:                   `"\ud83d"`,
		`structuredClone(o).b === o.b`:    `false`,
		`[o].find(Boolean) === o`:         `true`,
		`Date.now()`:                      `9.466848e+11`,
		`missing`:                         `error: missing is not defined`,
		`nil.a`:                           `error: Cannot read properties of null (reading 'a')`,
		`[1].map(x => o.no.a)`:            `error: Cannot read properties of undefined (reading 'a')`,
		`JSON.parse("not json")`:          `error: Unexpected token 'o', "not json" is not valid JSON`,
		`o.b.nope(1)`:                     `error: o.b.nope is not a function`,
		`"é" + s.map(x => x)`:             `error: s.map is not a function`,
		"[1].map(x =>\n  list[0]())":      `error: list[0] is not a function`,
		`[...Uint8Array.from([2])]`:       `[2]`,
		`n()`:                             `error: n is not a function`,
		`n z`:                             `error: Unexpected identifier 'z'`,
		`[].reduce((a, b) => a)`:          `error: Reduce of empty array with no initial value`,
		`[...new Uint8Array([1, 257])]`:   `[1,1]`,
		`new Uint8Array(1) instanceof Uint8Array`:  `true`,
		`Math.max.apply(null, {length: 1e9})`:      `error: Maximum call stack size exceeded`,
		`Math.max.apply(null, [1, 2])`:             `2`,
		`"a b".split(/ /)`:                         `["a","b"]`,
		`(a => (a.push(a), a.flat(Infinity)))([])`: `error: Maximum call stack size exceeded`,
		`[[1, [2]]].flat(Infinity)`:                `[1,2]`,
		`"a".localeCompare("B")`:                   `-1`,
		`"" + {toString: 1}`:                       `error: Cannot convert object to primitive value`,
		`n +`:                                      `error: Unexpected token ')'`,
		`1)}}); (function(){with(n){(2`:            `error: Unexpected token '}'`,
		`(f => f(f))(f => f(f))`:                   `error: Maximum call stack size exceeded`,
	} {
		if got := show(eval(t, &Realm{}, sampleEnv(t), src)); got != want {
			t.Errorf("%s = %s, want %s", src, got, want)
		}
	}
}

func generate(r *rand.Rand, depth int) string {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	if depth == 0 {
		return pick("n", "z", "s", "e", "yes", "nil", "list", "o", "o", "o.b", "half", "undefined", "null", "false",
			"1", "2.5", "0", `"a"`, `"3"`, `""`, `'\ude00'`, "missing")
	}
	sub := func() string { return "(" + generate(r, r.IntN(depth)) + ")" }
	switch r.IntN(10) {
	case 0, 1:
		return sub() + pick(".", "?.") + pick("a", "b.c", "length", "no", "no.x", "toString.length", "k")
	case 2:
		return sub() + pick("[", "?.[") + sub() + "]"
	case 3:
		return pick("!", "-", "typeof ", "+") + sub()
	case 4:
		return sub() + " ? " + sub() + " : " + sub()
	case 5:
		return pick("["+sub()+", ..."+sub()+"]", "{a: "+sub()+", ..."+sub()+", 1: n}", "`a${"+sub()+"}b`")
	case 6:
		return sub() + pick(".includes("+sub()+")", ".startsWith("+sub()+")", "?.endsWith("+sub()+")", ".trim()")
	}
	return sub() + pick(" && ", " || ", " ?? ", " === ", " !== ", " == ", " != ", " < ", " <= ", " > ", " >= ", " + ", " - ", " * ", " / ", " % ") + sub()
}

func TestNativePathAgreesWithGoja(t *testing.T) {
	r, env, native := rand.New(rand.NewPCG(7, 7)), sampleEnv(t), 0
	const rounds = 3000
	for range rounds {
		src := generate(r, 1+r.IntN(3))
		realm := &Realm{}
		got, err := eval(t, realm, env, src)
		want, wantErr := eval(t, &Realm{gojaOnly: true}, env, src)
		if realm.js == nil {
			native++
		}
		if (err != nil) != (wantErr != nil) || err == nil && show(got, nil) != show(want, nil) {
			t.Errorf("%s\nnative: %s\ngoja:   %s", src, show(got, err), show(want, wantErr))
		}
	}
	if native < rounds/5 {
		t.Errorf("only %d of %d expressions took the native path", native, rounds)
	}
}

func TestSpansBalanceParentheses(t *testing.T) {
	p, err := Compile(`(a || b) && !(c.d) ? (f)(x) : (y)`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for n := range p.Root.All() {
		if n.Kind != Name {
			got = append(got, p.Text(n))
		}
	}
	want := []string{p.Source, `(a || b) && !(c.d)`, `a || b`, `!(c.d)`, `c.d`, `(f)(x)`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNames(t *testing.T) {
	p, err := CompileBlock("const {x = d} = a.b?.c; for (const y of l.items.filter(z => z.ok)) output({y, w})")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, n := range p.Names() {
		got = append(got, strings.Join(append([]string{n.Op}, n.Path...), "."))
	}
	if diff := cmp.Diff([]string{"d", "a.b.c", "l.items", "output", "w"}, got); diff != "" {
		t.Error(diff)
	}
}

// exec runs blocks in turn, each seeing the bindings of those before.
func exec(t *testing.T, r *Realm, sources ...string) (env bindings, output string, err error) {
	for _, src := range sources {
		p, err := CompileBlock(src)
		if err != nil {
			return nil, "", err
		}
		block, err := r.Exec(t.Context(), p, env, source.Pos{})
		if err != nil {
			return nil, "", err
		}
		env, output = append(block.Bindings, env...), value.String(known(block.Output))
	}
	return env, output, nil
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		blocks   []string
		then     string
		want     string
		output   string
		stateful bool
	}{
		{[]string{"const a = {n: 1}, b = [a]"}, "b[0] === a", "true", "", false},
		{[]string{"const a = []; a.push(1); output('x'); return 'y'"}, "a", "[1]", "x", false},
		{[]string{"let n = 1; n++; return n"}, "n", "1", "2", false},
		{[]string{"const a = [], b = {a}", "a.push(1)"}, "b.a.length", "1", "", true},
		{[]string{"const a = []; function add(x) { a.push(x) }", "add(2); add(3)"}, "a", "[2,3]", "", true},
		{[]string{"const m = new Map([[1, 2]])"}, "m.get(1)", "2", "", true},
		{[]string{"const a = {}; a.self = a"}, "a.self.self === a", "true", "", true},
		{[]string{"const m = 'ab'.match(/b/)"}, "m.index", "1", "", true},
		{[]string{"Math.seen = 1"}, "Math.seen", "1", "", true},
		{[]string{"const r = Math.random()"}, "r === Math.random()", "false", "", true},
	} {
		r := &Realm{}
		env, output, err := exec(t, r, c.blocks...)
		if err != nil {
			t.Errorf("%q: %v", c.blocks, err)
			continue
		}
		if got := show(eval(t, r, env, c.then)); got != c.want || output != c.output || r.Stateful() != c.stateful {
			t.Errorf("%q: %s = %s, output %q, stateful %v; want %s, %q, %v", c.blocks, c.then, got, output, r.Stateful(), c.want, c.output, c.stateful)
		}
	}
}

func TestRefusals(t *testing.T) {
	for src, want := range map[string]Error{
		"yield* sleep(1)":                     {Unsupported: true},
		"import x from 'y'":                   {Unsupported: true},
		"const x = await f()":                 {Unsupported: true},
		"render('x')":                         {Unsupported: true},
		"const x: number = 1":                 {Syntax: true},
		"nowhere()":                           {Unbound: true},
		"for (;;) try { for(;;); } catch {}":  {OverBudget: true},
		"return " + strings.Repeat("[", 5000): {OverBudget: true},
	} {
		_, _, err := exec(t, &Realm{TimeLimit: 20 * time.Millisecond}, src)
		got, ok := errors.AsType[*Error](err)
		if want.Message = fmt.Sprint(err); !ok || *got != want {
			t.Errorf("%.40s: got %+v, want %+v", src, got, want)
		}
	}
}

func TestContextStopsJavaScript(t *testing.T) {
	p, err := CompileBlock("for (;;);")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(Realm).Exec(ctx, p, bindings{}, source.Pos{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestConditionAllocatesNothing(t *testing.T) {
	p, err := Compile("o.b.c && !nil && n > 2")
	if err != nil {
		t.Fatal(err)
	}
	var env Env = sampleEnv(t)
	var r Realm
	ctx := t.Context()
	if n := testing.AllocsPerRun(100, func() { _, _ = r.Eval(ctx, p, env, source.Pos{}) }); n > 0 {
		t.Errorf("%v allocations, want none", n)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"a.b && (c || !d)", "{...a, b: [1,,2]}", "`a${b}`", "x => { for (const y of x); }", "class A { #x = 1 }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, compile := range []func(string) (*Program, error){Compile, CompileBlock} {
			if p, err := compile(src); err == nil {
				for n := range p.Root.All() {
					p.Text(n)
					p.Parenthesized(n)
				}
				_, _ = (&Realm{TimeLimit: 20 * time.Millisecond}).Exec(t.Context(), p, sampleEnv(t), source.Pos{})
			}
		}
	})
}

func TestValuesThatStayInGoja(t *testing.T) {
	for _, c := range []struct {
		a, b        string
		same, equal bool
	}{
		{`1n`, `1n`, true, true},
		{`1n`, `2n`, false, false},
		{`new Date(0)`, `new Date(0)`, false, true},
		{`new Date(0)`, `new Date(1)`, false, false},
		{`new Set([1, {a: 2}])`, `new Set([{a: 2}, 1])`, false, true},
		{`new Map([[1, 2]])`, `new Map([[1, 3]])`, false, false},
		{`new Map()`, `new Set()`, false, false},
		{`new Error("a")`, `new Error("b")`, false, false},
		{`() => 1`, `() => 1`, false, false},
		{`(o => o.o = o)({})`, `(o => o.o = o)({})`, false, true},
	} {
		realm := &Realm{}
		a, errA := eval(t, realm, bindings{}, c.a)
		b, errB := eval(t, realm, bindings{}, c.b)
		if same, equal := value.Same(a, b), value.Equal(a, b); errA != nil || errB != nil || same != c.same || equal != c.equal {
			t.Errorf("%s and %s: same %v, equal %v (%v, %v)", c.a, c.b, same, equal, errA, errB)
		}
	}
	if zero, err := eval(t, &Realm{}, bindings{}, `0n`); err != nil || value.Truthy(zero) {
		t.Errorf("0n is true (%v)", err)
	}
}

func TestBlockErrors(t *testing.T) {
	for src, want := range map[string]string{
		`n = 2`:                    "Assignment to constant variable.",
		`const a = 1; const a = 2`: "Identifier 'a' has already been declared",
		`const a`:                  "Missing initializer in const declaration",
		"const a = {};\na.b()":     "a.b is not a function",
		`env.n`:                    needsRuntime("env").Message,
		`try { env.n } catch {}`:   needsRuntime("env").Message,
		`const t = typeof env`:     needsRuntime("env").Message,
		`btoa("a")`:                needsRuntime("btoa").Message,
		`n.toLocaleString()`:       needsRuntime("Intl").Message,
		`s.localeCompare(e, "en", {numeric: true})`: needsRuntime("Intl").Message,
	} {
		p, err := CompileBlock(src)
		if err == nil {
			_, err = new(Realm).Exec(t.Context(), p, sampleEnv(t), source.Pos{})
		}
		if err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", src, err, want)
		}
	}
}
