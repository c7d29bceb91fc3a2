package proof

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario"
)

// Items lists every result, after whatever keeps them from being a proof.
func (r *Receipt) Items() []Item {
	results := r.Results.Items()
	var items []Item
	add := func(state State, name, result string) {
		items = append(items, Item{Group: ProofGroup, Name: name, State: state, Result: result})
	}
	if r.ModelCalls > 0 {
		add(Broken, "model calls", words.Count(r.ModelCalls, "prompt")+" reached a live agent")
	}
	held := func(groups ...Group) bool {
		return slices.ContainsFunc(results, func(i Item) bool {
			return slices.Contains(groups, i.Group) && (i.State == Held || i.Group == TestGroup)
		})
	}
	switch {
	case r.Status == receipt.Interrupted:
		add(Broken, "interrupted", "the proof was stopped before its end, so it shows nothing; run it again")
	case len(r.Errors) > 0:
	case !r.SourceInputsUnchanged || len(r.SourceHashes) == 0:
		add(Broken, "sources", "they are not known to be unchanged")
	case r.Matrix == nil || r.Shard.IsZero() && !held(TestGroup):
		add(Broken, "tests", "none ran, so nothing is shown")
	case r.Mutation == nil:
		add(Open, "mutants", "none ran, since some test fails with no edit at all")
	case r.Shard.IsZero() && !held(ControlGroup, MutantGroup):
		add(Open, "controls and mutants", "none made a test fail, so nothing shows that the tests can")
	}
	return append(items, results...)
}

// judge returns the status that the results deserve.
func (r *Receipt) judge() receipt.Status {
	status := receipt.Passed
	for _, item := range r.Items() {
		switch item.State {
		case Broken:
			return receipt.Failed
		case Open:
			status = receipt.Incomplete
		}
	}
	return status
}

// conclude fills in all that follows from the results.
func (r *Receipt) conclude() {
	r.Status = "" // no longer interrupted
	r.Status = r.judge()
	r.UntestedBoundaries = append(r.UntestedBoundaries, r.openBoundaries()...)
	r.Expectation = "every test passes, every control fails its named check and recovers, every invariant holds on every path, and "
	if r.MinScore < 100 {
		r.Expectation += fmt.Sprintf("at least %g%% of mutants are caught", r.MinScore)
	} else {
		r.Expectation += "no mutant is missed"
	}
	if known := r.count(scenario.Reproduced); known > 0 {
		r.Expectation += fmt.Sprintf("; a known fault is reproduced, and still there, in %s", words.Count(known, "scenario"))
	}
}

func (r *Results) count(status scenario.Status) (n int) {
	for _, t := range r.Tests {
		if t.Status == status {
			n++
		}
	}
	return n
}
