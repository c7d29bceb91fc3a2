package xmd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
)

const stages = "\n-- agents/a.md --\n<WhenPrompt template=\"hi {?name}\" as=\"m\" />one {m.name}<WhenPrompt>\n again {m.name}\n</WhenPrompt><Two />\n-- agents/Two.md --\ntwo"

func testingExamples() []example {
	const agent = `<TestAgent><TestAgent.Scenario src="agents/a.md" />`
	return []example{
		{"a pass", `<Test><AssertEquals actual={{b: 1, a: [2]}} expected={{a: [2], b: 1}} msg="m" /></Test>`, "\n> ✅ **AssertEquals** passed — m\n> actual: {\"b\":1,\"a\":[2]}\n> expected: {\"a\":[2],\"b\":1}\n"},
		{"a failure ends one test", `<Test name="t">a<Let as="x">1</Let><AssertFalse expr={x} />b</Test>{x}`, "a\n> ❌ **AssertFalse** failed\n> actual: \"1\"\n> Expected actual to be falsy\n\n> ❌ Test **t** failed (assertion): Expected actual to be falsy\n{x}"},
		{"no mode prints in a test", `<Test><PrintErrors><If />a</PrintErrors></Test>`, "\n> ❌ Test test at main.md:1:1 failed (error): <If> requires a \"condition\" prop. (main.md:1:20)\n"},
		{"nested tests", `<Test name="t"><Test /></Test>`, "…(error): Nested <Test> elements are invalid.\n"},
		{"a timeout", "<Test name=\"t\" timeout=\"10ms\">\n´´´sh exec\nhang\n´´´\n</Test>after", "…(timeout): test timed out after 0.01 seconds\nafter"},
		{"teardown", "<Test name=\"t\">\n´´´sh daemon exec\ncrash\n´´´\n</Test>", "…(teardown): the daemon failed: exit status 1\n"},
		{"outside a test", `<Assert expr={0} msg="no" />a`, "\n> ❌ **Assert** failed — no\n> actual: 0\n> no\n !raised main.md:1:1: no"},
		{"AssertThrows", `<AssertThrows message={/^Prop/} as="e">a<Show q />b</AssertThrows>{e.source} {e.cause.errors.length}` + show, "Show 1"},
		{"AssertThrows sees the position", `<AssertThrows message="prop. (main.md:1:46)"><If /></AssertThrows>ok`, "ok"},
		{"nothing raised", `<AssertThrows message="x">a</AssertThrows>`, `… !raised main.md:1:1: AssertThrows: expected the body to raise an error matching substring "x", but none was raised`},
		{"another error", `<AssertThrows message="zzz"><If /></AssertThrows>`, `… !raised main.md:1:1: AssertThrows: raised error … did not match substring "zzz"`},
		{"a thrown failure is not caught", `<AssertThrows message="broke"><Prompt throwOnError>fail</Prompt></AssertThrows>`, " !raised main.md:1:31: the turn broke"},
		{"nor is a failed command", "<AssertThrows message=\"exit\">\n´´´sh exec\nfalse\n´´´\n</AssertThrows>", " !raised main.md:2:1: Command failed (exit 3)"},
		{"nor what is not supported", `<AssertThrows message="Fetch"><Fetch /></AssertThrows>`, " !broken main.md:1:31: <Fetch> is not supported…"},
		{"each test has its own conversation", agent + `<Loop max={2}><Test><Prompt>hi x</Prompt>;<Prompt>again x</Prompt>;</Test></Loop></TestAgent>` + stages, "one x;two;one x;two;"},
		{"a mismatch fails a test", agent + `<Test name="t"><Prompt>bye</Prompt></Test></TestAgent>` + stages, "…(error): prompt did not match the active stage.\nexpected template: hi {?name}\nactual prompt: bye\n"},
		{"a session is re-entered", `<TestAgent agent="a"><TestAgent.Scenario src="agents/a.md" session="s" /><Session name="s"><Prompt>hi x</Prompt></Session><Prompt session="s">again x</Prompt></TestAgent>` + stages, "one xtwo"},
		{"no mapping", agent + `<Session name="s" /></TestAgent>` + stages, ` !raised main.md:1:52: no <TestAgent.Scenario> maps agent "test" and session "s"`},
		{"two mappings", agent + `<TestAgent.Scenario src="agents/a.md" /><Prompt throwOnError /></TestAgent>` + stages, `… duplicate <TestAgent.Scenario> mappings for agent "test" and session "(default)"`},
		{"a missing document", agent + `</TestAgent>`, ` !broken main.md:1:12: <TestAgent.Scenario> cannot load "agents/a.md": …`},
		{"WhenPrompt elsewhere", `<WhenPrompt template="a" />`, " !broken main.md:1:1: <WhenPrompt> is valid only in a behavior document…"},
	}
}

func TestTesting(t *testing.T) { check(t, workflow.Input{Testing: true}, testingExamples()) }

