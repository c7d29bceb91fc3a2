package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// An invariant watches a run.
type invariant struct {
	check *check.Check
	index int // of its verdict in the result
}

// holds evaluates an expression, and keeps the names that it asks about, since
// it may compute them.
func (x *execution) holds(expression *check.Check, m *check.Moment) (bool, error) {
	if x.options.CheckNames {
		m.Asked = func(q check.Query, _ []string, _ int) {
			if !slices.Contains(x.last.asked[expression], q) {
				x.last.asked[expression] = append(x.last.asked[expression], q)
			}
		}
	}
	return expression.Holds(x.ctx, m)
}

// mentions returns what an expression names, in its text or during the last run.
func (x *execution) mentions(expression *check.Check) []check.Mention {
	if !x.options.CheckNames {
		return nil
	}
	mentions := expression.Mentions()
	for _, q := range x.last.asked[expression] {
		mentions = append(mentions, q.Mentions()...)
	}
	return mentions
}

// checkInvariants evaluates the invariants that have held so far.
func (x *execution) checkInvariants(m *check.Moment, turns int) {
	for _, inv := range x.invariants {
		c := &x.result.Checks[inv.index]
		if c.Status.Bad() {
			continue
		}
		if holds, err := x.holds(inv.check, m); !holds {
			then := &check.Moment{State: new(check.State), End: m.End}
			m.State.CopyTo(then.State)
			if m.Next != nil {
				then.Next = new(*m.Next)
			}
			failExpression(x.ctx, c, inv.check, then, err, when(then.Next, turns))
		}
	}
}

// when names a moment of a run.
func when(next *trace.Entry, turns int) string {
	switch {
	case next == nil:
		return " at the end of the run"
	case next.Kind == trace.Turn:
		return fmt.Sprintf(" before turn %d (%s)", turns+1, next.Conversation())
	}
	return fmt.Sprintf(" after %s, before the next effect (%s)", words.Count(turns, "turn"), next.Kind)
}

// refuses makes an error of a check that reads what the last run cannot supply.
func (x *execution) refuses(c *Check, expression *check.Check) bool {
	if !x.last.isProgram() {
		return false
	}
	err := expression.BeyondProgram()
	if err != nil {
		c.fail(Errored, "%v", err)
	}
	return err != nil
}

func (x *execution) expect(c *Check, check *check.Check) {
	if x.refuses(c, check) {
		return
	}
	if holds, err := x.holds(check, &x.last.moment); !holds {
		failExpression(x.ctx, c, check, &x.last.moment, err, "")
		if _, inMemory := x.place.(*memory); !inMemory {
			c.fail(c.Status, "%s", c.Message()) // while the files are still there
		}
	}
	x.checkNames(c, x.mentions(check))
	x.checkConstants(c, check)
}

// failExpression records that an expression was false, or threw.
func failExpression(ctx context.Context, c *Check, check *check.Check, m *check.Moment, thrown error, when string) {
	verdict := "is false" + when
	if c.Status = Failed; thrown != nil {
		c.Status, verdict = Errored, fmt.Sprintf("throws%s: %v", when, thrown)
	}
	c.Explain = func() string {
		parts := strings.TrimRight(check.Explain(context.WithoutCancel(ctx), m), "\n")
		return strings.TrimSuffix(fmt.Sprintf("%s %s\n%s", check, verdict, parts), "\n")
	}
}
