package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
)

// An execution is the state on which a scenario's steps act.
type execution struct {
	ctx      context.Context
	scenario *Scenario
	options  Options
	place    place
	guard    *authority.Guard
	result   Result

	loaded       map[string]workflow.Workflow
	script       *providers.Script
	realCommands bool
	invariants   []invariant // waiting for the next run
	last         *finishedRun

	// always holds the failures of script and authority, which are listed last.
	always   []Check
	broke    bool  // some run did
	demanded bool  // some step asked more than that a run ends
	cued     bool  // a -when waits for the next run
	opened   bool  // some run was open
	early    []int // the checks that looked at an open run which stopped early
	stopped  bool
}

// A place is where a scenario runs: in memory, or on disk.
type place interface {
	// files returns the working directory for the next run.
	files() providers.Files
	// shell returns what runs commands for real, or nil.
	shell() providers.Shell
	// dirs returns the absolute paths of the working directory, and of the folder
	// of its temporary directories.
	dirs() (work, temp string)
	// print makes a run's text what stdout and stderr hold.
	print(*finishedRun)
	// printed returns what stdout or stderr holds.
	printed(stream string) string
}

func newExecution(ctx context.Context, s *Scenario, options Options) *execution {
	x := &execution{ctx: ctx, scenario: s, options: options, guard: s.guard, script: new(providers.Script), loaded: map[string]workflow.Workflow{}}
	x.result.Checks, x.result.Commands = make([]Check, 0, 8), NewCommands(options.Untouched)
	return x
}

// perform takes one step.
func (x *execution) perform(s *step) {
	var check *Check
	if s.check != "" {
		x.result.Checks = append(x.result.Checks, Check{Name: s.check, Pos: s.pos, Status: Passed})
		check = &x.result.Checks[len(x.result.Checks)-1]
	}
	if s.do != nil && !x.handedOver(s) {
		s.do(x, check)
	}
	switch {
	case !s.demands:
	case s.do == nil && x.last == nil: // before any run, testscript's own commands can only prepare the ground
	case s.cues != nil:
		x.cued = true
	case s.holdsIdle != nil && x.last != nil && x.last.stoppedEarly:
		x.countAfterEarlyStop(s, len(x.result.Checks)-1)
	default:
		x.demanded = true
	}
}

// stop leaves out the steps after one.
func (x *execution) stop(at *step, reason string) {
	x.stopped = true
	if at.word == "skip" {
		x.result.Skipped = reason
	}
	for _, s := range x.scenario.steps {
		if s.check != "" && s.pos.Line > at.pos.Line {
			x.result.Skipped = reason
			x.result.Checks = append(x.result.Checks, Check{Name: s.check, Pos: s.pos, Status: NotReached})
		}
	}
}

// afterRun wraps a check that looks at the last run.
func afterRun(check func(*execution, *Check)) func(*execution, *Check) {
	return func(x *execution, c *Check) {
		if x.last == nil {
			c.fail(Errored, "there is no run to look at, since a condition left it out")
			return
		}
		c.AfterRun = true
		check(x, c)
		x.dropPassIfBroken(c)
	}
}

// dropPassIfBroken keeps a check from passing on a run that broke: that something did
// not happen there shows nothing.
func (x *execution) dropPassIfBroken(c *Check) {
	if c.Status == Passed && x.last != nil && x.last.broke {
		c.Status = NotReached
	}
}

func (c *Check) fail(status Status, format string, args ...any) {
	c.Status, c.Explain = status, func() string { return fmt.Sprintf(format, args...) }
}

// warn says where a check shows less than it seems to.
func (x *execution) warn(c *Check, format string, args ...any) {
	x.result.Warnings = append(x.result.Warnings, source.Errorf(c.Pos, "%s: %s", c.Name, fmt.Sprintf(format, args...)))
}

// failAlways notes a failure of script or authority.
func (x *execution) failAlways(name string, pos source.Pos, status Status, format string, args ...any) {
	c := Check{Name: name, Pos: pos}
	c.fail(status, format, args...)
	x.always = append(x.always, c)
}

func (x *execution) failedAlways(name string) bool {
	return slices.ContainsFunc(x.always, func(c Check) bool { return c.Name == name })
}

// finish decides the checks that concern the whole scenario.
func (x *execution) finish() *Result {
	r, start := &x.result, source.Pos{File: x.scenario.File, Line: 1, Column: 1}
	complete := r.Skipped == "" && !x.broke
	if err := x.script.Unused(); err != nil && complete {
		x.failAlways(CheckScript, x.lastPos(start), Failed, "%v\nRemove what the run does not use, or mark it -spare.", err)
	}
	for _, name := range [...]string{CheckScript, CheckAuthority} {
		if !x.failedAlways(name) && (name == CheckScript || x.guard != nil) {
			status := NotReached
			if complete {
				status = Passed
			}
			x.always = append(x.always, Check{Name: name, Pos: start, Status: status})
		}
	}
	r.Checks = append(r.Checks, x.always...)
	if !complete || x.failedAlways(CheckScript) {
		x.noteMisfit()
	}
	x.applyKnownFaults()
	x.warnOfEarlyStops()
	if advice := x.whyEmpty(); advice != "" && r.Passed() {
		r.Check(CheckScript).fail(Errored, "the scenario %s", advice)
	}
	return r
}

// whyEmpty says why a pass would show nothing, or returns "".
func (x *execution) whyEmpty() string {
	switch {
	case x.last == nil:
		return "runs nothing here, since its conditions leave every run out; use skip to say so"
	case x.demanded:
		return ""
	case len(x.early) > 0:
		return "checks nothing: its open run stopped early, and each check holds of a run that does nothing\n" +
			"Script the run to its end and drop -open, or use an invariant."
	case x.opened && x.guard != nil:
		return "" // a counterexample to authority has no other check
	}
	return "checks nothing; add turns, expect, golden, stdout or an invariant"
}

func (x *execution) lastPos(otherwise source.Pos) source.Pos {
	if x.last == nil {
		return otherwise
	}
	return x.last.pos
}

// applyKnownFaults turns the failures that the scenario foretold into reproductions,
// and their absence into a failure.
func (x *execution) applyKnownFaults() {
	r := &x.result
	for i := range r.Checks {
		if c := &r.Checks[i]; c.Status == Failed && x.scenario.Known[c.Name] != "" {
			c.Status = Reproduced
		}
	}
	sound := r.Passed()
	for name, reason := range x.scenario.Known {
		switch c := r.Check(name); {
		case c == nil:
			r.Skipped = cmp.Or(r.Skipped, "a condition left out a known check")
		case c.Status == Passed:
			c.fail(Failed, "the known fault is not reproduced: %s\nIf it is fixed, remove the line \"known %s\", so that this scenario guards the fix.", reason, name)
		case c.Status == NotReached && sound:
			c.fail(Errored, "the known fault is not reproduced, because the run broke first: %s", reason)
		}
	}
}