func TestTestingIsOff(t *testing.T) {
	check(t, workflow.Input{}, []example{
		{"a test is skipped", `a<Test><Absent /></Test><Assert expr={1} />b`, "ab"},
		{"Testing turns it on", `<Testing><Test name="t"><Assert expr={0} /></Test></Testing>b`, "…Test **t** failed…b !raised main.md:1:25: 1 test(s) failed in <Testing>"},
		{"Testing needs a test", `<Testing>a</Testing>`, "a !raised main.md:1:1: a <Testing> boundary discovered no tests"},
		{"no TestAgent", `<TestAgent />`, " !broken main.md:1:1: <TestAgent> is valid only in an active testing session…"},
	})
}

func TestAssertions(t *testing.T) {
	tests := []struct{ name, passes, fails string }{
		{"Assert", `expr={[]}`, `expr=""`},
		{"AssertFalse", `expr={undefined}`, `expr="false"`},
		{"AssertExists", `actual={0}`, `actual={props.x}`},
		{"AssertEquals", `actual={[NaN]} expected={[NaN]}`, `actual={undefined} expected={null}`},
		{"AssertNotEquals", `actual={1} expected="1"`, `actual={{}} expected={{}}`},
		{"AssertStrictEquals", `actual={props} expected={props}`, `actual={[]} expected={[]}`},
		{"AssertNotStrictEquals", `actual={0} expected={-0}`, `actual="a" expected="a"`},
		{"AssertStringIncludes", `actual="abc" expected="b"`, `actual={["b"]} expected="b"`},
		{"AssertMatch", `actual="aA" expected={/^(a)\1$/i}`, `actual="a" expected="a"`},
		{"AssertNotMatch", `actual="a" expected={/b/}`, `actual={1} expected={/b/}`},
		{"AssertGreater", `actual="10" expected={9}`, `actual="10" expected="9"`},
		{"AssertGreaterOrEqual", `actual={1} expected={1}`, `actual={NaN} expected={1}`},
		{"AssertLess", `actual={1} expected={2}`, `actual={2} expected={2}`},
		{"AssertLessOrEqual", `actual={2} expected={2}`, `actual={3} expected={2}`},
	}
	for _, test := range tests {
		document := fmt.Sprintf("<Test><%s %s /></Test><Test><%[1]s %[3]s /></Test>", test.name, test.passes, test.fails)
		results := load(t, document).Start(workflow.Input{Testing: true}).Run(t.Context()).Tests
		if len(results) != 2 || results[0].Failure != nil || results[1].Failure == nil || results[1].Failure.Cause != workflow.Raised {
			t.Errorf("%s gave %+v, want a pass and a failure", document, results)
		}
	}
	check(t, workflow.Input{}, []example{
		{"children", "<AssertEquals actual=\" a\"> a\n</AssertEquals>ok", "ok"},
		{"both", `<AssertEquals actual="a" expected="a">a</AssertEquals>`, ` !broken main.md:1:1: <AssertEquals> accepts either an "expected" prop or expected children, not both.`},
		{"no operand", `<AssertMatch actual="a" />`, ` !broken main.md:1:1: <AssertMatch> requires the "expected" prop.`},
		{"an unbound operand", `<AssertFalse expr={x} />`, ` !unbound main.md:1:1: <AssertFalse> failed to evaluate the "expr" expression: …`},
	})
}

func TestRunTestFilters(t *testing.T) {
	input := workflow.Input{Testing: true, RunTest: func(name string) bool { return name == "b" }}
	o := load(t, `<Testing><Test name="a">A</Test></Testing><Test name="b">B</Test>`).Start(input).Run(t.Context())
	if describe(o) != "B" || len(o.Tests) != 1 || o.Tests[0].Pos.Column != 43 {
		t.Errorf("got %q and %+v, want test b alone", describe(o), o.Tests)
	}
}

func TestBehavior(t *testing.T) {
	tests := []struct{ name, archive, prompts, want string }{
		{"stages are ordered", stages, "again x|hi x|again y|again x|more", "!prompt did not match…|one x|!prompt did not match…|two|!scenario exhausted: no stage remains for prompt: more"},
		{"early output", "\n-- agents/a.md --\nhello<WhenPrompt template=\"a\" />", "a", "!agents/a.md:1:1: behavior documents must not render non-whitespace output before the first <WhenPrompt>"},
		{"text waits for its top-level node", "\n-- agents/a.md --\n<Loop max={2}><WhenPrompt template=\"a\" />x</Loop>", "a|a", "|xx"},
		{"files beside it", "\n-- agents/a.md --\n<WhenPrompt template=\"a\" /><File path=\"b\" />\n-- agents/b --\nB", "a", "B"},
		{"no commands", "\n-- agents/a.md --\n<WhenPrompt template=\"a\" /><PrintErrors>\n´´´sh exec\nx\n´´´\n</PrintErrors>", "a|a", "!agents/a.md:2:1: process access is denied in behavior documents|!agents/a.md:2:1: …"},
	}
	for _, test := range tests {
		reply, err := xmd.New().Behavior(sources(test.archive).FS, "agents/a.md")
		if err != nil {
			t.Fatal(err)
		}
		var replies []string
		for prompt := range strings.SplitSeq(test.prompts, "|") {
			text, err := reply(t.Context(), prompt)
			if err != nil {
				text = "!" + err.Error()
			}
			replies = append(replies, text)
		}
		if got := strings.Join(replies, "|"); !like(got, test.want) {
			t.Errorf("%s:\ngot  %q\nwant %q", test.name, got, test.want)
		}
	}
}
