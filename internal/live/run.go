package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Run is held by its one executor, until Close.
type Run struct {
	Spec    *Spec
	store   *Store
	journal *journal.Journal
	dir     string // empty until the run is kept
}

// Create checks a spec and stores a run that has done nothing yet.
func (s *Store) Create(spec Spec) (*Run, error) {
	r, err := s.Draft(spec)
	if err != nil {
		return nil, err
	}
	if err := r.journal.Keep(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Draft is like Create, but the run is stored only if it comes to a turn, a
// question, a command or a write. A document that only renders leaves nothing.
func (s *Store) Draft(spec Spec) (*Run, error) {
	l, err := s.check(&spec)
	if err != nil {
		return nil, err
	}
	spec.Prompts = l.promptFiles(s.Language)
	if spec.Text == "" && spec.isGraph() {
		file, err := source.Read(l.project.Tree, spec.file())
		if err != nil {
			return nil, err
		}
		spec.Original = file.Text
	}
	data, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	r := &Run{Spec: &spec, store: s}
	r.journal, err = journal.New(data, r.makeFolder, s.secretFinder(l))
	return r, err
}

// check names the run, and finds what would stop it before it has cost anything.
func (s *Store) check(spec *Spec) (*loaded, error) {
	if spec.ID = cmp.Or(spec.ID, receipt.NewID()); !validID(spec.ID) {
		return nil, &acp.SetupError{Err: fmt.Errorf("%q cannot name a run; use up to 100 letters, digits, - and _", spec.ID)}
	}
	l, err := s.load(spec)
	if err != nil {
		return nil, err
	}
	prompts := slices.ContainsFunc(l.workflow.Points(), func(p workflow.Point) bool { return p.Kind == workflow.PromptPoint })
	if spec.ByHand || !prompts {
		return l, nil
	}
	p := s.provider(l)
	if _, err := s.Root.Folder(p.Owner); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Agents)) {
		if _, err := p.Agents[name].Projection(); err != nil {
			return nil, &acp.SetupError{Err: fmt.Errorf("agent %s: %w", name, err)}
		}
	}
	return l, nil
}

func (r *Run) makeFolder() (string, error) {
	runs, err := r.store.Root.Make(runsFolder)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(runs, r.Spec.ID)
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		if _, err := journal.Read(dir); !errors.Is(err, journal.ErrEmpty) {
			return "", &acp.SetupError{Err: fmt.Errorf("there is already a run %s; resume it, or choose another name", r.Spec.ID)}
		}
	} else if err != nil {
		return "", err
	}
	r.dir = dir
	return dir, nil
}

// Acquire takes a stored run. If another executor has it, the error wraps [journal.ErrLocked].
func (s *Store) Acquire(id string) (*Run, error) {
	dir, err := s.folder(id)
	if err != nil {
		return nil, err
	}
	j, err := journal.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", id, err)
	}
	spec, err := specOf(id, &j.History)
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return &Run{Spec: spec, store: s, journal: j, dir: dir}, nil
}

// Close lets another executor have the run.
func (r *Run) Close() error { return r.journal.Close() }

// State returns the run's state. While Execute runs, only Watch may call it.
func (r *Run) State() *State {
	if !r.journal.Kept() { // its folder may have been made, and taken back
		return r.store.newState(r.Spec, &r.journal.History, "")
	}
	return r.store.newState(r.Spec, &r.journal.History, r.dir)
}

// Options are for one execution. All may be left out.
type Options struct {
	// Answer is for the question at which the run is suspended.
	Answer *Answer
	// Person is asked the other questions. Without one, or if they return an
	// error, a question suspends the run.
	Person providers.Person
	// Stdout and Stderr get what commands print outside the rendered text.
	Stdout, Stderr io.Writer
	// Watch sees each new effect as it begins, marked Unanswered, and again when it has finished.
	Watch func(trace.Entry)
	// Warn is told of faults that no effect can report.
	Warn func(error)
}

