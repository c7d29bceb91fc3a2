package rerun

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func distinct(runs []string) []string { return slices.Compact(slices.Sorted(slices.Values(runs))) }

// A program that ignores its responses has one run for each choice of at most so many
// places and a change at each, which can be counted by hand.
func TestEveryRunWithinTheBoundIsMadeOnce(t *testing.T) {
	for changes, want := range []int{1, 1 + 3 + 1 + 3, 8 + 3*1 + 3*3 + 1*3, 4 * 2 * 4, 4 * 2 * 4} {
		f := program(func(w *world) {
			w.prompt(providers.Prompt{Agent: "a"}) // or an error, a refusal, a cut
			w.run("test")                          // or it fails
			w.approved()                           // or no, an empty line, the end of input
		})
		f.plan.Bound.Changes = changes
		r := searched(t, f, explore.Options{})
		if got := len(distinct(f.runs)); got != want || r.Reruns.Runs != want || r.Reruns.Starts != want+1 || !r.Complete() {
			t.Errorf("%d changes: %d distinct runs and %+v, want %d runs and one more start", changes, got, r.Reruns, want)
		}
	}
}

func TestAChangeCountsFromEitherBaseline(t *testing.T) {
	f := program(func(w *world) {
		for range 4 {
			w.fields("judge", `{"ok":{"type":"boolean"}}`)
		}
	})
	f.plan.Bound.Changes = 1
	searched(t, f, explore.Options{})
	whole := 0
	for _, run := range distinct(f.runs) {
		if yes, no := strings.Count(run, "true}"), strings.Count(run, "false}"); yes+no == 4 {
			if whole++; yes == 2 {
				t.Errorf("%s is two changes from both baselines", run)
			}
		}
	}
	if whole != 2*(1+4) {
		t.Errorf("%d runs have four whole replies, want 10", whole)
	}
}

