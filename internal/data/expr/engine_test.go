package expr

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
)

// The right values are Node's.
func TestGojaIsMadeToAgreeWithNode(t *testing.T) {
	for src, want := range map[string]string{
		`(function f(n) { return n ? 1 + f(n - 1) : 0 })(9000)`:                                  `9000`,
		`(function f(n) { return n ? [n].map(x => f(x - 1))[0] + 1 : 0 })(2000)`:                 `2000`,
		`(() => { const f = () => f(); try { f() } catch (e) { return String(e) } })()`:          `"RangeError: Maximum call stack size exceeded"`,
		`(() => { let n = 0; function f() { try { f() } catch { n++ } } f(); return n })()`:      `1`,
		`(() => { try { return {get x() { return this.x }}.x } catch (e) { return e.name } })()`: `"RangeError"`,
		`(() => { try { o.no.a } catch (e) { return e.message } })()`:                            `"Cannot read properties of undefined (reading 'a')"`,
		`(function f() { "use strict"; return this })()`:                                         `undefined`,
		`[1.1 ** 10, Math.pow(10, 308), 2 ** 0.5, 2 ** -3, String(2n ** 64n)]`:                   `[2.5937424601000023,1e+308,1.4142135623730951,0.125,"18446744073709551616"]`,
		`(n += 1, n)`: `4`,
		`structuredClone({m: new Map([[1, new Date(5)]])}).m.get(1).getTime()`:                               `5`,
		`new Date(0).toTimeString().includes("(UTC)")`:                                                       `false`,
		"(i => `${i++}é${{toString: () => i++, valueOf: () => 7}}${i}${1}`)(0)":                              `"0é121"`,
		`JSON.stringify({a: 1, b: {a: 2, c: 3}}, ["a", "b"]) + JSON.stringify([1], (k, v) => k ? v + 1 : v)`: `"{\"a\":1,\"b\":{\"a\":2}}[2]"`,
		`"x".repeat(2e6).replaceAll("y", "z".repeat(100)).split(/y/).length`:                                 `1`,
		`/^(.|\n)*$/.test("x".repeat(1e5))`:                                                                  `true`,
		`(each => each + 1)(1)`:                                                                              `2`,
	} {
		if got := show(eval(t, &Realm{TimeLimit: time.Minute}, sampleEnv(t), src)); got != want {
			t.Errorf("%s = %s, want %s", src, got, want)
		}
	}
}

func refusalOf(t *testing.T, src string) *Error {
	_, err := eval(t, &Realm{TimeLimit: time.Minute}, bindings{}, "(() => { try { "+src+" } catch { return 1 } })()")
	e, _ := errors.AsType[*Error](err)
	return e
}

func TestWhatGojaLacksIsRefusedByName(t *testing.T) {
	for src, name := range map[string]string{
		`/b/d`: "`d`", `/[a--b]/v`: "`v`", `new RegExp("b", "g" + "d")`: "`d`", `RegExp.$1`: "`RegExp.$1`", `new URL("a")`: "`URL`",
		`typeof fetch`: "`fetch`", `new WeakRef({})`: "`WeakRef`", `(1).toLocaleString()`: "`Intl`", `"a".localeCompare("b", "sv")`: "`Intl`",
	} {
		if e := refusalOf(t, src); e == nil || !e.Unsupported || !strings.Contains(e.Message, name) {
			t.Errorf("%s: got %v, want a refusal of %s", src, e, name)
		}
	}
}

// Each of these would take gigabytes in one step, where the watch on the heap cannot stop it.
func TestLargeRequestsAreRefusedBeforehand(t *testing.T) {
	for _, src := range []string{
		`let a = "x"; for (let i = 0; i < 33; i++) a += a; a.indexOf("y")`,
		`let a = "x"; for (;;) a = a + "," + a`,
		"const a = 'x'.repeat(1e7); `" + strings.Repeat("${a}", 500) + "`",
		`"".concat(...Array(1e4).fill("x".repeat(1e6)))`,
		`"x".repeat(5e8)`, `"x".padEnd(5e8)`, `"x".repeat(5e6).split("")`,
		`"x".repeat(1e5).replaceAll("x", "y".repeat(1e5))`, "'x'.repeat(1e5).replace(/x/g, '$`')",
		`Array(1e9).fill(0)`, `Array.from({length: 1e9})`, `[...Array(1e9)]`, `[...Array(1e9).keys()]`, `String(Array(4e9))`,
		`Array(1e4).fill(["x".repeat(1e6)]).join()`, `Array(1e4).fill(Array(1e6)).flat()`, `[].concat(...Array(1e4).fill(Array(1e6)))`,
		`JSON.stringify(Array(1e4).fill("x".repeat(1e6)))`, `JSON.parse("[" + "[],".repeat(3e6) + "1]")`, `Object.entries("x".repeat(1e7))`,
		`new ArrayBuffer(2e9)`, `new Float64Array({length: 2e9})`, `new ArrayBuffer(1).transfer(4e9)`, `new Uint8Array(1e6).join("x".repeat(1e4))`,
		`/(x|y)*z/.test("x".repeat(3e6))`,
		`1n << 8000000000n`, `2n ** 8000000000n`, `BigInt.asUintN(8e9, -1n)`,
		`let a = [1]; for (let i = 0; i < 40; i++) a = [a, a]; return a`,
	} {
		if e := refusalOf(t, src); e == nil || *e != *outOfMemory() {
			t.Errorf("%.80s: got %v", src, e)
		}
	}
}

func TestObjectsStayAsTheyWereLeft(t *testing.T) {
	for _, c := range [][3]string{
		{"const o = Object.freeze({a: 1})", "(o.a = 2, o.a)", "1"},
		{"const o = {}; Object.preventExtensions(o)", "Object.isExtensible(o)", "false"},
		{"const re = /a/g; re.test('aa')", "re.exec('aa').index", "1"},
		{"String.prototype.trim = () => 'patched'", "' a'.trim()", `"patched"`},
		{"Object.getPrototypeOf({}).extra = 1; const o = {}", "o.extra", "1"},
		{"let n = 0; const o = {get next() { return ++n }}", "o.next < o.next", "true"},
		{"const o = Object.defineProperty({}, 'hidden', {value: 1})", "o.hidden", "1"},
		{"const o = {[Symbol.iterator]: () => [1].values()}", "[...o]", "[1]"},
	} {
		r := &Realm{}
		env, _, err := exec(t, r, c[0])
		if got := show(eval(t, r, env, c[1])); err != nil || got != c[2] {
			t.Errorf("after %s (%v), %s = %s, want %s", c[0], err, c[1], got, c[2])
		}
	}
}

// Whoever has asked may change what a Func reads as soon as the answer is back.
func TestNoFuncOutlivesACancelledEvaluation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var running atomic.Bool
	slow := &Func{Call: func([]sym.Value, []string) (sym.Value, error) {
		running.Store(true)
		defer running.Store(false)
		cancel()
		time.Sleep(25 * watchInterval)
		return sym.Value{}, nil
	}}
	r := Realm{gojaOnly: true}
	_, err := r.Eval(ctx, template("[slow(), slow()]"), bindings{{"slow", sym.Of(slow)}}, source.Pos{})
	if running.Load() || err != nil && !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, and the Func is running: %v", err, running.Load())
	}
}
