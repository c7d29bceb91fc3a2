package check

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

func finishedRun() *Moment {
	m := &Moment{
		State: &State{},
		Entries: []trace.Entry{
			{Kind: trace.Turn, Agent: "ann", Session: "plan", Request: "Plan.", Response: "A plan."},
			{Kind: trace.Turn, Agent: "ann", Session: "review", Request: "Review.", Response: ` {"passed":false}`},
			{Kind: trace.Question, Request: "Go?", Response: `{"proceed":true}`, Options: []trace.Option{{Name: "schema", Value: `{"type":"object"}`}}},
			{Kind: trace.Turn, Agent: "bob", Response: "half", Failure: "refused"},
		},
		End:  &workflow.Outcome{Status: trace.Done, Output: "text", HasResult: true, Result: value.ObjectOf("n", 2.0)},
		Vars: func() *value.Object { return value.ObjectOf("x", "y") },
		File: func(path string) (string, bool) { return "body", path == "a.txt" },
	}
	for i := range m.Entries {
		m.State.Record(&m.Entries[i])
	}
	m.State.Enter("Open")
	m.State.Enter("Closed")
	m.State.Return("Closed", sym.Of("value"))
	return m
}

func TestVocabulary(t *testing.T) {
	for _, src := range []string{
		`said('ann/plan') === 'A plan.' && said('ann').passed === false`,
		`reply('ann') === ' {"passed":false}' && reply('bob') === null && reply('person') === '{"proceed":true}'`,
		`said('bob') === null && said('an') === null`,
		`count('ann') === 2 && count('bob') === 1 && count('person') === 1 && count('ann/pl') === 0`,
		`answer.proceed && after('person', 'ann') && !after('ann', 'person') && !after('bob', 'ann')`,
		`entered('Open') && !entered('Other') && returned('Open') === null && returned('Closed') === 'value'`,
		`done && result.n === 2 && output === 'text' && error === null && turn === null`,
		`turns.map(t => t.reply).at(-1) === null && turns[0].prompt === 'Plan.'`,
		`questions[0].schema.type === 'object' && questions[0].answer.proceed`,
		`vars.x === 'y' && file('a.txt') === 'body' && file('b.txt') === null`,
		`['ann', 'bob'].every(c => count(c) > 0) ? done : false`,
	} {
		for text, want := range map[string]bool{src: true, "!(" + src + ")": false} {
			c, err := Expectation(text, source.Pos{})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := c.Holds(t.Context(), finishedRun()); got != want || err != nil {
				t.Errorf("%s = %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

func TestAThrowIsNeitherTrueNorFalse(t *testing.T) {
	for _, src := range []string{`!said('nobody').passed`, `entered`, `() => count('ann') === 0`, `said('ann/plan').trim`, `!count(3)`} {
		c, err := Invariant(src, source.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		if holds, err := c.Holds(t.Context(), finishedRun()); holds || err == nil {
			t.Errorf("%s = %v, %v; want an error", src, holds, err)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	for src, want := range map[string]string{
		`enterd('A')`:      "f:3: enterd is not defined; did you mean entered?",
		`turns.length > 0`: "turns is for expect only",
		`1 < 2`:            "checks nothing",
		`done &&`:          "is not a JavaScript expression",
	} {
		if _, err := Invariant(src, source.Pos{File: "f", Line: 3}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", src, err, want)
		}
	}
}

func TestExplain(t *testing.T) {
	c, err := Expectation(`(count('ann') > 2) || output.includes(vars.x) || said('cy').ok`, source.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	want := `count('ann') = 2
output.includes(vars.x) = false
output = "text"
vars.x = "y"
said('cy').ok throws: Cannot read properties of null (reading 'ok')`
	if diff := cmp.Diff(want, c.Explain(t.Context(), finishedRun())); diff != "" {
		t.Error(diff)
	}
}

func TestExplainShowsWhatIsSpread(t *testing.T) {
	c, err := Expectation(`Math.max(...[count('ann')]) > [...output].length`, source.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	want := "Math.max(...[count('ann')]) = 2\ncount('ann') = 2\n[...output].length = 4"
	if diff := cmp.Diff(want, c.Explain(t.Context(), finishedRun())); diff != "" {
		t.Error(diff)
	}
}

func TestMentions(t *testing.T) {
	c, err := Invariant(`turn?.agent !== 'a' || said('b/c').x.y.includes('z') || after('person', 'd') || returned('E')?.f`, source.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	want := []Mention{
		{Kind: Agent, Name: "a"},
		{Turn, "", []string{"agent"}},
		{Conversation, "b/c", []string{"x", "y"}},
		{Kind: Conversation, Name: Person},
		{Kind: Conversation, Name: "d"},
		{Component, "E", []string{"f"}},
	}
	if diff := cmp.Diff(want, c.Mentions()); diff != "" {
		t.Error(diff)
	}
}

func TestSlipsThatAlwaysHoldAreRefused(t *testing.T) {
	for src, want := range map[string]string{
		`turns.filter(t => t.agent === "a")`:                          "true even when it is empty",
		`done && questions`:                                           "true even when it is empty",
		`result.passed = true`:                                        "compare with ===",
		`turns.some(t => t.agent = "a")`:                              "compare with ===",
		`!turns[0]?.promt`:                                            "the fields there are agent, session, prompt, workspace, reply",
		`turn?.agnet !== "a"`:                                         "always undefined",
		`commands.some(c => c.nmae === "rm")`:                         "c.nmae is always undefined; the fields there are name, args, exitCode",
		`calls.filter(c => c.agent).every(d => d?.tool !== "rm")`:     "always undefined",
		`questions.reduce((n, q) => n + q.text.length, 0) < 9`:        "always undefined",
		`!commands.findLast(c => c.name === "test")?.status`:          "always undefined",
		`commands.every(({code}) => !code)`:                           "code is always undefined",
		`command !== "rm"`:                                            "compare one of its fields: name, args",
		`commands.every(c => "rm" !== c)`:                             "compare one of its fields",
		`!commands.includes("rm")`:                                    "compare one of its fields",
		`commands.every(c => c.args !== "-f")`:                        "args is a list",
		`command?.args !== ["-f"]`:                                    "no two lists",
		`calls.every(c => c.args !== "{" && c.args.path)`:             "",
		`commands.every(c => c.args.every(c => c.length))`:            "",
		`commands.map(c => c.name).some(c => c.length && c !== "rm")`: "",
		`commands.every(({name, args}, i) => i.toFixed() && name)`:    "",
		`turns.filter(t => t.reply).length`:                           "",
		`turns.every(turn => turn.reply)`:                             "",
		`turns.reduce((n, t) => (n += 1), 0)`:                         "",
		`questions[0].answer.anything === true`:                       "",
	} {
		_, err := Expectation(src, source.Pos{})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", src, err, want)
		}
	}
}
