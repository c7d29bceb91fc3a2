package verdict

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// An Exploration is the search of a document that was asked for, and after it
// those that only serve claims. Each has run, and has its Finding.
type Exploration []Search

// Explored is what an exploration shows of one invariant.
type Explored struct {
	explore.Verdict
	State   State
	Finding *invariants.Finding
}

// Verdicts returns one for each invariant, and then the worst for authority,
// which every search checks.
func (e Exploration) Verdicts() []Explored {
	var all, authority []Explored
	for _, s := range e {
		for i, item := range s.Items() {
			switch v := (Explored{s.Finding.Verdicts[i], item.State, s.Finding}); {
			case v.Check != nil:
				all = append(all, v)
			case authority == nil, Worst([]Item{item, {State: authority[0].State}}) != authority[0].State:
				authority = []Explored{v}
			}
		}
	}
	return append(all, authority...)
}

// Gaps lists where any of the searches is incomplete.
func (e Exploration) Gaps() (all []sym.Gap) {
	for _, s := range e {
		for _, gap := range s.Finding.Gaps {
			if !slices.ContainsFunc(all, func(known sym.Gap) bool { return known.Pos == gap.Pos && known.Reason == gap.Reason }) {
				all = append(all, gap)
			}
		}
	}
	return all
}

// Status returns the verdict. The paths themselves were asked for, so a gap
// leaves it incomplete even where there is no invariant.
func (e Exploration) Status() receipt.Status {
	items := (&Results{Searches: e}).Items()
	if len(e.Gaps()) > 0 {
		items = append(items, Item{State: Incomplete})
	}
	return Of(items)
}
