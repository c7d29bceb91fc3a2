package scenario_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
)

func TestACheckOnANameThatNothingHasIsAnError(t *testing.T) {
	p := testkit.Must(project.Open(testkit.WriteTree(t, map[string]string{
		"w.md": `The shipper is gone. <Prompt agent="deployer" session="main">Deploy, as the shipper did.</Prompt>
<If condition={false}><Pager /><Prompt agent="acme/large" session="side">No.</Prompt></If>`,
		"Pager.md": `<Agent name="pager"><Prompt>Wake up.</Prompt></Agent>`,
		"computed.md": `---
props: {who: {type: string, default: ann}, backup: {type: string, default: bob}}
---
<Prompt agent={props.who}>Go.</Prompt>`,
		"w.flow.yaml": "version: 1\nstart: plan\nsteps:\n  plan: {kind: agent, agent: planner, prompt: Plan the review, next: done}\n  done: {kind: end}\n",
	})))(t)
	const ran, graph = "reply deployer ok\nrun w.md\n", "reply planner ok\nrun w.flow.yaml\n"
	for script, want := range map[string]string{
		ran + `expect 'count("shipper") === 0'`:                                                                           `neither w.md nor the scenario has an agent "shipper"; if the name`,
		ran + `expect 'count("deployr") === 0'`:                                                                           `did you mean "deployer"?`,
		ran + `expect 'count("main") === 0'`:                                                                              `an agent "main"`,
		ran + `expect 'count("deployer/mian") === 0'`:                                                                     `a session "mian"; did you mean "main"?`,
		ran + `expect 'count("ship" + "per") === 0'`:                                                                      `an agent "shipper"`,
		ran + `expect 'done || said("shipper")'`:                                                                          `an agent "shipper"`,
		ran + `expect '!entered("Pagr")'`:                                                                                 `a component or step "Pagr"; did you mean "Pager"?`,
		ran + `expect '!entered("Prompt")'`:                                                                               `forbid it in a claim`,
		ran + `expect 'turns.every(t => t.agent !== "shipper")'`:                                                          `an agent "shipper"`,
		ran + `expect 'turns.at(-1).session !== "other"'`:                                                                 `a session "other"`,
		ran + `expect '!turns.map(t => t.agent).includes("shipper")'`:                                                     `an agent "shipper"`,
		ran + "turns shipper\nknown turns Not yet.":                                                                       `an agent "shipper"`,
		ran + "expect 'count(\"shipper\") === 1'\nknown expect Not yet.":                                                  `an agent "shipper"`,
		`invariant '!["shipper"].includes(turn?.agent)'` + "\n" + ran:                                                     `an agent "shipper"`,
		`invariant '["shipper"].every(a => count(a) === 0)'` + "\n" + ran:                                                 `an agent "shipper"`,
		graph + `expect '!entered("review")'`:                                                                             `a component or step "review"`,
		"reply ann ok\nrun computed.md\nexpect 'count(\"cy\") === 0'":                                                     `an agent "cy"`,
		ran + `expect '!entered("Pager") && count("pager") === 0'`:                                                        "",
		ran + `expect 'count("acme/large") + count("acme/large/side") === 0'`:                                             "",
		ran + `expect 'entered("w") && !after("person", "deployer/main")'`:                                                "",
		"reply -spare shipper ''\n" + ran + `expect 'count("shipper") === 0'`:                                             "",
		graph + `expect 'entered("done") && count("planner/plan") === 1'`:                                                 "",
		"reply ann ok\nrun computed.md\nexpect 'count(\"bob\") === 0'":                                                    "",
		"reply ann ok\nrun computed.md backup=cy\nexpect 'count(\"cy\") === 0'":                                           "",
		"reply w-1 ok\nrun computed.md who=w-1\nexpect 'count(\"w-2\") === 0'":                                            "",
		"reply deployer '{\"agent\":\"x\"}'\nrun w.md\nexpect 'said(\"deployer\").agent === \"x\" && turns.length === 1'": "",
	} {
		s := testkit.Must(scenario.Parse(p, &source.File{Name: "s.txtar", Text: script}))(t)
		var got string
		for _, c := range s.Run(t.Context(), scenario.Options{Language: lang.New(), CheckNames: true}).Failures() {
			got += c.Message()
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
		}
	}
}
