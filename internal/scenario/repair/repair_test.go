package repair_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/repair"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

const scenarioFile = "testdata/scripts/s.txtar"

// An example is a workflow and a scenario that passes, and an edit of the workflow.
type example struct {
	name, workflow string
	edit           []string // pairs of old and new text
	script         string   // "run W" runs the workflow
	files          map[string]string
	// want is the repaired script, or else reason is part of why it stays as it is.
	want, reason string
	says         string // part of an action
}

func load(t *testing.T, dir string) *suite.Suite {
	t.Helper()
	return testkit.Must(suite.Load(testkit.Must(project.Find(dir))(t), lang.New()))(t)
}

func mustPass(t *testing.T, dir string, update bool) {
	t.Helper()
	for _, r := range testkit.Must(load(t, dir).Run(t.Context(), suite.Options{Update: update}))(t).Results {
		for _, c := range r.Failures() {
			t.Fatal(suite.Describe(&c))
		}
	}
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	testkit.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(testkit.Must(os.ReadFile(filepath.Join(dir, name)))(t))
		}
		return err
	}))
	return files
}

// repairTwice repairs a project, and checks that a second repair has nothing to do.
func repairTwice(t *testing.T, dir string) (actions, reasons string) {
	t.Helper()
	for _, o := range testkit.Must(repair.Suite(t.Context(), load(t, dir), suite.Options{}))(t) {
		actions += strings.Join(o.Actions, "\n") + "\n"
		for _, c := range o.Reasons {
			reasons += suite.Describe(&c) + "\n"
		}
	}
	once := snapshot(t, dir)
	testkit.Must(repair.Suite(t.Context(), load(t, dir), suite.Options{}))(t)
	if diff := cmp.Diff(once, snapshot(t, dir)); diff != "" {
		t.Errorf("a second repair changed more: %s", diff)
	}
	return actions, reasons
}

// edited returns the example's project after the edit. save gives the script's bytes.
func (e *example) edited(t *testing.T, save func(string) string) (dir string, spell func(string) string) {
	t.Helper()
	document := "w.md"
	if strings.HasPrefix(e.workflow, "version: 1\ncommand:") {
		document = "w.program.yaml"
	} else if strings.HasPrefix(e.workflow, "version:") {
		document = "w.flow.yaml"
	}
	spell = func(script string) string { return save(strings.ReplaceAll(script, " W\n", " "+document+"\n")) }
	files := map[string]string{project.FileName: "version: 1\n", document: e.workflow, scenarioFile: spell(e.script)}
	maps.Copy(files, e.files)
	dir = testkit.WriteTree(t, files)
	mustPass(t, dir, true)
	for i := 0; i < len(e.edit); i += 2 {
		if !strings.Contains(e.workflow, e.edit[i]) {
			t.Fatalf("the workflow has no %q", e.edit[i])
		}
	}
	testkit.Check(t, os.WriteFile(filepath.Join(dir, document), []byte(strings.NewReplacer(e.edit...).Replace(e.workflow)), 0o666))
	return dir, spell
}

func (e *example) check(t *testing.T, save func(string) string) {
	t.Helper()
	dir, spell := e.edited(t, save)
	before := snapshot(t, dir)
	actions, reasons := repairTwice(t, dir)
	after := snapshot(t, dir)
	if e.reason != "" {
		if diff := cmp.Diff(before, after); diff != "" || !strings.Contains(reasons, e.reason) {
			t.Errorf("want no change, for the reason %q; got the reasons:\n%s%s", e.reason, reasons, diff)
		}
		return
	}
	if got, want := after[scenarioFile], spell(e.want); got != want || reasons != "" {
		t.Fatalf("got:\n%s\nwant:\n%s\n%s", got, want, reasons)
	}
	if !strings.Contains(actions, e.says) {
		t.Errorf("the actions lack %q:\n%s", e.says, actions)
	}
	mustPass(t, dir, false)
}

func checkAll(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { e.check(t, func(script string) string { return script }) })
	}
}

