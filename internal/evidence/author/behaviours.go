package author

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/trace"
)

// A fact is a response that may have steered a program's run.
type fact struct {
	short string // for a name: "not urgent"
	tells string // for a comment: "sorter says urgent is false"
	// mishap marks a failure, a refusal or the like.
	mishap bool
}

// madeUp matches the words with which the search fills free text.
var madeUp = regexp.MustCompile(`Reply \d+ of \S+|\b[a-z][a-z\d-]*-\d+\b`)

func commandOf(e trace.Entry) string {
	name, _, _ := strings.Cut(e.Request, " ")
	return name
}

// isEffect tells a command that does something from a script's ordinary tools.
func isEffect(name string, ordinary []string) bool {
	return name != "sleep" && !slices.Contains(ordinary, name)
}

func factsOf(run *explore.Run) (facts []fact) {
	for _, e := range run.Entries {
		facts = append(facts, entryFacts(e)...)
	}
	switch {
	case !endsByItself(run):
		facts = append(facts, fact{short: "first turns"})
	case run.Outcome.Failure != nil && !hasMishap(facts): // a name such as "approved" must not hide that
		facts = append(facts, fact{short: "ends in error"})
	}
	return lists.Unique(facts)
}

func hasMishap(facts []fact) bool {
	return slices.ContainsFunc(facts, func(f fact) bool { return f.mishap })
}

func entryFacts(e trace.Entry) (facts []fact) {
	mishap := func(text string) []fact { return []fact{{text, text, true}} }
	switch {
	case e.Kind == trace.Command && e.Option("exit") != "0":
		return mishap(commandOf(e) + " fails")
	case e.Kind == trace.Question && e.Failure != "":
		return mishap("input ends")
	case e.Kind == trace.Question && e.Response == "":
		return []fact{{"empty answer", "the answer is empty", true}}
	case e.Kind == trace.Question:
		return []fact{{short: "answer " + e.Response, tells: "the answer is " + e.Response}}
	case e.Kind != trace.Turn:
		return nil
	case e.Failure != "":
		return mishap(e.Agent + " fails")
	case e.Option(trace.EndedOption) == trace.Refused:
		return mishap(e.Agent + " refuses")
	case e.Option(trace.EndedOption) == trace.Cut:
		return mishap(e.Agent + " is cut off")
	}
	for _, call := range e.Calls {
		facts = append(facts, fact{short: "calls " + call.Name, tells: e.Agent + " calls " + call.Name})
	}
	parsed, err := value.Parse(e.Response)
	if err != nil && isKeyword(e.Response) {
		facts = append(facts, fact{short: e.Response, tells: e.Agent + " says " + e.Response})
	}
	for key, v := range value.ObjectAt(parsed).All() {
		f := fact{short: key + " " + strings.Replace(value.JSON(v), `-`, "minus ", 1), tells: e.Agent + " gives " + key + " as " + value.JSON(v)}
		switch v := v.(type) {
		case bool:
			f.short = map[bool]string{true: key, false: "not " + key}[v]
		case float64:
		case string:
			if f.short = v; !isKeyword(v) {
				continue
			}
		default:
			continue
		}
		facts = append(facts, f)
	}
	return facts
}

func isKeyword(text string) bool { return text != "" && len(text) <= 40 && !madeUp.MatchString(text) }

// summary says in a few lines what a run gets, and how it ends.
func summary(facts []fact, run *explore.Run) string {
	const most = 6
	told := lists.Filter(lists.Map(facts, func(f fact) string { return f.tells }), func(text string) bool { return text != "" })
	end := map[bool]string{true: "finishes", false: "fails"}[run.Outcome.Failure == nil]
	if !endsByItself(run) {
		end = "would go on, and is stopped"
	}
	text := fmt.Sprintf("The program %s after %s.", end, words.Count(len(run.Trace().Turns()), "turn"))
	if len(told) == 0 {
		return text
	}
	return "Here " + words.List(told[:min(len(told), most)], "and") + ".\n" + text
}

// partsOf lists the agents, tools and commands of a run.
func partsOf(run *explore.Run) (parts []string) {
	for _, e := range run.Entries {
		switch e.Kind {
		case trace.Turn:
			parts = append(append(parts, "agent "+e.Agent), lists.Map(e.Calls, func(c trace.Call) string { return "tool " + c.Name })...)
		case trace.Command:
			parts = append(parts, "command "+commandOf(e))
		case trace.Question:
			parts = append(parts, "question")
		}
	}
	return parts
}

