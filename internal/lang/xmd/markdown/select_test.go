package markdown_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
)

const sample = "# One *two*\n\nFirst &amp; \\*last\nline with `code`.\n\n" +
	"```yaml\na: 1\n```\n\n- tight\n- [label](http://x/y.md \"T\") ![alt *x*](i.png)\n\n" +
	"## Two\n\n> ```json title\n> {\"a\":\n>   1}\n> ```\n\n3. [ref] **bold**\n\n[Ref]: /r\n\n    indented\n\n<div>\nx</div>\n"

func TestSelect(t *testing.T) {
	for selector, want := range map[string]string{
		"code":                                            "a: 1",
		"code[lang=json]":                                 "{\"a\":\n  1}",
		"code[ lang = 'JS\\4f N' i ][meta]":               "{\"a\":\n  1}",
		"code:not([lang])":                                "indented",
		"paragraph":                                       "First & *last\nline with code.",
		"heading[depth='2']":                              "Two",
		"strong, emphasis":                                "two",
		"heading text:last-child":                         "two",
		"root > code ~ code":                              "indented",
		"code + list > listItem":                          "tight",
		"listItem:nth-child(even)":                        "label alt x",
		"listItem:nth-last-child(-n + 1)":                 "label alt x",
		"list[ordered=true][start='3']":                   "ref bold",
		"list:has(strong)":                                "ref bold",
		"blockquote:has(> text), paragraph:has(+ strong)": "ref bold",
		"code:not(root > code)":                           "a: 1",
		"heading:last-of-type":                            "Two",
		":is(html, inlineCode):only-of-type":              "code",
		"link[url$='.md'][url^=http]":                     "label",
		"linkReference[identifier=ref]":                   "ref",
		"image:empty":                                     "alt x",
		"html":                                            "<div>\nx</div>",
		"code[lang=toml]":                                 sample,
		"table":                                           sample,
	} {
		if got, err := markdown.Select(sample, selector); err != nil || got != want {
			t.Errorf("%s = %q, %v; want %q", selector, got, err, want)
		}
	}
}

func TestSelectCode(t *testing.T) {
	for text, want := range map[string]string{
		"Here:\r\n```json\r\n{\r\n}\r\n```\r\n": "{\r\n}",
		"```json\n{}":                           "{}",
		"```json\n```":                          "",
		"~~~json\n```\n\n~~~":                   "```\n",
		"- ```json\r\n\r\n  1\r\n  ```":         "\r\n1",
		"1. x\n   ```json\n   {}\n   ```":       "{}",
	} {
		if got, err := markdown.Select(text, "code[lang=json]"); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestBadSelectors(t *testing.T) {
	for selector, want := range map[string]string{
		"":                  "character 1: expected a node type",
		"code >":            "character 7: expected a node type",
		"code,":             "character 6: expected a node type",
		"code[lang":         `character 10: expected "]"`,
		"code[lang=]":       "character 11: expected a word",
		"code[lang='a]":     `character 14: expected "'"`,
		"heading[depth=2]":  "character 15: put a number in quotes",
		"code.json":         "character 5: Markdown has no classes",
		"code:hover":        "character 6: expected a pseudo-class",
		"code:nth-child(x)": "character 16: expected a formula",
		"code)":             "character 5: expected a combinator",

		strings.Repeat("a", markdown.MaxSelector+1): "longer than the limit",
	} {
		if _, err := markdown.CompileSelector(selector); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v; want %s", selector, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range [][3]string{
		{strings.Repeat("> ", 1<<16), "code", "nested deeper than the limit"},
		{strings.Repeat("- ", 1<<16) + "a", "code", "nested deeper than the limit"},
		{strings.Repeat("[a]: b\n", 1<<14), "code", "too much markup"},
		{strings.Repeat("[a](", 1<<16), "paragraph", "too much markup"},
	} {
		if _, err := markdown.Select(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.20q: %v; want %s", c[0], err, c[2])
		}
		if got, err := markdown.Select("a\n```\n"+c[0], "paragraph"); err != nil || got != "a" {
			t.Errorf("%.20q as code: %.20q, %v", c[0], got, err)
		}
	}
	if _, err := markdown.Select(strings.Repeat("\n", markdown.MaxPieces+1), "code"); err == nil {
		t.Error("too many lines were accepted")
	}
}

func BenchmarkSelectReply(b *testing.B) {
	s, err := markdown.CompileSelector("code[lang=json]")
	for err == nil && b.Loop() {
		_, err = s.Select("Here is *my* verdict.\n\n```json\n{\"passed\": true}\n```\n")
	}
	if err != nil {
		b.Fatal(err)
	}
}

func FuzzSelect(f *testing.F) {
	f.Add(sample, "list:has(> *:nth-child(2n+1)) ~ :not(code[lang^='\\6a' i], html)")
	f.Add(sample, "code[lang=json]")
	f.Fuzz(func(t *testing.T, text, selector string) {
		want, err := markdown.Select(text, selector)
		if err != nil {
			return
		}
		if got, err := markdown.Select(text, "none, "+selector); err == nil && got != want {
			t.Errorf("in a list it selects %q, not %q", got, want)
		}
	})
}
