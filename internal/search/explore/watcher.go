package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A watcher checks the invariants along each step, and keeps what it takes to
// tell one that holds from one that never had the chance to fail.
type watcher struct {
	invariants []Invariant
	authority  *authority.Guard
	// suspected, if set, hears of each case in which a rule may fail, while the path
	// has the facts of that case. A rule is the index of an invariant, the next one
	// for authority, or [difference].
	suspected func(rule int)

	path      *sym.Path
	memo      *memo
	moment    check.Moment
	contracts *check.Contracts
	unseen    [][]check.Mention // for each invariant, what it names that has not occurred
	operands  map[*check.Check]bitset
	gaps      map[int]sym.Gap // where a rule could not be checked, the first for each

	ctx       context.Context // of the step, for the seam's hooks, which are given none
	state     *state
	step      *step
	checkedAt int // the clock when the invariants were last checked with no turn
}

// difference is the rule that two versions behave alike.
const difference = -1

func newWatcher(options Options) *watcher {
	return &watcher{invariants: options.Invariants, authority: options.Authority}
}

func (w *watcher) reset(path *sym.Path, memo *memo) {
	w.path, w.memo, w.moment = path, memo, check.Moment{Path: path, Asked: w.asked, Reached: w.reached}
	w.unseen, w.operands, w.gaps = nil, map[*check.Check]bitset{}, map[int]sym.Gap{}
	path.ParsedFreely = func(text sym.Value) { w.state.past.Parsed(text, anyJSON) }
	for _, invariant := range w.invariants {
		path.WordingCounts = path.WordingCounts || invariant.Check.ReadsWording()
		w.unseen, w.contracts = append(w.unseen, invariant.Check.Mentions()), new(check.Contracts)
	}
}

// uses reports whether any invariant has one of some names in it.
func (w *watcher) uses(names ...string) bool {
	return slices.ContainsFunc(w.invariants, func(i Invariant) bool { return slices.ContainsFunc(names, i.Check.Uses) })
}

func (w *watcher) begin(ctx context.Context, st *state, step *step) {
	w.ctx, w.state, w.step, w.checkedAt = ctx, st, step, -1
	w.moment.State, w.moment.End = &st.past, nil
}

func (w *watcher) asked(q check.Query, path []string, since int) {
	if since <= w.step.clock {
		w.step.reads = w.step.reads.with(w.memo.slot(w.memo.query(q), path))
	}
}

func (w *watcher) reached(c *check.Check, operand int) {
	if seen := w.operands[c]; !seen.has(operand) {
		w.operands[c] = seen.with(operand)
	}
}

// before checks the invariants ahead of an effect.
func (w *watcher) before(next *trace.Entry) {
	if next.Kind != trace.Turn {
		if w.checkedAt != w.state.past.Clock() || next.Kind == trace.Command { // or nothing that they can see has changed
			w.checkedAt = w.state.past.Clock()
			w.checkInvariants(next)
		}
		return
	}
	w.checkInvariants(next)
	w.see(func(m check.Mention) bool {
		switch m.Kind {
		case check.Conversation:
			return check.Matches(m.Name, next.Agent, next.Session)
		case check.Agent:
			return m.Name == next.Agent
		case check.Session:
			return m.Name == next.Session
		}
		return m.Kind == check.Turn && (len(m.Fields) == 0 || slices.Contains(check.TurnFields(), m.Fields[0]))
	})
}

// checkInvariants tries each invariant in every case that the facts allow. What
// it decides on the way is taken back, so an invariant never adds a path.
func (w *watcher) checkInvariants(next *trace.Entry) {
	if w.path.Stopped() != nil {
		return
	}
	w.moment.Next = next
	for i, invariant := range w.invariants {
		tried := w.path.EachCase(func() bool {
			holds, _ := invariant.Check.Holds(w.ctx, &w.moment)
			if gap, ok := errors.AsType[*sym.Gap](w.path.Stopped()); ok {
				w.noteGap(i, *gap)
			} else if !holds && w.path.Stopped() == nil {
				w.suspect(i)
			}
			return w.ctx.Err() == nil && (w.suspected != nil || !w.step.broken.has(i))
		})
		if !tried {
			w.noteGap(i, sym.Gap{Pos: invariant.Check.Pos, Reason: "it has too many cases to try; split it into several"})
		}
	}
}

