package explore

import (
	"context"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A runner is the surroundings of every run of one version of the workflow.
// Forks share their input, so the runner is pointed at each state in turn.
type runner struct {
	search  *search
	version int
	subject Subject
	host    *host
	seam    *providers.Recorder

	state   *state
	step    *step
	resumed bool // the next effect is the one at which the run had halted

	// What the run has done in this step.
	requests []sym.Value // the texts that it has given out, which entries lack
	at       source.Pos  // of its latest effect
	outcome  workflow.Outcome
	halted   bool
}

func newRunner(s *search, version int, subject Subject) *runner {
	r := &runner{search: s, version: version, subject: subject, host: newHost(subject)}
	if r.seam = r.host.seam(); version == 0 {
		r.seam.Before, r.seam.After = r.before, r.after
	}
	return r
}

func (r *runner) start() workflow.Machine {
	failuresOnly := !r.search.comparing() && !r.search.watcher.uses("output", "error")
	return r.subject.start(workflow.Input{
		Seam: r.seam, Config: r.subject.config(), Observer: r, World: world{r}, Path: r.search.path, Liveness: r, FollowSources: true,
		FailuresOnly: failuresOnly, SketchOutput: failuresOnly && !r.search.watcher.uses("returned"),
	})
}

func (r *runner) run() *run { return &r.state.runs[r.version] }

// resume runs the state's machine until it needs a response other than the step's.
func (r *runner) resume(ctx context.Context, st *state, step *step, responding bool) {
	r.state, r.step, r.resumed, r.requests = st, step, responding, r.requests[:0]
	run := r.run()
	r.host.Files, r.seam.Entries = &run.disk, r.seam.Entries[:0]
	r.outcome = run.machine.Run(ctx)
	r.search.steps += r.outcome.Steps - run.steps
	run.steps = r.outcome.Steps
	r.halted = r.outcome.Failure != nil && r.outcome.Failure.Halt == r.host.pause
}

// said returns every text that the run has given out in this step.
func (r *runner) said() []sym.Value {
	if r.halted {
		return r.requests
	}
	end := r.outcome.Ending()
	return append(r.requests, end.Output, end.Result, end.Error)
}

func (r *runner) before(e *trace.Entry) error {
	if !r.resumed {
		r.search.watcher.before(e)
	}
	return nil
}

func (r *runner) after(e *trace.Entry) {
	if e.Kind == trace.Read && e.Failure == "" && e.Option("dir") == "" {
		r.search.read[e.Subject] = true
	}
	r.search.listed = r.search.listed || e.Kind == trace.Glob || e.Kind == trace.Read
	if r.resumed {
		r.search.watcher.hear(e, &r.step.response)
	} else {
		r.search.watcher.guard(e, sym.Of(""), r.at)
	}
}

// Reach implements [workflow.Observer].
func (r *runner) Reach(point *workflow.Point) {
	if r.version != 0 || r.search.path.Stopped() != nil {
		return
	}
	id, ok := r.search.reached[point]
	if !ok {
		id = len(r.search.reached)
		r.search.reached[point] = id
	}
	if r.search.marksAllPoints || r.search.options.Tour && point.Kind != workflow.NodePoint {
		r.step.points = r.step.points.with(id)
	}
}

// Enter implements [workflow.Observer].
func (r *runner) Enter(name string) { r.search.watcher.enter(name) }

// Return implements [workflow.Observer].
func (r *runner) Return(name string, v sym.Value) { r.search.watcher.returned(name, v) }

// Prompting implements [workflow.Observer].
func (r *runner) Prompting(text sym.Value) { r.state.past.Prompting(text) }

// Extracted implements [workflow.Observer].
func (r *runner) Extracted(part sym.Value) { r.state.past.Extracted(part) }

// Parsed implements [workflow.Observer].
func (r *runner) Parsed(text sym.Value, contract *schema.Schema) { r.state.past.Parsed(text, contract) }

// Open implements [workflow.Liveness].
func (r *runner) Open(scope int) { r.step.opened = r.step.opened.with(r.scope(scope)) }

// Read implements [workflow.Liveness].
func (r *runner) Read(scope int, name string, path []string) {
	if r.step.opened.has(r.scope(scope)) {
		return
	}
	memo := r.search.memo
	if v := memo.variable(variableName{scope: r.scope(scope), name: name}); !r.step.written.has(v.id) {
		r.step.reads = r.step.reads.with(memo.slot(v, path))
	}
}

// Write implements [workflow.Liveness].
func (r *runner) Write(scope int, name string) {
	if !r.step.opened.has(r.scope(scope)) {
		r.step.written = r.step.written.with(r.search.memo.variable(variableName{scope: r.scope(scope), name: name}).id)
	}
}

// scope numbers the scopes of both versions in one sequence.
func (r *runner) scope(n int) int { return 2*n + r.version }
