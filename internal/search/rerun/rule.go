package rerun

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// A rule is an invariant, or the authority rule if it has no check.
type rule struct {
	explore.Invariant
	// witness is the first run that broke it, and verdict is set once a replay has too.
	witness *run
	verdict explore.Verdict
}

// at returns the verdict on a rule that fails at a moment, and otherwise none.
func (r *rule) at(ctx context.Context, m *check.Moment, guard *authority.Guard) explore.Verdict {
	if r.Check == nil {
		if m.Next != nil {
			if leak := guard.Check(m.Next); leak != nil {
				return explore.Verdict{Name: r.Name, Status: explore.Violated, Reason: leak.Error()}
			}
		}
		return explore.Verdict{}
	}
	switch holds, err := r.Check.Holds(ctx, m); {
	case holds || ctx.Err() != nil:
		return explore.Verdict{}
	case err != nil:
		return explore.Verdict{Name: r.Name, Check: r.Check, Status: explore.Threw, Reason: err.Error()}
	}
	return explore.Verdict{Name: r.Name, Check: r.Check, Status: explore.Violated, Reason: r.Check.Explain(ctx, m)}
}

// allBroken reports whether there are invariants among some rules, and each is broken.
// The authority rule was not asked about, so it keeps no search going.
func allBroken(rules []*rule, broken func(*rule) bool) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.Check != nil }) &&
		!slices.ContainsFunc(rules, func(r *rule) bool { return r.Check != nil && !broken(r) })
}
