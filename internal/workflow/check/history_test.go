package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func TestWhatAProgramHasDone(t *testing.T) {
	option := func(name, value string) []trace.Option { return []trace.Option{{Name: name, Value: value}} }
	m := &Moment{State: new(State), Next: &trace.Entry{Kind: trace.Command, Request: "rm -r 'a b'"}}
	for _, e := range []trace.Entry{
		{Kind: trace.Turn, Agent: "a", Calls: []trace.Call{{Name: "find", Arguments: "{"}, {Name: "close", Arguments: `{"id":7}`}}},
		{Kind: trace.Turn, Agent: "b", Response: "true", Options: option("ended", "refused")},
		{Kind: trace.Turn, Agent: "c", Response: "true", Options: option("ended", "cut")},
		{Kind: trace.Question, Request: "How many?", Response: "5", Options: option("reads", "line")},
		{Kind: trace.Command, Request: "notify 7", Options: option("exit", "3")},
		{Kind: trace.Command, Request: "serve", Options: option("daemon", "true")},
		{Kind: trace.Command, Request: "crash", Failure: "killed"},
	} {
		m.State.Record(&e)
	}
	for _, src := range []string{
		`JSON.stringify(command) === '{"name":"rm","args":["-r","a b"]}'`,
		`JSON.stringify(commands) === '[{"name":"notify","args":["7"],"exitCode":3},{"name":"crash","args":[],"exitCode":null}]'`,
		`calls.length === 2 && calls[0].args === '{' && calls[1].agent === 'a' && calls[1].name === 'close' && calls[1].args.id === 7`,
		`said('a').id === 7 && said('b') === null && said('c') === null && count('b') === 1 && !after('b', 'a')`,
		`answer === '5' && questions[0].answer === '5' && questions[0].schema === null && questions.length === 1`,
	} {
		c, err := Invariant(src, source.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		if holds, err := c.Holds(t.Context(), m); !holds {
			t.Errorf("%s: %v\n%s", src, err, c.Explain(t.Context(), m))
		}
	}
}

func TestNamesThatWouldAlwaysHold(t *testing.T) {
	for src, want := range map[string]string{
		`commands`:                              "even when it is empty",
		`command?.exitCode !== 1`:               "always undefined",
		`commands.at(-1)?.code !== 1`:           "always undefined",
		`calls[0].arguments !== 1`:              "always undefined",
		`!entered('X')`:                         "a program has no entered",
		`returned('X') === null`:                "a program has no returned",
		`vars.x !== 1`:                          "a program has no vars",
		`result === null`:                       "a program has no result",
		`!turn?.wording.includes('x')`:          "a program has no turn.wording",
		`commands.every(result => result.name)`: "",
	} {
		c, err := Expectation(src, source.Pos{})
		if err == nil {
			err = c.BeyondProgram()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", src, err, want)
		}
	}
}

func FuzzACommandLineSplitsIntoItsWords(f *testing.F) {
	f.Add("a", "", "it's")
	f.Add(`\'`, "' '", "\n\xff\\")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		words := []string{a, b, c}
		if got := splitCommand(providers.Command{Args: words}.String()); !slices.Equal(got, words) {
			t.Errorf("%q came back as %q", words, got)
		}
	})
}
