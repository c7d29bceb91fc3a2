package scenario

import (
	"cmp"
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/internal/workflow/props"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A finishedRun is a run as the checks after it see it.
type finishedRun struct {
	Run
	pos      source.Pos
	workflow workflow.Workflow // nil if it did not load
	moment   check.Moment
	asked    map[*check.Check][]check.Query
	// broke is set if the run did not end as its line said that it would.
	broke bool
	// stoppedEarly is set if an open run did not get to the workflow's end.
	stoppedEarly           bool
	commandOut, commandErr Capture
}

func (r *finishedRun) isProgram() bool { return workflow.FormatOf(r.Document) == workflow.Program }

// text returns what the run put on stdout or stderr.
func (r *finishedRun) text(stream string) string {
	o := &r.Outcome
	if stream == "stdout" {
		if o.HasResult {
			return r.commandOut.String() + o.Output + value.JSON(o.Result) + "\n"
		}
		return r.commandOut.String() + o.Output
	}
	text := r.commandErr.String()
	for _, failure := range o.Failures() {
		text += failure.Error() + "\n"
	}
	return text
}

func (x *execution) run(c *Check, line *runLine) {
	r := &finishedRun{Run: Run{Document: line.document, Props: line.props, StopAfter: line.stopAfter, DefaultAgent: line.defaultAgent}, pos: c.Pos}
	x.last, r.moment.State, r.asked = r, new(check.State), map[*check.Check][]check.Query{}
	if x.options.CheckNames {
		r.moment.State.Contracts = new(check.Contracts)
	}
	for _, inv := range x.invariants {
		x.refuses(&x.result.Checks[inv.index], inv.check)
	}
	if w, err := x.load(r, line); err != nil {
		r.Outcome = workflow.Unloaded(err)
	} else {
		r.workflow = w
		x.execute(w, r, line)
	}
	r.moment.End = &r.Outcome
	x.checkEnding(c, line.ending)
	x.broke = x.broke || r.broke
	x.finishInvariants()
	x.checkAuthority()
	r.Trace, r.Stderr = x.portable(r), r.commandErr.String()
	r.Outcome.Vars = nil // it holds the whole machine, and only the checks ask for it
	x.result.Runs = append(x.result.Runs, r.Run)
	x.place.print(r)
	if line.ending == mayEndAnywhere {
		if !r.broke && r.stalled() && x.script.Unused() != nil {
			x.warn(c, "the open run stopped before it used any response, so its checks saw only the start")
		}
		x.script, x.opened = new(providers.Script), true
		r.stoppedEarly = r.Outcome.Failure != nil && !r.broke
	} else {
		x.demanded = x.demanded || x.cued // an open run may miss a -when
	}
	x.cued = false
}

// workflow loads a document once, however many lines run it.
func (x *execution) workflow(document string) (w workflow.Workflow, err error) {
	if w = x.loaded[document]; w == nil {
		w, err = x.options.Language.Load(x.options.Sources, document)
		x.loaded[document] = w
	}
	return w, err
}

func (x *execution) needsFolder(document string) bool {
	w, err := x.workflow(document)
	return err == nil && w.Needs().Folder
}

func (x *execution) load(r *finishedRun, line *runLine) (workflow.Workflow, error) {
	w, err := x.workflow(line.document)
	if err == nil && len(line.assignments) > 0 {
		r.Props, err = props.Merge(w.Props(), props.Given{Object: line.props, Words: line.assignments})
	}
	return w, err
}

func (x *execution) execute(w workflow.Workflow, r *finishedRun, line *runLine) {
	files := x.place.files()
	if x.realCommands {
		work, temp := x.place.dirs()
		x.script.Fallback = x.result.Commands.Guard(x.place.shell(), work, temp)
	}
	host, end := x.host(r, line.ending, files)
	defer end()
	if !r.isProgram() {
		host.Agents = textOnly{host.Agents}
	}
	seam := &providers.Recorder{Host: host, After: r.moment.State.Record, Entries: make([]trace.Entry, 0, cmp.Or(line.entries.Load(), 32))}
	if r.StopAfter != nil {
		seam.Host.Brake = stopAfter(*r.StopAfter)
	}
	if len(x.invariants) > 0 {
		turns := 0
		seam.Before = func(e *trace.Entry) error {
			r.moment.Next = e
			if x.checkInvariants(&r.moment, turns); e.Kind == trace.Turn {
				turns++
			}
			return nil
		}
	}
	var observer workflow.Observer = r.moment.State
	if x.options.Observer != nil {
		observer = observers{r.moment.State, x.options.Observer}
	}
	var places *locator
	if x.options.Locate {
		places = &locator{Observer: observer, seam: seam}
		observer = places
	}
	r.Outcome = w.Run(x.ctx, workflow.Input{
		Seam: seam, Props: r.Props, Config: providers.Config{DefaultAgent: line.defaultAgent}, MaxSteps: x.options.MaxSteps, Observer: observer,
		Stdout: &r.commandOut, Stderr: &r.commandErr,
		FollowSources: x.realCommands || slices.ContainsFunc(x.invariants, func(inv invariant) bool { return inv.check.ReadsWording() }),
	})
	if places != nil {
		r.Places = places.finish()
	}
	line.entries.CompareAndSwap(0, int64(len(seam.Entries)))
	r.moment.State.Finish(seam.Entries)
	r.moment.Next, r.moment.Entries, r.moment.Vars = nil, seam.Entries, r.Outcome.Vars
	r.moment.File = func(path string) (string, bool) {
		text, err := files.Read(x.ctx, providers.File{Path: path})
		return text, err == nil
	}
}

// stopAfter is a person who stops a graph's automation after so many visits.
type stopAfter int

func (n stopAfter) Stopped(_ context.Context, progress providers.Progress) (bool, error) {
	return progress.Visits >= int(n), nil
}

// observers tells the vocabulary, and the caller, of a run's progress.
type observers struct {
	*check.State
	caller workflow.Observer
}

func (o observers) Reach(point *workflow.Point) { o.caller.Reach(point) }

func (o observers) Enter(name string) {
	o.State.Enter(name)
	o.caller.Enter(name)
}

func (o observers) Return(name string, v sym.Value) {
	o.State.Return(name, v)
	o.caller.Return(name, v)
}

// portable returns a run's trace with nothing in it that belongs to this machine
// or to the layout of the scenario's file.
func (x *execution) portable(r *finishedRun) *trace.Trace {
	t := &trace.Trace{Entries: r.moment.Entries, Outcome: r.Outcome.Trace()}
	if r.unscripted() {
		t.Outcome.Error = changes.Unscripted
	}
	work, temp := x.place.dirs()
	return Portable(t, work, temp, x.scenario.project.Home)
}
