package scenario

import (
	"context"
	"fmt"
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

// watch judges the invariants that have held so far.
func (x *execution) watch(m *check.Moment, turns int) {
	for _, inv := range x.invariants {
		c := &x.result.Checks[inv.index]
		if c.Status.Bad() {
			continue
		}
		if holds, err := inv.check.Holds(x.ctx, m); !holds {
			then := &check.Moment{State: new(check.State), End: m.End}
			m.State.CopyTo(then.State)
			if m.Next != nil {
				then.Next = new(*m.Next)
			}
			refute(x.ctx, c, inv.check, then, err, when(then.Next, turns))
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

func (x *execution) expect(c *Check, check *check.Check) {
	if holds, err := check.Holds(x.ctx, &x.last.moment); !holds {
		refute(x.ctx, c, check, &x.last.moment, err, "")
		if _, inMemory := x.place.(*memory); !inMemory {
			c.conclude(c.Status, "%s", c.Message()) // while the files are still there
		}
	} else if !x.last.broke {
		x.proofread(c, check)
	}
}

// refute records that an expression was false, or threw.
func refute(ctx context.Context, c *Check, check *check.Check, m *check.Moment, thrown error, when string) {
	verdict := "is false" + when
	if c.Status = Failed; thrown != nil {
		c.Status, verdict = Errored, fmt.Sprintf("throws%s: %v", when, thrown)
	}
	c.Explain = func() string {
		parts := strings.TrimRight(check.Explain(context.WithoutCancel(ctx), m), "\n")
		return strings.TrimSuffix(fmt.Sprintf("%s %s\n%s", check, verdict, parts), "\n")
	}
}