const (
	one   = `<Prompt agent="a" as="x" throwOnError>Draft an answer.</Prompt>` + "\n"
	two   = `<Prompt agent="b" as="y" throwOnError>Check this for errors: {x}</Prompt>` + "\n"
	three = `<Prompt agent="a" throwOnError>Send it off, minding: {y}</Prompt>` + "\n"
	chain = one + two + three

	chainScript = "reply a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\nturns a b a\ngolden\n"

	loop = `<Let as="verdict" value={{type: "object", required: ["ok"], properties: {ok: {type: "boolean"}}, additionalProperties: false}} />
<Loop max={3}>
<Prompt agent="writer" as="draft" throwOnError>Answer the ticket.</Prompt>
<Prompt agent="checker" as="text" throwOnError>Is this safe to send? {draft}</Prompt>
<Parse schema={verdict} as="check">{text}</Parse>
<If condition={check.ok}><Break /></If>
</Loop>
<If condition={check.ok}><Prompt agent="sender" throwOnError>Send this: {draft}</Prompt></If>
`
	secondTry = `reply -times 2 writer 'A draft.'
reply checker '{"ok":false}'
reply checker '{"ok":true}'
reply sender 'Sent.'
run W
`
	refusedThrice = "reply -times 3 writer 'A draft.'\nreply -times 3 checker '{\"ok\":false}'\nrun W\nturns -times 3 writer checker\ngolden\n"

	corrected = `<Let as="verdict" value={{type: "object", required: ["ok"], properties: {ok: {type: "boolean"}}}} />
<Prompt agent="checker" as="text" throwOnError>Is it safe?</Prompt>
<SafeParse schema={verdict} as="parsed">{text}</SafeParse>
<If condition={!parsed.ok}><Prompt agent="checker" as="text" throwOnError>That was no verdict. Try again.</Prompt></If>
<Parse schema={verdict} as="check">{text}</Parse>
`
	graph = `version: 1
start: make
steps:
  make: {kind: agent, agent: coder, prompt: Make it., report: {risk: {enum: [low, high]}}, required: [risk], next: route}
  route: {kind: decision, rules: [{when: {field: make.risk, op: eq, value: low}, to: ship}], otherwise: review}
  review: {kind: gate, question: Ship it?, decisions: {reject: stopped, approve: ship}}
  ship: {kind: check, command: deploy, next: done}
  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
`
	lowRisk = "reply coder '{\"risk\":\"low\"}'\nresult\nrun W\n"
)

var requireWhy = []string{`["ok"]`, `["ok", "why"]`, `properties: {`, `properties: {why: {type: "string"}, `}

