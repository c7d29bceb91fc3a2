// Package explore searches every path of a workflow.
//
// The search runs the real engine on unknown responses, behind a seam that halts
// at each turn, question and command. It takes every way that the run's decisions
// can go, and merges the runs that reach the same state, so that millions of paths
// take thousands of states. That proves what no path can break. A path that may
// break something is only a suspect, until an ordinary run on real responses does.
package explore

import (
	"context"
	"errors"
	"math/big"
	"time"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Subject is a workflow, and what its runs start from.
type Subject struct {
	Workflow workflow.Workflow
	// Props are those that are given. Any other is unknown.
	Props *value.Object
	// Files is the working directory. The search changes only copies of it.
	Files *providers.MemoryFiles
	// StopAfter, if set, stops a step graph's automation after so many visits.
	StopAfter *int
	// DefaultAgent, if set, takes the turns that name no agent.
	DefaultAgent string
}

// ErrNotForkable is the error for a workflow that cannot be searched.
var ErrNotForkable = errors.New("this kind of workflow cannot be searched; check it with scenarios")

func forkable(w workflow.Workflow) bool {
	_, ok := w.(workflow.Forkable)
	return ok
}

// start prepares a run of a subject that is known to be forkable.
func (s Subject) start(input workflow.Input) workflow.Machine {
	return s.Workflow.(workflow.Forkable).Start(input)
}

func (s Subject) config() providers.Config { return providers.Config{DefaultAgent: s.DefaultAgent} }

// Options tune a search. The zero value tries all classes within the default budget.
type Options struct {
	Classes    sample.Level
	Replies    []sample.Extra
	Invariants []Invariant
	// Authority, if set, is checked as the invariant named [Authority].
	Authority *authority.Guard
	// NoMerge follows every path to its end. It exists to check merging.
	NoMerge bool
	// Tour makes the result hold paths that between them reach every point.
	Tour bool
	// Examples is how many outcomes, the commonest first, get an example. So does
	// then the commonest one that is done.
	Examples int
	Budget   Budget
	// Progress, if set, is called now and then with the number of states or runs so far,
	// and an estimate of how many there will be, or zero.
	Progress func(done, total int)
	// Shard is the share that is made of a search by reruns.
	Shard shard.Shard
	// ProofOnly makes no ordinary run, so what is not proved stays open. It exists to
	// check many proofs quickly.
	ProofOnly bool
	// Tamper is as in [sym.Path].
	Tamper func(*sym.Op) *sym.Op
}

// A Budget bounds a search, which is incomplete once it runs out.
type Budget struct {
	// Transitions bounds the responses tried, and with them the memory used, alike
	// on every machine. Zero means [DefaultTransitions].
	Transitions int
	// Runs bounds a search by reruns instead. Zero means [DefaultRuns].
	Runs int
	// Horizon, if positive, leaves out the paths that need more responses than that.
	Horizon int
	// Time is not bounded if it is zero.
	Time time.Duration
}

// within returns a context that ends when a time is up, unless that is zero.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, errOutOfTime)
}

// DefaultTransitions keeps a search under about 200 MB.
const DefaultTransitions = 1_000_000

// DefaultRuns is about an hour of a program that takes a second, on three cores.
const DefaultRuns = 10_000

// Authority names the invariant that is always on.
const Authority = "authority"

// An Invariant must hold before every effect and at the end, on every path.
type Invariant struct {
	Name  string
	Check *check.Check
}

// A Result is what a search found.
type Result struct {
	// Gaps says where and why the search is incomplete, if it is. The counts then
	// cover only what was tried.
	Gaps []sym.Gap
	// Props are those that had a value throughout. Pinned names the ones among them
	// that the search had to choose, and UnknownProps those that could be anything.
	Props                *value.Object
	Pinned, UnknownProps []string
	// Assumptions says what every verdict takes for granted.
	Assumptions []string
	Paths       *big.Int
	// UpperBound says that Paths may count some that no run takes.
	UpperBound bool
	States     int
	// FewestTurns and MostTurns bound what a run can cost.
	FewestTurns, MostTurns int
	Outcomes               []Outcome // the commonest first
	// Verdicts has one for each invariant, in order, and then one for authority.
	Verdicts []Verdict
	// Untaken lists the branches and loop exits that no path takes.
	Untaken []workflow.Point
	// Unreached lists the other points, such as steps, that no path comes to.
	Unreached []workflow.Point
	// Reached lists the points that some path passes.
	Reached []workflow.Point
	// Read lists the files of the working directory that some path reads.
	Read []string
	// Listed says that some path looks at which files there are.
	Listed bool
	// Tour holds the paths that [Options.Tour] asks for.
	Tour []*Path
	// Reruns is set for a workflow that was searched by running it again and again.
	// Paths then counts runs and States requests, and there are no points.
	Reruns *Reruns
}

