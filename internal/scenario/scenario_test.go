package scenario

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/trace"
)

const shell = "```sh exec as=\"r\"\necho real\n```\n"

func testProject(t testing.TB) *project.Project {
	t.Helper()
	p, err := project.Open(testkit.WriteTree(t, map[string]string{
		"plan.md": `---
props: {topic: {type: string, default: caches}, n: {type: number, default: 1}}
---
<Prompt agent="a" session="plan" as="plan" throwOnError>Plan {props.topic}.</Prompt>
<Prompt agent="b" session="review" throwOnError>Review {plan}</Prompt>
`,
		"ask.md":     `<Elicit schema={{"type":"boolean"}} as="go">Go on?</Elicit>{go}`,
		"files.md":   `<File path="in.txt" as="text" /><File path="out/copy.txt">{text}</File><TempDir><File path="t">x</File></TempDir>`,
		"command.md": shell + "exit {r.exitCode}: {r.stdout}",
		"broken.md":  `<Missing />`,
		"misused.md": `<File path="out.txt"><Json /></File><Prompt agent="a" throwOnError>x</Prompt>`,
		"second.md":  `<File path="none" /><Parse schema="x" as="v">1</Parse>`,
		"parses.md":  `<Parse schema={{}} as="v"><Prompt agent="a">x</Prompt></Parse><If condition={v.ok}>y</If>`,
		"unbound.md": `<If condition={nothing}>x</If>`,
		"endless.md": `<Loop max={1000000}><Loop max={1000000}><Let as="x" value={1} /></Loop></Loop>`,
		"leak.md":    `<Prompt agent="a">Look in ` + WorkDir + `</Prompt>`,
		"parts.md":   "# One\n\nfirst\n\n# Two\n\nsecond\n",
		"two.flow.yaml": `version: 1
start: one
maxVisits: 5
steps:
  one: {kind: agent, agent: a, prompt: One, next: two}
  two: {kind: agent, agent: a, prompt: Two, next: done}
  done: {kind: end}
`,
		"testdata/shared/long.txt":     "shared\r\n",
		"testdata/golden/other.golden": new(trace.Trace).String(),
		"testdata/golden/torn.golden":  "rehearse trace 1\n",
	}))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func parse(p *project.Project, text string) (*Scenario, error) {
	file, err := source.Decode("s.txtar", text)
	if err != nil {
		return nil, err
	}
	return Parse(p, file)
}

// verdicts lists the checks that did not simply pass.
func verdicts(r *Result) (statuses, messages string) {
	list := []string{string(r.Status())}
	for _, c := range r.Checks {
		if c.Status != Passed {
			list = append(list, c.Name+":"+strings.ReplaceAll(string(c.Status), "not reached", "-"))
			messages += fmt.Sprintf("%s: %s\n", c.Pos, c.Message())
		}
	}
	return strings.Join(list, " "), messages
}

const (
	planned = "reply a/plan 'A map.'\nreply b 'Sound.'\nrun plan.md\n"
	// broke follows the checks of a scenario whose run broke.
	broke = " script:- authority:-"
)

var scripts = []struct{ name, script, want, message string }{
	{"all hold", planned + "turns a/plan\n# They join.\nturns b\nexpect 'vars.plan == ''A map.'''\nstdout Sound\n! stderr .", "passed", ""},
	{"no check stops the next", planned + "turns a b b\nexpect -as x 'count(\"a\") == 2'\nstdout -count=2 Sound\n! stdout Sound",
		"failed turns:failed x:failed stdout:failed stdout:failed", "s.txtar:4:1: turn 3 should go to b, but the run has ended"},
	{"wrong session", planned + "turns a/review b", "failed turns:failed", "turn 1 should go to a/review, but goes to a/plan"},
	{"too few turns", planned + "turns", "failed turns:failed", "no more turns are expected"},
	{"parts are shown", planned + "expect 'count(\"a\") > 1'", "failed expect:failed", `count("a") = 1`},
	{"a throw is no failure", planned + "expect 'result.x'", "failed expect:errored", "throws"},
	{"checks nothing", planned, "failed script:errored", "checks nothing"},
	{"nor does what may stay unused", "reply -spare -when x a y\nagent b b.md\nrun parts.md\n-- b.md --\n<WhenPrompt template=\"x\" />", "failed script:errored", "checks nothing"},
	{"left over", "reply -times 2 a x\nreply b y\nanswer -spare true\nrun plan.md\nturns a b", "failed script:failed", "unused reply for a (s.txtar:1): 2 scripted, 1 used"},
	{"used up", "reply a x\nrun plan.md\n! stdout x\nexpect '!entered(\"X\")'", "failed run:failed stdout:- expect:- script:failed authority:-", "no reply for prompt 1 to b/review"},
	{"missed when", "reply -when queues a x\n! run plan.md", "failed run:failed script:failed authority:-", `does not contain "queues"`},
	{"props", "reply -when 'Plan a b.' a x\nreply -always b y\nrun -props p.json plan.md n=2\nexpect 'vars.props.n === 2'\n-- p.json --\n{\"topic\": \"a b\"}", "passed", ""},
	{"files keep their newline", "reply -f own.txt a\nreply -f long.txt b\nrun plan.md\nexpect 'said(\"a\") + said(\"b\") == \"own\\nshared\\n\"'\n-- own.txt --\nown", "passed", ""},
	{"a failed turn", "reply -fail -error gone a\n! run plan.md\nstderr 'plan.md:4:1: gone'", "passed", ""},
	{"an unforeseen error", "reply -fail a\nrun plan.md\nturns a", "failed run:failed turns:-" + broke, "the turn failed"},
	{"no error", strings.Replace(planned, "run", "! run", 1), "failed run:failed" + broke, "demands an error"},
	{"broken is not an error of its own", "! run broken.md", "failed run:errored" + broke, "Missing"},
	{"even if it is only printed", "reply -fail a\n! run misused.md", "failed run:errored" + broke, "requires a `value` prop"},
	{"or printed second", "! run second.md", "failed run:errored" + broke, "schema text is not JSON"},
	{"nor is unbound", "! run unbound.md", "failed run:failed" + broke, "nothing"},
	{"nor a runaway", "! run endless.md", "failed run:failed" + broke, "steps"},
	{"nor a suspension", "! run ask.md", "failed run:failed" + broke, "suspended"},
	{"a printed error", "run files.md\nturns", "failed run:failed turns:-" + broke, "in.txt"},
	{"silence", "run -suspends ask.md\nexpect 'questions[0].answer === null'", "passed", ""},
	{"no suspension", "answer true\nrun -suspends ask.md", "failed run:failed" + broke, "demands a suspension"},
	{"two runs", "answer true\nanswer false\nrun ask.md\nstdout true\nrun ask.md\nstdout false", "passed", ""},
	{"working directory", "run files.md\nexpect 'file(\"out/copy.txt\") == \"in\\n\" && file(\"no\") === null'\n-- in.txt --\nin", "passed", ""},
	{"result", "result -exit 2 fake\nrun command.md\nstdout 'exit 2: fake'", "passed", ""},
	{"no command is real by default", "run command.md\nturns", "failed run:failed turns:- script:failed authority:-", "no result for command 1"},
	{"commands", `invariant 'command === null || command.name === "bash" && commands.length === 0'` + "\nresult -exit 2\nrun command.md\n" +
		`expect 'commands[0].exitCode === 2 && commands[0].args[1].includes("echo real") && calls.length === 0'`, "passed", ""},
	{"a command is seen before it runs", "invariant '!command'\nresult\nrun command.md", "failed invariant:failed", `"name":"bash"`},
	{"questions in an invariant", "invariant 'questions.every(q => q.answer)'\nanswer false\nrun ask.md", "failed invariant:failed", `"message":"Go on?"`},
	{"a refusal is for programs", "reply -refuse a No.\n! run plan.md", "failed run:errored" + broke, "are for programs"},
	{"section", "run parts.md#Two # a comment\nstdout second\n! stdout first", "passed", ""},
	{"authority", "reply a x\nrun leak.md\nturns a", "failed authority:failed", "before turn 1 (a): the absolute path " + WorkDir + " is in the prompt's text"},
	{"invariant", "invariant -as early 'turn?.agent != \"b\"'\ninvariant -as late '!done'\n" + planned, "failed early:failed late:failed", "is false before turn 2 (b/review)"},
	{"an invariant lasts one run", "invariant 'count(\"a\") == 0'\nrun parts.md\n" + planned, "passed", ""},
	{"open", "invariant '!done'\nreply a x\nanswer true\nrun -open plan.md", "passed", ""},
	{"open and whole", "reply a x\nreply b y\nrun -open plan.md\nexpect '!entered(\"X\")'", "passed", ""},
	{"open shows no absence", "reply -when caches a x\nrun -open plan.md\nexpect 'count(\"c\") === 0'\n! stdout y", "failed expect:- stdout:- script:errored", "stopped early"},
	{"nor an end", "run -open plan.md\nexpect 'done && file(\"f\") !== null'\n-- f --\n", "failed expect:- script:errored", "stopped early"},
	{"nor after a suspension", "run -open ask.md\nturns", "failed turns:- script:errored", "stopped early"},
	{"nor after an error", "reply -fail a\nrun -open plan.md\nexpect 'count(\"b\") === 0'", "failed expect:- script:errored", "stopped early"},
	{"open shows what happened", "reply a x\nrun -open plan.md\nexpect 'turns[1].prompt === \"Review x\"'", "passed", ""},
	{"open still fails", "reply a x\nrun -open plan.md\nexpect 'count(\"a\") === 0'", "failed expect:failed", ""},
	{"open counts its invariant", "invariant '!done'\nrun -open plan.md\nexpect 'count(\"b\") === 0'", "passed expect:-", ""},
	{"open counts authority", "run -open plan.md", "passed", ""},
	{"open but broken", "invariant '!entered(\"X\")'\nrun -open broken.md", "failed invariant:- run:errored" + broke, ""},
	{"open but misused", "invariant '!done'\nrun -open misused.md", "failed invariant:- run:errored" + broke, "requires a `value` prop"},
	{"open may trip on what an error left unbound", "invariant 'count(\"b\") === 0'\nreply a x\nrun -open parses.md", "passed", ""},
	{"missing golden", planned + "golden", "failed golden:errored", "testdata/golden/s.golden is missing"},
	{"torn golden", planned + "golden torn", "failed golden:errored", "testdata/golden/torn.golden:1:1"},
	{"wrong golden", planned + "golden other", "failed golden:failed", "a turn of a/plan: {+Plan caches.+}"},
	{"known", planned + "turns a\nknown turns 'it reviews'", "reproduced turns:reproduced", ""},
	{"known and gone", planned + "turns a b\nknown turns 'it reviews'", "failed turns:failed", "If it is fixed, remove"},
	{"known but throws", planned + "expect -as x 'result.y'\nknown x why", "failed x:errored", ""},
	{"known script", "run plan.md\nknown script why", "reproduced run:- script:reproduced authority:-", ""},
	{"skip", "skip later\n" + planned + "turns a b", "skipped run:- turns:-" + broke, ""},
	{"stop", planned + "stdout Sound\nstop\nturns a", "skipped turns:-" + broke, ""},
	{"skip hides no failure", planned + "turns a\nskip", "failed turns:failed" + broke, ""},
	{"agent", "agent a a.md\nreply b y\nrun plan.md\nexpect 'said(\"a\").trim() == \"On caches\"'\n-- a.md --\n<WhenPrompt template=\"Plan {?x}.\" as=\"m\" />On {m.x}", "passed", ""},
	{"an agent that strays", "agent a a.md\n! run plan.md\n-- a.md --\n<WhenPrompt template=\"Other\" />x", "failed run:failed script:failed authority:-", "a does not follow a.md"},
	{"stop after", "reply a x\nrun -suspends -stop-after 1 two.flow.yaml\nturns a/one", "passed", ""},
}

func TestEachWordMeansTheSameInMemoryAndOnDisk(t *testing.T) {
	p, lang := testProject(t), lang.New()
	for _, c := range scripts {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s, err := parse(p, "\ufeff"+strings.ReplaceAll(c.script, "\n", "\r\n"))
			if err != nil || s.NeedsDisk {
				t.Fatalf("got %v, or it needs a disk", err)
			}
			options := Options{Language: lang, MaxSteps: 10_000, TempDir: t.TempDir()}
			inMemory := s.Run(t.Context(), options)
			statuses, messages := verdicts(inMemory)
			if statuses != c.want || !strings.Contains(messages, c.message) {
				t.Errorf("got %s:\n%swant %s: %s", statuses, messages, c.want, c.message)
			}
			options.Testscript = true
			onDisk := s.Run(t.Context(), options)
			if diskStatuses, diskMessages := verdicts(onDisk); diskStatuses != statuses || diskMessages != messages {
				t.Errorf("on disk it gives %s:\n%s", diskStatuses, diskMessages)
			}
			if !slices.EqualFunc(inMemory.Runs, onDisk.Runs, func(a, b Run) bool { return trace.Equal(a.Trace, b.Trace) }) {
				t.Error("the traces differ")
			}
			if left, _ := os.ReadDir(options.TempDir); len(left) > 0 {
				t.Errorf("it left %v behind", left)
			}
		})
	}
}

