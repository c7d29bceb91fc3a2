package verdict

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
)

// MergeMatrices returns the matrix of a project from those of its shards, each of which
// shows the others' evidence as not run. The results must hold the merged searches. It
// returns nil if the shards are not of one project.
func (r *Results) MergeMatrices(shards []*matrix.Matrix) *matrix.Matrix {
	if slices.ContainsFunc(shards, func(m *matrix.Matrix) bool {
		return m == nil || !slices.EqualFunc(m.Claims, shards[0].Claims, sameShape)
	}) {
		return nil
	}
	m := &matrix.Matrix{Claims: slices.Clone(shards[0].Claims), Programs: r.Programs}
	for _, other := range shards[1:] {
		for i := range m.Claims {
			c, o := &m.Claims[i], &other.Claims[i]
			c.Scenarios = fill(c.Scenarios, o.Scenarios, func(t matrix.Test) string { return t.Result })
			c.Controls = fill(c.Controls, o.Controls, func(c matrix.Control) string { return c.Result })
			if c.Sweep != nil && c.Sweep.Result == notRun {
				c.Sweep = o.Sweep
			}
		}
	}
	for i := range m.Claims {
		m.Claims[i].Invariants = lists.Map(m.Claims[i].Invariants, func(row matrix.Invariant) matrix.Invariant {
			return r.invariantRow(row.Name, row.Document, row.Holds)
		})
	}
	rateClaims(m)
	return m
}

func sameShape(a, b matrix.Claim) bool {
	return a.ID == b.ID && len(a.Scenarios) == len(b.Scenarios) && len(a.Invariants) == len(b.Invariants) &&
		len(a.Controls) == len(b.Controls) && (a.Sweep == nil) == (b.Sweep == nil)
}

// fill returns rows, with the other's in place of each that was not run.
func fill[T any](rows, other []T, result func(T) string) []T {
	rows = slices.Clone(rows)
	for i := range rows {
		if result(rows[i]) == notRun {
			rows[i] = other[i]
		}
	}
	return rows
}
