package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Comparison says whether two versions of a workflow behave alike.
type Comparison struct {
	// Differs is set if some path gives another trace, result or error.
	Differs bool
	// Witness is the shortest whole run of the original along such a path, with
	// ordinary text if that will do. It is set only if it was asked for.
	Witness *Path
	// Gaps, if there are any, leave a comparison that found no difference open.
	Gaps []sample.Gap
	// Reached lists the points that some path of the original passes.
	Reached []workflow.Point
}

// Compare runs a workflow and an edited version of it side by side on every
// path, with all classes of both and a different text for each turn and field.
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
	compare := func(filling sample.Filling, witness bool) (*Comparison, error) {
		return newSearch(options, filling, original, twin).compare(ctx, witness)
	}
	if options.narrow() {
		return compare(sample.Distinct, witness)
	}
	filling := sample.Padded
	c, err := compare(filling, false)
	if err == nil && !c.Differs && (witness || len(c.Gaps) == 0) {
		padded := c
		filling = sample.Blank
		if c, err = compare(filling, false); err == nil {
			c.Gaps, c.Reached = slices.Concat(padded.Gaps, c.Gaps), padded.Reached
		}
	}
	if err != nil || !c.Differs || !witness {
		return c, err
	}
	if filling == sample.Padded {
		if c, err = compare(sample.Distinct, true); err != nil || c.Differs {
			return c, err
		}
	}
	return compare(filling, true)
}

// narrow reports whether the options leave out paths or classes.
func (o Options) narrow() bool {
	return o.Budget.Horizon > 0 || o.Classes != "" && o.Classes != sample.All
}

func (s *search) compare(ctx context.Context, witness bool) (*Comparison, error) {
	s.stopAtDifference = !witness
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	c := &Comparison{Differs: s.differs, Gaps: s.allGaps(), Reached: s.points()}
	if witness && s.differs {
		c.Witness = s.witness()
	}
	return c, nil
}