// Reruns says what a search by reruns has covered.
type Reruns struct {
	Bound workflow.Bound `json:"bound"`
	Shard shard.Shard    `json:"shard,omitzero"`
	// Runs counts the distinct runs, and Stopped those among them that were ended at
	// the bound. Starts also counts those that checked, shrank or replayed another.
	Runs    int `json:"runs"`
	Stopped int `json:"stopped"`
	Starts  int `json:"starts"`
	// Finished says that every run of the bound and the shard was made.
	Finished bool `json:"finished"`
	// UncalledTools were on offer, and UnrunCommands are listed, but no run has one.
	UncalledTools []string `json:"uncalled_tools,omitempty"`
	UnrunCommands []string `json:"unrun_commands,omitempty"`
	// Guards are those of the first run.
	Guards []workflow.Guard `json:"-"`
	// Behaviours has, if a tour was asked for, the first run for each distinct sequence of
	// agents, questions and commands and each way of ending, the fewest changes first.
	// That includes the runs which something other than the workflow ended.
	Behaviours []*Run `json:"-"`
}

// Complete reports whether every path was searched.
func (r *Result) Complete() bool { return len(r.Gaps) == 0 && (r.Reruns == nil || r.Reruns.Finished) }

// Broken returns a failure that shows the workflow itself to be unfit to run:
// a broken document on some path, or an error before any response is needed.
func (r *Result) Broken() *workflow.Failure {
	for _, o := range r.Outcomes {
		if o.Status == trace.Failed && (o.Failure.Cause == workflow.Broken || r.States == 0 && o.Failure.Cause != workflow.OverBudget) {
			return o.Failure
		}
	}
	return nil
}

// An Outcome is one way in which runs end. Runs that differ only in the free text
// that they pass along end alike.
type Outcome struct {
	Status trace.Status
	// Summary is the result, the output or the error, less that free text.
	Summary string
	Failure *workflow.Failure // of one such run, unless it is done
	Paths   *big.Int
	// Example is a shortest one, if it was asked for and a real run was found.
	Example *Path

	node *node
}

// A Status says what became of an invariant.
type Status string

// The statuses of an invariant. Only Holds is a proof.
const (
	Holds    Status = "holds"
	Bounded  Status = "bounded" // no run within a bound breaks it
	Violated Status = "violated"
	Threw    Status = "error"
	Vacuous  Status = "vacuous"
	Unknown  Status = "unknown" // it is neither proved, nor broken by a run that was found
)

// A Verdict is what became of one invariant.
type Verdict struct {
	Name   string
	Check  *check.Check // nil for authority
	Status Status
	Reason string // why it is vacuous, what it threw, the values that break it, or why it is unknown
	// LeftToLiveRuns marks an authority rule that is unknown only because a command
	// may print the path. That fails nothing, since a live run checks each prompt.
	LeftToLiveRuns bool
	// Counterexample is the shortest run that breaks the invariant or makes it
	// throw. It has been replayed, as an ordinary run.
	Counterexample *Run
}

// Search follows every path of a workflow. An error means that the context ended.
func Search(ctx context.Context, subject Subject, options Options) (*Result, error) {
	if !forkable(subject.Workflow) {
		return nil, ErrNotForkable
	}
	s := newSearch(options, subject)
	hunting, cancel, err := s.walk(ctx)
	defer cancel()
	if err != nil {
		return nil, err
	}
	return s.atlas().result(hunting), context.Cause(ctx)
}
