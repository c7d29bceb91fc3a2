package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Path is the responses that one run gets, in order, with readable text that
// differs from turn to turn.
type Path struct {
	Responses []sample.Class
	// Props are those that the run is given. Chosen names the ones among them that
	// were set, or left out, to make it take this path.
	Props  *value.Object
	Chosen []string
	// ChosenFiles names the files that were changed, added or taken away to that end.
	ChosenFiles []string

	subject Subject // with the files that it takes
	entries int     // of its last run, as a guess at the next
}

// with returns the path with one response's text replaced by an odd one.
func (p *Path) with(i int, other sample.Class) *Path {
	changed := *p
	changed.Responses = slices.Clone(p.Responses)
	changed.Responses[i].Kind, changed.Responses[i].Text, changed.Responses[i].Label = other.Kind, other.Text, other.Label
	return &changed
}

// A Run is a path as an ordinary run of the workflow takes it.
type Run struct {
	Path    *Path
	Entries []trace.Entry
	Outcome workflow.Outcome

	cutShort bool // by having no response left
	reached  map[workflow.Point]bool
}

// An onlooker notes the points that a run reaches.
type onlooker struct {
	workflow.Observer
	reached map[workflow.Point]bool
}

func (o onlooker) Reach(point *workflow.Point) { o.reached[*point] = true }

type unobserved struct{ workflow.PointsOnly }

func (unobserved) Reach(*workflow.Point) {}

// Replay runs the path until it ends or has no response left.
func (p *Path) Replay(ctx context.Context) *Run { return p.replay(ctx, nil, nil) }

// replay also stops where the verdict's invariant fails, and fills the verdict in.
func (p *Path) replay(ctx context.Context, v *Verdict, guard *authority.Guard) *Run {
	h := newHost(p.subject)
	h.Files, h.responses = p.subject.Files.Clone(), p.Responses
	seam, moment := h.seam(), &check.Moment{State: &check.State{}}
	seam.Entries = make([]trace.Entry, 0, p.entries)
	var observer workflow.Observer = unobserved{}
	if v != nil {
		observer, seam.After = moment.State, moment.State.Record
		seam.Before = func(e *trace.Entry) error {
			if moment.Next = e; v.fails(ctx, moment, guard) {
				return &providers.Halt{Err: errors.New("the invariant " + v.Name + " fails here")}
			}
			return nil
		}
	}
	run := &Run{Path: new(*p), reached: map[workflow.Point]bool{}}
	machine := p.subject.start(workflow.Input{
		Seam: seam, Props: p.Props, Config: p.subject.config(), Observer: onlooker{observer, run.reached}, FollowSources: true,
	})
	run.Outcome = machine.Run(ctx)
	_ = machine.Close() // nothing real was started
	run.Entries, run.Path.Responses = seam.Entries, p.Responses[:len(p.Responses)-len(h.responses)]
	run.Path.entries = len(run.Entries)
	run.cutShort = run.Outcome.Failure != nil && run.Outcome.Failure.Halt == h.pause || ctx.Err() != nil
	if v != nil && v.Status == Holds && !run.cutShort {
		moment.State.Finish(seam.Entries)
		moment.Next, moment.End = nil, &run.Outcome
		v.fails(ctx, moment, guard)
	}
	return run
}

// fails judges the verdict's invariant at one moment.
func (v *Verdict) fails(ctx context.Context, m *check.Moment, guard *authority.Guard) bool {
	if v.Check == nil {
		if m.Next == nil {
			return false
		}
		if leak := guard.Check(m.Next); leak != nil {
			v.Status, v.Reason = Violated, leak.Error()
		}
	} else if holds, err := v.Check.Holds(ctx, m); err != nil {
		v.Status, v.Reason = Threw, err.Error()
	} else if !holds {
		v.Status, v.Reason = Violated, v.Check.Explain(ctx, m)
	}
	return v.Status != Holds
}

// Trace returns the run's trace.
func (r *Run) Trace() *trace.Trace {
	return &trace.Trace{Entries: r.Entries, Outcome: r.Outcome.Trace()}
}

// endsAs reports whether the run has the status of an ending, for the same cause.
func (r *Run) endsAs(e *end) bool {
	if e.failure == nil {
		return r.Outcome.Failure == nil && len(r.Outcome.Printed) == 0
	}
	return slices.ContainsFunc(append(slices.Clip(r.Outcome.Printed), r.Outcome.Failure), func(f *workflow.Failure) bool { return f != nil && f.Pos == e.pos })
}
