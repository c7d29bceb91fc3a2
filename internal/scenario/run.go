package scenario

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/origin"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/props"
	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/vocab"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// An ending is how a run line says that its run must end.
type ending int

const (
	mustFinish ending = iota
	mustFail
	mustSuspend
	mayEndAnywhere
)

// A runLine is what a run line asks for.
type runLine struct {
	document     string
	props        *value.Object // from a file
	assignments  []string      // name=value
	ending       ending
	stopAfter    *int
	defaultAgent string
}

func (p *parser) run(l *line, s *step) {
	operands := l.want(1, max(1, len(l.operands)))
	r := &runLine{defaultAgent: l.flag("default-agent").text}
	var err error
	if r.document, err = p.project.Resolve(operands[0].text); err != nil {
		l.fail(operands[0], "%v", err)
	}
	if !slices.Contains(p.Documents, r.document) {
		p.Documents = append(p.Documents, r.document)
	}
	for _, operand := range operands[1:] {
		if strings.IndexByte(operand.text, '=') < 1 {
			l.fail(operand, "a prop is name=value, not %q; put a value with spaces in single quotes", operand.text)
		}
		r.assignments = append(r.assignments, operand.text)
	}
	if l.has("props") {
		r.props = p.propsFile(l, l.flag("props"))
	}
	if l.has("stop-after") {
		r.stopAfter = new(l.number("stop-after", 0))
	}
	switch l.exclude("suspends", "open"); {
	case l.negated && (l.has("suspends") || l.has("open")):
		l.fail(l.word, "! run demands an error, so it cannot have -suspends or -open")
	case l.negated:
		r.ending = mustFail
	case l.has("suspends"):
		r.ending = mustSuspend
	case l.has("open"):
		r.ending = mayEndAnywhere
	}
	s.check = CheckRun
	s.demands = r.ending == mustFail || r.ending == mustSuspend || r.ending == mayEndAnywhere && p.guard != nil
	s.do = func(x *execution, c *Check) { x.run(c, r) }
}

func (p *parser) propsFile(l *line, name token) *value.Object {
	clean := path.Clean(name.text)
	object, err := props.Parse(&source.File{Name: path.Join(project.SharedDir, clean), Text: p.file(l, name)})
	if located, ok := errors.AsType[*source.Error](err); ok && p.markers[clean] > 0 {
		located.Pos.File, located.Pos.Line = p.File, located.Pos.Line+p.markers[clean]
	}
	l.err = cmp.Or(l.err, err)
	return object
}

// A finishedRun is a run as the checks after it see it.
type finishedRun struct {
	Run
	pos    source.Pos
	moment vocab.Moment
	// broke is set if the run did not end as its line said that it would.
	broke                  bool
	commandOut, commandErr Capture
}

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
	for _, failure := range append(slices.Clip(o.Printed), o.Failure) {
		if failure != nil {
			text += failure.Error() + "\n"
		}
	}
	return text
}

func (x *execution) run(c *Check, line *runLine) {
	r := &finishedRun{Run: Run{Document: line.document, Props: line.props, StopAfter: line.stopAfter}, pos: c.Pos}
	r.moment.State = new(vocab.State)
	if w, err := x.load(r, line); err != nil {
		r.Outcome = workflow.Unloaded(err)
	} else {
		x.execute(w, r, providers.Config{DefaultAgent: line.defaultAgent})
	}
	r.moment.End = &r.Outcome
	x.last = r
	x.judge(c, line.ending)
	x.broke = x.broke || r.broke
	x.settleInvariants()
	x.checkAuthority()
	r.Trace = x.portable(r)
	x.result.Runs = append(x.result.Runs, r.Run)
	x.place.print(r)
	if line.ending == mayEndAnywhere {
		x.script = new(providers.Script)
	}
}

func (x *execution) load(r *finishedRun, line *runLine) (workflow.Workflow, error) {
	w, err := x.options.Language.Load(x.options.Sources, line.document)
	if err == nil && len(line.assignments) > 0 {
		r.Props, err = props.Merge(w.Props(), props.Given{Object: line.props, Words: line.assignments})
	}
	return w, err
}