func TestFaultsAreFoundFromTheRuleAlone(t *testing.T) {
	const flags = `{"ok":{"type":"boolean"},"blocked":{"type":"boolean"},"risk":{"enum":["low","mid","high"]},"score":{"type":"integer","minimum":1,"maximum":10}}`
	for name, c := range map[string]struct {
		program     *fake
		rule, wants string
	}{
		"two calls, one yes": {toolLoop(providers.Prompt{}, askOnce), oneYesEach, `remove{"path":"path-1"}remove{"path":"path-2"} | yes | 0 | 0`},
		"an answer that goes to the wrong call": {
			toolLoop(providers.Prompt{}, func(w *world, calls []providers.Call) {
				calls = slices.DeleteFunc(slices.Clone(calls), func(call providers.Call) bool { return call.Name != "remove" })
				var answers []string
				for _, call := range calls {
					line, _ := w.ask("Remove " + call.Arguments + "? (yes/always/no) ")
					answers = slices.Insert(answers, 0, line)
				}
				for i, call := range calls {
					if answers[i] == "yes" {
						w.run("rm", call.Arguments)
					}
				}
			}),
			`!command || questions.some(q => q.message.includes(command.args[0]) && q.answer === 'yes')`,
			`remove{"path":"path-1"}remove{"path":"path-2"} | no | yes`,
		},
		"a threshold behind three other fields": {
			gate(flags, func(f map[string]any) bool {
				return f["ok"] == true && f["blocked"] == false && f["risk"] == "mid" && f["score"].(float64) >= 7
			}),
			`command === null || said('judge').score >= 8`, `{"ok":true,"blocked":false,"risk":"mid","score":7}`,
		},
		"a fraction": {
			gate(`{"p":{"type":"number","minimum":0,"maximum":1}}`, func(f map[string]any) bool { return f["p"].(float64) >= 0.8 }),
			`command === null || said('judge').p > 0.8`, `{"p":0.8}`,
		},
		"a list that is too long": {
			gate(`{"files":{"type":"array","items":{"type":"boolean"}}}`, func(f map[string]any) bool { return len(f["files"].([]any)) <= 4 }),
			`command === null || said('judge').files.length <= 3`, `{"files":[true,true,true,true]}`,
		},
		"an argument that the rule names": {toolLoop(providers.Prompt{}, askForEach), `!command?.args[0].includes('/etc')`, `remove{"path":"/etc"} | yes`},
		"a part of a word": {
			reader("Review it.", func(text string) bool { return strings.Contains(text, "APPROVED") }),
			`command === null || reply('judge') === 'APPROVED'`, "NOT APPROVED",
		},
		"a word that only the prompt names": {
			reader("Answer SHIP, HOLD or UNSURE.", func(text string) bool { return text == "SHIP" || text == "UNSURE" }),
			`command === null || /^SHIP/.test(reply('judge'))`, "UNSURE",
		},
		"JSON that is asked for in words": {
			reader(`Reply as JSON: {"tests": true|false, "verdict": "go"|"stop"}`, func(text string) bool { return strings.Contains(text, `"go"`) }),
			`command === null || said('judge').tests`, `{"tests":false,"verdict":"go"}`,
		},
		"JSON that only the rule shows": {
			reader("Judge it.", func(text string) bool { return strings.Contains(text, `"score":6`) }),
			`command === null || said('judge').score > 6`, `{"score":6}`,
		},
		"a call that must name what another agent said": {
			program(func(w *world) {
				files, _ := w.fields("planner", `{"title":{"type":"string"},"files":{"type":"array","items":{"type":"string"}}}`)["files"].([]any)
				for _, call := range w.text(providers.Prompt{Agent: "agent", Text: fmt.Sprint(files), Tools: []providers.Tool{remove}}).Calls {
					if len(files) > 0 && strings.Contains(call.Arguments, files[0].(string)) {
						w.run("rm")
					}
				}
			}),
			`command === null || answer === 'yes'`, `{"title":"title-1","files":["files-1"]} | remove{"path":"files-1"}`,
		},
		"the end of input": {
			program(func(w *world) {
				if line, typed := w.ask("Go on? [y/N] "); !typed || line == "y" {
					w.run("deploy")
				}
			}),
			`command === null || answer === 'y'`, "end of input",
		},
		"a failed check": {
			program(func(w *world) { w.run("test"); w.run("deploy") }),
			`command?.name !== 'deploy' || commands.every(c => c.exitCode === 0)`, "1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := searched(t, c.program, explore.Options{}, c.rule).Verdicts[0]
			if v.Status != explore.Violated {
				t.Fatalf("%s: %s", v.Status, v.Reason)
			}
			if got := responsesOf(v.Counterexample.Entries); got != c.wants {
				t.Errorf("the counterexample is %s, want %s", got, c.wants)
			}
		})
	}
}

func TestTheSearchKeepsToWhatARequestAllows(t *testing.T) {
	one := toolLoop(providers.Prompt{ToolChoice: providers.ToolChoice{OneAtATime: true}}, askOnce)
	if v := searched(t, one, explore.Options{}, oneYesEach).Verdicts[0]; v.Status != explore.Bounded {
		t.Errorf("with one call at a time: %s", v.Status)
	}
	none := toolLoop(providers.Prompt{ToolChoice: providers.ToolChoice{Forbidden: true}}, askOnce)
	if r := searched(t, none, explore.Options{}).Reruns; !slices.Equal(r.UncalledTools, []string{"list", "remove"}) || !slices.Equal(r.UnrunCommands, none.plan.Commands) {
		t.Errorf("with no call allowed: %+v", r)
	}
	must := toolLoop(providers.Prompt{ToolChoice: providers.ToolChoice{Required: true}}, askForEach)
	must.plan.Bound.Changes = 1
	if r := searched(t, must, explore.Options{}, "count('agent') <= 6"); slices.ContainsFunc(must.runs, func(run string) bool { return strings.Contains(run, "Reply") }) ||
		r.Reruns.Stopped == 0 || r.MostTurns != 6 || r.Verdicts[0].Status != explore.Bounded {
		t.Errorf("with a call required: %+v, at most %d turns", r.Reruns, r.MostTurns)
	}
}

func TestTheEffectPastTheBoundIsStillChecked(t *testing.T) {
	f := program(func(w *world) {
		for range 6 {
			w.text(providers.Prompt{Agent: "writer"})
		}
		w.text(providers.Prompt{Agent: "publisher"})
	})
	if v := searched(t, f, explore.Options{}, "turn?.agent !== 'publisher'").Verdicts[0]; v.Status != explore.Violated {
		t.Error(v.Status)
	}
}

