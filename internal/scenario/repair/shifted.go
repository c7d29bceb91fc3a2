package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/trace"
)

// byPosition matches turns[2], turns.at(-1) and turns[turns.length - 1], and the same of questions.
var byPosition = regexp.MustCompile(`\b(turns|questions)(?:\?\.)?(?:\[|\.?at\()\s*(?:(?:turns|questions)\.length\s*)?(-?)\s*(\d+)\s*[\])]`)

// shifted names each expectation that picks a turn or a question by its position,
// where another now stands. It may pass and no longer check what its author meant.
//
// That is no reason to refuse: the author may have moved the position already,
// and a refusal would then leave no way to a repair.
func (a *attempt) shifted() (notes []string) {
	texts := strings.Split(source.Text(a.saved), "\n")
	for _, l := range a.scenario.Draft(a.saved).Lines {
		run := a.past.runBefore(l.Number)
		if l.Word != "expect" || run == nil {
			continue
		}
		for _, found := range byPosition.FindAllStringSubmatch(texts[l.Number-1], -1) {
			kind, what := trace.Turn, "turn"
			if found[1] == "questions" {
				kind, what = trace.Question, "question"
			}
			if position, err := strconv.Atoi(found[2] + found[3]); err == nil && a.movedAt(run, kind, position) {
				notes = append(notes, fmt.Sprintf("check the expect on %s: that is another %s now", found[0], what))
			}
		}
	}
	return notes
}

// movedAt reports whether a run has another request at a position than it had.
// A negative position counts from the end.
func (a *attempt) movedAt(run *oldRun, kind trace.Kind, position int) bool {
	var was, now []*oldResponse
	for _, e := range a.exchanges {
		if e.run == run && e.request.Kind == kind {
			now = append(now, e.old)
		}
	}
	was = lists.Filter(a.past.responses, func(o *oldResponse) bool { return o.run == run && o.Kind == kind && !o.optional() })
	if run.golden == nil {
		// A script need not be in the order of its run, so only what came or went tells.
		kept := slices.DeleteFunc(slices.Clone(now), func(o *oldResponse) bool { return o == nil })
		for i, o := range was {
			if a.taken[o] == nil {
				kept = slices.Insert(kept, min(i, len(kept)), o)
			}
		}
		was = kept
	}
	if position < 0 {
		slices.Reverse(was)
		slices.Reverse(now)
		position = -position - 1
	}
	if position >= len(was) || position >= len(now) {
		return position < len(was) || position < len(now)
	}
	return was[position] != now[position]
}
