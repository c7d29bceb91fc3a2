package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A watcher judges the invariants along each step, and keeps what it takes to
// tell one that holds from one that never had the chance to fail.
type watcher struct {
	invariants []Invariant
	authority  *authority.Guard
	moment     check.Moment

	unseen   [][]check.Mention // for each invariant, what it names that has not occurred
	operands map[*check.Check]bitset
	quoted   bitset // the invariants that read text in which a reply is quoted

	ctx       context.Context // of the step, for the seam's hooks, which are given none
	memo      *memo
	state     *state
	step      *step
	checkedAt int // the clock when the invariants were last judged with no turn
}

func newWatcher(options Options, tracker *origin.Tracker) *watcher {
	w := &watcher{invariants: options.Invariants, authority: options.Authority}
	w.moment = check.Moment{Tracker: tracker, Asked: w.asked, Reached: w.reached}
	return w
}

func (w *watcher) reset() {
	w.unseen, w.operands = nil, map[*check.Check]bitset{}
	for _, invariant := range w.invariants {
		w.unseen = append(w.unseen, invariant.Check.Mentions())
	}
}

// readsOutput reports whether any invariant looks at the text with which a run ends.
func (w *watcher) readsOutput() bool {
	return slices.ContainsFunc(w.invariants, func(i Invariant) bool { return i.Check.Uses("output") || i.Check.Uses("error") })
}

func (w *watcher) begin(ctx context.Context, memo *memo, st *state, step *step) {
	w.ctx, w.memo, w.state, w.step, w.checkedAt = ctx, memo, st, step, -1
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

// checkInvariants evaluates every invariant before an effect, or at the end if next is nil.
func (w *watcher) checkInvariants(next *trace.Entry, request *origin.Taint) {
	if next != nil && next.Kind != trace.Turn {
		if w.checkedAt == w.state.past.Clock() {
			return // nothing that an invariant can see has changed
		}
		w.checkedAt = w.state.past.Clock()
	}
	w.moment.Next, w.moment.NextTaint = next, request
	for i, invariant := range w.invariants {
		w.moment.Quoted = false
		if holds, _ := invariant.Check.Holds(w.ctx, &w.moment); !holds {
			w.step.broken = w.step.broken.with(i)
		}
		if w.moment.Quoted {
			w.quoted = w.quoted.with(i)
		}
	}
}

func (w *watcher) guard(e *trace.Entry) {
	if w.authority != nil && w.authority.Check(e) != nil {
		w.step.broken = w.step.broken.with(len(w.invariants))
	}
}

func (w *watcher) halted(pending *trace.Entry, request *origin.Taint) {
	w.guard(pending)
	if pending.Kind != trace.Turn || len(w.invariants) == 0 {
		return
	}
	w.checkInvariants(pending, request)
	w.see(func(m check.Mention) bool {
		switch m.Kind {
		case check.Conversation:
			return len(m.Fields) == 0 && check.Matches(m.Name, pending.Agent, pending.Session)
		case check.Agent:
			return m.Name == pending.Agent
		case check.Session:
			return m.Name == pending.Session
		}
		return m.Kind == check.Turn && has(value.ObjectOf("agent", "", "session", "", "prompt", ""), m.Fields)
	})
}

// hear takes in the response to the effect at which the state had halted.
func (w *watcher) hear(e *trace.Entry) {
	if len(w.invariants) == 0 || e.Kind == trace.Command {
		return
	}
	said := &check.Response{Text: e.Response}
	w.state.past.Hear(e, said, w.moment.Tracker.Reply(w.state.sites[0], e.Response))
	w.see(func(m check.Mention) bool {
		speaks := e.Kind == trace.Turn && check.Matches(m.Name, e.Agent, e.Session) || e.Kind == trace.Question && m.Name == check.Person
		return m.Kind == check.Conversation && speaks && has(said.Value(), m.Fields)
	})
}

func (w *watcher) enter(name string) {
	if len(w.invariants) > 0 {
		w.state.past.Enter(name)
		w.see(func(m check.Mention) bool { return m.Kind == check.Component && m.Name == name && len(m.Fields) == 0 })
	}
}

func (w *watcher) returned(name string, v value.Value, taint *origin.Taint) {
	if len(w.invariants) > 0 {
		w.state.past.Return(name, v, taint)
		w.see(func(m check.Mention) bool { return m.Kind == check.Component && m.Name == name && has(v, m.Fields) })
	}
}

func (w *watcher) ended(outcome *workflow.Outcome) {
	w.moment.End = outcome
	w.checkInvariants(nil, nil)
	w.see(func(m check.Mention) bool {
		return m.Kind == check.Result && outcome.HasResult && has(outcome.Result, m.Fields)
	})
}

// see crosses off the mentions that have just occurred.
func (w *watcher) see(occurs func(check.Mention) bool) {
	for i := range w.unseen {
		w.unseen[i] = slices.DeleteFunc(w.unseen[i], occurs)
	}
}

// has reports whether a value has a path of fields.
func has(v value.Value, fields []string) bool {
	for i, name := range fields {
		o, isObject := v.(*value.Object)
		if !isObject {
			_, isText := v.(string)
			_, isList := v.(*value.Array)
			return (isText || isList) && name == "length" && i == len(fields)-1
		}
		var ok bool
		if v, ok = o.Get(name); !ok {
			return false
		}
	}
	return true
}

// vacuity says why an invariant that never failed proves nothing, or "".
func (w *watcher) vacuity(i int) string {
	if len(w.unseen[i]) > 0 {
		// A name that never occurs explains more than a field of it.
		return describe(slices.MinFunc(w.unseen[i], func(a, b check.Mention) int { return len(a.Fields) - len(b.Fields) }))
	}
	check := w.invariants[i].Check
	for operand, text := range check.Operands() {
		if text != "" && !w.operands[check].has(operand) {
			return "no path reaches the case that it guards: " + text + " is never evaluated"
		}
	}
	return ""
}

func describe(m check.Mention) string {
	field := strings.Join(m.Fields, ".")
	switch {
	case m.Kind == check.Conversation && m.Name == check.Person && field == "":
		return "no path has an answer from the person"
	case m.Kind == check.Conversation && m.Name == check.Person:
		return "no answer on any path has the field " + field
	case m.Kind == check.Conversation && field != "":
		return fmt.Sprintf("no reply of %s on any path has the field %s", m.Name, field)
	case m.Kind == check.Conversation, m.Kind == check.Agent:
		return "no path has a turn of " + m.Name
	case m.Kind == check.Session:
		return "no path has a turn in the session " + m.Name
	case m.Kind == check.Component && field == "":
		return "no path enters " + m.Name
	case m.Kind == check.Component:
		return fmt.Sprintf("on no path does %s return the field %s", m.Name, field)
	case m.Kind == check.Result && field == "":
		return "no path has a result"
	case m.Kind == check.Result:
		return "no result has the field " + field
	case field == "":
		return "no path has a turn"
	}
	return "no turn has the field " + field + "; a turn has agent, session and prompt"
}
