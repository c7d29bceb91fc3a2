package project

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
)

func open(t *testing.T, files map[string]string, from string) *Project {
	t.Helper()
	p, err := Find(filepath.Join(testkit.WriteTree(t, files), from))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

const everyKey = `version: 1
workflows: [flows, ../other]
components: [stand-ins]
scripts: checks
golden: traces
authority: false
agents:
  claude: {command: [acp, -q], provider: claude, mode: run, instructions: flows/agent.md, skills: [skills/a], env: [TOKEN]}
replies: {person: [maybe, {go: true}]}
ignore: [{file: a.md, operator: drop, original: x, line: 3, reason: harmless}]
fixtures: [./data/]
untested: [The models.]
secrets: [TOKEN]
claims:
  - id: gate
    says: It holds.
    scenarios: [one]
    invariants: [{name: safe, doc: b.md, props: {n: 1}, holds: done}]
    forbid: [AddDir]
    controls:
      - {name: single, file: a.md, replace: x, occurrence: 2, with: "", fails: {scenario: one, check: turns}}
      - {name: double, file: a.md, edits: [{replace: x, with: y}, {file: b.md, replace: p, with: q}], fails: {check: sweep}}
`

func TestEveryKeyIsReadHoweverTheFileIsSaved(t *testing.T) {
	for _, text := range []string{everyKey, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(everyKey), "\n", "\r\n")} {
		p := open(t, map[string]string{"p/rehearse.yaml": text, "p/flows/a.md": "", "p/flows/agent.md": "", "p/stand-ins/C.md": "", "other/b.md": ""}, "p/flows/a.md")
		equal(t, p.Sources().Search, "[stand-ins flows ../other]")
		equal(t, []any{p.Scripts, p.GoldenFile("x"), p.Authority, p.Fixtures, p.Untested, p.Secrets}, "[checks traces/x.golden false [data] [The models.] [TOKEN]]")
		equal(t, p.Agents, "map[claude:{[acp -q] claude run flows/agent.md [skills/a] [TOKEN]}]")
		equal(t, p.Replies, `[{person [maybe {"go":true}]}]`)
		equal(t, p.Ignore, "[{rehearse.yaml:10:10 flows/a.md drop x 3 harmless}]")
		claim := p.Claims[0]
		equal(t, []any{claim.Scenarios, claim.Forbid, claim.Invariants[0].Doc, claim.Invariants[0].Props.Keys()},
			"[[{rehearse.yaml:17:17 one}] [{rehearse.yaml:19:14 AddDir}] ../other/b.md [n]]")
		equal(t, claim.Controls[0].Edits, "[{rehearse.yaml:21:45 flows/a.md x  2}]")
		equal(t, claim.Controls[1].Edits, "[{rehearse.yaml:22:54 flows/a.md x y 0} {rehearse.yaml:22:89 ../other/b.md p q 0}]")
		documents, _ := p.Documents(lang.New())
		equal(t, documents, "[../other/b.md flows/a.md]")
	}
}

func TestFaultsAreLocated(t *testing.T) {
	const v, claim = "version: 1\n", "version: 1\nclaims:\n- id: a\n  says: A.\n"
	for text, want := range map[string]string{
		"":                           `rehearse.yaml:1:1: the project file has no version`,
		"version: 2\nnew: 1":         `rehearse.yaml:1:10: version: this rehearse reads only version 1`,
		v + "workflow: [.]":          `"workflows"`,
		v + "workflows: []":          `2:12: workflows: it is empty`,
		v + "workflows: [gone]":      `2:13: workflows[0]: there is no folder "gone"`,
		v + "workflows: [plan.md]":   `2:13: workflows[0]: "plan.md" is a file`,
		v + "agents: {a: {}}":        `command`,
		claim + "  forbid: ['']":     `5:12: claims[0].forbid[0]: it is empty`,
		claim + "- {id: a, says: B}": `5:8: claims[1].id: the claim "a" is already declared on line 3`,
		claim + "  controls: [{name: c, file: plam.md, replace: a, with: b, fails: {check: x}}]":                `did you mean "plan.md"?`,
		claim + "  controls: [{name: c, file: plan.md, replace: '', with: b, fails: {check: x}}]":               `replace: it is empty`,
		claim + "  controls: [{name: c, file: plan.md, replace: a, occurrence: 0, with: b, fails: {check: x}}]": `counts from 1`,
		claim + "  controls: [{name: c, edits: [], fails: {check: x}}]":                                         `makes no edit`,
		claim + "  controls: [{name: c, file: plan.md, replace: a, with: b, fails: {}}]":                        `check`,
	} {
		_, err := Open(testkit.WriteTree(t, map[string]string{FileName: text, "plan.md": ""}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestABareFolderIsAProject(t *testing.T) {
	p := open(t, map[string]string{
		"plan.md": "`<WhenPrompt />` is for agents.", "ship.flow.yaml": "", "components/C.md": "", "README.md": "", "agent.md": `<WhenPrompt template="x" />`,
		"plan.test.md": "", "testdata/scripts/a.txtar": "", "b.txtar": "", "testdata/shared/reply.md": "",
		"node_modules/x/x.test.md": "", "env/pyvenv.cfg": "", "env/lib/api.md": "", "env/v.test.md": "",
		"inner/rehearse.yaml": "", "inner/y.test.md": "", "pkg/a.go": "", "pkg/testdata/z.txtar": "",
	}, "testdata/scripts/a.txtar")
	documents, _ := p.Documents(lang.New())
	scenarios, _ := p.Scenarios()
	suites, _ := p.Suites()
	equal(t, []any{p.Configured, p.Sources().Search, documents, scenarios, suites},
		"[false [components .] [components/C.md plan.md ship.flow.yaml] [b.txtar testdata/scripts/a.txtar] [plan.test.md]]")
}

func TestResolve(t *testing.T) {
	p := open(t, map[string]string{FileName: "version: 1\nworkflows: [a, b]", "a/x.md": "", "a/both.md": "", "b/both.md": ""}, ".")
	for doc, want := range map[string]string{
		"x.md#Part/Sub": "a/x.md#Part/Sub<nil>",
		"./b/both.md":   "b/both.md<nil>",
		"both.md":       `"both.md" could be a/both.md or b/both.md; name it from the project's root`,
		"missing.md":    `no document "missing.md" in the project's root or in a, b`,
	} {
		name, err := p.Resolve(doc)
		equal(t, name+fmt.Sprint(err), want)
	}
}
