package scenario

import (
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// countAfterEarlyStop decides what a check shows after an open run that stopped early. What
// happened before the stop did happen. But what is true of a run that does
// nothing may be true only because of the stop, and so does not count.
func (x *execution) countAfterEarlyStop(s *step, index int) {
	x.early = append(x.early, index)
	if c := &x.result.Checks[index]; c.Status == Passed && s.holdsIdle(x) {
		c.Status = NotReached
	} else {
		x.demanded = true
	}
}

// expectIdle reports whether an expectation is true of a run that does nothing.
func (x *execution) expectIdle(expectation *check.Check) bool {
	idle := &check.Moment{State: new(check.State), End: new(workflow.Outcome), File: func(path string) (string, bool) {
		text, ok := x.scenario.Files[path]
		return text, ok
	}}
	if x.last.unscripted() { // that error is the script's, and says nothing of the workflow
		idle.End.Status, idle.End.Failure = x.last.Outcome.Status, x.last.Outcome.Failure
	}
	holds, _ := expectation.Holds(x.ctx, idle)
	return holds
}

// warnOfEarlyStops waits for the end, since testscript reports its failures only then.
func (x *execution) warnOfEarlyStops() {
	for _, index := range x.early {
		c, consequence := &x.result.Checks[index], "so this holds only up to there"
		if c.Status == NotReached {
			consequence = "and this holds of a run that does nothing, so it does not count"
		} else if c.Status != Passed {
			continue
		}
		x.warn(c, "the open run stopped early, %s", consequence)
	}
}

// stalled reports whether the script stopped the run at its first prompt or command.
func (r *finishedRun) stalled() bool {
	asked := lists.Count(r.moment.Entries, func(e trace.Entry) bool { return takesCue(e.Kind) })
	return r.unscripted() && asked <= 1
}
