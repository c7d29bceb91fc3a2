package proof

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// Covers checks that a receipt has a result for all the evidence that its project
// declares. One that is cut down to the results that held would otherwise pass.
// A shard has only its share, and a proof that did not pass may have stopped early.
func (r *Receipt) Covers(p *project.Project) error {
	if !r.Shard.IsZero() || verdict.Of(r.Items()) == receipt.Failed {
		return nil
	}
	declared, err := r.declared(p)
	if err != nil {
		return err
	}
	recorded := r.recorded()
	if missing := slices.DeleteFunc(declared, func(name string) bool { return recorded[name] }); len(missing) > 0 {
		return fmt.Errorf("it is not a whole receipt: it has no result for %s", words.Few(missing, namesShown))
	}
	return nil
}

func (r *Receipt) declared(p *project.Project) (names []string, err error) {
	scenarios, scenariosErr := p.Scenarios()
	suites, suitesErr := p.Suites()
	for _, file := range slices.Concat(scenarios, suites) {
		if r.SourceHashes[file] != "" { // else it was skipped, and named
			names = append(names, file)
		}
	}
	for _, claim := range p.Claims {
		names = append(names, "claim "+claim.ID)
		if len(claim.Forbid) > 0 {
			names = append(names, claim.ID+"/"+suite.CheckSweep)
		}
		for _, control := range claim.Controls {
			names = append(names, "control "+control.Name)
		}
		for _, invariant := range claim.Invariants {
			names = append(names, "invariant "+invariant.Name)
		}
	}
	return names, cmp.Or(scenariosErr, suitesErr)
}

func (r *Receipt) recorded() map[string]bool {
	names := map[string]bool{}
	for _, t := range r.Tests {
		names[t.File], names[t.Name] = true, true
	}
	for _, claim := range r.Matrix.Claims {
		names["claim "+claim.ID] = true
	}
	for _, control := range r.Controls {
		names["control "+control.Name] = true
	}
	for _, s := range r.Searches {
		for _, invariant := range s.Invariants {
			names["invariant "+invariant.Name] = !s.Partial()
		}
	}
	return names
}
