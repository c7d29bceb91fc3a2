package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Comparison says whether two versions of a workflow behave alike. They do if
// it has no difference and no gap.
type Comparison struct {
	// Differs is set if ordinary runs of the two gave another trace, result or error.
	Differs bool
	// Witness is the shortest whole run of the original that was found to show it.
	// It is set only if it was asked for.
	Witness *Path
	// Gaps, if there are any, leave a comparison that found no difference open.
	Gaps []sym.Gap
	// Reached lists the points that some path of the original passes.
	Reached []workflow.Point
}

// Compare runs a workflow and an edited version of it side by side on every
// path, with the props and the files unknown. Without witness it stops soon
// after it finds that they may differ.
func Compare(ctx context.Context, original Subject, edited workflow.Workflow, options Options, witness bool) (*Comparison, error) {
	if len(options.Invariants) > 0 || options.Authority != nil {
		return nil, errors.New("a comparison checks no invariants")
	}
	if !forkable(original.Workflow) || !forkable(edited) {
		return nil, ErrNotForkable
	}
	return compare(ctx, original, edited, options, witness, nil)
}

// compare is [Compare] for the runs that begin with some real responses.
func compare(ctx context.Context, original Subject, edited workflow.Workflow, options Options, witness bool, script []sample.Class) (*Comparison, error) {
	twin := original
	twin.Workflow = edited
	s := newSearch(options, original, twin)
	s.stopAtDifference, s.script = !witness, script
	hunting, cancel, err := s.walk(ctx)
	defer cancel()
	if err != nil {
		return nil, err
	}
	c := &Comparison{Gaps: s.gaps, Reached: s.points()}
	if s.differs || witness && len(s.gaps) > 0 {
		s.atlas().tellApart(hunting, c, edited, witness)
	}
	return c, context.Cause(ctx)
}

// tellApart looks for a run that shows a difference, and notes a gap if there may
// be one that no run shows.
func (a *atlas) tellApart(ctx context.Context, c *Comparison, edited workflow.Workflow, whole bool) {
	shows := func(_ *lead, path *Path) bool {
		other := *path
		other.subject.Workflow = edited
		run := path.Replay(ctx)
		if run.sameAs(other.Replay(ctx)) || ctx.Err() != nil {
			return false
		}
		if c.Differs = true; whole && !run.cutShort {
			c.Witness = run.Path
		}
		return !whole || c.Witness != nil
	}
	diverges := func(e *edge) bool { return a.marks(e).diverges }
	routes := toTheEnd(a.routes(a.edges(diverges), routesPerRun))
	if whole {
		routes = a.wholeRoutes(diverges, mostRoutes/2)
	}
	tried := a.hunt(ctx, a.leads(ctx, routes, difference), shows)
	if whole && c.Witness == nil && len(a.gaps) > 0 {
		for next := range a.sequels(ctx) {
			anywhere := next.wholeRoutes(func(e *edge) bool { return e.to.end != nil }, routesPerRun)
			if next.hunt(ctx, next.leads(ctx, anywhere, noRule), shows); c.Witness != nil {
				break
			}
		}
	}
	if a.differs && !c.Differs {
		why := doubt(ctx, "no run was found on which the two differ", tried, func(sym.Value) string { return "add a scenario, or a reason to ignore it" })
		c.Gaps = slices.Insert(slices.Clip(c.Gaps), 0, sym.Gap{Pos: why.Pos, Reason: why.Msg})
	}
}

func (r *Run) sameAs(other *Run) bool {
	return trace.Equal(r.Trace(), other.Trace()) && (len(r.Outcome.Printed) > 0) == (len(other.Outcome.Printed) > 0)
}