func TestResponsesFollowTheSteps(t *testing.T) {
	checkAll(t, []example{
		{name: "a reworded prompt", workflow: chain, edit: []string{"Draft an answer", "Write back"}, script: chainScript, want: chainScript, says: "rewrote the golden"},
		{
			name: "a step at the top", workflow: chain, edit: []string{one, `<Prompt agent="z">Greet.</Prompt>` + "\n" + one},
			script: "# Shows it.\n" + chainScript, says: "added a new reply of z (w.md:1)",
			want: "# Shows it.\nreply z 'A reply of z.'\nreply a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\nturns z\nturns a b a\ngolden\n",
		},
		{
			name: "a step of an agent that has others", workflow: chain, edit: []string{two, `<Prompt agent="a">Shorten it.</Prompt>` + two}, script: chainScript,
			want: "reply a 'One.'\nreply a 'A reply of a.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\nturns a\nturns a b a\ngolden\n",
		},
		{
			name: "such a step, with no golden", workflow: chain, edit: []string{one, `<Prompt agent="b">Greet.</Prompt>` + one},
			script: strings.TrimSuffix(chainScript, "golden\n"),
			want:   "reply b 'A reply of b.'\nreply a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\nturns b\nturns a b a\n",
		},
		{
			name: "a -when tells the steps apart", workflow: chain, edit: []string{one, `<Prompt agent="a">Greet.</Prompt>` + one},
			script: "reply -when Draft a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\n",
			want:   "reply a 'A reply of a.'\nreply -when Draft a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun W\n",
		},
		{
			name: "a removed step", workflow: chain, edit: []string{one, `<Let as="x" value="fixed" />`},
			script: strings.Replace(chainScript, "'One.'", "'One.' # short", 1), says: "dropped the reply of a",
			want: "# short\nreply b 'Two.'\nreply a 'Three.'\nrun W\nturns b a\ngolden\n",
		},
		{
			name: "swapped steps", workflow: `<Prompt agent="a">Count sheep.</Prompt><Prompt agent="a">Name goats.</Prompt>`,
			edit:   []string{"Count sheep", "Name goats", "Name goats", "Count sheep"},
			script: "reply a 7\nreply a Billy\nrun W\ngolden\n", want: "reply a Billy\nreply a 7\nrun W\ngolden\n",
		},
		{
			name: "a renamed agent", workflow: chain, edit: []string{`"a"`, `"the author"`}, says: "renamed the agent a to the author",
			script: "reply  a   'One.'\nreply 'b' Two.\nreply a -when Send 'Three.' # last\nreply -spare a/other ''\nrun W\nturns a b # two\nturns a\n",
			want:   "reply  'the author'   'One.'\nreply 'b' Two.\nreply 'the author' -when Send 'Three.' # last\nreply -spare 'the author/other' ''\nrun W\nturns 'the author' b # two\nturns 'the author'\n",
		},
		{
			name: "a step that asks somebody else", workflow: chain, edit: []string{`"a" throwOnError`, `"b" throwOnError`}, script: chainScript,
			want: "reply a 'One.'\nreply b 'Two.'\nreply b 'Three.'\nrun W\nturns a b b\ngolden\n", says: "gave the reply of a to b, whom its step now asks (w.md:3)",
		},
		{
			name: "a renamed agent that follows a document", workflow: chain, edit: []string{`"b"`, `"c"`},
			script: "reply -always a ok\nagent b b.md\nrun W\ngolden\n-- b.md --\n<WhenPrompt template=\"Check{?rest}\" />\nFine.\n",
			want:   "reply -always a ok\nagent c b.md\nrun W\ngolden\n-- b.md --\n<WhenPrompt template=\"Check{?rest}\" />\nFine.\n",
		},
		{name: "a lower bound", workflow: loop, edit: []string{"{3}", "{2}"}, script: refusedThrice, want: strings.ReplaceAll(refusedThrice, "3", "2")},
		{name: "a bound of one", workflow: loop, edit: []string{"{3}", "{1}"}, script: refusedThrice, want: strings.ReplaceAll(refusedThrice, " -times 3", "")},
		{name: "a higher bound", workflow: loop, edit: []string{"{3}", "{5}"}, script: refusedThrice, want: strings.ReplaceAll(refusedThrice, "3", "5"), says: "repeated a reply of checker"},
		{
			name: "a step inside a loop", workflow: loop, edit: []string{"<Parse", `<Prompt agent="writer">Note this verdict: {text}</Prompt><Parse`}, script: secondTry + "golden\n",
			want: "reply writer 'A draft.'\nreply checker '{\"ok\":false}'\nreply writer 'A reply of writer.'\nreply writer 'A draft.'\nreply checker '{\"ok\":true}'\nreply writer 'A reply of writer.'\nreply sender 'Sent.'\nrun W\ngolden\n",
		},
		{
			name: "one more call of a component", workflow: `<Ask about="the plan" />` + one, edit: []string{"<Ask", `<Ask about="the idea" /><Prompt agent="a">Send it off.</Prompt><Ask`},
			files:  map[string]string{"Ask.md": "---\nprops: {about: {type: string}}\n---\n<Prompt agent=\"b\">What do you think of {props.about}?</Prompt>\n"},
			script: "reply b Fine.\nreply a One.\nrun W\ngolden\n",
			want:   "reply -times 2 b Fine.\nreply a 'A reply of a.'\nreply a One.\nrun W\ngolden\n",
		},
		{
			name: "a like step before the turn that fails", workflow: chain, edit: []string{two, `<Prompt agent="z" throwOnError>Check this for typos: {x}</Prompt>` + two},
			script: "reply a 'One.'\nreply -fail b\n! run W\ngolden\n", want: "reply a 'One.'\nreply z 'A reply of z.'\nreply -fail b\n! run W\ngolden\n",
		},
		{
			name: "a step that quotes the same long reply", workflow: chain, edit: []string{two, `<Prompt agent="b" throwOnError>Translate: {x}</Prompt>` + two},
			script: "reply a 'One of the many long answers that there could ever be to it.'\nreply -fail b\n! run W\ngolden\n",
			want:   "reply a 'One of the many long answers that there could ever be to it.'\nreply b 'A reply of b.'\nreply -fail b\n! run W\ngolden\n",
		},
		{
			name: "two runs", workflow: one, edit: []string{one, `<Prompt agent="b">Greet.</Prompt>` + one},
			script: "reply a 1\nrun W\nturns a\n\n# Again.\n[!windows] reply a $WORK\nrun W\n[!windows] turns a\n",
			want:   "reply b 'A reply of b.'\nreply a 1\nrun W\nturns b\nturns a\n\nreply b 'A reply of b.'\n# Again.\n[!windows] reply a $WORK\nrun W\n[!windows] turns b\n[!windows] turns a\n",
		},
		{
			name: "an open run that ends with its script", workflow: chain, edit: []string{"Draft", "Write"},
			script: "reply a 'One.'\ninvariant 'count(\"b\") < 2'\nrun -open W\n", want: "reply a 'One.'\ninvariant 'count(\"b\") < 2'\nrun -open W\n",
		},
		{
			name: "an open run that would pass unseen", workflow: chain, edit: []string{one, `<Prompt agent="z">Greet.</Prompt>` + one},
			script: "reply a 'One.'\ninvariant 'count(\"a\") < 3'\nrun -open W\n",
			want:   "reply z 'A reply of z.'\nreply a 'One.'\ninvariant 'count(\"a\") < 3'\nrun -open W\n",
		},
	})
}