func TestTestscriptsOwnWords(t *testing.T) {
	testkit.NeedProgram(t, "bash")
	p, lang := testProject(t), lang.New()
	for _, c := range []struct{ script, want, message string }{
		{"cp a in.txt\nrun files.md\ncmp out/copy.txt a\n! exists t\n! exists .tmp\n-- a --\ntext", "passed", ""},
		{"run parts.md#Two\ncmp stdout a\nexists b\ngrep text a\n-- a --\ntext", "failed cmp:failed exists:failed", "s.txtar:2:1: stdout and a differ\ndiff"},
		{"cd sub\nrun files.md\nexists out/copy.txt\n-- sub/in.txt --\n", "passed", ""},
		{"run -open plan.md\n! exists x", "failed exists:- script:errored", "stopped early"},
		{"run broken.md\n! exists x", "failed run:errored exists:-" + broke, ""},
		{"allow exec\nrun command.md\nstdout 'exit 0: real'\nexec echo other\nstdout other", "passed", ""},
		{"env T=queues\nreply -when queues a x\nreply b y\nrun plan.md topic=$T", "passed", ""},
		{"reply a x\nreply b y\nrun plan.md topic=$WORK\nturns a b", "failed authority:failed", "script-work"},
		{"exec echo\nrun parts.md", "failed script:errored", "checks nothing"},
		{"run parts.md\n[!exec:bash] turns", "failed script:errored", "checks nothing"},
		{"[exec:bash] skip\nrun parts.md\nturns", "skipped run:- turns:-" + broke, ""},
		{"run parts.md\nturns\n[nonsense] turns a", "failed script:errored", `s.txtar:3:1: bad condition "nonsense"`},
		{"env T=bash\nrun parts.md\nturns\n[exec:$T] stdout nope\n[!exec:$T] exists nope", "failed stdout:failed", "s.txtar:4:1"},
		{"env C=short\nrun parts.md\nturns\n[!$C] turns a", "failed script:errored", "the condition [short] is not available"},
		{"run parts.md\nexec false &", "failed script:errored", "checks nothing"},
		{"run parts.md\nexec false &it&\nwait it", "failed wait:failed", ""},
	} {
		s, err := parse(p, c.script)
		if err != nil {
			t.Fatal(err)
		}
		if statuses, messages := verdicts(s.Run(t.Context(), Options{Language: lang})); statuses != c.want || !strings.Contains(messages, c.message) {
			t.Errorf("%s\ngot %s:\n%swant %s: %s", c.script, statuses, messages, c.want, c.message)
		}
	}
}

