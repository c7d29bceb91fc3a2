package cli

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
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
		for _, ahead := range []string{"", "\napprove\n"} {
			person := &typist{prompted: make(chan struct{}), Reader: strings.NewReader(typed)}
			answer, err := newTerminal(io.MultiReader(strings.NewReader(ahead), person), person).Ask(t.Context(), gate)
			if answer.JSON != want || (err == nil) != (want != "") {
				t.Errorf("%q before the question and %q after it gave %q, %v", ahead, typed, answer.JSON, err)
			}
		}
	}
}

// A typist types only once they have been asked to.
type typist struct {
	io.Reader
	prompted chan struct{}
	once     sync.Once
}

func (t *typist) Write(p []byte) (int, error) {
	if strings.Contains(string(p), "press Enter") {
		t.once.Do(func() { close(t.prompted) })
	}
	return len(p), nil
}

func (t *typist) Read(p []byte) (int, error) {
	<-t.prompted
	return t.Reader.Read(p)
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