func (x *execution) execute(w workflow.Workflow, r *finishedRun, config providers.Config) {
	files := x.place.files()
	if x.realCommands {
		x.script.Fallback = x.place.shell()
	}
	seam := &providers.Recorder{Host: x.script.Host(files), After: r.moment.State.Record, Entries: make([]trace.Entry, 0, 32)}
	if r.StopAfter != nil {
		seam.Host.Brake = stopAfter(*r.StopAfter)
	}
	if len(x.invariants) > 0 {
		turns := 0
		seam.Before = func(e *trace.Entry) error {
			r.moment.Next = e
			if x.watch(&r.moment, turns); e.Kind == trace.Turn {
				turns++
			}
			return nil
		}
	}
	var observer workflow.Observer = r.moment.State
	if x.options.Observer != nil {
		observer = observers{r.moment.State, x.options.Observer}
	}
	machine := w.Start(workflow.Input{
		Seam: seam, Props: r.Props, Config: config, MaxSteps: x.options.MaxSteps, Observer: observer,
		Stdout: &r.commandOut, Stderr: &r.commandErr,
	})
	r.Outcome = workflow.Finish(x.ctx, machine)
	r.moment.Next, r.moment.Entries, r.moment.Vars = nil, seam.Entries, machine.Vars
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
	state  *vocab.State
	caller workflow.Observer
}

func (o observers) Reach(point *workflow.Point) { o.caller.Reach(point) }

func (o observers) Enter(name string) {
	o.state.Enter(name)
	o.caller.Enter(name)
}

func (o observers) Return(name string, v value.Value, taint *origin.Taint) {
	o.state.Return(name, v, taint)
	o.caller.Return(name, v, taint)
}

// unscripted reports whether the script stopped the run.
func (r *finishedRun) unscripted() bool {
	f := r.Outcome.Failure
	return f != nil && f.Halt != nil && errors.Is(f.Halt, providers.ErrScript)
}

// judge gives the verdict of the run line itself.
func (x *execution) judge(c *Check, ending ending) {
	r := x.last
	failure, suspended := r.Outcome.Failure, r.Outcome.Status == trace.Suspended
	if failure == nil && len(r.Outcome.Printed) > 0 {
		failure = r.Outcome.Printed[0]
	}
	switch {
	case r.unscripted() && ending == mayEndAnywhere:
	case r.unscripted():
		x.failAlways(CheckScript, c.Pos, Failed, "%v", failure)
		if c.conclude(Failed, "the script stopped the run"); x.scenario.Known[CheckScript] != "" {
			c.Status = NotReached
		}
	case failure != nil && !suspended && (failure.Cause == workflow.Broken || failure.Cause == workflow.Halted):
		c.conclude(Errored, "%v", failure)
	case failure != nil && !suspended && failure.Cause != workflow.Raised:
		c.conclude(Failed, "%v", failure)
	case ending == mayEndAnywhere:
	case suspended && ending != mustSuspend:
		c.conclude(Failed, "the run is suspended: %v\nScript an answer, or say \"run -suspends\".", failure)
	case suspended && len(r.Outcome.Printed) > 0:
		c.conclude(Failed, "the document printed an error: %v", r.Outcome.Printed[0])
	case suspended:
	case failure == nil && ending == mustFail:
		c.conclude(Failed, "the run finished, but \"! run\" demands an error")
	case failure == nil && ending == mustSuspend:
		c.conclude(Failed, "the run finished, but -suspends demands a suspension")
	case failure == nil, ending == mustFail:
	case r.Outcome.Failure == nil:
		c.conclude(Failed, "the document printed an error: %v", failure)
	default:
		c.conclude(Failed, "%v", failure)
	}
	r.broke = c.Status != Passed
}

func (x *execution) settleInvariants() {
	// Where the script ran out, the workflow itself has not ended.
	if r := x.last; !r.unscripted() && (r.Outcome.Failure == nil || r.Outcome.Failure.Cause != workflow.Broken) {
		x.watch(&r.moment, 0)
	}
	for _, inv := range x.invariants {
		if c := &x.result.Checks[inv.index]; c.Status == NotReached && !x.last.broke {
			c.Status = Passed
		}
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

// portable returns a run's trace with nothing in it that belongs to this machine
// or to the layout of the scenario's file.
func (x *execution) portable(r *finishedRun) *trace.Trace {
	t := &trace.Trace{Entries: r.moment.Entries, Outcome: r.Outcome.Trace()}
	if r.unscripted() {
		t.Outcome.Error = "the script has no fitting response"
	}
	work, temp := x.place.dirs()
	return Portable(t, work, temp, x.scenario.project.Root)
}
