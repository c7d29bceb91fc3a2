package expr

import "testing"

func TestHelpersLeaveNoStateUnlessTheyChangeSomething(t *testing.T) {
	for _, c := range []struct {
		blocks     []string
		then, want string
		stateful   bool
	}{
		{[]string{"const k = 2, times = x => (x * k)"}, "[times(4), times.name, String(times)]", `[8,"times","x => (x * k)"]`, false},
		{[]string{"const f = () => 1"}, "[typeof f, !f, `${f}`]", `["function",false,"() => 1"]`, false},
		{[]string{"const wrap = x => ({x})"}, "wrap(1)", `{"x":1}`, false},
		{[]string{"function even(n) { return !n || odd(n - 1) }\nfunction odd(n) { return !!n && even(n - 1) }"}, "even(7)", "false", false},
		{[]string{"const k = 1", "const get = () => k", "const k = 2"}, "get() + k", "3", false},
		{[]string{"const o = {}, get = () => o, tools = {get}"}, "tools.get() === o && tools.get === get", "true", false},
		{[]string{"const l = [], add = x => l.push(x)"}, "[add(1), add(2), l.length]", "[1,2,2]", true},
		{[]string{"let n = 0; const next = () => ++n", "next()"}, "next()", "2", true},
		{[]string{"{ var n = 5 } const get = () => n"}, "get()", "5", true},
		{[]string{"const f = () => f.n", "f.n = 3"}, "f()", "3", true},
		{[]string{"const f = () => f.n; Object.assign(f, {n: 3})"}, "f()", "3", true},
		{[]string{"const counter = () => { let n = 0; return () => ++n }", "const c = counter(); c()"}, "c()", "2", true},
	} {
		r := &Realm{}
		env, _, err := exec(t, r, c.blocks...)
		if err != nil {
			t.Errorf("%q: %v", c.blocks, err)
			continue
		}
		if got := show(eval(t, r, env, c.then)); got != c.want || r.Stateful() != c.stateful {
			t.Errorf("%q: %s = %s, stateful %v; want %s, %v", c.blocks, c.then, got, r.Stateful(), c.want, c.stateful)
		}
	}
}
