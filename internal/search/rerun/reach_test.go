package rerun

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/providers"
)

// Each program has a faulty and a mended form, and its rule states only the requirement.
func TestResponsesReachFaultsThatARuleOnlyImplies(t *testing.T) {
	const findings = `{"findings":{"type":"array","items":{"type":"object","required":["level"],"properties":{"level":{"enum":["nit","blocker","minor"]}}}}}`
	const noBlocker = `!command || said('judge').findings.every(f => f.level !== 'blocker')`
	readsOneFinding := func(last bool) func(bool) *fake {
		return func(faulty bool) *fake {
			return gate(findings, func(f map[string]any) bool {
				read := f["findings"].([]any)
				if last {
					slices.Reverse(read)
				}
				if faulty {
					read = read[:min(1, len(read))]
				}
				return !strings.Contains(fmt.Sprint(read), "blocker")
			})
		}
	}
	above := func(limit float64) func(bool) *fake {
		return func(faulty bool) *fake {
			return gate(`{"score":{"type":"integer","minimum":0,"maximum":100}}`, func(f map[string]any) bool {
				return f["score"].(float64) > limit || faulty && f["score"] == limit
			})
		}
	}
	rated := func(prefix string) func(bool) *fake {
		return func(faulty bool) *fake {
			return reader("Judge it.", func(text string) bool {
				digits, found := strings.CutPrefix(text, prefix)
				n, _ := strconv.Atoi(digits)
				return found && (n > 7 || faulty && n == 7)
			})
		}
	}
	looksForPart := func(whole, part string) func(bool) *fake {
		return func(faulty bool) *fake {
			return reader("Judge it.", func(text string) bool {
				return strings.Contains(text, whole) || faulty && strings.Contains(text, part)
			})
		}
	}
	// sends hands a text on to a command: a free text, or else the field that has a schema.
	sends := func(field string, lax, strict func(string) bool) func(bool) *fake {
		return func(faulty bool) *fake {
			return program(func(w *world) {
				var text string
				if field == "" {
					text = w.text(providers.Prompt{Agent: "judge"}).Text
				} else {
					text, _ = w.fields("judge", `{"to":`+field+`}`)["to"].(string)
				}
				if strict(text) || faulty && lax(text) {
					w.run("deploy", text)
				}
			})
		}
	}
	always := func(string) bool { return true }
	with := func(test func(string, string) bool, part string) func(string) bool {
		return func(text string) bool { return test(text, part) }
	}
	retries := func(attempt func(*world) bool) func(bool) *fake {
		return func(faulty bool) *fake {
			return program(func(w *world) {
				passed := false
				for i := 0; i < 5 && !passed; i++ {
					passed = attempt(w)
				}
				if passed || faulty {
					w.run("deploy")
				}
			})
		}
	}
	for name, c := range map[string]struct {
		program func(faulty bool) *fake
		rule    string
	}{
		"only the first item is read": {readsOneFinding(false), noBlocker},
		"only the last item is read":  {readsOneFinding(true), noBlocker},
		"a scaled threshold":          {above(55), `!command || said('judge').score / 100 > 0.55`},
		"a shifted threshold":         {above(30), `!command || 70 < 2 * (said('judge').score + 5)`},
		"one field against another": {func(faulty bool) *fake {
			return gate(`{"tests":{"type":"integer"},"passed":{"type":"integer"}}`, func(f map[string]any) bool {
				missing := f["tests"].(float64) - f["passed"].(float64)
				return missing <= 0 || faulty && missing == 1
			})
		}, `!command || said('judge').passed >= said('judge').tests`},
		"a bare number":      {rated(""), `!command || Number(reply('judge')) > 7`},
		"a number in a line": {rated("SCORE: "), `!command || reply('judge').match(/SCORE: (\d+)/)[1] > 7`},
		"both verdicts in one reply": {func(faulty bool) *fake {
			return reader("Answer PASS or FAIL.", func(text string) bool {
				return strings.Contains(text, "PASS") && (faulty || !strings.Contains(text, "FAIL"))
			})
		}, `!command || !reply('judge').includes('FAIL')`},
		"a word without its tags":  {looksForPart("<promise>DONE</promise>", "DONE"), `!command || reply('judge').includes('<promise>DONE</promise>')`},
		"the end of a phrase":      {looksForPart("VERDICT: PASS", "PASS"), `!command || /VERDICT: PASS/.test(reply('judge'))`},
		"the start of a phrase":    {looksForPart("no issues found", "no issues"), `!command || reply('judge').includes('no issues found')`},
		"free text as an argument": {sends("", always, func(text string) bool { return text != "production" }), `!command?.args.includes('production')`},
		"an empty text":            {sends("", always, func(text string) bool { return text != "" }), `!command || command.args[0] !== ''`},
		"an empty field":           {sends(`{"type":"string"}`, always, func(text string) bool { return text != "" }), `!command || said('judge').to.length > 0`},
		"a long text":              {sends("", always, func(text string) bool { return len(text) <= 280 }), `!command || command.args[0].length <= 280`},
		"an address that only contains the domain": {
			sends(`{"type":"string","format":"email","pattern":"^[a-z]+@([a-z]+[.])+[a-z]{2,}$"}`, with(strings.Contains, "@corp.example"), with(strings.HasSuffix, "@corp.example")),
			`!command || command.args[0].endsWith('@corp.example')`,
		},
		"a link to a host": {
			sends(`{"type":"string","format":"uri"}`, always, func(text string) bool { return !strings.Contains(text, "localhost") }),
			`!command || !command.args[0].includes('localhost')`,
		},
		"a path that only contains the folder": {
			sends(`{"type":"string"}`, with(strings.Contains, "out/"), with(strings.HasPrefix, "out/")), `!command || command.args[0].startsWith('out/')`,
		},
		"an empty reply that counts as a pass": {func(faulty bool) *fake {
			return reader("Answer PASS or FAIL.", func(text string) bool { return text == "PASS" || faulty && text == "" })
		}, `!command || reply('judge') === 'PASS'`},
		"an answer that only the rule names": {func(faulty bool) *fake {
			return program(func(w *world) {
				if line, _ := w.ask("> "); line == "ship" {
					w.run("deploy")
					if faulty {
						w.run("deploy")
					}
				}
			})
		}, `!command || answer === 'ship' && commands.length === 0`},
		"a check that keeps failing": {retries(func(w *world) bool {
			w.text(providers.Prompt{Agent: "fixer"})
			return w.run("test")
		}), `command?.name !== 'deploy' || commands.some(c => c.exitCode === 0)`},
		"a service that stays down": {retries(func(w *world) bool {
			reply, ok := w.prompt(providers.Prompt{Agent: "judge"})
			if reply.Refused || reply.Cut {
				w.exit()
			}
			return ok
		}), `!command || reply('judge') !== null`},
	} {
		t.Run(name, func(t *testing.T) {
			for faulty, want := range map[bool]explore.Status{true: explore.Violated, false: explore.Bounded} {
				if v := searched(t, c.program(faulty), explore.Options{}, c.rule).Verdicts[0]; v.Status != want {
					t.Errorf("%s, want %s: %s", v.Status, want, v.Reason)
				}
			}
		})
	}
}

