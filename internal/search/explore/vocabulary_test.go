package explore_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

func TestEachUseOfANameSeesAllOfIt(t *testing.T) {
	t.Parallel()
	root := `<Elicit schema={{type: "object"}} as="x">Go on?</Elicit>` + act("true")
	for _, rule := range []string{
		`!done || questions.findLast((q, i) => i < questions.length && q.answer?.ok === false) === undefined`,
		`turn === null || !Array.from([turn.wording, turn.session]).includes("Act.")`,
		`turn === null || !new Set([turn.session, turn.wording]).has("Act.")`,
	} {
		if v := search(t, document(t, root), valid, rule).Verdicts[0]; v.Status != explore.Violated {
			t.Errorf("%s is %s (%s)", rule, v.Status, v.Reason)
		}
	}
}

func TestARuleThatSaysSomethingIsNotVacuous(t *testing.T) {
	t.Parallel()
	rows := ask(`rows: {type: "array", items: {type: "object"}}`) + act(`v.rows.every(row => row.agent === "x")`)
	twice := ask(sentence) + `<Prompt agent="a" as="r" throwOnError>Again.</Prompt>` + act(`JSON.parse(r).plan === "x"`)
	for rule, root := range map[string]string{
		`reply('a').length > 0`:                                rows,
		`said('a').rows.every(result => result.agent === 'x')`: rows,
		`said('a').rows.every(answer => answer.agent === 'x')`: rows,
		`said('a').rows.every(turn => turn.agent === 'x')`:     rows,
		`said('a').plan === 'x'`:                               twice,
	} {
		if v := search(t, document(t, root), valid, "count('b') === 0 || "+rule).Verdicts[0]; v.Status != explore.Holds {
			t.Errorf("%s is %s (%s)", rule, v.Status, v.Reason)
		}
	}
}