func TestMadeUpResponsesKeepThePath(t *testing.T) {
	guard := `<Prompt agent="guard" as="seen" throwOnError>Any danger?</Prompt>
<Parse as="danger" schema={{type: "object", required: ["spam", "abuse", "score"], properties: {spam: {type: "boolean"}, abuse: {type: "boolean"}, score: {type: "number"}}}}>{seen}</Parse>
<If condition={!danger.spam && !danger.abuse && danger.score > 7}>`
	checkAll(t, []example{
		{
			name: "three fields of one condition", workflow: chain, edit: []string{three, guard + three + "</If>"}, script: chainScript,
			want: "reply a 'One.'\nreply b 'Two.'\nreply guard '{\"spam\":false,\"abuse\":false,\"score\":8}'\nreply a 'Three.'\nrun W\nturns a b guard a\ngolden\n",
		},
		{
			name: "a word that a condition looks for", workflow: chain, script: chainScript,
			edit: []string{three, `<Prompt agent="guard" as="seen">May I?</Prompt><If condition={seen === "GO"}>` + three + "</If>"},
			want: "reply a 'One.'\nreply b 'Two.'\nreply guard 'GO'\nreply a 'Three.'\nrun W\nturns a b guard a\ngolden\n",
		},
		{
			name: "a gate", workflow: graph, edit: []string{"to: ship}", "to: review}"}, script: lowRisk + "golden\n", says: `added a new answer (w.flow.yaml:6): {"decision":"approve"}`,
			want: "reply coder '{\"risk\":\"low\"}'\nanswer '{\"decision\":\"approve\"}'\nresult\nrun W\ngolden\n",
		},
		{
			name: "a last gate, with no golden", workflow: graph, script: lowRisk + "expect 'result.end === \"done\"'\n",
			edit: []string{"next: done}", "next: keep}\n  keep: {kind: gate, question: Keep it?, decisions: {undo: stopped, keep: done}}"},
			want: "reply coder '{\"risk\":\"low\"}'\nresult\nanswer '{\"decision\":\"keep\"}'\nrun W\nexpect 'result.end === \"done\"'\n",
		},
		{
			name: "a gate before the one that waits", workflow: graph, script: "reply coder '{\"risk\":\"high\"}'\nrun -suspends W\ngolden\n",
			edit: []string{"otherwise: review}", "otherwise: first}\n  first: {kind: gate, question: Worth a look?, decisions: {no: stopped, look: review}}"},
			want: "reply coder '{\"risk\":\"high\"}'\nanswer '{\"decision\":\"look\"}'\nrun -suspends W\ngolden\n",
		},
		{
			name: "a command before another", workflow: graph, script: strings.Replace(lowRisk, "result", "result -exit 3", 1) + "golden\n",
			edit: []string{"to: ship}", "to: lint}", "  done:", "  lint: {kind: check, command: lint, next: ship}\n  done:"},
			want: "reply coder '{\"risk\":\"low\"}'\nresult\nresult -exit 3\nrun W\ngolden\n",
		},
	})
}

