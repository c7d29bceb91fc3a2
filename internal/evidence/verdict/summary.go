package verdict

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// A Line sums up one kind of result.
type Line struct {
	Label string
	// Good of Total did what Verb says. Rest accounts for the others.
	Good, Total int
	Verb        string
	Rest        []string
	// State is the worst among the results, or Unscored if there are none.
	State State
	// NotRun tells results that were never reached from a project that has none.
	NotRun bool
}

func (l Line) String() string {
	first := "none"
	if l.NotRun {
		first = "not run"
	} else if l.Total > 0 {
		first = fmt.Sprintf("%d of %d %s", l.Good, l.Total, l.Verb)
	}
	return strings.Join(append([]string{first}, l.Rest...), "; ")
}

func (l *Line) mention(n int, what string) {
	if n > 0 {
		l.Rest = append(l.Rest, fmt.Sprintf("%d %s", n, what))
	}
}

// Summary has a line each for claims, tests, controls, invariants and mutants.
func (r *Results) Summary() []Line {
	items := r.Items()
	lines := []Line{r.claimLine(), r.testLine(items), r.controlLine(), r.invariantLine(), r.mutantLine()}
	for i, group := range []Group{ClaimGroup, TestGroup, ControlGroup, InvariantGroup, MutantGroup} {
		lines[i].Label, lines[i].State = string(group)+"s", Worst(In(items, group))
		lines[i].NotRun = lines[i].Total == 0 && (r.Matrix == nil || group == MutantGroup && r.Mutation == nil)
	}
	return lines
}

func (r *Results) claimLine() Line {
	l, m := Line{Verb: "proven"}, r.Matrix
	if m == nil {
		return l
	}
	l.Good, l.Total = m.Count(matrix.Proven), len(m.Claims)
	if bounded := m.Count(matrix.Bounded); bounded > 0 {
		l.Verb, l.Good = "passed", l.Good+bounded
		l.mention(bounded, "only within a bound")
	}
	l.mention(m.Count(matrix.Failed), "failed")
	l.mention(m.Count(matrix.KnownFault), "with a known fault")
	if r.Shard.IsZero() {
		l.mention(m.Count(matrix.Unproven), "unproven")
	} else {
		l.mention(m.Count(matrix.Unproven), "left to the merge")
	}
	return l
}

func (r *Results) testLine(items []Item) Line {
	l := Line{Verb: "passed", Good: r.CountTests(scenario.Passed), Total: len(r.Tests)}
	l.mentionBounds(In(items, TestGroup))
	l.mention(r.CountTests(scenario.Failed), "failed")
	l.mention(r.CountTests(scenario.Reproduced), "reproduced a known fault")
	l.mention(r.CountTests(scenario.Skipped), "skipped")
	l.mention(r.CountTests(scenario.Unknown), "unknown")
	return l
}

func (r *Results) controlLine() Line {
	l, verdicts := Line{Verb: "held", Total: len(r.Controls)}, map[controls.Verdict]int{}
	for _, c := range r.Controls {
		verdicts[c.Verdict]++
	}
	l.Good = verdicts[controls.Caught]
	l.mention(verdicts[controls.Survived], "survived")
	l.mention(verdicts[controls.Invalid], "invalid")
	l.mention(verdicts[controls.RedBaseline], "on a failing test")
	l.mention(verdicts[controls.NotRecovered], "did not recover")
	l.mention(verdicts[controls.Undecided], "undecided")
	return l
}

func (r *Results) invariantLine() Line {
	l, statuses, searched := Line{Verb: "hold"}, map[explore.Status]int{}, new(big.Int)
	broken, unsearched, runs, bound := 0, 0, 0, ""
	for _, s := range r.Searches {
		if s.OfProgram() {
			l.Verb = "passed"
		}
		if s.Reruns != nil {
			runs += s.Reruns.Runs
		} else if n, ok := new(big.Int).SetString(s.Paths, 10); ok {
			searched.Add(searched, n)
		}
		if s.UpperBound {
			bound = "at most "
		}
		if s.Error != "" {
			broken, unsearched = broken+1, unsearched+len(s.Decides)
		}
		for _, i := range s.Invariants {
			// Authority is checked in every search, and is news only when it is broken.
			if i.Holds != "" || i.Status == explore.Violated {
				statuses[i.Status]++
				l.Total++
			}
		}
	}
	l.Good, l.Total = statuses[explore.Holds]+statuses[explore.Bounded], l.Total+unsearched
	l.mentionBounds(r.boundedInvariants())
	l.mention(statuses[explore.Violated], "violated")
	l.mention(statuses[explore.Threw], "threw")
	l.mention(statuses[explore.Vacuous], "vacuous")
	l.mention(statuses[explore.Unknown], "unknown")
	l.mention(unsearched, "not searched")
	l.mention(broken, "of the searches cannot run")
	if searched.Sign() > 0 {
		l.Rest = append(l.Rest, bound+paths(searched.String())+" searched")
	}
	if runs > 0 {
		l.Rest = append(l.Rest, words.Count(runs, "run")+" made")
	}
	return l
}

func (r *Results) mutantLine() Line {
	l, m := Line{Verb: "caught"}, r.Mutation
	if m == nil {
		return l
	}
	l.Good, l.Total = m.Caught, m.Caught+m.Missed
	l.mention(m.GoldenOnly, "by a golden alone")
	l.mention(m.Missed, "missed")
	var unscored Line
	unscored.mention(m.Equivalent, "equivalent")
	unscored.mention(m.Unviable, "unviable")
	unscored.mention(m.Timeout, "timed out")
	unscored.mention(m.Ignored, "ignored")
	if len(unscored.Rest) > 0 {
		l.Rest = append(l.Rest, "not scored: "+strings.Join(unscored.Rest, ", "))
	}
	if len(r.Programs) > 0 {
		l.Rest = append(l.Rest, matrix.CodeMutants)
	}
	return l
}
