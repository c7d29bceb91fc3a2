package explore

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A lead is a route that has been taken again, with the facts of one case in
// which it may show what is sought. Responses that meet them are a witness.
type lead struct {
	exchanges []exchange
	facts     []*sym.Fact
	// vary holds values that matter in a way that no fact says.
	vary  []sym.Value
	hints []value.Value
	// unmet is what the best attempt has failed to meet.
	unmet []*sym.Fact
	// solution is the latest attempt.
	solution sample.Solution
}

// An exchange is an effect, and the response that a route gives it.
type exchange struct {
	response
	pending trace.Entry
	parsed  bool // by the workflow, and not just by an invariant
}

// noRule is the rule for a route that only has to be taken.
const noRule = -2

// retrace takes a route again. It returns a lead for each case in which a rule may
// fail on the last of its first n edges, or else one for the route itself.
func (s *search) retrace(ctx context.Context, r route, rule, n int) (leads []*lead) {
	const mostSeen, mostCases = 200, 12
	s.path.Undo(s.base)
	defer func() { s.watcher.suspected = nil }()
	var whole lead
	var cases [][]*sym.Fact
	st := s.start()
	for i, l := range r {
		if s.watcher.suspected = nil; i == n-1 && rule != noRule {
			mark := s.path.Mark()
			s.watcher.suspected = func(suspected int) {
				if suspected == rule && len(cases) < mostSeen {
					cases = append(cases, s.path.Facts(mark))
				}
			}
		}
		pending := st.pending
		step := s.advance(ctx, st, i, new(l.taken().tape.Copy()))
		if i > 0 {
			whole.exchanges = append(whole.exchanges, exchange{response: step.response, pending: pending})
		}
		if gap, ok := errors.AsType[*sym.Gap](step.stopped); ok && gap.Of.Inputs() != nil {
			whole.vary, whole.hints = append(whole.vary, gap.Of), slices.Clone(gap.Hints)
		}
		if ctx.Err() != nil || step.stopped != nil && i < len(r)-1 {
			return nil
		}
	}
	whole.facts = s.path.Facts(0)
	whole.noteParsed()
	// An invariant reads any reply as JSON if it can, but free text seldom is that.
	slices.SortStableFunc(cases, func(a, b []*sym.Fact) int { return lists.Count(a, isJSON) - lists.Count(b, isJSON) })
	for _, facts := range cases[:min(len(cases), mostCases)] {
		leads = append(leads, &lead{exchanges: whole.exchanges, facts: slices.Concat(whole.facts, facts)})
	}
	if leads == nil {
		return []*lead{&whole}
	}
	return leads
}

func isJSON(f *sym.Fact) bool {
	_, parsed := f.Of.Parsed()
	return parsed && f.Domain.Types&sym.Thrown == 0
}

func (l *lead) noteParsed() {
	for _, f := range l.facts {
		text, parsed := f.Of.Parsed()
		if text = text.Whole(); parsed && text.Kind() == sym.InputKind && text.Input().Step > 0 && text.Input().Name != stderrInput {
			l.exchanges[text.Input().Step-1].parsed = true
		}
	}
}

// varyAll makes a lead try other texts for each of its last few responses.
func (l *lead) varyAll() {
	const most = 4
	for _, x := range l.exchanges[max(0, len(l.exchanges)-most):] {
		l.vary = append(l.vary, x.text)
	}
}

// How many guesses the solver may make for one lead.
const (
	quickEffort = 200
	fullEffort  = 3000
)

// hunt offers paths for some leads until found accepts one. The first lead gets
// every effort, as its path is the one to show; the others get a glance, and then
// the nearest misses get every effort too. It returns the leads that it has tried.
func (s *search) hunt(ctx context.Context, leads iter.Seq[*lead], found func(*lead, *Path) bool) (tried []*lead) {
	follow := func(l *lead, effort int) bool {
		left := 1 + effort/12 // paths, of which there are several only if facts cannot be checked
		for path := range s.paths(ctx, l, effort) {
			if found(l, path) {
				return true
			}
			if left--; left == 0 {
				break
			}
		}
		return ctx.Err() != nil
	}
	for l := range leads {
		effort := quickEffort
		if tried = append(tried, l); len(tried) == 1 && s.options.Budget.Horizon == 0 {
			effort = fullEffort
		}
		if follow(l, effort) {
			return tried
		}
	}
	if len(tried) < 2 || s.options.Budget.Horizon > 0 {
		return tried
	}
	const mostRetried = 4
	near := slices.DeleteFunc(slices.Clone(tried[1:]), func(l *lead) bool { return l.unmet == nil })
	slices.SortStableFunc(near, func(a, b *lead) int { return len(a.unmet) - len(b.unmet) })
	if len(near) > mostRetried {
		near[mostRetried-1] = slices.MaxFunc(near, func(a, b *lead) int { return len(a.exchanges) - len(b.exchanges) })
	}
	_ = slices.ContainsFunc(near[:min(len(near), mostRetried)], func(l *lead) bool { return follow(l, fullEffort) })
	return tried
}

