package heal_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
)

const link = "](streamdown:incomplete-link)"

func TestHeals(t *testing.T) {
	for text, want := range map[string]string{
		" ":            "",
		"a **b\n":      "a **b\n**",
		"**a ":         "**a** ",
		"**a  ":        "**a  ** ",
		"**a*":         "**a**",
		"***a":         "***a***",
		"__a":          "__a__",
		"__a_":         "__a__",
		"_a\n\n":       "_a_\n\n",
		"**a _b":       "**a _b_**",
		`{"a":"x *z"}`: `{"a":"x *z"}*`,
		"😀*a":          "😀*a*",
		"~~a":          "~~a~~",
		"~~a~":         "~~a~~",
		"`a *b":        "`a *b`",
		"```a``":       "```a```",
		"$$a":          "$$a$$",
		"$$a$":         "$$a$$",
		"$$\na":        "$$\na\n$$",
		"see [x *y":    "see [x *y" + link,
		"[a](http://b": "[a" + link,
		"a ![b":        "a ",
		"a ![b](c":     "a ",
		"20~25 é~é":    `20\~25 é\~é`,
		"- > 25":       `- \> 25`,
		"a\n 1) >= $5": "a\n 1) \\>= $5",
		"- >\n1. > 2":  "- \\>\n1. > 2",
		"a\n--":        "a\n--\u200B",
		"a\n= ":        "a\n=\u200B ",
	} {
		if got := heal.Heal(text); got != want {
			t.Errorf("Heal(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLeavesAlone(t *testing.T) {
	for _, text := range []string{
		"", "plain ", "snake_case", "2 * 3", "a*b", `\*a`, "**a** *b* `c`", "**", "***\na", "- **a\nb",
		"```\n**a 1~2 [b", "`[a`", "$a *b$", "[a](b_) c", "<a _b>", "> 25", "a - > 2", "\n-", "a\n---", "costs $5",
	} {
		if got := heal.Heal(text); got != text {
			t.Errorf("Heal(%q) = %q", text, got)
		}
		if allocs := testing.AllocsPerRun(1, func() { heal.Heal(text) }); allocs > 0 && !strings.Contains(text, "[") {
			t.Errorf("Heal(%q) allocates %v times", text, allocs)
		}
	}
}

// BenchmarkHeal shows that ten times the text takes ten times as long.
func BenchmarkHeal(b *testing.B) {
	for _, unit := range []string{"plain text\n", "a~b ", "$ *a _b ", "[a] ", "]( _a ", "- > 1\n", "`a` "} {
		for _, n := range []int{1000, 10_000} {
			text := strings.Repeat(unit, n)
			b.Run(fmt.Sprintf("%q/%d", unit, n), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					heal.Heal(text)
				}
			})
		}
	}
}

func FuzzHeal(f *testing.F) {
	f.Add("**a _b `c` [d](e $$f ~~g\n- > 1\n```é```\n-")
	f.Fuzz(func(t *testing.T, text string) {
		healed := heal.Heal(text)
		if utf8.ValidString(text) && !utf8.ValidString(healed) {
			t.Errorf("a character was split: %q", healed)
		}
		if len(healed) > 2*len(text)+len(link)+1 {
			t.Errorf("grew to %q", healed)
		}
	})
}
