package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
)

const (
	// maxResponses stops a program that asks for ever, at the same place on every machine.
	maxResponses = 1000
	// patience is how long none of a program's threads must have run before it counts
	// as stuck. No run that can go on by itself is decided so, unless it sleeps that long.
	patience = 2 * time.Second
	// idleLook is how often a program that wants nothing is looked at.
	idleLook = 200 * time.Millisecond
)

// A run is one start of a program. Only its own goroutine crosses the seam.
type run struct {
	*Program
	input   *workflow.Input
	outcome workflow.Outcome

	at         *place
	box        *confine.Box
	standIn    *modelapi.StandIn
	requests   requests
	unfinished unfinished
	paths      *strings.Replacer

	conversations map[string]*conversation
	turns         int
	streams       []*stream // standard output first
	inputEnded    bool
	exitedAt      time.Duration // in the time that it has spent
}

// perform prepares the copy, runs the program in it, and clears it away.
func (r *run) perform(ctx context.Context) *workflow.Failure {
	props, issues := r.File.Props.Complete(cmp.Or(r.input.Props, value.NewObject(0)))
	if len(issues) > 0 {
		return r.failure(workflow.Raised, "the props do not suit the program: %s", schema.Summary(issues))
	}
	if r.sources.missing != nil {
		return r.stopped(ctx, r.sources.missing)
	}
	contents, err := r.contents(ctx)
	if err != nil {
		return r.stopped(ctx, err)
	}
	at, err := newPlace(r.Name)
	if err != nil {
		return r.stopped(ctx, err)
	}
	defer at.remove()
	files := r.input.Seam.Host.Files
	given, err := at.given(ctx, files)
	if err == nil {
		err = at.write(contents, r.sources.links, given)
	}
	if err == nil {
		err = r.input.Seam.Open(ctx, r.input.Config)
	}
	if err != nil {
		return r.stopped(ctx, err)
	}
	failure := r.execute(ctx, at, props)
	if err := at.giveBack(ctx, files, given); err != nil && failure == nil {
		return r.stopped(ctx, err)
	}
	if r.box != nil && r.box.State().Cleared {
		for _, s := range at.spares {
			s.keep()
		}
	}
	return failure
}

// execute starts the program, and returns when none of its processes is left.
func (r *run) execute(ctx context.Context, at *place, props value.Value) *workflow.Failure {
	var err error
	if r.box, err = confine.Open(); err != nil {
		return r.stopped(ctx, err)
	}
	r.at = at
	r.requests.inbox, r.requests.over = r.box.Inbox, make(chan struct{})
	r.standIn, r.conversations = modelapi.New(r), map[string]*conversation{}
	r.streams = []*stream{{Output: r.box.Stdout}, {Output: r.box.Stderr}, {Output: r.box.Terminal}}
	r.paths = portablePaths(at, r.input.Seam.Host.Files, r.box.Listener.Addr().String())
	stop := r.serve()
	defer func() {
		r.box.Close() // first, so that the program never acts on the end of the run
		close(r.requests.over)
		stop()
	}()
	if err := r.start(at, props); err != nil {
		return r.stopped(ctx, err)
	}
	failure := r.follow(ctx)
	if failure == nil || failure.Cause == workflow.Raised {
		return cmp.Or(r.deniedTmp(), failure)
	}
	return failure
}

func (r *run) start(at *place, props value.Value) error {
	address := r.box.Listener.Addr().String()
	tools, err := r.newToolbox(at, address)
	if err != nil {
		return err
	}
	if script, ok := scriptOf(r.Command); ok && !exists(filepath.Join(at.work, filepath.FromSlash(script.Text))) {
		return missingProgram(Word{"./" + strings.TrimPrefix(script.Text, "./"), script.Pos}, nil)
	}
	args := lists.Map(r.Command, func(w Word) string { return fill(w.Text, props) })
	args[0] = tools.program // Python finds its packages from that
	spec := confine.Spec{
		Path: tools.program, Args: args, Dir: at.work, Env: r.environment(at, tools.path, "http://"+address, props),
		Writable: []string{at.copy, at.temp, at.home}, Tmp: at.slashTmp, Commands: tools.policy,
	}
	spec.Needed = r.neededPaths(&spec)
	return r.box.Start(spec)
}