func TestFieldsFollowTheSchema(t *testing.T) {
	checkAll(t, []example{
		{
			name: "a required field", workflow: loop, edit: requireWhy, script: secondTry + "turns -times 2 writer checker\nturns sender\n",
			want: strings.ReplaceAll(secondTry, "}", `,"why":"Some why."}`) + "turns -times 2 writer checker\nturns sender\n", says: "added the field why",
		},
		{
			name: "one that steers", workflow: graph, script: lowRisk + "golden\n",
			edit: []string{"high]}}, required: [risk]", "high]}, stuck: {type: boolean}}, required: [risk, stuck]", "rules: [", "rules: [{when: {field: make.stuck, op: eq, value: true}, to: stopped}, "},
			want: strings.Replace(lowRisk, "}", `,"stuck":false}`, 1) + "golden\n",
		},
		{
			name: "a renamed field", workflow: loop, edit: []string{`["ok"]`, `["safe"]`, "{ok:", "{safe:", "check.ok", "check.safe"},
			script: secondTry + "golden\n", want: strings.ReplaceAll(secondTry, `"ok"`, `"safe"`) + "golden\n", says: "renamed the field ok to safe",
		},
		{
			name: "a reply that is wrong on purpose", workflow: corrected, edit: requireWhy,
			script: "reply checker '{}'\nreply checker '{\"ok\": true}'\nreply -spare checker '{ \"ok\":false }'\nrun W\ngolden\n",
			want:   "reply checker '{\"why\":\"Some why.\"}'\nreply checker '{\"ok\": true, \"why\": \"Some why.\"}'\nreply -spare checker '{ \"ok\":false, \"why\":\"Some why.\" }'\nrun W\ngolden\n",
		},
		{
			name: "a reply in the archive", workflow: corrected, edit: requireWhy,
			script: "reply -f v.json checker\nrun W\ngolden\n-- v.json --\n{\n  \"ok\": true\n}\n-- other.txt --\nkept \n",
			want:   "reply -f v.json checker\nrun W\ngolden\n-- v.json --\n{\n  \"ok\": true,\n  \"why\": \"Some why.\"\n}\n-- other.txt --\nkept \n",
		},
		{
			name: "a shared reply", workflow: corrected, edit: requireWhy, files: map[string]string{"testdata/shared/v.json": "{\"ok\":true}\n"},
			script: "reply -f v.json checker\nrun W\ngolden\n",
			want:   "reply -f v.json checker\nrun W\ngolden\n\n-- v.json (script only) --\n{\"ok\":true,\"why\":\"Some why.\"}\n",
		},
	})
}

