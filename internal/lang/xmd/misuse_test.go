package xmd_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Each of these breaks a run, and lint finds it without one.
func TestMisuse(t *testing.T) {
	const valued = "---\nreturns: {a: {}}\n---\n"
	for document, want := range map[string]string{
		`<Let as="x" y>a</Let>`:                               `<Let> only accepts "as", "value" and "select" props.`,
		`<Let>a</Let>`:                                        `<Let> requires an "as" prop`,
		`<Let as={x}>a</Let>`:                                 `<Let as={...}> is invalid`,
		`<Let as="a-b">a</Let>`:                               `must be a valid JavaScript identifier. Got: "a-b"`,
		`<Let as="x" value select="p" />`:                     `<Let> "select" extracts from rendered content`,
		`<Let as="x"></Let>`:                                  `<Let> must have content or a "value" prop.`,
		`<Each in={[]} let="i" x />`:                          `<Each> only accepts "in", "let", and "as" props. Got: "x".`,
		`<Each in={[]} />`:                                    `<Each> requires a "let" prop`,
		`<Each in={[]} let="i" as="" />`:                      `Prop "as" on <Each /> must be non-empty.`,
		`<Each let="i" />`:                                    `<Each> requires an "in" prop`,
		`<If condition x />`:                                  `<If> only accepts a "condition" prop. Got: "x".`,
		`<If condition><Else>a</Else><Else /></If>`:           `<If> accepts at most one <Else> branch.`,
		`<If condition><Else>a</Else><Json /></If>`:           `Found <Json> after </Else>.`,
		`<Else>a</Else>`:                                      `<Else> must be a direct child of <If>.`,
		`<Loop max={1} x />`:                                  `<Loop> only accepts "max" and "name" props. Got: "x".`,
		`<Loop max={1} name={n} />`:                           `Prop "name" on <Loop /> must be a string literal.`,
		`<Loop max={1} name="" />`:                            `Prop "name" on <Loop /> must be a non-empty string.`,
		`<Loop max={1.5} />`:                                  `must be a positive integer. Got: 1.5.`,
		`<Loop max={[1]} />`:                                  `must be a positive integer, not an array.`,
		`<Loop max={1}><Break x /></Loop>`:                    `<Break> accepts no props. Got: "x".`,
		`<Loop max={1}><Break></Break></Loop>`:                `<Break> takes no content.`,
		`<PrintErrors x />`:                                   `<PrintErrors> accepts no props. Got: "x".`,
		`<Answers x>a</Answers>`:                              `<Answers> does not accept a "x" prop`,
		`<Answers delegate="true">a</Answers>`:                `not delegate="true".`,
		`<Answers> <Answer value /></Answers>`:                `<Answers> has no body to answer for.`,
		`<Answers>a<Answer /></Answers>`:                      `<Answer> requires a "value" prop.`,
		`<Answers>a<Answer x /></Answers>`:                    `<Answer> does not accept a "x" prop`,
		`<Answers>a<Answer template={t} /></Answers>`:         `<Answer> template must be a literal string prop`,
		`<Answers>a<Answer template="t">u</Answer></Answers>`: `not both.`,
		`<Answer value />`:                                    `<Answer> must be a direct child of <Answers>.`,
		`<Prompt as />`:                                       `Prop "as" on <Prompt /> must be a non-empty string literal.`,
		`<Prompt><Json slot="" /></Prompt>`:                   `Invalid slot name: slot name must not be empty`,
		`<Prompt text={a +} />`:                               `Failed to evaluate expression prop "text={a +}" on <Prompt />: `,
		`<Prompt throwOnError="false" />`:                     `"/throwOnError" must be boolean`,
		`<Prompt agent />`:                                    `"/agent" must be string`,
		`<Session name={[]} />`:                               `"/name" must be string`,
		`<Glob include="*" as="v" />`:                         `"/include" must be array`,
		`<Each in={3} let="i" />`:                             `must resolve to an array`,
		`<Prompt timeout="soon" />`:                           `must be a duration`,
		`<AgentProvider name="acpx" timeout="0" />`:           `must be a duration`,
		`<AgentProvider name="other" />`:                      `Unknown agent provider`,
		`<Output x />`:                                        `<Output> accepts no props.`,
		"´´´sh as=\"a\" exec\n´´´":                            "must be the last word in the info string",
		"´´´sh exec as=\"a\" as=\"b\"\n´´´":                   "annotation, not several.",
		"´´´sh exec as=a\n´´´":                                "must name a binding in double quotes",
		"´´´js eval as=\"a\"\n´´´":                            "is supported only with the `exec` terminal.",
		"´´´sh timeout=0 exec\n´´´":                           `timeout must be a duration like 500ms, 30s, or 5min, got "0"`,
		"´´´js eval\nimport x from 'y'\n´´´":                  "import",
		valued + `<Return value /><Return value={a} />`:       `<Return value={a} /> is a duplicate declaration`,
		valued + `<Return x>a</Return>`:                       "got \"x\"\n  - <Return /> requires a \"value\" prop\n  - <Return /> takes no children",
		valued + `<Output><Return value /></Output>`:          "<Output> (empty) — <Output> and `returns` are exclusive\n  - <Return value=true /> is not a direct top-level child",
	} {
		failure := load(t, document).Start(workflow.Input{Seam: world{}.seam()}).Run(t.Context()).Failure
		if failure == nil || failure.Cause != workflow.Broken || !strings.Contains(failure.Message, want) {
			t.Errorf("%s: the run gave %v, want %q", document, failure, want)
			continue
		}
		found := false
		for _, problem := range xmd.New().Lint(sources(document), "main.md") {
			found = found || (problem.Pos == failure.Pos || problem.Rule == "wrong-prop") && problem.Severity == workflow.SeverityError
		}
		if !found {
			t.Errorf("%s: lint misses %v", document, failure)
		}
	}
}

// A value may come from a reply, so refusing it is the document's own error.
func TestAComputedPropIsNoMisuse(t *testing.T) {
	for _, element := range []string{`<Prompt agent={x} />`, `<Each in={x} let="i" />`} {
		failure := load(t, `<Let as="x" value={1} />`+element).Start(workflow.Input{Seam: world{}.seam()}).Run(t.Context()).Failure
		if failure == nil || failure.Cause != workflow.Raised {
			t.Errorf("%s: the run gave %+v", element, failure)
		}
	}
}

func TestEveryRefusalGivesAdvice(t *testing.T) {
	for _, name := range []string{"Fetch", "WebForm", "Sample", "Session.Launch", "Execution", "CollectOutput", "Repository", "Dir", "Git.Push", "PullRequest", "Issue"} {
		check(t, workflow.Input{}, []example{{name, "<" + name + " />", " !broken main.md:1:1: <" + name + "> is not supported: it …; write a stand-in, …"}})
	}
}