// Execute goes on until the run ends or suspends, which the end of ctx also
// makes it do. It stops its agents and commands before it returns. The state is
// never nil. With an error, the run has lost nothing and can be executed again
// once the cause is put right: a [*journal.Divergence], an [*acp.SetupError], an
// [*acp.StorageError], a document that does not load, or a full disk.
func (r *Run) Execute(ctx context.Context, options Options) (*State, error) {
	if state := r.State(); state.Ended {
		if options.Answer != nil {
			state.Refused = "the run has already ended"
		}
		return state, nil
	}
	l, err := r.store.load(r.Spec)
	if err != nil {
		return r.State(), err
	}
	r.journal.FindSecrets = r.store.secretFinder(l)
	w := r.newHost(ctx, l, options)
	input := l.inputFor(w.execution)
	input.Stdout, input.Stderr = options.Stdout, options.Stderr
	input.FollowSources, input.Printing, input.Splicing = true, w.notePrinted, w.admitSplice

	machine := l.workflow.Start(input)
	outcome := machine.Run(ctx)
	w.explainJoin(outcome.Failure)
	if halt := w.execution.Halt(); halt != nil && (outcome.Failure == nil || outcome.Failure.Halt != halt) {
		outcome = workflow.Outcome{Output: outcome.Output, Failure: &workflow.Failure{Message: halt.Error(), Cause: workflow.Halted, Halt: halt}}
	}
	err = r.recordStop(ctx, endedByFault(outcome), w.execution.Finish())
	for _, fault := range append(w.provider.Close(), machine.Close()) {
		if fault != nil && options.Warn != nil {
			options.Warn(fault)
		}
	}

	state := r.State()
	if state.Ended && r.dir != "" {
		_ = os.RemoveAll(filepath.Join(r.dir, tempFolder)) // what stays is only clutter
	}
	if w.answer != nil && err == nil {
		w.refused = errors.New("the run no longer waits for it")
	}
	if w.refused != nil {
		state.Refused = w.refused.Error()
	}
	return state, err
}

func (r *Run) newHost(ctx context.Context, l *loaded, options Options) *liveHost {
	w := &liveHost{DiskFiles: providers.DiskFiles{Dir: r.Spec.WorkDir}, run: r, provider: r.store.provider(l), person: options.Person}
	w.provider.Warn = options.Warn
	w.execution = r.journal.Execute(ctx, w.host())
	stopped := r.stopped()
	w.execution.Reconsider(stopped)
	if l.project.Authority {
		w.authority = authority.New(r.Spec.WorkDir, l.project.Home)
	}
	w.execution.Admit = func(e trace.Entry) error {
		if err := w.admitUnlessFaulty(&e); err != nil || !stopped {
			return err
		}
		return w.admitUnlessStopped(e.Kind)
	}
	if options.Watch != nil {
		w.execution.Written = func(e *journal.Effect) { options.Watch(e.Entry()) }
	}
	w.setAnswer(options.Answer, r.store.pendingQuestion(r.Spec, &r.journal.History, stopped))
	return w
}

// stopped reports whether a person has stopped the run's automation.
func (r *Run) stopped() bool { return r.dir != "" && braked(r.dir) }

// recordStop records how an execution ended. short is set if it did not get to
// the end of the journal, which is then left as it is.
func (r *Run) recordStop(ctx context.Context, outcome workflow.Outcome, short error) error {
	failure := outcome.Failure
	halted := failure != nil && failure.Cause == workflow.Halted
	var broke error
	if halted && ctx.Err() == nil && failure.Halt != nil && !failure.Halt.Suspended {
		broke = located{failure}
	}
	switch {
	case short == nil:
		return cmp.Or(broke, r.journal.Stopped(stopOf(ctx, outcome)))
	case halted && ctx.Err() != nil:
		return nil
	case !halted && failure != nil:
		return errors.Join(failure, short)
	}
	return cmp.Or(broke, short)
}

func stopOf(ctx context.Context, outcome workflow.Outcome) journal.Stop {
	ended := outcome.Trace()
	stop := journal.Stop{Status: ended.Status, Final: true, Output: journal.Text(ended.Output), Result: journal.Text(ended.Result)}
	switch failure := outcome.Failure; {
	case failure == nil:
	case failure.Cause != workflow.Halted:
		stop.Reason = journal.Text(failure.Error())
	case ctx.Err() != nil:
		stop.Status, stop.Final, stop.Reason = Suspended, false, "interrupted"
	default:
		stop.Status, stop.Final, stop.Reason = Suspended, false, journal.Text(failure.Message)
	}
	return stop
}

// located is a halt, with the place in the document at which it came.
type located struct{ *workflow.Failure }

func (l located) Unwrap() error { return l.Halt.Err }