func TestARegressionIsLeftFailing(t *testing.T) {
	sent := "expect -as sent 'count(\"sender\") === 1'\n"
	inverted := []string{"{check.ok}><Break", "{!check.ok}><Break"}
	checkAll(t, []example{
		{name: "an inverted condition", workflow: loop, edit: inverted, script: secondTry + sent + "golden\n", reason: "s.txtar:6:1: sent:"},
		{name: "the same with no golden", workflow: loop, edit: inverted, script: secondTry + sent, reason: "sent:"},
		{name: "a bound that cuts off the good round", workflow: loop, edit: []string{"{3}", "{1}"}, script: secondTry + sent, reason: "sent:"},
		{
			name: "a gate that lets all through", workflow: loop, edit: []string{`{check.ok}><Prompt`, `{true}><Prompt`},
			script: "invariant -as safe 'count(\"sender\") === 0'\n" + refusedThrice, reason: "safe:",
		},
		{
			name: "a prompt that lost its -when", workflow: chain, edit: []string{"for errors", "quickly"},
			script: strings.Replace(chainScript, "reply b", "reply -when errors b", 1), reason: `s.txtar:2:1: script: the request for this reply no longer contains "errors"`,
		},
		{
			name: "a step with a -when is gone", workflow: chain, edit: []string{two, `<Let as="y" value="" />`},
			script: strings.Replace(chainScript, "reply b", "reply -when errors b", 1), reason: "nothing asks for this reply any more",
		},
		{
			name: "a failed turn that no longer ends the run", workflow: corrected, edit: []string{`"text" throwOnError>Is`, `"text">Is`},
			script: "reply -fail checker\n! run W\ngolden\n", reason: "run",
		},
		{
			name: "a run that fails before its scripted failure", workflow: chain, edit: []string{two, `<File path="missing.txt" as="m" />` + two + "<Output>{m}</Output>"},
			script: "reply a 'One.'\nreply -fail b\n! run W\ngolden\n", reason: "the run now fails for another reason",
		},
		{
			name: "a value that is no longer allowed", workflow: corrected, edit: []string{`"boolean"`, `"string"`},
			script: "reply checker '{\"ok\":true}'\nrun W\ngolden\n", reason: "no longer meets its schema",
		},
		{
			name: "a malformed reply that is no longer sent back", workflow: corrected, edit: []string{"!parsed.ok", "false"},
			script: "reply checker 'Sure.'\nreply checker '{\"ok\":true}'\nrun W\ngolden\n", reason: "is not JSON",
		},
		{
			name: "a check on the old name", workflow: chain, edit: []string{`"b"`, `"c"`},
			script: chainScript + "expect -as few 'count(\"b\") < 2'\n", reason: `has an agent "b"`,
		},
		{
			name: "a golden that another scenario still wants", workflow: chain, edit: []string{"Draft an answer", "Write back"}, script: chainScript,
			files: map[string]string{"testdata/scripts/t.txtar": "reply a 'One.'\nreply b 'Two.'\nreply a 'Three.'\nrun w.md\ngolden s\nexpect 'turns[0].prompt.includes(\"Draft\")'\n"}, reason: "t uses testdata/golden/s.golden too",
		},
		{
			name: "a skipped step that a made-up failure would lead back to", edit: []string{"start: make", "start: test"}, reason: "made:",
			workflow: strings.Replace(graph, "next: route}\n", "next: test}\n  test: {kind: check, command: test, next: tested}\n"+
				"  tested: {kind: decision, rules: [{when: {field: test.passed, op: eq, value: false}, to: {returnTo: make, max: 1, atLimit: stopped}}], otherwise: route}\n", 1),
			script: "reply coder '{\"risk\":\"high\"}'\nresult\nrun -suspends W\nexpect -as made 'entered(\"make\")'\ngolden\n",
		},
		{
			name: "an open run that stops short of its fault", workflow: chain, edit: []string{two, `<Prompt agent="z">Greet.</Prompt>` + two + two},
			script: "reply a 'One.'\nreply b 'Two.'\nreply a 'Three.'\ninvariant -as once 'count(\"b\") < 2'\nrun -open W\n", reason: "once:",
		},
		{name: "a workflow that does not load", workflow: graph, edit: []string{"next: done", "next: nowhere"}, script: lowRisk + "golden\n", reason: "nowhere"},
		{name: "a loop that is too long", workflow: loop, edit: []string{"{3}", "{5000}"}, script: refusedThrice, reason: "more than 2000 responses"},
	})
}