func TestEachCheckAfterAnEarlyStopGetsAWarning(t *testing.T) {
	s, err := parse(testProject(t), "reply a x\nrun -open plan.md\nturns a b\n! stdout y\nstdout z")
	if err != nil {
		t.Fatal(err)
	}
	got := warningsOf(s.Run(t.Context(), Options{Language: lang.New()}))
	if want := "s.txtar:3:1: turns: the open run stopped early, so this holds only up to there\n" +
		"s.txtar:4:1: stdout: the open run stopped early, and this holds of a run that does nothing, so it does not count"; got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlyAStepGraphCanBeStopped(t *testing.T) {
	if _, err := parse(testProject(t), "run -stop-after 1 parts.md\nturns"); err == nil || !strings.Contains(err.Error(), "parts.md is no step graph") {
		t.Errorf("got %v", err)
	}
}

func TestARunLineThatDoesNothingGetsAWarning(t *testing.T) {
	p := testProject(t)
	for script, want := range map[string]string{
		"invariant '!done'\nreply z x\nrun -open plan.md":            "s.txtar:3:1: run: the open run stopped before it used any response, so its checks saw only the start",
		"reply -when queues a x\nrun -open plan.md":                  "s.txtar:2:1: run: the open run stopped before it used any response, so its checks saw only the start",
		"invariant '!done'\nreply a x\nreply z x\nrun -open plan.md": "",
		"run -open plan.md": "",
		"reply a x\nrun -suspends -stop-after 1 two.flow.yaml": "",
	} {
		s, err := parse(p, script)
		if err != nil {
			t.Fatal(err)
		}
		if got := warningsOf(s.Run(t.Context(), Options{Language: lang.New()})); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestAnOverlayAndAGoldenInMemory(t *testing.T) {
	p := testProject(t)
	s, err := parse(p, planned+"golden")
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Language: lang.New(), Sources: p.Sources()}
	options.Goldens = map[string]*trace.Trace{"s": s.Run(t.Context(), options).Runs[0].Trace}
	if statuses, messages := verdicts(s.Run(t.Context(), options)); statuses != "passed" {
		t.Fatal(messages)
	}
	original, _ := source.Read(p.Tree, "plan.md")
	options.Sources.FS = p.Tree.With("plan.md", strings.Replace(original.Text, "Review", "In "+WorkDir, 1))
	if statuses, messages := verdicts(s.Run(t.Context(), options)); statuses != "failed golden:failed authority:failed" || !strings.Contains(messages, "[-Review-]{+In $WORK+} A map.") {
		t.Errorf("got %s:\n%s", statuses, messages)
	}
}

var faults = map[string]string{
	"# old Mac\rrun plan.md":                "1:10: a carriage return stands alone",
	"":                                      "1:1: the scenario runs nothing",
	"repy a x":                              `1:1: unknown word "repy"; did you mean reply?`,
	"!run plan.md":                          "1:1: put a space between",
	"reply a it's":                          "1:9: a quote is never closed",
	`reply a "two words"`:                   "1:14: too many arguments",
	"reply a $5":                            "1:9: $5 is no variable",
	"reply a":                               "1:1: reply needs its text",
	"reply -wen x a y":                      "1:7: reply has no flag -wen; did you mean -when?",
	"reply -times 0 a y":                    "1:14: -times takes a whole number",
	"reply -when '' a y":                    "1:13: -when needs text",
	"reply -f none a":                       `1:10: no file "none" in the archive or in testdata/shared`,
	"reply -f ../../plan.md a":              "1:10: \"../../plan.md\" is not a file of the archive",
	"reply a/ x":                            "1:7: a conversation is",
	"agent a none.md":                       "1:9: no file",
	"run plam.md":                           `1:5: no document "plam.md" in the project's root; did you mean "plan.md"?`,
	"run plan.md topic":                     "1:13: a prop is name=value",
	"run -props p plan.md\n-- p --\n{\n,}":  "4:1: the props are not valid JSON",
	"! run -open plan.md":                   "1:3: ! run demands an error",
	"turns a\nrun plan.md":                  "1:1: turns has no run to look at",
	"! stdout x\nrun plan.md":               "1:1: stdout has no run to look at",
	"run plan.md\ninvariant done":           "2:1: an invariant watches the next run",
	"run plan.md\n! turns a":                "2:3: turns cannot be negated",
	"run plan.md\nexpect true":              "2:8: \"true\" reads nothing",
	"run plan.md\n! stdout \"x\"":           "2:10: double quotes",
	"run plan.md\nstdout (":                 "2:8: error parsing regexp",
	"run plan.md\nexpect -as golden done":   "2:12: the name \"golden\" is taken",
	"run plan.md\nknown turns why":          `2:7: the scenario has no check "turns"`,
	"run plan.md\ngolden ../x":              "2:8: the golden \"../x\" does not lie inside",
	"[short] run plan.md":                   "1:1: the condition [short] is not available",
	"'[ !\tnet]' run plan.md":               "1:1: the condition [net] is not available",
	"[exec:$T] run plan.md":                 "1:1: $T is no variable that a condition can use",
	"run plan.md\n! stdout 'hi'#greeting":   "2:10: 'hi'#greeting holds a #",
	"run plan.md\nexists out#missing":       "2:8: out#missing holds a #",
	"run plan.md topic=#1":                  "1:13: topic=#1 holds a #",
	"run -default-agent a#b plan.md":        "1:20: a#b holds a #",
	"run plan.md\n-- $WORK/x --\n":          "2:1: testscript would fill in $WORK",
	"run plan.md\n-- ../x --\n":             "2:1: the file name \"../x\" does not lie inside",
	"run plan.md\n-- /x --\n":               "2:1: the file name",
	"run plan.md\n-- C:/x --\n":             "2:1: the file name",
	"run plan.md\n-- --\n":                  "2:1: the file name",
	"run plan.md\n-- x --\n-- ./x --\n":     "3:1: the archive already has",
	"run plan.md\n-- x --\n-- x/y --\n":     "3:1: \"x/y\" clashes",
	"run plan.md\n-- x (quoted) --\nbare\n": "3:1: each line of a quoted file",
}

func TestFaultsAreLocated(t *testing.T) {
	p := testProject(t)
	for script, want := range faults {
		if _, err := parse(p, script); err == nil || !strings.HasPrefix(err.Error(), "s.txtar:"+want) {
			t.Errorf("%q: got %v, want %s", script, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for script := range faults {
		f.Add(script)
	}
	for _, c := range scripts {
		f.Add(c.script)
	}
	p, lang := testProject(f), lang.New()
	f.Fuzz(func(t *testing.T, script string) {
		s, err := parse(p, script)
		if err != nil || s.NeedsDisk { // a script on disk could do anything
			return
		}
		result := s.Run(t.Context(), Options{Language: lang, MaxSteps: 1000})
		if verdicts(result); result.Passed() && len(result.Runs) == 0 {
			t.Errorf("it passes without a run:\n%s", script)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	s, err := parse(testProject(b), planned+"turns a b\nexpect 'count(\"a\") == 1'")
	if err != nil {
		b.Fatal(err)
	}
	for name, onDisk := range map[string]bool{"memory": false, "disk": true} {
		b.Run(name, func(b *testing.B) {
			options := Options{Language: lang.New(), Testscript: onDisk}
			b.ReportAllocs()
			for b.Loop() {
				if !s.Run(b.Context(), options).Passed() {
					b.Fatal("the scenario fails")
				}
			}
		})
	}
}

func warningsOf(r *Result) string {
	var lines []string
	for _, warning := range r.Warnings {
		lines = append(lines, warning.Error())
	}
	return strings.Join(lines, "\n")
}
