package template_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/template"
)

// match returns the captures as JSON, "mismatch", or an error's text.
func match(source, prompt string) string {
	t, err := template.Parse(source)
	if err != nil {
		return err.Error()
	}
	captures, err := t.Match(prompt, value.ObjectOf("who", "a.*", "n", 1.0, "plan", value.ObjectOf("id", "7")).Get)
	if _, ok := errors.AsType[*template.MismatchError](err); ok {
		return "mismatch"
	} else if err != nil {
		return err.Error()
	}
	return value.JSON(captures)
}

func TestMatch(t *testing.T) {
	const unbound = ", which is not a bound string value — an unresolved binding is a configuration error, never an implicit capture"
	for _, c := range [][3]string{
		{"", "", "{}"},
		{"hi", "hi\n", "mismatch"},
		{"{?a}", "", "mismatch"},
		{"{?b},{?a}", ",é,\n,x", `{"b":",é","a":"\n,x"}`},
		{"{?a}.", "1.2.", `{"a":"1.2"}`},
		{"{?a}-{?a}", "x-y-x-y", `{"a":"x-y"}`},
		{"{?a}-{?a}", "x-y", "mismatch"},
		{"{?p} {?a}={?a}", "one two x=x", `{"p":"one two","a":"x"}`},
		{"{who}{plan.id} {?x}", "a.*7 y", `{"x":"y"}`},
		{"{who}", "abc", "mismatch"},
		{`{"a": {1}} {a.} {`, `{"a": {1}} {a.} {`, "{}"},
		{"{n}", "1", `template "{n}" references "{n}"` + unbound},
		{"{who.x}", "", `template "{who.x}" references "{who.x}"` + unbound},
		{"😀{?a.b}", "", `malformed capture hole at position 2: "😀{?a.b}"`},
		{"{who}{?b}", "", `adjacent capture holes without literal text between them are ambiguous: "{who}{?b}"`},
		{"{?a}{who}", "", `a capture hole directly followed by another hole is ambiguous: "{?a}{who}"`},
		{strings.Repeat("{a}", template.MaxHoles+1), "", "the template has more holes than the limit of 10000"},
	} {
		if got := match(c[0], c[1]); got != c[2] {
			t.Errorf("%.40q on %q = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestBindings(t *testing.T) {
	parsed, err := template.Parse("{?b} {plan.id} {?a} {?b}")
	if err != nil || !slices.Equal(parsed.Bindings(), []string{"plan.id"}) {
		t.Errorf("bindings %q, error %v", parsed.Bindings(), err)
	}
}

func TestHardMatchesEnd(t *testing.T) {
	prompt := strings.Repeat("x ", 5000)
	if got := match("{?a} {?b} {?c} {?d} {?e} {?f}!", prompt); got != "mismatch" {
		t.Errorf("distinct captures: %s", got)
	}
	if got := match("{?a} {?b} {?c} {?d} {?a} {?b} {?c} {?d}!", prompt); !strings.Contains(got, "too many ways") {
		t.Errorf("repeated captures: %s", got)
	}
}

func TestAgreesWithLazyRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	word := func(most int) (s string) {
		for range 1 + r.IntN(most) {
			s += []string{"x", "é"}[r.IntN(2)]
		}
		return s
	}
	for range 2000 {
		first, second, last, prompt := word(2), word(2), "", word(12)
		if r.IntN(2) == 0 {
			last = word(2)
		}
		want := "mismatch"
		if m := regexp.MustCompile("^(.+?)" + first + "(.+?)" + second + "(.+?)" + last + "$").FindStringSubmatch(prompt); m != nil {
			want = value.JSON(value.ObjectOf("a", m[1], "b", m[2], "c", m[3]))
		}
		if source := "{?a}" + first + "{?b}" + second + "{?c}" + last; match(source, prompt) != want {
			t.Fatalf("%q on %q = %s, want %s", source, prompt, match(source, prompt), want)
		}
	}
}

func FuzzCapturesRebuildThePrompt(f *testing.F) {
	f.Add("{?a} {?b}: {?a}", "x y z: x y")
	f.Fuzz(func(t *testing.T, source, prompt string) {
		parsed, err := template.Parse(source)
		if err != nil {
			return
		}
		captures, err := parsed.Match(prompt, nil)
		if err != nil {
			return
		}
		var pairs []string
		for name, text := range captures.All() {
			pairs = append(pairs, "{?"+name+"}", value.String(text))
		}
		if got := strings.NewReplacer(pairs...).Replace(source); got != prompt {
			t.Errorf("rebuilt %q", got)
		}
	})
}
