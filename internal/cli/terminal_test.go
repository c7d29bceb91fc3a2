package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rehearse/rehearse/providers"
)

func TestTheTerminalAsksUntilTheAnswerIsValid(t *testing.T) {
	gate := providers.Question{
		Message:  "Ship it?",
		Schema:   `{"type":"object","properties":{"decision":{"enum":["approve"]}},"required":["decision"]}`,
		Offered:  []providers.Decision{{Name: "approve", Note: "ends the run"}},
		Withheld: []providers.Decision{{Name: "again", Note: "automation is stopped"}},
	}
	for typed, want := range map[string]string{
		"yes\nagain\napprove\r\n":     `{"decision":"approve"}`,
		`{"decision": "approve"}`:     `{"decision":"approve"}`,
		"\napprove\n":                 "",
		"again\n":                     "",
		`{"decision":"other"}` + "\n": "",
	} {
		answer, err := newTerminal(strings.NewReader(typed), new(strings.Builder)).Ask(t.Context(), gate)
		if answer.JSON != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", typed, answer.JSON, err)
		}
	}
}

func FuzzSplitCommand(f *testing.F) {
	f.Add("node", `it's "a" b`, "")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		want := []string{a, b, c}
		line := providers.Command{Args: want}.String()
		if os.PathSeparator == '\\' && strings.Contains(line, `\`) || !utf8.ValidString(line) {
			t.Skip()
		}
		if got, err := splitCommand(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gave %q, %v", line, got, err)
		}
	})
}
