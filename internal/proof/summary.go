package proof

import (
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario"
)

// Headline gives the verdict in a sentence that says what a pass means.
func (r *Receipt) Headline() string {
	subject := "The proof"
	if !r.Shard.IsZero() {
		subject = "Shard " + r.Shard.String()
	}
	switch r.Status {
	case receipt.Failed:
		return subject + " failed"
	case receipt.Interrupted:
		return subject + " was interrupted"
	case receipt.Incomplete:
		return subject + " is incomplete"
	}
	caveats := r.Caveats()
	if n := r.CountBounded(); n > 0 { // no fault of the project's, but the word proof must not cover them
		caveats = append(caveats, words.Count(n, "invariant")+" only bounded")
	}
	if len(caveats) > 0 {
		return subject + " passed, with " + words.List(caveats, "and")
	}
	return subject + " passed"
}

// Caveats lists what a pass must not hide.
func (r *Receipt) Caveats() (caveats []string) {
	add := func(n int, noun, state string) {
		if n > 0 {
			caveats = append(caveats, words.Count(n, noun)+" "+state)
		}
	}
	if r.Matrix != nil && r.Shard.IsZero() { // a receipt without RequireProven can pass with these
		add(r.Matrix.Count(matrix.Unproven), "claim", "unproven")
	}
	add(r.CountTests(scenario.Reproduced), "known fault", "reproduced")
	if r.Mutation != nil {
		add(r.Mutation.Missed, "mutant", "missed")
	}
	if n := len(r.Warnings) + len(r.Lint); n > 0 {
		caveats = append(caveats, words.Count(n, "warning"))
	}
	return caveats
}
