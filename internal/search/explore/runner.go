package explore

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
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
	tracker *origin.Tracker

	state    *state
	step     *step
	resumed  bool          // the next effect is the one at which the run had halted
	request  *origin.Taint // of the effect at which it has halted now
	computed []computation // in this step, if two versions are compared
}

// A computation is one that stand-ins for replies may not put to the test.
type computation struct {
	recipe string
	taint  *origin.Taint
	pos    source.Pos
}

// steerUnshared has every value tried, or else a gap reported, for what this version has
// computed and the other has not. That both agree on stand-ins would prove nothing.
func (r *runner) steerUnshared(other *runner) {
	for _, c := range r.computed {
		if !slices.ContainsFunc(other.computed, func(o computation) bool { return o.recipe == c.recipe }) {
			r.tracker.Steer(c.taint, c.pos)
		}
	}
}

func newRunner(s *search, version int, subject Subject, compared bool) *runner {
	r := &runner{search: s, version: version, subject: subject, host: newHost(subject)}
	r.seam = r.host.seam()
	r.tracker = &origin.Tracker{Facts: s.catalog.Learner(false)}
	if compared {
		r.tracker.Computes = func(recipe string, taint *origin.Taint, pos source.Pos) {
			r.computed = append(r.computed, computation{recipe, taint, pos})
		}
	}
	if version == 0 {
		r.seam.Before, r.seam.After = r.before, r.after
	}
	return r
}

func (r *runner) start() workflow.Machine {
	return r.subject.start(workflow.Input{
		Seam: r.seam, Props: r.subject.Props, Config: r.subject.config(), Observer: r, Tracker: r.tracker, Liveness: r,
		FailuresOnly: len(r.search.runners) == 1 && !r.search.watcher.readsOutput(),
	})
}

// resume runs the state's machine with one response, or none at the start.
func (r *runner) resume(ctx context.Context, st *state, step *step, response *sample.Class) (outcome workflow.Outcome, halted bool) {
	run := &st.runs[r.version]
	r.state, r.step, r.resumed, r.computed = st, step, response != nil, r.computed[:0]
	r.host.MemoryFiles, r.host.responses, r.seam.Entries = run.files, nil, r.seam.Entries[:0]
	if response != nil {
		r.host.responses = append(r.host.responses, *response)
	}
	outcome = run.machine.Run(ctx)
	r.search.steps += outcome.Steps - run.steps
	run.steps = outcome.Steps
	if halted = outcome.Failure != nil && outcome.Failure.Halt == r.host.pause; halted {
		st.sites[r.version], r.request = run.machine.Waiting()
	}
	return outcome, halted
}

func (r *runner) before(e *trace.Entry) error {
	if !r.resumed && e.Kind != trace.Turn { // a turn halts, and is judged then
		r.search.watcher.checkInvariants(e, nil)
	}
	return nil
}

func (r *runner) after(e *trace.Entry) {
	if e.Kind == trace.Read && e.Failure == "" && e.Option("dir") == "" {
		r.search.read[e.Subject] = true
	}
	if r.resumed {
		r.resumed = false
		r.search.watcher.hear(e)
	} else {
		r.search.watcher.guard(e)
	}
}

// Reach implements [workflow.Observer].
func (r *runner) Reach(point *workflow.Point) {
	if r.version != 0 {
		return
	}
	id, ok := r.search.reached[point]
	if !ok {
		id = len(r.search.reached)
		r.search.reached[point] = id
	}
	if r.search.options.Tour && point.Kind != workflow.NodePoint {
		r.step.points = r.step.points.with(id)
	}
}

// Enter implements [workflow.Observer].
func (r *runner) Enter(name string) { r.search.watcher.enter(name) }

// Return implements [workflow.Observer].
func (r *runner) Return(name string, v value.Value, taint *origin.Taint) {
	r.search.watcher.returned(name, v, taint)
}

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