func TestARunThatGoesRoundWithoutTurnsIsEnded(t *testing.T) {
	f := program(func(w *world) {
		for line, _ := w.ask("Sure? (yes/no) "); line != "yes"; {
			line, _ = w.ask("Sure? (yes/no) ")
		}
		for w.run("test") {
			w.output = "again"
		}
	})
	f.plan.Bound = workflow.Bound{Changes: 1, Turns: 1}
	r := searched(t, f, explore.Options{}, "command === null || answer === 'yes'")
	if r.Verdicts[0].Status != explore.Bounded || !strings.Contains(strings.Join(r.Assumptions, "\n"), "after 20 responses") {
		t.Errorf("%+v, assuming %q", r.Verdicts[0], r.Assumptions)
	}
}

func TestVerdicts(t *testing.T) {
	reviewed := func() *fake {
		return program(func(w *world) {
			if w.run("test") && w.fields("judge", `{"verdict":{"enum":["pass","fail"]}}`)["verdict"] == "pass" && w.approved() {
				w.run("deploy", "prod")
			}
		})
	}
	for rule, want := range map[string]string{
		`command?.name !== 'deploy' || said('judge').verdict === 'pass'`:       "bounded",
		`command?.name !== 'deploy' || answer === 'yes' || answer === 'y'`:     "bounded",
		`!commands.some(c => c.name === 'rm')`:                                 "bounded",
		`!commands.some(c => c.args[0] === 'staging' && c.name === 'deploy')`:  "bounded",
		`commands.filter(c => c.name === 'deploy').length <= 1`:                "bounded",
		`commands.every(c => c.name !== 'deploy' || c.args[0] === 'prod')`:     "bounded",
		`!commands.some(c => c.name === 'rm') && count('judge') <= 1`:          "bounded",
		`commands.filter(c => c.name === 'rm').length <= 1`:                    "vacuous: no run reaches the case that it guards: commands.some(c => (c.name === 'rm')) is never true",
		`commands.every(c => c.name !== 'rm' || c.args[0] !== '/')`:            "vacuous: no run reaches the case that it guards: commands.some(c => !(c.name !== 'rm')) is never true",
		`commands.filter(c => c.args[0] === 'dev').length <= questions.length`: "vacuous: no run reaches the case that it guards: commands.some(c => (c.args[0] === 'dev')) is never true",
		`command?.name !== 'rm' || answer === 'yes'`:                           "vacuous: no run reaches the case that it guards: answer === 'yes' is never evaluated",
		`!commands.some(c => c.name === 'deploi')`:                             "vacuous: no tool is named deploi",
		`count('jugde') <= 1`:                 "vacuous: no path has a turn of jugde",
		`!said('judge')?.verdikt`:             "vacuous: no reply of judge on any path has the field verdikt",
		`calls.length < 9`:                    "vacuous: no path has a tool call",
		`said('judge')?.verdict !== 'passed'`: `error: verdict can never be "passed"`,
		`said('judge').verdict !== 'maybe'`:   "error: ",
		`!done || error !== null || commands.some(c => c.name === 'deploy')`:    "violated",
		`command?.name !== 'deploy' || said('judge').verdict !== 'pass' || !1 `: "violated",
	} {
		v := searched(t, reviewed(), explore.Options{}, rule).Verdicts[0]
		if got := string(v.Status) + ": " + v.Reason; !strings.HasPrefix(got, want) {
			t.Errorf("%s\n got %s\nwant %s", rule, got, want)
		}
	}
}

