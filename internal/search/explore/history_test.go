package explore_test

import (
	"fmt"
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
)

func TestRulesOnCommandsAndQuestions(t *testing.T) {
	const (
		wait    = `<Prompt agent="b" as="w" throwOnError>Wait.</Prompt>` + "\n"
		confirm = `<Elicit schema={{type: "boolean"}} as="go">Sure?</Elicit>` + "\n"
	)
	run := func(line string) string { return "\n```sh exec as=\"c\"\n" + line + "\n```\n" }
	// In these, only the lists tell the two branches apart, from the first halt on.
	either := func(one, other string) string {
		return ask(`ok: {type: "boolean"}`) + `<If condition={v.ok}><Let as="x" value="` + one + `" /><Else><Let as="x" value="` + other + `" /></Else></If>` + "\n"
	}
	const asks = `<Elicit schema={{type: "boolean"}} as="go">{x}</Elicit>` + "\n"
	const (
		noRemoval   = `!done || !commands.some(c => c.args[1].includes('rm'))`
		noneRemoves = `!done || questions.every(q => !q.message.includes('rm'))`
	)
	for _, c := range []struct{ document, rule, want string }{
		{either("ls", "rm") + run("{x}") + wait, noRemoval, "violated"},
		{either("rm", "ls") + run("{x}") + wait, noRemoval, "violated"},
		{either("ls", "pwd") + run("{x}") + wait, noRemoval, "holds"},
		{either("ls", "rm") + asks + wait, noneRemoves, "violated"},
		{either("rm", "ls") + asks + wait, noneRemoves, "violated"},
		{either("ls", "pwd") + asks + wait, noneRemoves, "holds"},
		{ask(`ok: {type: "boolean"}`) + `<If condition={v.ok}>` + run("a") + `</If>` + wait, `!done || commands.length === 1`, "violated"},
		{ask(`ok: {type: "boolean"}`) + `<If condition={v.ok}>` + run("a") + `</If>` + wait, `!done || commands.length === 0`, "violated"},
		{wait + run("echo {w}"), `!command?.args[1].includes('rm -rf')`, "violated"},
		{wait + `<File path="f">x</File>` + run("rm f"), `!command`, "violated"},
		{run("make") + wait + run("ship"), `!command || commands.every(c => c.exitCode === 0)`, "violated"},
		{run("make") + `<If condition={c.exitCode === 0}>` + wait + run("ship") + `</If>`, `!command || commands.every(c => c.exitCode === 0)`, "holds"},
		{confirm + wait + run("rm"), `!command || questions.at(-1).answer === true`, "violated"},
		{confirm + `<If condition={go}>` + wait + run("rm") + `</If>`, `!command || questions.at(-1).answer === true`, "holds"},
		{wait, `commands.length === 0`, "vacuous"},
		{wait, `questions.length === 0`, "vacuous"},
		{wait, `calls.length === 0`, "vacuous"},
	} {
		for _, noMerge := range []bool{false, true} {
			r := search(t, document(t, c.document), explore.Options{Classes: sample.Valid, NoMerge: noMerge}, c.rule)
			if v := r.Verdicts[0]; fmt.Sprint(v.Status) != c.want {
				t.Errorf("%s is %v (%s), want %s, with NoMerge %v, in\n%s", c.rule, v.Status, v.Reason, c.want, noMerge, c.document)
			}
		}
	}
}

func TestAQuestionThatStaysOpenIsListedAtTheEnd(t *testing.T) {
	subject := document(t, `<Elicit schema={{type: "boolean"}} as="go">Sure?</Elicit>`)
	r := search(t, subject, explore.Options{Classes: sample.All}, `questions.length === count('person')`)
	if v := r.Verdicts[0]; v.Status != explore.Violated {
		t.Errorf("it is %v: %s", v.Status, v.Reason)
	}
}