// leads retraces routes, each with the number of its edges up to the suspected one.
func (s *search) leads(ctx context.Context, routes iter.Seq2[route, int], rule int) iter.Seq[*lead] {
	return func(yield func(*lead) bool) {
		const most = 64
		n := 0
		for r, passed := range routes {
			for _, l := range s.retrace(ctx, r, rule, passed) {
				if n++; !yield(l) || n == most {
					return
				}
			}
			if ctx.Err() != nil {
				return
			}
		}
	}
}

// toTheEnd pairs each route with its own length.
func toTheEnd(routes iter.Seq[route]) iter.Seq2[route, int] {
	return func(yield func(route, int) bool) {
		for r := range routes {
			if !yield(r, len(r)) {
				return
			}
		}
	}
}

// paths yields responses, props and files that are likely to follow a lead.
func (s *search) paths(ctx context.Context, l *lead, effort int) iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		files := s.usualFiles(ctx, l.facts)
		problem := sample.Problem{Facts: l.facts, Vary: l.vary, Hints: slices.Clip(l.hints), Effort: effort, Slots: []sample.Slot{
			{Name: propsInput, Title: "prop", Usual: s.props.usual(), Schema: s.props.contract},
			{Name: filesInput, Alias: diskInput, Title: "file", Usual: files},
		}}
		for _, invariant := range s.options.Invariants {
			problem.Hints = append(problem.Hints, invariant.Check.Constants()...)
		}
		for i, x := range l.exchanges {
			problem.Slots = append(problem.Slots, s.slots(i+1, x)...)
		}
		for solution := range problem.Solutions(ctx) {
			l.solution, l.unmet = solution, solution.Unmet
			path := &Path{subject: s.runners[0].subject}
			path.Props, path.Chosen = s.props.choose(value.ObjectAt(solution.Value(0, propsInput)))
			path.subject.Files, path.ChosenFiles = withFiles(path.subject.Files, files, value.ObjectAt(solution.Value(0, filesInput)))
			for i, x := range l.exchanges {
				path.Responses = append(path.Responses, s.class(solution, i+1, x))
			}
			if broad := s.broadened(path, solution, l); broad != nil && !yield(broad) || !yield(path) {
				return
			}
		}
	}
}

// broadened returns a path whose last breach of a schema is one of many keywords
// at once, or nil. If that still tells two versions apart, it does so for many mutants.
func (s *search) broadened(path *Path, solution sample.Solution, l *lead) *Path {
	if !s.comparing() || s.stopAtDifference {
		return nil
	}
	for i, class := range slices.Backward(path.Responses) {
		if class.Kind != sample.Unusable {
			continue
		}
		if broader, ok := solution.Broader(i+1, l.exchanges[i].text.Input().Name); ok {
			return path.with(i, broader)
		}
	}
	return nil
}

// slots describes the inputs of one response.
func (s *search) slots(step int, x exchange) (slots []sample.Slot) {
	if step <= len(s.script) {
		return nil
	}
	text := sample.Slot{Step: step, Name: x.text.Input().Name, Title: "output", Parsed: x.parsed}
	switch x.pending.Kind {
	case trace.Turn:
		text.Title = cmp.Or(x.pending.Session, x.pending.Agent) + " reply"
	case trace.Question:
		text.Title = "answer"
	default:
		slots = append(slots, sample.Slot{Step: step, Name: stderrInput, Title: "error output", Usual: ""}, sample.Slot{Step: step, Name: exitInput, Usual: 0.0})
	}
	for _, extra := range s.options.Replies {
		if x.pending.Kind == trace.Turn && check.Matches(extra.Conversation, x.pending.Agent, x.pending.Session) ||
			x.pending.Kind == trace.Question && extra.Conversation == check.Person {
			text.Suggested = append(text.Suggested, extra.Texts...)
		}
	}
	if x.err != nil {
		text.Usual = ""
		slots = append(slots, sample.Slot{Step: step, Name: failureInput, Title: "failure", Usual: x.err.Error()})
	}
	return append(slots, text)
}

// class reads one response off a solution.
func (s *search) class(solution sample.Solution, step int, x exchange) sample.Class {
	if step <= len(s.script) {
		return s.script[step-1]
	}
	class := solution.Class(step, x.text.Input().Name)
	class.ExitCode, class.Stderr = int(value.As[float64](solution.Value(step, exitInput))), value.As[string](solution.Value(step, stderrInput))
	switch {
	case x.err == nil:
		return class
	case x.kind == sample.Silence:
		return sample.Class{Kind: sample.Silence, Label: "no answer"}
	case x.pending.Kind == trace.Turn:
		class.Label = "turn fails"
	default:
		class.Label = "command crashes"
	}
	class.Kind, class.Error = sample.Failure, cmp.Or(value.As[string](solution.Value(step, failureInput)), x.err.Error())
	return class
}
