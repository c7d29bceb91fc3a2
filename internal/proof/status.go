package proof

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario"
)

// Items lists every result, after whatever keeps them from being a proof.
func (r *Receipt) Items() []verdict.Item {
	const again = `Run "rehearse prove" again.`
	results := r.Results.Items()
	var items []verdict.Item
	add := func(state verdict.State, name, result, next string) {
		items = append(items, verdict.Item{Group: verdict.ProofGroup, Name: name, State: state, Result: result, Next: next})
	}
	if r.ModelCalls > 0 {
		add(verdict.Failed, "model calls", words.Count(r.ModelCalls, "prompt")+" reached a live agent", "Script every agent that a test reaches.")
	}
	caught := slices.ContainsFunc(verdict.In(results, verdict.ControlGroup, verdict.MutantGroup), func(i verdict.Item) bool { return i.State == verdict.Passed })
	switch {
	case r.Status == receipt.Interrupted:
		add(verdict.Failed, "interrupted", "the proof was stopped before its end, so it shows nothing", again)
	case len(r.Errors) > 0:
	case !r.SourceInputsUnchanged || len(r.SourceHashes) == 0:
		add(verdict.Failed, "sources", "they are not known to be unchanged", again)
	case r.Matrix == nil || r.Shard.IsZero() && len(r.Tests)+len(r.Searches) == 0:
		add(verdict.Failed, "tests", "none ran, so nothing is shown", `"rehearse init DOC" writes scenarios.`)
	case r.Mutation == nil:
		add(verdict.Incomplete, "mutants", "none ran, since some test fails with no edit at all", `Make "rehearse test" pass first.`)
	case r.Shard.IsZero() && !caught && len(r.Programs) > 0 && len(r.Mutation.Mutants) == 0:
		add(verdict.Incomplete, "controls", "none made a test fail, so nothing shows that the tests can", "Add a control under a claim, since a program gets no mutants.")
	case r.Shard.IsZero() && !caught:
		add(verdict.Incomplete, "controls and mutants", "none made a test fail, so nothing shows that the tests can", "Add a scenario that checks a prompt or a branch, or a control under a claim.")
	}
	return append(items, results...)
}

// setVerdict fills in all that follows from the results.
func (r *Receipt) setVerdict() {
	r.Status = "" // no longer interrupted
	r.Status = verdict.Of(r.Items())
	r.UntestedBoundaries = append(r.UntestedBoundaries, r.openBoundaries()...)
	r.Expectation = r.expectation()
	if known := r.CountTests(scenario.Reproduced); known > 0 {
		r.Expectation += fmt.Sprintf("; a known fault is reproduced, and still there, in %s", words.Count(known, "scenario"))
	}
}

// expectation says what a pass means. Less is shown of a program than of a document.
func (r *Receipt) expectation() string {
	invariants, mutants := "every invariant holds on every path", "no mutant is missed"
	if r.MinScore < 100 {
		mutants = fmt.Sprintf("at least %g%% of mutants are caught", r.MinScore)
	}
	if len(r.Programs) > 0 || slices.ContainsFunc(r.Searches, func(s verdict.Search) bool { return s.OfProgram() }) {
		invariants = "no run within a program's bound breaks an invariant"
		if slices.ContainsFunc(r.Searches, func(s verdict.Search) bool { return !s.OfProgram() }) {
			invariants += ", every other invariant holds on every path"
		}
		if r.Mutation == nil || len(r.Mutation.Mutants) == 0 {
			return "every test passes, every control fails its named check and recovers, and " + invariants
		}
		mutants = "among the documents " + mutants
	}
	return "every test passes, every control fails its named check and recovers, " + invariants + ", and " + mutants
}
