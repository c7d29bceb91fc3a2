package rerun

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
)

func (s *search) result() *explore.Result {
	t := &s.tally
	r := &explore.Result{
		Gaps: s.gaps, Props: s.allProps(), Pinned: s.invented, Assumptions: s.assumptions(),
		Paths: big.NewInt(int64(t.runs)), States: s.tree.requests, FewestTurns: t.fewestTurns, MostTurns: t.mostTurns,
		Outcomes: slices.SortedStableFunc(slices.Values(t.outcomes), func(a, b explore.Outcome) int { return b.Paths.Cmp(a.Paths) }),
		Reruns: &explore.Reruns{
			Bound: s.plan.Bound, Shard: s.options.Shard, Runs: t.runs, Stopped: t.stopped, Starts: int(s.starts.Load()), Finished: s.finished,
			Guards: t.guards, Behaviours: lists.Map(t.behaviours, s.exported),
		},
	}
	if s.finished {
		r.Reruns.UncalledTools, r.Reruns.UnrunCommands = s.coverage.uncalledTools(), s.coverage.unrun(s.plan.Commands)
	}
	for _, rule := range s.rules {
		// A search that ended at its counterexamples says nothing of a rule that nobody asked about.
		if rule.Check != nil || rule.witness != nil || !s.endedAtCounterexamples() {
			r.Verdicts = append(r.Verdicts, s.verdict(rule))
		}
	}
	return r
}

func (s *search) verdict(r *rule) explore.Verdict {
	if r.verdict.Status != "" {
		return r.verdict
	}
	v := explore.Verdict{Name: r.Name, Check: r.Check, Status: explore.Bounded}
	switch {
	case len(s.gaps) > 0 || !s.finished:
		first, _, _ := strings.Cut(lists.Find(s.gaps, func(sym.Gap) bool { return true }).Reason, "\n")
		v.Status, v.Reason = explore.Unknown, cmp.Or(first, "the program cannot be run")
	case r.Check == nil:
	case s.coverage.mistake(r.Check) != nil:
		v.Status, v.Reason = explore.Threw, s.coverage.mistake(r.Check).Error()
	case s.coverage.vacuity(r.Check, s.plan) != "":
		v.Status, v.Reason = explore.Vacuous, s.coverage.vacuity(r.Check, s.plan)
	}
	return v
}

// assumptions says in words what the search has held fixed.
func (s *search) assumptions() []string {
	all, bound := []string{}, s.plan.Bound
	if !s.endedAtCounterexamples() {
		all = append(all,
			fmt.Sprintf("a run differs from a baseline in at most %s, and is ended after %s", words.Count(bound.Changes, "response"), words.Count(bound.Turns, "turn")),
			"free text, and what commands print, is made up or listed under replies; an error has the status 400",
			"no agent, and no command that is stood in for, changes a file")
		if s.tally.wentRound {
			all = append(all, fmt.Sprintf("a run is also ended after %d responses, or when it keeps asking after the end of its input", bound.Turns*responsesPerTurn))
		}
	}
	for name, v := range s.allProps().All() {
		all = append(all, fmt.Sprintf("the prop %s is %s", name, words.Excerpt(value.JSON(v), 60)))
	}
	return all
}

func (s *search) endedAtCounterexamples() bool { return !s.finished && len(s.gaps) == 0 }
