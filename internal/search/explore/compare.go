package explore

import (
	"context"
	"errors"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Comparison says whether two versions of a workflow behave alike.
type Comparison struct {
	// Differs is set if some path may give another trace, result or error.
	Differs bool
	// Witness is the shortest whole run of the original along such a path, with
	// ordinary text if that will do. It is set only if it was asked for.
	Witness *Path
	// Gaps, if there are any, leave a comparison that found no difference open.
	Gaps []sym.Gap
	// Reached lists the points that some path of the original passes.
	Reached []workflow.Point
}

// Compare runs a workflow and an edited version of it side by side on every
// path, with the props and the files unknown.
// Without witness it stops at the first difference.
func Compare(ctx context.Context, original Subject, edited workflow.Workflow, options Options, witness bool) (*Comparison, error) {
	if len(options.Invariants) > 0 || options.Authority != nil {
		return nil, errors.New("a comparison checks no invariants")
	}
	if !forkable(original.Workflow) || !forkable(edited) {
		return nil, ErrNotForkable
	}
	twin := original
	twin.Workflow = edited
	s := newSearch(options, original, twin)
	s.stopAtDifference = !witness
	walk, cancel := options.Budget.within(ctx)
	defer cancel()
	if err := s.run(walk); err != nil {
		return nil, err
	}
	c := &Comparison{Differs: s.differs, Gaps: s.gaps, Reached: s.points()}
	if witness && s.differs {
		c.Witness = s.witness(ctx)
	}
	return c, nil
}
