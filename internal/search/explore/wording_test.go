package explore_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

const quoting = `<Prompt agent="b" as="done">{quoted}</Prompt>`

// An ordinary run cannot tell which pieces are quotes where only goja can run the code.
func TestAQuoteThatARunLosesIsNotProvedAway(t *testing.T) {
	t.Parallel()
	for _, code := range []string{
		`<Let as="seen" value={new Set(v.s)} /><Let as="quoted" value={seen.has("x") ? "Again." : v.s} />`,
		`<Let as="seen" value={new Set(v.s)} /><Let as="quoted" value={seen.size ? v.s.trim() : "None."} />`,
		`<Let as="o" value={{s: v.s, seen: new Set(v.s)}} /><Let as="quoted" value={o.s} />`,
		`<Let as="o" value={{s: v.s, pattern: /x/}} /><Let as="quoted" value={o.s} />`,
		`<Let as="m" value={v.s.match(/(?<first>.)/)} /><Let as="quoted" value={m?.groups ? "Fix " + v.s : ""} />`,
		`<Let as="seen" value={new Set(v.s)} />` + "\n" + script(`const again = seen.has("x"); const quoted = v.s; for (const c of v.s) {}`),
	} {
		mustNotProve(t, code, document(t, ask(sentence)+code+quoting), valid, `!turn?.wording.includes("boom")`)
	}
	root := ask(sentence) + `<Let as="quoted" value={/x/.test(v.s) ? "Fix " + v.s : v.s.trim()} />` + quoting
	if v := search(t, document(t, root), valid, `!turn?.wording.includes("boom")`).Verdicts[0]; v.Status != explore.Holds {
		t.Errorf("a quote that a run keeps is %s (%s)", v.Status, v.Reason)
	}
}

func TestABlankReplyIsStillAQuote(t *testing.T) {
	t.Parallel()
	const reply = `<Prompt agent="a" throwOnError>Go.</Prompt>`
	for _, code := range []string{
		`<Let as="r">` + reply + `</Let><Let as="quoted" value={r.length} />`,
		"<Let as=\"r\">\n" + reply + "\n</Let><Let as=\"quoted\" value={r.trim().length} />",
		`<Let as="r">` + reply + `</Let><Let as="quoted"><Json value={r} /></Let>`,
	} {
		// The counterexample is an ordinary run, which the search must agree with.
		subject := document(t, code+quoting)
		if v := search(t, subject, valid, `turn?.agent !== 'b' || turn.wording === ""`).Verdicts[0]; v.Status != explore.Holds {
			t.Errorf("%s: the wording is not proved empty: %s (%s)", code, v.Status, v.Reason)
		}
		for _, blank := range []string{`""`, `" "`} {
			rule := `turn?.agent !== 'b' || reply('a') !== ` + blank + ` || turn.wording !== ""`
			if v := search(t, subject, valid, rule).Verdicts[0]; v.Status != explore.Violated {
				t.Errorf("%s: no run on the reply %s has an empty wording: %s (%s)", code, blank, v.Status, v.Reason)
			}
		}
	}
}