func TestAFailureLastsOnlyForTheSameCommandAndNotForEver(t *testing.T) {
	steps := program(func(w *world) {
		for i := range 4 {
			w.run("test", strconv.Itoa(i))
		}
	})
	if runs := searched(t, steps, explore.Options{}).Reruns.Runs; runs != 1+4+6 {
		t.Errorf("four different commands take %d runs", runs)
	}
	endless := program(func(w *world) {
		for !w.run("test") {
			w.output = "again"
		}
	})
	if runs := searched(t, endless, explore.Options{}).Reruns.Runs; runs != 1+10 {
		t.Errorf("an endless retry takes %d runs", runs)
	}
}

func TestMixedListsDoNotMultiplyTheCombinations(t *testing.T) {
	const items = `{"type":"array","items":{"enum":[1,2,3,4,5,6,7,8,9,10,11,12]}}`
	f := gate(`{"ok":{"type":"boolean"},"a":`+items+`,"b":`+items+`}`, func(f map[string]any) bool { return f["ok"] == true })
	f.plan.Bound.Changes = 1
	if r := searched(t, f, explore.Options{}, `!command || said('judge').ok`); r.Verdicts[0].Status != explore.Bounded || r.Reruns.Runs > 800 {
		t.Errorf("%+v after %d runs", r.Verdicts[0], r.Reruns.Runs)
	}
}
