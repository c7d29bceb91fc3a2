package controls_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/lang"
)

const review = `---
props:
  topic: { type: string, default: caching }
returns:
  shipped: { type: boolean }
---

Commentary: a reviewer gets two tries.

<Let as="shipped" value={false} />
<Loop max={2}>
  <Prompt agent="reviewer" as="reply" throwOnError>Review {props.topic}.</Prompt>
  <Parse schema={{type: "object", properties: {ok: {type: "boolean"}}, required: ["ok"]}} as="verdict">{reply}</Parse>
  <If condition={verdict.ok}>
    <Prompt agent="shipper" throwOnError>Ship {props.topic}.</Prompt>
    <Let as="shipped" value={true} />
    <Break />
  </If>
</Loop>
<Return value={{shipped: shipped}} />
`

const rejected = `reply -always reviewer '{"ok":false}'
reply -spare shipper Done.
run Review.md
turns reviewer reviewer
expect -as two-tries 'count("reviewer") === 2'
expect -as second-prompt 'turns[1].prompt.includes("caching")'
expect -as not-shipped '!result?.shipped'
`

const graph = `version: 1
start: ask
steps:
  ask: {kind: agent, agent: helper, prompt: Say hello, next: done}
  done: {kind: end}
`

type files map[string]string

// project writes a small project whose one claim has these controls.
func project(t *testing.T, controls string, changes files) string {
	t.Helper()
	all := files{
		"flows/Review.md":       review,
		"flows/Greet.md":        "Hello, <Content />",
		"flows/hello.flow.yaml": graph,
		"flows/greet.test.md": `<Test name="greets"><Greet as="text">Ada</Greet>` +
			`<AssertEquals actual={text} expected="Hello, Ada" /></Test><Test name="adds"><Assert expr={1 + 1 === 2} /></Test>`,
		"testdata/scripts/rejected.txtar": rejected,
		"testdata/scripts/hello.txtar":    "reply helper Hi.\nrun hello.flow.yaml\nexpect -as polite 'turns[0].prompt.includes(\"hello\")'\n",
		"rehearse.yaml": `version: 1
workflows: [flows]
claims:
  - id: gate
    says: Nothing ships unreviewed.
    scenarios: [rejected]
    forbid: [checkout]
    invariants:
      - {name: reviewed, doc: Review.md, holds: "turn?.agent !== 'shipper' || said('reviewer').ok"}
      - {name: never-ships, doc: Review.md, holds: "turn?.agent !== 'shipper'"}
    controls:
` + controls,
	}
	maps.Copy(all, changes)
	dir := filepath.Join(t.TempDir(), "mon café")
	for name, text := range all {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// edit declares an edit of Review.md.
func edit(replace, with string) string {
	return fmt.Sprintf("file: Review.md, replace: %q, with: %q", replace, with)
}

type controlCase struct {
	name, edit, fails string
	files             files
	verdict           controls.Verdict
	says              string // a regular expression
}

func (c controlCase) run(t *testing.T) {
	t.Parallel()
	dir := project(t, fmt.Sprintf("      - {name: fault, %s, fails: {%s}}\n", c.edit, c.fails), c.files)
	results, err := runControls(t.Context(), dir, controls.Options{})
	if err != nil || len(results) != 1 {
		t.Fatalf("got %v, %v", results, err)
	}
	got := results[0]
	if said := got.Message + got.Failure; got.Verdict != c.verdict || !regexp.MustCompile("(?s)"+c.says).MatchString(said) {
		t.Errorf("got %s: %s\nwant %s: %s", got.Verdict, said, c.verdict, c.says)
	}
	holds := c.verdict == controls.Caught
	if got.Failed != (holds || c.verdict == controls.NotRecovered) || got.Recovered != holds {
		t.Errorf("failed is %t and recovered is %t", got.Failed, got.Recovered)
	}
	if !holds && !regexp.MustCompile(`^rehearse\.yaml:\d+:\d+: `).MatchString(got.Message) {
		t.Errorf("the message names no place: %s", got.Message)
	}
}

const (
	twoTries   = "scenario: rejected, check: two-tries"
	turns      = "scenario: rejected, check: turns"
	notShipped = "scenario: rejected, check: not-shipped"
)

func TestControlsThatHold(t *testing.T) {
	crlf := files{"flows/Review.md": "\uFEFF" + strings.ReplaceAll(review, "\n", "\r\n")}
	const greet = "file: Greet.md, replace: Hello, with: Bye"
	for _, c := range []controlCase{
		{name: "an expectation", edit: edit("max={2}", "max={3}"), fails: twoTries, says: `count\("reviewer"\) = 3`},
		{name: "an occurrence", edit: edit("{props.topic}", "it") + ", occurrence: 1", fails: "scenario: rejected, check: second-prompt", says: "Review it"},
		{name: "the working directory", edit: edit("Review {", "See $WORK/x {"), fails: "scenario: rejected, check: authority", says: "absolute path /.*/x"},
		{name: "the working directory on disk", edit: edit("Review {", "See $WORK/x {"), fails: "scenario: rejected, check: authority", says: "absolute path",
			files: files{"testdata/scripts/rejected.txtar": "mkdir scratch\n" + rejected}},
		{name: "lines of a CRLF document", edit: edit("{false} />\n<Loop max={2}", "{false} />\n<Loop max={1}"), fails: twoTries, files: crlf},
		{name: "CRLF in the edit", edit: edit("{false} />\r\n<Loop max={2}", "{false} />\r\n<Loop max={1}"), fails: twoTries, files: crlf},
		{name: "edits that parse only together", fails: twoTries, edit: `file: Review.md, edits: [` +
			`{replace: "</If>", with: "</Each>"}, {replace: "<If condition={verdict.ok}>", with: "<Each in={[1]} let='x'>"}]`},
		{name: "edits are found in the untouched file", fails: twoTries, says: "= 3", edit: `file: Review.md, edits: [` +
			`{replace: "two tries", with: "max={2}"}, {replace: "max={2}", with: "max={3}"}]`},
		{name: "a sweep", edit: edit("Review {", "Open the checkout {"), fails: "check: sweep", says: "forbidden"},
		{name: "a sweep beside a scenario", edit: edit("Review {", "Open the checkout {"), fails: "scenario: rejected, check: sweep"},
		{name: "an invariant", edit: edit("verdict.ok", "true"), fails: "check: reviewed", says: `said\('reviewer'\).ok = false`},
		{name: "a Test as the check", edit: greet, fails: "check: greets", says: "Bye"},
		{name: "a Test as the scenario", edit: greet, fails: "scenario: greets"},
		{name: "a Test in its file", edit: greet, fails: "scenario: greet.test.md, check: greets"},
		{name: "a step graph", edit: "file: hello.flow.yaml, replace: Say hello, with: Go away", fails: "scenario: hello, check: polite"},
	} {
		c.verdict = controls.Caught
		t.Run(c.name, c.run)
	}
}

func TestControlsThatAreInvalid(t *testing.T) {
	for _, c := range []controlCase{
		{name: "matches nowhere", edit: edit("max={7}", "max={3}"), says: `"max=\{7\}" matches nowhere in flows/Review.md; copy`},
		{name: "matches but for white space", edit: edit("<Break />\n</If>", "</If>"), says: "differs only in white space"},
		{name: "ambiguous", edit: edit("{props.topic}", ""), says: "ambiguous: it matches 2 times in flows/Review.md, on lines 12, 15"},
		{name: "no such occurrence", edit: edit("max={2}", "max={3}") + ", occurrence: 2", says: "no occurrence 2.*once in flows/Review.md, on line 11"},
		{name: "changes nothing", edit: edit("max={2}", "max={2}"), says: "changes nothing"},
		{name: "edits cancel out", edit: `file: Review.md, edits: [{replace: "Commen", with: "Comment"}, {replace: "tary", with: "ary"}]`, says: "change nothing"},
		{name: "edits overlap", edit: `file: Review.md, edits: [{replace: "Loop max", with: "x"}, {replace: "max={2}", with: "y"}]`, says: "overlaps"},

		{name: "front matter does not parse", edit: edit("default: caching }", "default: [caching }"), says: "only breaks.*Review.md:3:"},
		{name: "front matter becomes text", edit: edit("---\nprops", "\nprops"), says: "front matter is now read as text"},
		{name: "an expression does not parse", edit: edit("verdict.ok", "verdict.ok &&"), says: "only breaks.*Review.md:14:"},
		{name: "nor one that no run reaches", edit: edit("{true}", "{true &&}"), says: "only breaks.*Review.md:16:"},
		{name: "a tag loses its closing tag", edit: edit("</Loop>", "</loop>"), says: "<Loop> is read as text"},
		{name: "a tag loses its opening tag", edit: edit("<Loop max={2}>", ""), says: "</Loop> is read as text"},
		{name: "a tag is put in backticks", edit: edit("<Break />", "`<Break />`"), says: "<Break> is read as text"},
		{name: "a value is not quoted", edit: edit("max={2}", "max=3"), says: "<Loop> is read as text"},
		{name: "an element is misused", edit: edit("max={2}", "limit={2}"), says: "only breaks"},
		{name: "a name is unbound", edit: edit("verdict.ok", "verdcit.ok"), says: "only breaks.*verdcit is not defined"},
		{name: "a component is missing", edit: edit("<Loop ", "<Missing /><Loop "), says: "only breaks.*Missing"},
		{name: "a graph does not load", edit: "file: hello.flow.yaml, replace: 'next: done', with: 'next: nowhere'", fails: "scenario: hello, check: run", says: "only breaks"},
		{name: "a Test trips on a name", edit: `file: Greet.md, replace: Hello, with: "<Json value={nope} />"`, fails: "check: greets", says: "only breaks"},
		{name: "the search trips on a name", edit: edit("verdict.ok", "verdcit.ok"), fails: "check: reviewed", says: "only breaks"},

		{name: "the check throws", edit: edit("max={2}", "max={1}"), fails: "scenario: rejected, check: second-prompt", says: "cannot be judged.*undefined"},
		{name: "the invariant throws", edit: edit("<Loop ", `<Prompt agent="shipper" throwOnError>Go.</Prompt><Loop `), fails: "check: reviewed", says: "throws under the edit"},
		{name: "no such scenario", edit: edit("max={2}", "max={3}"), fails: "scenario: rejectd, check: turns", says: `did you mean "rejected"`},
		{name: "no such check", edit: edit("max={2}", "max={3}"), fails: "scenario: rejected, check: two-trys", says: `did you mean "two-tries"`},
		{name: "no check named", edit: edit("max={2}", "max={3}"), fails: "scenario: rejected", says: "name the check.*two-tries"},
		{name: "no scenario named", edit: edit("max={2}", "max={3}"), fails: "check: two-tries", says: "name the scenario"},
		{name: "no such invariant", edit: edit("max={2}", "max={3}"), fails: "check: reviewer", says: `did you mean "reviewed"`},
	} {
		if c.verdict = controls.Invalid; c.fails == "" {
			c.fails = turns // which most of these edits would fail
		}
		t.Run(c.name, c.run)
	}
}

func TestControlsThatSurvive(t *testing.T) {
	for _, c := range []controlCase{
		{name: "nothing fails", edit: edit("Commentary", "Remark"), fails: twoTries, says: "rejected still passes"},
		{name: "only other checks fail", edit: edit("max={2}", "max={3}"), fails: notShipped, says: "do not count: turns, two-tries"},
		{name: "the script stops the run first", edit: edit(`"reviewer"`, `"stranger"`), fails: notShipped, says: "do not count: .*script"},
		{name: "a term in commentary", edit: edit("Commentary", "No checkout"), fails: "check: sweep", says: "still passes"},
		{name: "another Test fails", edit: "file: Greet.md, replace: Hello, with: Bye", fails: "check: adds", says: "still passes"},
		{name: "the invariant holds", edit: edit("max={2}", "max={3}"), fails: "check: reviewed", says: "no path"},
	} {
		c.verdict = controls.Survived
		t.Run(c.name, c.run)
	}
}

func TestControlsThatTheSearchLeavesUndecided(t *testing.T) {
	const freeText = "verdict.ok || reply.includes('sure') && !reply.includes('sur')" // never, but the search cannot tell
	for _, c := range []controlCase{
		{name: "under the edit", edit: edit("verdict.ok", freeText)},
		{name: "untouched", edit: edit("verdict.ok", "true"), files: files{"flows/Review.md": strings.Replace(review, "verdict.ok", freeText, 1)}},
	} {
		c.verdict, c.fails, c.says = controls.Undecided, "check: reviewed", "neither proved nor broken.*cannot follow"
		t.Run(c.name, c.run)
	}
}

func TestControlsOnARedBaseline(t *testing.T) {
	scenario := func(text string) files { return files{"testdata/scripts/rejected.txtar": text} }
	for _, c := range []controlCase{
		{name: "the named check fails already", files: scenario(strings.Replace(rejected, "=== 2", "=== 9", 1)), says: "even without the edit.*two-tries"},
		{name: "another check fails", files: scenario(rejected + "expect -as other 'count(\"shipper\") === 1'\n"), says: "other"},
		{name: "the scenario does not parse", files: scenario(rejected + "exepct true\n"), says: "rejected.txtar:8"},
		{name: "the scenario is skipped", files: scenario("skip later\n" + rejected), says: "did not run in full"},
		{name: "the check is known to fail", files: scenario(strings.Replace(rejected, "=== 2", "=== 3", 1) + "known two-tries 'too few'\n"), says: "name one that does"},
		{name: "the invariant is violated already", fails: "check: never-ships", says: "does not pass even.*violated"},
	} {
		if c.verdict, c.edit = controls.RedBaseline, edit("max={2}", "max={3}"); c.fails == "" {
			c.fails = twoTries
		}
		t.Run(c.name, c.run)
	}
}

// The scenario passes only once, so its failure under the edit shows nothing.
func TestControlThatDoesNotRecover(t *testing.T) {
	testkit.NeedProgram(t, "mkdir")
	once := fmt.Sprintf("exec mkdir '%s'\n", filepath.Join(t.TempDir(), "ran"))
	controlCase{
		edit: edit("max={2}", "max={3}"), fails: twoTries, files: files{"testdata/scripts/rejected.txtar": rejected + once},
		verdict: controls.NotRecovered, says: "does not pass again",
	}.run(t)
}

func TestOptionsChooseControlsAndKeepTheirOrder(t *testing.T) {
	var declared string
	for n := 3; n <= 8; n++ {
		declared += fmt.Sprintf("      - {name: max-%d, %s, fails: {%s}}\n", n, edit("max={2}", fmt.Sprintf("max={%d}", n)), twoTries)
	}
	dir := project(t, declared+"      - {name: rude, file: Greet.md, replace: Hello, with: Bye, fails: {check: greets}}\n", nil)
	odd := func(i int) bool { return i%2 == 1 }
	for want, options := range map[string]controls.Options{
		"max-3 max-4 max-5 max-6 max-7 max-8 rude": {Workers: 8, Match: regexp.MustCompile("^gate$")},
		"max-4 max-6 max-8":                        {Workers: 1, Shard: odd},
		"max-6":                                    {Shard: odd, Match: regexp.MustCompile("[567]")},
		"rude":                                     {File: func(name string) bool { return name == "flows/Greet.md" }},
	} {
		tried := 0
		options.Progress = func(done, _ int) { tried = done }
		results, err := runControls(t.Context(), dir, options)
		if err != nil {
			t.Fatal(err)
		}
		var held []string
		for _, c := range results {
			if c.Verdict == controls.Caught {
				held = append(held, c.Name)
			}
		}
		if diff := cmp.Diff(strings.Fields(want), held); diff != "" || tried != len(held) {
			t.Errorf("tried %d; held (-want +got):\n%s", tried, diff)
		}
	}
}

// A run that is cut short fails every check, which must not pass for a catch.
func TestAnInterruptedRunGivesNoVerdict(t *testing.T) {
	dir := project(t, fmt.Sprintf("      - {name: fault, %s, fails: {%s}}\n", edit("max={2}", "max={3}"), twoTries), nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results, err := runControls(ctx, dir, controls.Options{Progress: func(int, int) { cancel() }})
	if results != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", results, err)
	}
}

func runControls(ctx context.Context, dir string, options controls.Options) ([]controls.Control, error) {
	r, err := controls.Open(ctx, dir, lang.New(), options)
	if err != nil {
		return nil, err
	}
	return r.Controls(ctx)
}
