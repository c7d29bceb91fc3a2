package explore

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/search/sample"
)

const mostRoutes = 40

// verdict says holds only if no edge may break the rule, and nothing was left out.
func (a *atlas) verdict(ctx context.Context, rule int, invariant Invariant) Verdict {
	v := Verdict{Name: invariant.Name, Check: invariant.Check, Status: Holds}
	gap, open := a.watcher.gaps[rule]
	suspects := a.suspects(rule)
	tried := a.refute(ctx, &v, rule, suspects)
	if v.Status == Holds && open && v.Check != nil {
		a.refuteBlindly(ctx, &v)
	}
	if v.Status == Holds && len(a.gaps) > 0 && (v.Check != nil || suspects != nil) {
		left := mostRoutes // leads, since a guess that failed in one sequel tends to come up in all
		for next := range a.sequels(ctx) {
			if left -= len(next.refute(ctx, &v, rule, next.suspects(rule))); v.Status != Holds || left <= 0 {
				break
			}
		}
	}
	switch {
	case v.Status != Holds:
	case suspects != nil:
		v.Status, v.Reason = Unknown, doubt(ctx, "no run was found that breaks it", tried, v.advice).Error()
	case len(a.gaps) > 0:
		v.Status, v.Reason = Unknown, source.Errorf(a.gaps[0].Pos, "%s", a.gaps[0].Reason).Error()
	case open:
		v.Status, v.Reason, v.LeftToLiveRuns = Unknown, source.Errorf(gap.Pos, "%s", gap.Reason).Error(), v.Check == nil
	case v.Check == nil:
	case a.watcher.mistake(rule) != nil:
		v.Status, v.Reason = Threw, a.watcher.mistake(rule).Error()
	case a.watcher.vacuity(rule) != "":
		v.Status, v.Reason = Vacuous, a.watcher.vacuity(rule)
	}
	return v
}

// suspects returns the edges on which a rule may fail.
func (a *atlas) suspects(rule int) []link {
	return a.edges(func(e *edge) bool { return a.marks(e).broken.has(rule) })
}

// refute looks for a run that breaks a rule on one of some edges.
func (a *atlas) refute(ctx context.Context, v *Verdict, rule int, suspects []link) (tried []*lead) {
	return a.hunt(ctx, a.leads(ctx, toTheEnd(a.routes(suspects, mostRoutes)), rule), a.breaks(ctx, v))
}

// refuteBlindly tries whole runs on a rule that the search could not follow.
func (a *atlas) refuteBlindly(ctx context.Context, v *Verdict) {
	ends := a.edges(func(e *edge) bool { return e.to != nil && e.to.end != nil })
	var leads iter.Seq[*lead] = func(yield func(*lead) bool) {
		for l := range a.leads(ctx, toTheEnd(a.routes(ends, mostRoutes/2)), noRule) {
			if l.varyAll(); !yield(l) {
				return
			}
		}
	}
	a.hunt(ctx, leads, a.breaks(ctx, v))
}

// breaks returns a test of whether a path violates a verdict's rule. A path on which
// the rule only throws is kept, in case no other does more.
func (a *atlas) breaks(ctx context.Context, v *Verdict) func(*lead, *Path) bool {
	return func(l *lead, path *Path) bool {
		trial := Verdict{Name: v.Name, Check: v.Check, Status: Holds}
		trial.Counterexample = path.replay(ctx, &trial, a.options.Authority)
		if ctx.Err() == nil && (trial.Status == Violated || trial.Status == Threw && v.Status == Holds) && l.keepsTo(a.options.Classes) {
			*v = trial
		}
		return v.Status == Violated
	}
}

// keepsTo reports whether the lead's responses behave as well as a level assumes.
// That is among the facts, so it is in doubt only where an attempt has failed some.
func (l *lead) keepsTo(level sample.Level) bool {
	return level == sample.All || !slices.ContainsFunc(l.unmet, func(f *sym.Fact) bool {
		_, parsed := f.Of.Parsed()
		return parsed
	})
}

// doubt says why some leads came to nothing: which operation the search had to
// guess at, where it is, and what to do about it.
func doubt(ctx context.Context, finding string, tried []*lead, advice func(culprit sym.Value) string) *source.Error {
	if errors.Is(context.Cause(ctx), errOutOfTime) {
		return source.Errorf(source.Pos{}, "the time ran out, and %s", finding)
	}
	f := culprit(tried)
	if f == nil {
		return source.Errorf(source.Pos{}, "a path may lead there, but %s with responses of a usual size", finding)
	}
	what, at := sym.Describe(f.Of)
	return source.Errorf(cmp.Or(at, f.At), "the search cannot follow %s, and %s; %s", what, finding, advice(f.Of))
}

// culprit returns the guess that is likeliest to be one that no run bears out.
func culprit(tried []*lead) *sym.Fact {
	if len(tried) == 0 {
		return nil
	}
	l := tried[0]
	fails := func(f *sym.Fact) bool {
		return slices.ContainsFunc(l.unmet, func(unmet *sym.Fact) bool { return sym.Identical(f.Of, unmet.Of) })
	}
	shares := func(f *sym.Fact) bool {
		return slices.ContainsFunc(l.unmet, func(unmet *sym.Fact) bool {
			return slices.ContainsFunc(f.Of.Inputs(), func(input *sym.Input) bool { return slices.Contains(unmet.Of.Inputs(), input) })
		})
	}
	for _, likely := range []func(*sym.Fact) bool{
		func(f *sym.Fact) bool { return f.Guessed && fails(f) },
		func(f *sym.Fact) bool { return f.Guessed && shares(f) },
		func(f *sym.Fact) bool { return f.Of.Source()&sym.Chance != 0 },
		func(f *sym.Fact) bool { return f.Guessed },
		func(f *sym.Fact) bool { return fails(f) },
	} {
		for _, f := range slices.Backward(l.facts) {
			if likely(f) {
				return f
			}
		}
	}
	return nil
}

// advice says what would make a verdict provable.
func (v *Verdict) advice(culprit sym.Value) string {
	switch {
	case culprit.Source()&sym.Chance != 0:
		return "take that from a prop or a command instead"
	case v.Check != nil && strings.Contains(v.Check.String(), ".prompt") && culprit.Kind() == sym.OpKind && culprit.Parts()[0].Kind() == sym.ConcatKind:
		return "turn.wording leaves out the responses that a prompt quotes"
	}
	return "to prove it, decide on a boolean, an enum or a number of a parsed reply, or compare whole texts with ==="
}