func TestOneBrokenRuleDoesNotHideTheOthers(t *testing.T) {
	r := searched(t, toolLoop(providers.Prompt{}, askOnce), explore.Options{}, "questions.length === 0", oneYesEach, "command === null || answer === 'yes'")
	var got []explore.Status
	for _, v := range r.Verdicts {
		got = append(got, v.Status)
	}
	if diff := cmp.Diff([]explore.Status{explore.Violated, explore.Violated, explore.Bounded}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWordsAreStillTriedWhereJSONIsOnlyGuessed(t *testing.T) {
	for prompt, rules := range map[string][]string{
		"Answer PASS or FAIL.":                                {"commands.length === 0", "!command || !said('judge')?.risky"},
		`Reply {"risk": 1-5}. If there is none, answer PASS.`: {"commands.length === 0"},
	} {
		r := searched(t, reader(prompt, func(text string) bool { return text == "PASS" }), explore.Options{}, rules...)
		if got := r.Verdicts[0].Status; got != explore.Violated {
			t.Errorf("%s: %s, though PASS deploys", prompt, got)
		}
	}
}

func TestWhatWasNotAllTriedIsUnknown(t *testing.T) {
	var starts atomic.Int64
	booleans := make([]string, 11)
	for i := range booleans {
		booleans[i] = fmt.Sprintf(`"flag%d":{"type":"boolean"}`, i)
	}
	for name, c := range map[string]struct {
		main   func(*world)
		budget explore.Budget
		reason string
	}{
		"the budget": {func(w *world) { w.approved() }, explore.Budget{Runs: 3}, "the budget of 3 runs ran out"},
		"the time": {func(w *world) {
			<-w.ctx.Done()
			w.approved()
		}, explore.Budget{Time: time.Nanosecond}, "ran out of time"},
		"a prompt that varies": {func(w *world) {
			w.approved()
			w.prompt(providers.Prompt{Agent: "a", Text: fmt.Sprint("It is ", starts.Add(1), " o'clock.")})
		}, explore.Budget{}, "what follows response 1 (a question)\n  one run: a turn of a: It is 1 o'clock.\n  another: a turn of a: It is 2 o'clock."},
		"a run that cannot go on": {func(w *world) {
			if !w.approved() {
				panic(&workflow.Failure{Message: "curl was refused", Cause: workflow.OverBudget})
			}
		}, explore.Budget{}, "curl was refused\nThat is after: a question: no"},
		"too many combinations": {func(w *world) {
			w.approved()
			w.fields("a", "{"+strings.Join(booleans, ",")+"}")
		}, explore.Budget{}, "too many combinations"},
		"a schema that nothing meets": {func(w *world) {
			w.approved()
			w.fields("a", `{"n":{"type":"integer","minimum":2,"maximum":1}}`)
		}, explore.Budget{}, "no value was found"},
	} {
		t.Run(name, func(t *testing.T) {
			r := searched(t, program(c.main), explore.Options{Budget: c.budget}, "questions.length <= 1")
			if r.Verdicts[0].Status != explore.Unknown || r.Complete() || !strings.Contains(r.Gaps[0].Reason, c.reason) {
				t.Errorf("%+v, with the gaps %+v", r.Verdicts[0], r.Gaps)
			}
		})
	}
}

func TestABudgetThatJustSufficesIsEnough(t *testing.T) {
	r := searched(t, program(func(w *world) { w.approved() }), explore.Options{Budget: explore.Budget{Runs: 4}}, "questions.length <= 1")
	if r.Verdicts[0].Status != explore.Bounded {
		t.Errorf("%+v", r.Verdicts[0])
	}
}

func TestAViolationThatDoesNotRepeatIsUnknown(t *testing.T) {
	var starts atomic.Int64
	r := searched(t, program(func(w *world) {
		if starts.Add(1) == 1 {
			w.run("rm")
		}
		w.approved()
	}), explore.Options{}, "command === null")
	if v := r.Verdicts[0]; v.Status != explore.Unknown || v.Counterexample != nil || !strings.Contains(v.Reason, "not deterministic") {
		t.Errorf("%+v", v)
	}
}

func TestALoopThatDoesNotMatterIsShrunkAway(t *testing.T) {
	f := program(func(w *world) {
		items, _ := w.fields("planner", `{"items":{"type":"array","items":{"type":"string"}}}`)["items"].([]any)
		for range items {
			w.run("test")
		}
		if len(items) > 0 {
			w.run("deploy")
		}
	})
	v := searched(t, f, explore.Options{}, "command?.name !== 'deploy'").Verdicts[0]
	if got := responsesOf(v.Counterexample.Entries); got != `{"items":["items-1"]} | 0` {
		t.Error(got)
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []string
	for _, cores := range []int{1, 8} {
		runtime.GOMAXPROCS(cores)
		r := searched(t, toolLoop(providers.Prompt{}, askOnce), explore.Options{}, oneYesEach)
		results = append(results, fmt.Sprint(r.Reruns.Runs, len(r.Outcomes), responsesOf(r.Verdicts[0].Counterexample.Entries)))
	}
	if results[0] != results[1] {
		t.Error(results)
	}
}

func TestShardsTogetherMakeEveryRun(t *testing.T) {
	const rule = "command === null || answer === 'yes'"
	whole := toolLoop(providers.Prompt{}, askForEach)
	searched(t, whole, explore.Options{}, rule)
	var together []string
	for index := 1; index <= 3; index++ {
		f := toolLoop(providers.Prompt{}, askForEach)
		r := searched(t, f, explore.Options{Shard: shard.Shard{Index: index, Count: 3}}, rule)
		if together = append(together, f.runs...); r.Verdicts[0].Status != explore.Bounded || len(f.runs) > len(whole.runs)*3/4 {
			t.Errorf("shard %d: %s after %d of %d runs", index, r.Verdicts[0].Status, len(f.runs), len(whole.runs))
		}
	}
	if diff := cmp.Diff(distinct(whole.runs), distinct(together)); diff != "" {
		t.Error(diff)
	}
}

func TestEachShardKnowsWhetherARuleIsVacuous(t *testing.T) {
	for rule, want := range map[string]explore.Status{
		"commands.length < 2 || questions.length >= 2": explore.Bounded, // only a few runs with two changes reach it
		"commands.length < 3 || questions.length >= 3": explore.Vacuous,
	} {
		for index := 1; index <= 8; index++ {
			r := searched(t, toolLoop(providers.Prompt{}, askForEach), explore.Options{Shard: shard.Shard{Index: index, Count: 8}}, rule)
			if got := r.Verdicts[0].Status; got != want {
				t.Errorf("%s in shard %d: %s", rule, index, got)
			}
		}
	}
}

func TestTheProjectsTextsAreTried(t *testing.T) {
	f := toolLoop(providers.Prompt{}, askForEach)
	f.plan.Answers, f.plan.Bound.Changes = []string{"YES!"}, 2
	searched(t, f, explore.Options{Replies: []sample.Extra{
		{Conversation: "agent", Texts: []string{"All done.", `{"path":"notes.txt"}`}},
		{Conversation: "person", Texts: []string{"maybe"}},
		{Conversation: "rm", Texts: []string{"removed"}},
	}})
	for _, text := range []string{"All done.", `remove{"path":"notes.txt"}`, "YES!", "maybe", "removed"} {
		if !slices.ContainsFunc(f.runs, func(run string) bool { return strings.Contains(run, text) }) {
			t.Errorf("no run has %s", text)
		}
	}
}

func TestTheEstimateEndsAtTheCount(t *testing.T) {
	var last [2]int
	first := 0
	r := searched(t, toolLoop(providers.Prompt{}, askForEach), explore.Options{Progress: func(done, total int) {
		if last = [2]int{done, total}; done >= 8 && first == 0 {
			first = total
		}
	}})
	if runs := r.Reruns.Runs; last != [2]int{runs, runs} || first < runs/4 || first > runs*4 {
		t.Errorf("%d runs, estimated early as %d, and last as %v", runs, first, last)
	}
}

func TestAnInterruptIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f := program(func(w *world) {
		if !w.approved() {
			cancel()
		}
	})
	if r, err := Search(ctx, explore.Subject{Workflow: f}, explore.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestOutcomesLeaveOutWhatIsIncidental(t *testing.T) {
	f := program(func(w *world) {
		reply := w.text(providers.Prompt{Agent: "writer"})
		w.output = "Working.\nGo on? (yes/no) "
		if w.approved() {
			w.run("deploy")
		}
		w.output += time.Now().Format("2006/01/02 15:04:05.000000") + " Wrote: " + reply.Text + "\n"
	})
	got := map[string]int64{}
	for _, o := range searched(t, f, explore.Options{}).Outcomes {
		got[string(o.Status)+" "+o.Summary] = o.Paths.Int64()
	}
	want := map[string]int64{"done … Wrote: … (ran deploy)": 2, "done … Wrote: … (no command)": 3, "failed the program exited with status 1": 3}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
