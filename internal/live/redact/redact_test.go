package redact

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestASecretIsReplacedAsCommonToolsSpellIt(t *testing.T) {
	r := New([]Secret{{Name: "T", Value: `pé "a"/b&c`}, {Name: "UNUSED", Value: "never there"}})
	for tool, text := range map[string]string{
		"JSON.stringify":     `pé \"a\"/b&c`,
		"json.dumps":         `p\u00e9 \"a\"/b&c`,
		"encodeURIComponent": "p%C3%A9%20%22a%22%2Fb%26c",
		"printf | base64":    "cMOpICJhIi9iJmM=",
		"echo | base64":      "cMOpICJhIi9iJmMK",
	} {
		if got := r.Replace("a " + text + " b"); got != "a REDACTED_T b" {
			t.Errorf("%s writes %s, which became %q", tool, text, got)
		}
	}
	if got := r.Replaced(); !slices.Equal(got, []string{"T"}) {
		t.Errorf("it says that it replaced %q", got)
	}
}

func TestOverlappingSecretsKeepNoPart(t *testing.T) {
	r := New([]Secret{{Name: "A", Value: "one-two"}, {Name: "B", Value: "two-three"}, {Name: "C", Value: "one-two-four"}})
	if got := r.Replace("one-two-three, one-two-four"); got != "REDACTED_A, REDACTED_C" {
		t.Errorf("got %q", got)
	}
}

func TestBase64KeepsNothingOfASecretAtAnyAlignmentOrWrapping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = byte('!' + random.IntN(94))
		}
		return string(b)
	}
	quote := func(s string) string { b, _ := json.Marshal(s); return string(b) }
	for range 2000 {
		before, after, length := strings.Repeat("a", random.IntN(70)), strings.Repeat("a", random.IntN(5)), 8+random.IntN(100)
		encoding := []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}[random.IntN(2)]
		width, lineEnd := 1+random.IntN(80), []string{"\n", "\r\n", "\n    ", "\n+", "\n> "}[random.IntN(5)]
		escape := []func(string) string{strings.Clone, quote, func(s string) string { return quote(quote(s)) }}[random.IntN(3)]
		if lineEnd == "\n" && random.IntN(2) == 0 {
			escape = url.QueryEscape
		}
		if lineEnd == "\n> " { // which Go's JSON spells with numerals
			escape = strings.Clone
		}
		secret, wrapped := "s"+word(length)+"s", ""
		for line := range slices.Chunk([]byte(encoding.EncodeToString([]byte(before+secret+after))), width) {
			wrapped += string(line) + lineEnd
		}
		redacted := New([]Secret{{Name: "T", Value: secret}}).Replace(escape(wrapped))
		head, tail, found := strings.Cut(redacted, "REDACTED_T")
		// No more may stay than the digits that the neighbours alone decide.
		if !found || len(digitsOf(head)) > 8*len(before)/6 || len(digitsOf(tail)) > (8*len(after)+5)/6 {
			t.Fatalf("%q in %q became %q", secret, escape(wrapped), redacted)
		}
	}
}
