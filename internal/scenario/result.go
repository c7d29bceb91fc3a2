package scenario

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Status is what became of a check.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Errored means that the check could say neither yes nor no, as when an
	// expression throws or the document does not load.
	Errored Status = "errored"
	// NotReached means that the check was skipped, or had only a broken run to
	// look at and found nothing wrong with it.
	NotReached Status = "not reached"
	// Reproduced means that the check failed, as "known" says it must.
	Reproduced Status = "reproduced"
	// Skipped is the status of a whole scenario that left checks out.
	Skipped Status = "skipped"
	// Unknown is the status of a claim's invariant that is neither proved nor broken.
	Unknown Status = "unknown"
)

// Bad reports whether a check with this status fails its test.
func (s Status) Bad() bool { return s == Failed || s == Errored }

// A Check is the verdict of one line. Several may share a name.
type Check struct {
	Name   string
	Pos    source.Pos
	Status Status
	// Golden is set for a golden check that had a run to compare.
	Golden *Comparison
	// Traces is set for a golden check that had both sides, even if the scenario carries the golden.
	Traces *changes.Comparison
	// AfterRun is set for a check that looks at how a run ended, as an invariant does not.
	AfterRun bool
	// Explain words what went wrong, which is done only for those who ask.
	Explain func() string
}

// Message says what went wrong, or "".
func (c *Check) Message() string {
	if c.Explain == nil {
		return ""
	}
	return c.Explain()
}

// DiffersFromGolden reports whether the check failed because its trace is not the golden's.
func (c *Check) DiffersFromGolden() bool {
	return c.Status == Failed && c.Traces != nil && !trace.Equal(c.Traces.Before, c.Traces.After)
}

// A Comparison is the two sides of a golden check.
type Comparison struct {
	File     string
	Expected *trace.Trace // nil if the file is missing or unreadable
	Actual   *trace.Trace
	// OldFormat is set if the file is in an earlier version of the text form.
	OldFormat bool
}

// A Run is one run of a document.
type Run struct {
	Document  string
	Props     *value.Object
	StopAfter *int // the visits after which automation was stopped, if it was
	// DefaultAgent is empty unless the run line names one.
	DefaultAgent string
	// Outcome has a Broken failure if the document did not load.
	Outcome workflow.Outcome
	// Trace has $WORK, $TMP and $ROOT in place of absolute paths.
	Trace *trace.Trace
	// Stderr is what a program or a command has written there.
	Stderr string
	// Places has the place of each entry, and then of the end, if [Options.Locate] is set.
	Places []changes.Place
	// Misfit is set if the scenario left some of its responses unused.
	Misfit bool
}

// A Result is what running a scenario showed.
type Result struct {
	// Checks are in the order of the file, followed by script and authority.
	Checks   []Check
	Runs     []Run
	Commands Commands
	// Skipped says why checks were left out, or is empty.
	Skipped string
	// Warnings say, each with its place, where a pass may show nothing.
	Warnings []*source.Error
}

// Status returns Failed, Skipped, Reproduced or Passed: the first that applies.
func (r *Result) Status() Status {
	switch {
	case slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status.Bad() }):
		return Failed
	case r.Skipped != "":
		return Skipped
	case slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Reproduced }):
		return Reproduced
	}
	return Passed
}

// Passed reports whether every check held, or failed as it is known to.
func (r *Result) Passed() bool {
	status := r.Status()
	return status == Passed || status == Reproduced
}

// Failures returns the checks that failed or errored.
func (r *Result) Failures() []Check {
	return lists.Filter(r.Checks, func(c Check) bool { return c.Status.Bad() })
}

// Check returns the worst of the checks with a name, or nil if there is none.
func (r *Result) Check(name string) (worst *Check) {
	order := []Status{Passed, NotReached, Reproduced, Errored, Failed}
	for i := range r.Checks {
		if c := &r.Checks[i]; c.Name == name && (worst == nil || slices.Index(order, c.Status) > slices.Index(order, worst.Status)) {
			worst = c
		}
	}
	return worst
}
