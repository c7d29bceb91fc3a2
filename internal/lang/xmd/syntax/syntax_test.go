package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// parse scans text in which ´ stands for a backtick.
func parse(text string) (*syntax.Document, error) {
	return syntax.Parse(&source.File{Name: "a.md", Text: strings.ReplaceAll(text, "´", "`")})
}

func mustParse(t *testing.T, text string) *syntax.Document {
	t.Helper()
	doc, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// sketch writes text as a dot, a literal as JSON and an expression in braces.
func sketch(nodes []syntax.Node) string {
	var s strings.Builder
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Text:
			s.WriteString(".")
		case *syntax.Block:
			fmt.Fprintf(&s, "[%s %v %q]", node.Language, node.Modifiers, node.Source)
		case *syntax.Element:
			s.WriteString("(" + node.Name)
			for _, a := range node.Attrs {
				if a.Form == syntax.Expression {
					s.WriteString(" " + a.Name + "={" + a.Source + "}")
				} else {
					s.WriteString(" " + a.Name + "=" + value.JSON(a.Literal))
				}
			}
			s.WriteString(sketch(node.Children) + ")")
		}
	}
	return s.String()
}

func shapes() map[string]string {
	return map[string]string{
		"a<A>b<B.c_1 /></A>c":           ".(A.(B.c_1)).",
		"<A><A></A></A>":                "(A(A))",
		"<A><A></A>":                    ".(A)",
		"<A><B></A></B>":                ".(B.)",
		"<A></A >":                      ".",
		"<a></a><A/ >":                  ".",
		"    <A />\n> <!-- <B /> -->":   ".(A).(B).",
		"\\<A />":                       ".(A)",
		"´<A />´<B />":                  ".(B)",
		"´´<A />´<B />":                 ".(B)",
		"´<A />´´<B />":                 ".(A).(B)",
		"<A>´</A>\n\n´":                 ".",
		"´´´\n<A />\n´´´\n<B />":        ".(B)",
		"~~~~\n~~~\n<A />":              ".",
		"    ~~~\n<A />":                ".(A)",
		"´´´ a´b\n<A />":                ".(A)",
		"´´´exec\nx\n´´´":               ".",
		"a\n´´´sh exec\nx\n  ´´´´ \nb":  `.[sh [{exec  false}] "x\n"].`,
		"~~~js a=1 b[2] eval\nx\n~~~\t": `[js [{a 1 true} {b 2 true} {eval  false}] "x\n~~~\t"]`,

		"<A a b-c\n=\u00a0'x' />":                 `(A a=true b-c="x")`,
		`<A a="x\"y" b='&amp;{c}'/>`:              `(A a="x\\\"y" b="&amp;{c}")`,
		`<A {...rest} a={ 1.5 } b={007} />`:       `(A a=1.5 b=7)`,
		`<A a={{k: 'v', l: [1]}} b={undefined}/>`: `(A a={"k":"v","l":[1]} b={undefined})`,
		`<A a={['v']} b={"x, y: z"} />`:           `(A a={['v']} b={"x, y: z"})`,
		"<A a={´}${\"}\"}´ + '}'} />":             "(A a={`}${\"}\"}` + '}'})",
		`<A a={/}/} />`:                           ".",
		`<A a=1 />`:                               ".",
		`<A a="<B />" ? />`:                       ".(B).",

		"---\na: <A />\n---\n<B />": "(B)",
		"---\n---x":                 ".",
		"---\n<A />":                "",
		"----\n<A />\n---\n":        ".(A).",
	}
}