// suspect notes that a rule may fail in the present step.
func (w *watcher) suspect(rule int) {
	if rule != difference {
		w.step.broken = w.step.broken.with(rule)
	}
	if w.suspected != nil {
		w.suspected(rule)
	}
}

func (w *watcher) noteGap(rule int, gap sym.Gap) {
	if _, ok := w.gaps[rule]; !ok {
		w.gaps[rule] = gap
	}
}

// guard checks the authority rule on an effect and its text. An agent or a person
// is taken not to know where the workspace is, but a command does, and so does an
// agent that is granted it, unless the workflow takes that out of their text.
func (w *watcher) guard(e *trace.Entry, text sym.Value, at source.Pos) {
	if w.authority == nil || w.path.Stopped() != nil || authority.Exempt(e) {
		return
	}
	rule, shown := len(w.invariants), *e
	shown.Request = sym.Sketch(text)
	leaks := w.authority.Check(&shown) != nil
	text.Walk(func(part sym.Value) bool {
		if part.Kind() == sym.OpKind && part.Op().Name == authority.RelativeOp || w.isFlagOrNumberOfReply(part) {
			return false
		}
		if part.Kind() == sym.InputKind && slices.Contains([]string{stdoutInput, stderrInput, diskInput, informedInput}, part.Input().Name) {
			w.noteGap(rule, sym.Gap{Pos: at, Reason: "this prompt quotes " + part.Input().What + ", which may name the working directory; a live run checks it before it goes out"})
		}
		for _, operand := range part.Parts() {
			if known, ok := operand.Known(); ok && part != text { // what is computed from it may hold it
				leaks = leaks || w.authority.Check(&trace.Entry{Kind: trace.Turn, Request: value.JSON(known)}) != nil
			}
		}
		return true
	})
	if leaks {
		w.suspect(rule)
	}
}

// isFlagOrNumberOfReply reports whether a part of a prompt comes from an agent that has
// the workspace, but cannot name it.
func (w *watcher) isFlagOrNumberOfReply(part sym.Value) bool {
	return slices.ContainsFunc(part.Inputs(), func(input *sym.Input) bool { return input.Name == informedInput }) &&
		w.path.Types(sym.Written(part)).Within(sym.Boolean|sym.Number)
}

func (w *watcher) asking(message sym.Value, schema string) {
	if len(w.invariants) > 0 {
		w.state.past.Asking(message, schema)
		w.see(func(m check.Mention) bool { return m.Kind == check.Question })
	}
}

func (w *watcher) running(words []sym.Value) {
	if len(w.invariants) > 0 {
		w.state.past.Running(words)
		w.see(func(m check.Mention) bool { return m.Kind == check.Command })
	}
}

// hear takes in the response to the effect at which the state had halted.
func (w *watcher) hear(e *trace.Entry, r *response) {
	if len(w.invariants) == 0 {
		return
	}
	if e.Kind == trace.Command {
		w.state.past.Exited(e, r.exitCode)
		return
	}
	w.state.past.Hear(e, r.text)
	w.see(func(m check.Mention) bool {
		return m.Kind == check.Conversation && e.Kind == trace.Question && m.Name == check.Person
	})
}

func (w *watcher) enter(name string) {
	if len(w.invariants) > 0 {
		w.state.past.Enter(name)
		w.see(func(m check.Mention) bool { return m.Kind == check.Component && m.Name == name && len(m.Fields) == 0 })
	}
}

func (w *watcher) returned(name string, v sym.Value) {
	if len(w.invariants) > 0 {
		w.state.past.Return(name, v)
		w.see(func(m check.Mention) bool {
			return m.Kind == check.Component && m.Name == name && w.mayHave(v, m.Fields)
		})
	}
}

func (w *watcher) ended(outcome *workflow.Outcome) {
	w.moment.End = outcome
	w.checkInvariants(nil)
	w.see(func(m check.Mention) bool {
		return m.Kind == check.Result && outcome.HasResult && w.mayHave(outcome.Ending().Result, m.Fields)
	})
}
