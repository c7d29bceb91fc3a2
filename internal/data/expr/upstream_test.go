package expr

import (
	"slices"
	"testing"
)

func TestPitfalls(t *testing.T) {
	check := func(src string, want ...Pitfall) {
		t.Helper()
		p, err := CompileBlock(src)
		if err != nil {
			t.Fatalf("%q: %v", src, err)
		}
		if got := p.Pitfalls(); !slices.EqualFunc(got, want, func(a, b Pitfall) bool { return a.Kind == b.Kind && a.Name == b.Name }) {
			t.Errorf("%q: got %v, want %v", src, got, want)
		}
	}
	// Where a declaration ends is worked out from where the next statement starts.
	for _, next := range []string{
		"", "if (1) {}", "for (;;) {}", "for (const x of []) {}", "for (const x in {}) {}", "while (0) {}", "do {} while (0)", "switch (1) {}", "try {} catch {}",
		"{}", "l: {}", "throw 1", "return", "debugger", "function f() {}", "async function f() {}", "class C {}", "var v;", "let l;", "o.n++", "++o.n", "new Map()", "x => 1", "async x => 1", "f?.()", "'text'",
	} {
		for _, declaration := range []string{"const a = 1", "let b, a = /;/g", "var a = () => { return 1; }", "const {a} = (o)", "const a = `;`", "const a = new Map"} {
			for _, comment := range []string{"", " // so;", " /* ; */"} {
				check(declaration + ";" + comment + "\n" + next)
				check(declaration+comment+"\n"+next, Pitfall{Kind: NoSemicolon, Name: "a"})
			}
		}
	}
	check("const a = 1\n;(() => {})()")
	check("const a = 1;\n((o)).f(); `t`")
	check("function f() { const a = 1\n return a }\nclass C {}")
	check("let a = 0; a++;", Pitfall{Kind: AssignsExport, Name: "a"})
	check("let a, b; [a] = [1]; for (b of []);", Pitfall{Kind: AssignsExport, Name: "a"}, Pitfall{Kind: AssignsExport, Name: "b"})
	check("function f() { a = 1; } let a;", Pitfall{Kind: AssignsExport, Name: "a"})
	check("var a = 1; a = 2; var a = a; const [b = 1] = [], o = {}; o.n = 1; { let b; b = 1; }")
	check("n += 1;", Pitfall{Kind: AssignsBinding, Name: "n"})
	check("function env() {}", Pitfall{Kind: DeclaresEnv, Name: "env"})
	check("output(env); for (var i = 0; i < 1; i++);", Pitfall{Kind: ClashesIfBound, Name: "env"}, Pitfall{Kind: ClashesIfBound, Name: "i"})
	check("const {[k]: a, b = d, c = e} = e; function f({g = h}) { const [i = j] = []; }",
		Pitfall{Kind: OnlyInPattern, Name: "k"}, Pitfall{Kind: OnlyInPattern, Name: "d"}, Pitfall{Kind: OnlyInPattern, Name: "j"})
}