// follow responds to the program each time that it has settled, until it ends.
func (r *run) follow(ctx context.Context) *workflow.Failure {
	watch, timer := r.box.Watch(), time.NewTimer(idleLook)
	defer timer.Stop()
	for eager := false; ; {
		select {
		case <-ctx.Done():
			return r.stopped(ctx, ctx.Err())
		case <-r.box.Changed:
			if failure := r.fault(); failure != nil {
				return failure
			}
			if !eager && r.wantsAttention() {
				eager = true
				timer.Reset(0)
			}
			continue
		case <-timer.C:
		}
		settled := watch.Settled()
		if failure := r.fault(); failure != nil {
			return failure
		}
		if settled {
			if ended, failure := r.step(ctx, watch); ended || failure != nil {
				return failure
			}
		}
		if watch.Spent > r.Timeout {
			return r.timedOut()
		}
		if eager = r.wantsAttention(); eager {
			timer.Reset(watch.Pause())
		} else {
			timer.Reset(idleLook)
		}
	}
}

func (r *run) wantsAttention() bool {
	return r.requests.waiting() || r.unfinished.any() || r.box.State().Exited || r.question() != ""
}

// step does the next thing for a program that has settled.
func (r *run) step(ctx context.Context, watch *confine.Watch) (ended bool, _ *workflow.Failure) {
	state := r.box.State()
	if r.begin(r.unfinished.take(func(c *startedCommand) bool { return !c.Piped })) {
		return false, nil
	}
	if request := r.requests.next(); request != nil {
		return false, r.respond(ctx, watch, func() error {
			if r.question() == "" {
				r.catchUp()
			}
			err := request.serve(ctx)
			if err == nil {
				r.requests.release(request)
			}
			return err
		})
	}
	if question := r.question(); question != "" && !state.Exited && r.box.Reading(0) != confine.NotReading {
		return false, r.respond(ctx, watch, func() error { return r.ask(ctx, question) })
	}
	switch stuck := watch.Idle > patience; {
	case r.unfinished.any():
		if stuck || !state.Guards.Processes {
			r.begin(r.unfinished.take(func(*startedCommand) bool { return true }))
		}
	case state.Exited:
		left := r.box.Running()
		if len(left) == 0 {
			return true, r.exited(state)
		}
		if r.exitedAt = cmp.Or(r.exitedAt, watch.Spent); watch.Spent-r.exitedAt > patience {
			return true, r.failure(workflow.OverBudget, "the program exited and left %s running, which rehearse has ended; make it wait for what it starts", words.List(lists.Unique(left), "and"))
		}
	case r.inputEnded && r.onlyReads(watch):
		return false, r.respond(ctx, watch, r.box.EndInput)
	case stuck && r.onlyReads(watch):
		r.tellWaits()
		return true, r.failure(workflow.OverBudget, "the program waits for input, but %s", r.whyNoQuestion())
	}
	return false, nil
}

// onlyReads reports whether nothing but input can wake the program before its time is up.
func (r *run) onlyReads(watch *confine.Watch) bool {
	return r.box.Reading(r.Timeout-watch.Spent+watch.Idle) == confine.OnlyReading
}

// respond gives the program one response.
func (r *run) respond(ctx context.Context, watch *confine.Watch, give func() error) *workflow.Failure {
	limit := min(cmp.Or(r.input.MaxSteps, maxResponses), maxResponses)
	if r.outcome.Steps++; r.outcome.Steps > limit {
		return r.failure(workflow.OverBudget, "the program asked for more than %d responses; look for a loop with no bound", limit)
	}
	if err := give(); err != nil {
		return r.stopped(ctx, err)
	}
	r.exitedAt = 0
	watch.Restart()
	return nil
}

// finish makes the outcome of a run that is over.
func (r *run) finish() workflow.Outcome {
	o := r.outcome
	if o.Status = statusOf(o.Failure); r.box == nil {
		return o
	}
	o.Output = r.portable(r.box.Stdout.From(0))
	stderr := r.paths.Replace(r.box.Stderr.From(0) + r.box.Terminal.From(0))
	if r.input.Stderr != nil {
		_, _ = io.WriteString(r.input.Stderr, stderr) // losing the copy is no reason to lose the result
	}
	if f := o.Failure; f != nil && (f.Halt == nil || errors.Is(f.Halt, context.DeadlineExceeded)) {
		f.Detail = endOf("its output", o.Output) + endOf("its standard error", stderr) + r.sources.withheldHint()
	}
	if state := r.box.State(); state.Started {
		o.Guards = guardsOf(state.Guards)
	}
	return o
}

func (r *run) failure(cause workflow.Cause, format string, args ...any) *workflow.Failure {
	return &workflow.Failure{Pos: r.Command[0].Pos, Message: fmt.Sprintf(format, args...), Cause: cause}
}
