package yamltree_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

func file(text string) *source.File { return &source.File{Name: "f.yaml", Text: text} }

func parse(t testing.TB, text string) *yamltree.Node {
	t.Helper()
	n, err := yamltree.Parse(file(text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return n
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                              `null`,
		"# only a comment":              `null`,
		"---\na: 1\n---\n":              `{"a":1}`,
		"b: 1\na: 2":                    `{"b":1,"a":2}`,
		"[yes, no, on, True, ~, '1']":   `["yes","no","on",true,null,"1"]`,
		"[010, 1e3, 0x1F, 0o17, 1_000]": `[10,1000,31,15,"1_000"]`,
		"[!!str 1, !!int '2', -.5]":     `["1",2,-0.5]`,
		"{1.0: a, true: b, ~: c}":       `{"1":"a","true":"b","null":"c"}`,
		"a: &x {k: 1, j: 2}\nb: {<<: *x, j: 3, '<<x': 4}": `{"a":{"k":1,"j":2},"b":{"k":1,"j":3,"<<x":4}}`,
		"a: x\u2028y\nb: 1":                   "{\"a\":\"x\u2028y\",\"b\":1}",
		"a:\t1\t# c\nb: [\n\t2]":              `{"a":1,"b":[2]}`,
		"a: 1\n\t\nb: 2\n\t# c\n":             `{"a":1,"b":2}`,
		"a: 'x'\n\t\n\t# c\nb:\n-\ty":         `{"a":"x","b":["y"]}`,
		"a: |\n  \tx\n  y\n":                  `{"a":"\tx\ny\n"}`,
		`['\ud83d\ude00']`:                    `["\\ud83d\\ude00"]`,
		"%YAML 1.2\n---\na: 1":                `{"a":1}`,
		"{\n\t\"a\":\"\\/\\ud83d\\ude00\"\n}": `{"a":"/😀"}`,
		"{a: http://x/y?z, b: c?}":            `{"a":"http://x/y?z","b":"c?"}`,
	} {
		n, err := yamltree.Parse(file(text))
		if got := value.JSON(n.Value()); err != nil || got != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFrontMatter(t *testing.T) {
	text := "---\nn: [010, 1_000, 1:30, 0b11, -0x10, 0o7, 08, 1_]\nd: [2024-01-02, '2024-01-02', 2024-1-2]\n---\nbody: {"
	n, err := yamltree.ParseFrontMatter(file(text), 4, strings.LastIndex(text, "---"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := value.JSON(n.Get("n").Value()), `[8,1000,90,3,-16,"0o7","08","1_"]`; got != want {
		t.Errorf("numbers = %s, want %s", got, want)
	}
	var dates []string
	for v := range n.All() {
		if v.Date {
			dates = append(dates, fmt.Sprint(v.Pos, " ", v.Path(), " ", text[v.Start:v.End]))
		}
	}
	if diff := cmp.Diff([]string{"f.yaml:3:5 d[0] 2024-01-02"}, dates); diff != "" {
		t.Error(diff)
	}
}

func TestSpans(t *testing.T) {
	for _, want := range []string{
		"plain é", "two\n  lines", `"a \" b"`, `'it''s'`, "''", "| # c\n  x\n\n  y  ", ">-\n  x\n  y", "|",
		"[]", "{ }", "[a, [b], # ]\n  ]", "{a: 1, b}", "{a: }", "[a: b]", "*é",
	} {
		want = strings.ReplaceAll(want, "*é", "*z")
		for _, prefix := range []string{"", "&a "} {
			if prefix != "" && want[0] == '*' {
				continue
			}
			text := "é: &z ü\nkéy: " + prefix + want + "\n\n# after\nlast: 1\n"
			n := parse(t, text).Get("kéy")
			if got := text[n.Start:n.End]; got != want || n.Pos.Line != 2 || n.Pos.Column != 6+len(prefix) {
				t.Errorf("in %q the value is %q at %v, want %q", text, got, n.Pos, want)
			}
		}
	}
	text := "a: &x\n  - b: 1\n    c:\n  - d # no\nz: 1"
	if n := parse(t, text).Get("a"); text[n.Start:n.End] != "- b: 1\n    c:\n  - d" {
		t.Errorf("block list = %q", text[n.Start:n.End])
	}
}

func TestErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3":   `3:1: the key "a" is already set on line 1`,
		"a:\n\tb: 1":         "2:1: invalid YAML: a tab cannot indent",
		"a:\n  b: 1\n\tc: 1": "3:1: invalid YAML: a tab cannot indent",
		"a: 1\n---\nb: 2":    "2:1: a second YAML document",
		"a: &x [*x]":         "1:8: the alias *x is inside",
		"a: *.md":            "1:",
		"a: 'x\nb: 1":        "1:4: invalid YAML: this quote is never closed",
		"a: [1\nb: 2":        "2:2: invalid YAML: did not find expected ',' or ']'; close the bracket opened on line 1",
		"a:\u00A01\nb: 2":    "1:3: invalid YAML: this is a no-break space",
		"```yaml\na: 1\n```": "1:1: invalid YAML: this is a Markdown code fence",
		"a: b: c":            `1:5: invalid YAML: unexpected ":"`,
		"a: 1\nb\nc: 1":      `2:1: invalid YAML: expected "key: value"`,
		"a: 1\né: \x01":      "2:4: invalid YAML: control characters",
		"a: !entered('x')":   "1:4: the YAML tag !entered('x') cannot be used",
		"a: {{x}}":           "1:5: a key must be text",
		"<<: 1":              `1:5: "<<" merges maps`,
		bomb:                 "15:18: aliases expand past the limit",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "1:202: the YAML is nested deeper",
		strings.Repeat("[", 1<<16):                          "1:",
		strings.Repeat("x", yamltree.MaxSize+1):             "1:1: the YAML is larger",
		strings.Repeat("x,", yamltree.MaxEntries+1):         "1:1: the YAML is past the limit",
	} {
		if _, err := yamltree.Parse(file(text)); err == nil || !strings.HasPrefix(err.Error(), "f.yaml:"+want) {
			t.Errorf("Parse(%.40q): %v; want %s", text, err, want)
		}
	}
}

func TestLargeMap(t *testing.T) {
	n := parse(t, largeMap(100))
	for i, f := range n.Fields {
		if key := fmt.Sprint("key", i); n.Get(key) != f.Value || f.Value.Path() != key {
			t.Fatalf("field %d is not found under %s", i, key)
		}
	}
}

func largeMap(keys int) string {
	var b strings.Builder
	for i := range keys {
		fmt.Fprintf(&b, "key%d: value\n", i)
	}
	return b.String()
}

func BenchmarkParse(b *testing.B) {
	for _, keys := range []int{1000, 10_000} {
		text := largeMap(keys)
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			for b.Loop() {
				parse(b, text)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, 'c''']}\nd: {<<: *x}", "- |+\n  x\n\n- ? a\n  : !!str \"b\\\"\"", "a: 1:30\r\u0085b: [c: d]", ": [: ]\nl:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src, err := source.Decode("f.yaml", text)
		if err != nil {
			return
		}
		root, err := yamltree.ParseFrontMatter(src, 0, len(src.Text))
		if located, ok := errors.AsType[*source.Error](err); err != nil && (!ok || located.Pos.Line == 0) {
			t.Fatalf("error with no position: %v", err)
		}
		for n := range root.All() {
			_ = n.Path()
			if written := src.Text[n.Start:n.End]; n.Kind == yamltree.Number && !n.Alias && !strings.Contains(text, "!") && written != n.Text {
				t.Fatalf("the number %s has the span %q", n.Text, written)
			}
		}
		if err == nil && !strings.Contains(text, "<<") { // a merged field is written elsewhere
			checkSpans(t, text, root)
		}
	})
}

// checkSpans demands that the parts of a node lie inside it, one after another.
func checkSpans(t *testing.T, text string, n *yamltree.Node) {
	t.Helper()
	if n.Alias {
		return
	}
	parts, at := n.Items, n.Start
	for _, f := range n.Fields {
		parts = append(parts, f.Key, f.Value)
	}
	for _, part := range parts {
		if part.Start < at || part.End > n.End {
			t.Fatalf("in %q, %s spans %d to %d, outside %d to %d", text, part.Path(), part.Start, part.End, at, n.End)
		}
		at = part.End
		checkSpans(t, text, part)
	}
}

func TestEmptyValueOfAPairStaysInItsBrackets(t *testing.T) {
	const text = ": [: ]\nnext: 1\n" // the library's slip depends on the tokens before the pair
	if n := parse(t, text).Get("null"); n == nil || text[n.Start:n.End] != "[: ]" {
		t.Errorf("the list is %+v", n)
	}
}