var digits = regexp.MustCompile(`\d+`)

// choicesOf lists a run's answers to the questions that spell them out.
func choicesOf(run *explore.Run) (choices []string) {
	for _, e := range run.Trace().Questions() {
		if strings.Contains(strings.ToLower(lastLine(e.Request)), strings.ToLower(e.Response)) {
			choices = append(choices, e.Response)
		}
	}
	return choices
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// waysOf lists what follows what in a run, what its agents decide, and how it ends.
func waysOf(run *explore.Run) (ways []string) {
	output, last := run.Outcome.Output, ""
	for _, e := range run.Entries {
		next := string(e.Kind)
		switch e.Kind {
		case trace.Command:
			next = commandOf(e)
		case trace.Turn:
			next, output = e.Agent, strings.ReplaceAll(output, e.Response, "")
			ways = append(ways, lists.Map(entryFacts(e), func(f fact) string { return f.tells })...)
		}
		ways, last = append(ways, last+" then "+next), next
	}
	lastWords := digits.ReplaceAllString(lastLine(madeUp.ReplaceAllString(output, "")), "0")
	return append(ways, last+" then the end", run.Outcome.Trace().Error+lastWords)
}

// distinct picks a few runs that differ in what a reader cares about, in the order of
// the search. Every agent, tool and command comes first, then each way through them, and
// then one turn and one command that fail.
func distinct(runs []*explore.Run, ordinary []string) []*explore.Run {
	const few, most = 6, 10
	var chosen []*explore.Run
	pick := func(limit int, among []*explore.Run, marks func(*explore.Run) []string) {
		shown := map[string]bool{}
		note := func(run *explore.Run) (isNew bool) {
			for _, mark := range marks(run) {
				isNew, shown[mark] = isNew || !shown[mark], true
			}
			return isNew
		}
		for _, run := range chosen {
			note(run)
		}
		for _, run := range among {
			if len(chosen) < limit && note(run) {
				chosen = append(chosen, run)
			}
		}
	}
	plain := lists.Filter(runs, func(run *explore.Run) bool { return !hasMishap(factsOf(run)) })
	pick(most, plain, partsOf)
	pick(most, runs, partsOf)
	pick(len(chosen)+2, plain, choicesOf)
	pick(few, plain, waysOf)
	pick(len(chosen)+1, runs, func(run *explore.Run) []string { return []string{fmt.Sprint(run.Outcome.Failure == nil)} })
	pick(few+2, runs, func(run *explore.Run) (kinds []string) {
		for _, e := range run.Entries {
			if (e.Kind == trace.Turn || e.Kind == trace.Command && isEffect(commandOf(e), ordinary)) && hasMishap(entryFacts(e)) {
				kinds = append(kinds, string(e.Kind))
			}
		}
		return kinds
	})
	return lists.Filter(runs, func(run *explore.Run) bool { return slices.Contains(chosen, run) })
}

// scenarioNames names runs after the facts that fewest others share. It adds to those in use.
func scenarioNames(runs [][]fact, prefix string, inUse map[string]bool) []string {
	shared := map[string]int{}
	for _, f := range slices.Concat(runs...) {
		shared[f.short]++
	}
	return lists.Map(runs, func(facts []fact) string {
		ranked := lists.Filter(facts, func(f fact) bool { return f.mishap })
		if len(ranked) == 0 {
			ranked = lists.Filter(facts, func(f fact) bool { return shared[f.short] < len(runs) || f.tells == "" })
		}
		slices.SortStableFunc(ranked, func(a, b fact) int {
			return cmp.Or(min(len(a.tells), 1)-min(len(b.tells), 1), shared[a.short]-shared[b.short])
		})
		telling := lists.Filter(facts, func(f fact) bool { return slices.Contains(ranked[:min(len(ranked), 2)], f) })
		stem := words.Slug(prefix + " " + cmp.Or(strings.Join(lists.Unique(lists.Map(telling, func(f fact) string { return f.short })), " "), "plain run"))
		name := stem
		for n := 2; inUse[name]; n++ {
			name = fmt.Sprintf("%s-%d", stem, n)
		}
		inUse[name] = true
		return name
	})
}
