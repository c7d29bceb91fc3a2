package repair

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// rewriteTurns makes the turns lines that start at first list a run's turns. It
// keeps those at either end that are still right.
func (a *attempt) rewriteTurns(draft *scenario.Draft, first *scenario.Line, turns []trace.Entry) {
	var lines []*scenario.Line
	var named []string
	for _, l := range draft.Lines[slices.Index(draft.Lines, first):] {
		if l.Word != "" && (l.Word != "turns" || l.Conditions() != first.Conditions()) {
			break
		}
		if l.Word != "" {
			l.Rename(a.newName)
			lines, named = append(lines, l), append(named, l.Conversations()...)
		}
	}
	at := slices.Index(draft.Lines, first)
	for len(lines) > 0 {
		taken := keepLine(lines[0], turns, false)
		if taken == 0 {
			break
		}
		at, turns, lines = slices.Index(draft.Lines, lines[0])+1, turns[taken:], lines[1:]
	}
	kept := at != slices.Index(draft.Lines, first)
	for len(lines) > 0 {
		taken := keepLine(lines[len(lines)-1], turns, true)
		if taken == 0 {
			break
		}
		kept, turns, lines = true, turns[:len(turns)-taken], lines[:len(lines)-1]
	}
	if len(lines) > 0 {
		at = slices.Index(draft.Lines, lines[0])
	}
	if len(turns) > 0 || !kept {
		names := lists.Map(turns, func(e trace.Entry) string {
			if slices.Contains(named, e.Agent) && !slices.Contains(named, e.Conversation()) {
				return e.Agent // the author left its session open
			}
			return e.Conversation()
		})
		draft.Lines = slices.Insert(draft.Lines, at, scenario.NewTurns(first, names)...)
	}
	for _, l := range lines {
		draft.Remove(l)
	}
}

// keepLine returns how many turns a line covers at their start or their end. A line
// with -times gets the number of repeats that there now are.
func keepLine(l *scenario.Line, turns []trace.Entry, atEnd bool) int {
	names, times := l.Conversations(), 0
	for len(names) > 0 && len(turns) >= len(names) && (times == 0 || l.Times() > 1) {
		round, rest := turns[:len(names)], turns[len(names):]
		if atEnd {
			round, rest = turns[len(turns)-len(names):], turns[:len(turns)-len(names)]
		}
		if !slices.EqualFunc(names, round, func(name string, e trace.Entry) bool { return check.Matches(name, e.Agent, e.Session) }) {
			break
		}
		turns, times = rest, times+1
	}
	if times > 0 {
		l.SetTimes(times)
	}
	return times * len(names)
}