func TestShapes(t *testing.T) {
	for text, want := range shapes() {
		if got := sketch(mustParse(t, text).Nodes); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	doc := mustParse(t, "---\nt: 1\n---\né <If a={ x.y } a='z'>\n{props.a b}\\{no}{v.w}{1}</If>")
	element, _ := doc.Nodes[1].(*syntax.Element)
	text, _ := element.Children[0].(*syntax.Text)
	a := element.Attr("a")
	got := fmt.Sprint(doc.Source(doc.FrontMatter), "|", element.Pos, "|", doc.Source(a.Span), "|", doc.Source(a.Value), "|", doc.Pos(a.Value))
	for _, hole := range text.Holes() {
		got += fmt.Sprint("|", doc.Source(hole.Span), doc.Pos(hole.Span), " ", hole.Name, hole.Path, hole.Early)
	}
	const want = "t: 1|a.md:4:3|a={ x.y }|x.y|a.md:4:11|{props.a b}a.md:5:1 props[a b] true|{v.w}a.md:5:17 v[w] false"
	if got != want || doc.Source(element.Inner) != text.Text {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestProse(t *testing.T) {
	for text, want := range map[string]syntax.Reason{
		"<Let>a</Lett>":         syntax.NoClosingTag,
		"<A><Let ?></A>":        syntax.BadAttribute,
		"<Let as=x />":          syntax.UnquotedValue,
		`<Let as="x />`:         syntax.UnclosedValue,
		"it´s\n\n<Let /> a´":    syntax.StrayBacktick,
		"´´´\n<Let />\n´´´ x":   syntax.UnclosedFence,
		"´<Let>´\n~~~\n<L\n~~~": "",
	} {
		doc := mustParse(t, text)
		var got syntax.Reason
		for _, prose := range doc.Prose() {
			if got += prose.Reason; doc.Source(prose.Span) != "<Let" {
				t.Errorf("%q: blames %s", text, doc.Source(prose.Span))
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func hostile(n int) map[string]string {
	var ticks strings.Builder
	for size := 1; ticks.Len() < 5*n; size++ {
		ticks.WriteString(strings.Repeat("`", size) + "a")
	}
	return map[string]string{
		"unclosed tags":   strings.Repeat("<Tag>", n),
		"unclosed braces": strings.Repeat("<A b={", n),
		"one closing tag": strings.Repeat("<Tag>", n) + "</Tag>",
		"hidden closers":  strings.Repeat("<Tag>", 400) + strings.Repeat("words", n) + "`</Tag>`",
		"one run":         "a" + strings.Repeat("`", 5*n),
		"unpaired runs":   ticks.String(),
		"open holes":      strings.Repeat("{props.", n),
		"one line":        strings.Repeat("<A />é", n),
	}
}

// Each of these would take minutes if the scanner were quadratic.
func TestHostileInput(t *testing.T) {
	refusals := map[string]string{"unclosed braces": "never closed", "one closing tag": "nest more than", "hidden closers": "never closed"}
	for name, text := range hostile(50_000) {
		doc, err := parse(text)
		if want := refusals[name]; (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
		if err == nil {
			checkTree(t, doc, doc.Nodes, doc.Body)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"size":       strings.Repeat("a", syntax.MaxSize+1),
		"tags":       strings.Repeat("<A", syntax.MaxParts+1),
		"attributes": "<A" + strings.Repeat(" a", syntax.MaxParts) + "/>",
		"holes":      strings.Repeat("{a}", syntax.MaxParts+1),
	} {
		if _, err := parse(text); err == nil {
			t.Errorf("a document past the limit on %s was read", name)
		}
	}
}

func BenchmarkHostileInput(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for name, text := range hostile(n) {
			b.Run(fmt.Sprint(name, " ", n), func(b *testing.B) {
				for b.Loop() {
					_, _ = parse(text)
				}
			})
		}
	}
}

// checkTree checks that nodes cover a span exactly, and their parts likewise.
func checkTree(t *testing.T, doc *syntax.Document, nodes []syntax.Node, span syntax.Span) {
	at := span.Start
	for _, node := range nodes {
		if node.Bytes().Start != at || node.Bytes().End <= at {
			t.Fatalf("%v does not follow offset %d", node.Bytes(), at)
		}
		switch at = node.Bytes().End; node := node.(type) {
		case *syntax.Text:
			for _, hole := range node.Holes() {
				if want := "{" + strings.Join(append([]string{hole.Name}, hole.Path...), ".") + "}"; doc.Source(hole.Span) != want {
					t.Fatalf("the hole %s covers %s", want, doc.Source(hole.Span))
				}
			}
		case *syntax.Element:
			for _, a := range node.Attrs {
				if doc.Source(a.Value) != a.Source || !strings.HasPrefix(doc.Source(a.Span), a.Name) {
					t.Fatalf("the attribute %s covers %s", a.Name, doc.Source(a.Span))
				}
			}
			checkTree(t, doc, node.Children, node.Inner)
		}
	}
	if at != span.End {
		t.Fatalf("the nodes end at %d, not %d", at, span.End)
	}
}

func FuzzParse(f *testing.F) {
	for text := range shapes() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if doc, err := parse(text); err == nil {
			doc.Source(doc.FrontMatter)
			checkTree(t, doc, doc.Nodes, doc.Body)
		}
	})
}
