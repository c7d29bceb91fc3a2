package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
)

// rateClaims gives each row the standing that its evidence deserves.
func rateClaims(m *matrix.Matrix) {
	for i := range m.Claims {
		rateClaim(&m.Claims[i])
	}
	m.Discriminates = matrix.Standing{Status: matrix.Proven}
	controls := m.Controls()
	if len(controls) == 0 {
		lower(&m.Discriminates, matrix.Unproven, "there is no control")
	}
	for _, c := range controls {
		lower(&m.Discriminates, c.Status, "control %s: %s", c.Name, c.Result)
	}
}

func rateClaim(c *matrix.Claim) {
	c.Standing = matrix.Standing{Status: matrix.Proven}
	s := &c.Standing
	if len(c.Scenarios) == 0 {
		lower(s, matrix.Unproven, "it has no scenario")
	}
	if len(c.Controls) == 0 {
		lower(s, matrix.Unproven, "it has no control, so nothing shows that its checks can fail")
	}
	for _, t := range c.Scenarios {
		lower(s, t.Status, "scenario %s: %s", t.Name, t.Result)
	}
	if c.Sweep != nil {
		lower(s, c.Sweep.Status, "sweep: %s", c.Sweep.Result)
	}
	for _, row := range c.Invariants {
		if !row.Status.Passes() {
			lower(s, row.Status, "invariant %s: %s", row.Name, row.Result)
		}
	}
	for _, row := range c.Controls {
		lower(s, row.Status, "control %s: %s", row.Name, row.Result)
	}
	for _, row := range c.Invariants {
		if row.Status == matrix.Bounded && s.Status.Passes() { // it would bury why a claim does not pass
			lower(s, row.Status, "no run within %s breaks %s", row.Bound, row.Name)
		}
	}
}

// lower records a reason, and worsens the status if need be.
func lower(s *matrix.Standing, status matrix.Status, format string, args ...any) {
	if status != matrix.Proven {
		s.Status, s.Reasons = worse(s.Status, status), append(s.Reasons, fmt.Sprintf(format, args...))
	}
}

func worse(a, b matrix.Status) matrix.Status {
	order := []matrix.Status{matrix.Proven, matrix.Bounded, matrix.Unproven, matrix.KnownFault, matrix.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (r *Results) claimItems() (items []Item) {
	if r.Matrix == nil {
		return nil
	}
	for _, c := range r.Matrix.Claims {
		item := Item{Group: ClaimGroup, Name: c.ID, Pos: source.Pos{File: project.FileName, Line: c.Line}, State: Noted, Result: string(c.Status), Detail: strings.Join(c.Reasons, "\n")}
		switch {
		case c.Status.Passes():
			item.State = Passed
			item.Bound = lists.Find(c.Invariants, func(i matrix.Invariant) bool { return i.Status == matrix.Bounded }).Bound
		case c.Status == matrix.Failed:
			item.State = Failed
		case !r.Shard.IsZero():
			continue // the other shards hold the rest of its evidence
		case r.RequireProven && (c.Status == matrix.Unproven || len(c.Scenarios) == 0 || len(c.Controls) == 0): // a known fault excuses no lack
			item.State = Incomplete
		}
		if item.State != Passed {
			item.Next = afterClaim(&c)
		}
		items = append(items, item)
	}
	return items
}
