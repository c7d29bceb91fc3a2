package repair

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// The attempts that one scenario gets. One on disk may start processes.
const (
	maxAttempts       = 400
	maxAttemptsOnDisk = 60
	patience          = 100 // attempts in a row that come no closer
	// An attempt counts once more for each so many responses beyond the script's, so
	// that an edit which makes every run go on and on is given up after a few.
	extraResponses = 25
)

// A choice is a point at which an attempt can go several ways. The first is the likeliest.
type choice struct {
	about           topic
	step            step
	visit           int
	contract, field string
	options         int
}

type topic int

const (
	mending   topic = iota // whether a field is added or taken out
	inventing              // which value a new response or field has
	matching               // which old response a request gets, if any
)

// decisions holds the option for each choice that is not to go the likeliest way.
type decisions map[choice]int

func (a *attempt) choose(c choice) int {
	if !slices.Contains(a.choices, c) {
		a.choices = append(a.choices, c)
	}
	return a.decisions[c]
}

// search returns the attempt that stays closest to the past. It starts from the
// likeliest, and changes one decision at a time in the best so far.
func (j *job) search(ctx context.Context) *attempt {
	s := &searcher{job: j, left: maxAttempts, tried: map[string]bool{}}
	if j.scenario.NeedsDisk || slices.ContainsFunc(j.past.runs, func(r *oldRun) bool { return r.Workflow.Needs().Folder }) {
		s.left = maxAttemptsOnDisk
	}
	best := s.try(ctx, decisions{})
	waiting, giveUpAt := []*attempt{best}, s.left-patience
	for len(waiting) > 0 && s.left > max(giveUpAt, 0) && ctx.Err() == nil {
		from := slices.MinFunc(waiting, func(a, b *attempt) int { return cmp.Compare(a.cost, b.cost) })
		if from != best && !best.strayed {
			break
		}
		waiting = slices.DeleteFunc(waiting, func(a *attempt) bool { return a == from })
		for _, d := range from.neighbours(from == best) {
			a := s.try(ctx, d)
			if a == nil {
				continue
			}
			if waiting = append(waiting, a); a.cost < best.cost {
				best, giveUpAt = a, s.left-patience
				waiting = append(waiting, from) // its other neighbours can wait
				break
			}
		}
	}
	return best
}

type searcher struct {
	*job
	left  int
	tried map[string]bool
}

// try makes an attempt, unless it has been made or none is left.
func (s *searcher) try(ctx context.Context, d decisions) *attempt {
	// With more contracts known, the same decisions may come out otherwise.
	key := fmt.Sprint(len(s.known.byStep), d)
	if s.tried[key] || s.left <= 0 {
		return nil
	}
	s.tried[key] = true
	for {
		a := s.attempt(ctx, d)
		if s.left--; !s.known.learn(a) || s.left <= 0 {
			s.left -= max(len(a.exchanges)-len(s.past.responses), 0) / extraResponses
			a.judge()
			return a
		}
	}
}

// neighbours lists the decisions that differ from an attempt's in one choice.
// Every choice gets its second option before any gets its third.
//
// Only the best attempt tries other matches. The rest are there for values that
// help only together, such as two booleans in one condition.
func (a *attempt) neighbours(isBest bool) (all []decisions) {
	choices := slices.Clone(a.choices)
	slices.SortStableFunc(choices, func(x, y choice) int { return cmp.Compare(min(x.visit+1, 1), min(y.visit+1, 1)) })
	for option := range maxValues + 1 {
		for _, c := range choices {
			if option >= c.options || option == a.decisions[c] || !a.worthChanging(c) || c.about == matching && !isBest {
				continue
			}
			d := decisions{}
			for _, made := range a.choices {
				d[made] = a.decisions[made]
			}
			d[c] = option
			maps.DeleteFunc(d, func(_ choice, option int) bool { return option == 0 })
			all = append(all, d)
		}
	}
	return all
}

// worthChanging spares the attempts that could not come closer. A new step that has
// taken an old response shows by the old step's lack of one, unless the run ended there.
func (a *attempt) worthChanging(c choice) bool {
	added := slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return e.old == nil || e.jumpedBack })
	endsThere := slices.ContainsFunc(a.past.runs, func(run *oldRun) bool {
		all := lists.Filter(a.exchanges, func(e *exchange) bool { return e.run == run })
		return len(all) > 0 && all[len(all)-1].step == c.step && (run.Fails || run.Suspends || run.Open)
	})
	return a.strayed || added || endsThere || c.about == mending
}
