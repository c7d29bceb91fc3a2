package scenario

import (
	"errors"
	"strings"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// unscripted reports whether the script stopped the run.
func (r *finishedRun) unscripted() bool {
	f := r.Outcome.Failure
	return f != nil && f.Halt != nil && errors.Is(f.Halt, providers.ErrScript)
}

// checkEnding compares the end of the last run with what its line demands.
func (x *execution) checkEnding(c *Check, ending ending) {
	r := x.last
	failure, suspended := r.Outcome.Failure, r.Outcome.Status == trace.Suspended
	// A step that prints its error binds nothing, so an unbound name may follow from it.
	mayFollow := failure != nil && failure.Cause == workflow.Unbound && (ending == mustFail || ending == mayEndAnywhere)
	if (failure == nil || mayFollow) && len(r.Outcome.Printed) > 0 {
		failure = r.Outcome.Printed[0]
	}
	if x.result.Commands.Refused != nil && r.unscripted() {
		ending = mustFinish // not even an open run may end so
	}
	flaw := r.Outcome.PrintedFlaw()
	if flaw != nil && (ending == mustFail && !r.unscripted() || ending == mayEndAnywhere) {
		failure, suspended = flaw, false
	}
	switch {
	case r.unscripted() && ending == mayEndAnywhere && flaw == nil:
	case r.unscripted() && ending != mayEndAnywhere:
		x.failAlways(CheckScript, c.Pos, Failed, "%v", failure)
		if c.fail(Failed, "the script stopped the run"); x.scenario.Known[CheckScript] != "" {
			c.Status = NotReached
		}
	case failure != nil && !suspended && (failure.Cause == workflow.Broken || failure.Cause == workflow.Halted):
		c.fail(Errored, "%v", failure)
	case failure != nil && !suspended && failure.Cause != workflow.Raised:
		c.fail(Failed, "%v", failure)
	case ending == mayEndAnywhere:
	case suspended && ending != mustSuspend:
		c.fail(Failed, "the run is suspended: %v\nScript an answer, or say \"run -suspends\".", failure)
	case suspended && len(r.Outcome.Printed) > 0:
		c.fail(Failed, "the document printed an error: %v", r.Outcome.Printed[0])
	case suspended:
	case failure == nil && ending == mustFail:
		c.fail(Failed, "the run finished, but \"! run\" demands an error")
	case failure == nil && ending == mustSuspend:
		c.fail(Failed, "the run finished, but -suspends demands a suspension")
	case failure == nil, ending == mustFail:
	case r.Outcome.Failure == nil:
		c.fail(Failed, "the document printed an error: %v", failure)
	default:
		c.fail(Failed, "%v", failure)
	}
	r.broke = c.Status != Passed
}

func (x *execution) finishInvariants() {
	// Where the script ran out, the workflow itself has not ended.
	if r := x.last; !r.unscripted() && (r.Outcome.Failure == nil || r.Outcome.Failure.Cause != workflow.Broken) {
		x.checkInvariants(&r.moment, 0)
	}
	for _, inv := range x.invariants {
		c := &x.result.Checks[inv.index]
		if c.Status == NotReached && !x.last.broke {
			c.Status = Passed
		}
		x.checkNames(c, x.mentions(inv.check))
		x.checkConstants(c, inv.check)
	}
	x.invariants = nil
}

func (x *execution) checkAuthority() {
	if x.guard == nil {
		return
	}
	turns, entries := 0, x.last.moment.Entries
	for i := range entries {
		if leak := x.guard.Check(&entries[i]); leak != nil {
			x.failAlways(CheckAuthority, x.last.pos, Failed, "%s: %v", strings.TrimSpace(when(&entries[i], turns)), leak)
			return
		}
		if entries[i].Kind == trace.Turn {
			turns++
		}
	}
}