func TestAMadeUpResponseStartsNoNewCommand(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	e := example{
		workflow: strings.Replace(graph, "command: deploy", "command: touch, args: ['"+marker+"']", 1),
		edit:     []string{"reject: stopped", "reject: again", "  done:", "  again: {kind: gate, question: Sure?, decisions: {no: ship}}\n  done:"},
		script:   "allow exec\nreply coder '{\"risk\":\"high\"}'\nanswer '{\"decision\":\"reject\"}'\nrun W\ngolden\n",
		reason:   "a real command that no golden shows",
	}
	e.check(t, func(script string) string { return script })
	if _, err := os.Stat(marker); err == nil {
		t.Error("the command ran")
	}
}

func TestAFileStaysAsItWasSaved(t *testing.T) {
	e := example{
		workflow: corrected, edit: append([]string{"<SafeParse", `<Prompt agent="zoë">Grüß.</Prompt><SafeParse`}, requireWhy...),
		script: "# Ünïcode.\n\treply checker -f=v.json\t# é\nrun W\nturns checker\n-- v.json --\n{\"ok\":true}\n-- last.txt --\nend\n",
		want:   "# Ünïcode.\n\treply checker -f=v.json\t# é\nreply zoë 'A reply of zoë.'\nrun W\nturns checker\nturns zoë\n-- v.json --\n{\"ok\":true,\"why\":\"Some why.\"}\n-- last.txt --\nend\n",
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"CRLF":             crlf,
		"byte order mark":  func(text string) string { return "\uFEFF" + text },
		"UTF-16":           func(text string) string { return source.EncodeLike("\xFF\xFE", crlf(text)) },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"mixed line ends":  func(text string) string { return strings.Replace(text, "\n", "\r\n", 2) },
	} {
		t.Run(name, func(t *testing.T) { e.check(t, save) })
	}
}

func TestAGoldenInTheArchiveIsRewritten(t *testing.T) {
	golden := func(workflow string) string {
		dir, _ := (&example{workflow: workflow, script: chainScript}).edited(t, func(script string) string { return script })
		return strings.Replace(chainScript, "golden", "golden -f trace.txt", 1) + "-- trace.txt (script only) --\n" + snapshot(t, dir)["testdata/golden/s.golden"]
	}
	checkAll(t, []example{{workflow: chain, edit: []string{"Draft", "Write"}, script: golden(chain), want: golden(strings.Replace(chain, "Draft", "Write", 1))}})
}

func TestAScriptThatWasEditedByHandStays(t *testing.T) {
	e := example{workflow: chain, edit: []string{"Draft", "Write"}, script: chainScript}
	dir, spell := e.edited(t, func(script string) string { return script })
	swapped := spell(strings.NewReplacer("One.", "Three.", "Three.", "One.").Replace(chainScript))
	testkit.Check(t, os.WriteFile(filepath.Join(dir, scenarioFile), []byte(swapped), 0o666))
	if actions, _ := repairTwice(t, dir); actions != "rewrote the golden\n" || snapshot(t, dir)[scenarioFile] != swapped {
		t.Errorf("the repair went by the old golden: %s", actions)
	}
}

func TestNothingIsWrittenUnlessAllCanBe(t *testing.T) {
	e := example{workflow: chain, edit: []string{`"b"`, `"c"`}, script: chainScript}
	dir, _ := e.edited(t, func(script string) string { return script })
	before, s := snapshot(t, dir), load(t, dir)
	testkit.Must(s.Run(t.Context(), suite.Options{}))(t) // it has read the golden by now
	golden := filepath.Join(dir, "testdata/golden/s.golden")
	testkit.Check(t, os.Remove(golden))
	testkit.Check(t, os.Mkdir(golden, 0o777))
	delete(before, "testdata/golden/s.golden")
	if _, err := repair.Suite(t.Context(), s, suite.Options{}); err == nil || !strings.Contains(err.Error(), "s.golden") {
		t.Errorf("got the error %v", err)
	}
	if diff := cmp.Diff(before, snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}
}
