package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/live/redact"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// ExportOptions say how to turn a run into a test.
type ExportOptions struct {
	Name string // of the scenario; by default the run's
	// Secrets names environment variables to redact, besides the project's.
	Secrets   []string
	Overwrite bool
}

// An Export is a scenario and its golden, by their absolute paths.
type Export struct {
	Scenario string `json:"scenario"`
	Golden   string `json:"golden"`
	// Leak is set if the run showed an agent where the workspace is. The scenario
	// then fails its authority check, as it should.
	Leak string `json:"leak,omitempty"`
	// Redacted names the variables and files whose text was taken out. Kept names
	// those whose text was not, since it stands in the workflow's documents.
	Redacted []string `json:"redacted"`
	Kept     []string `json:"kept,omitempty"`
	// Unpaused is set if automation was stopped in a way that a scenario cannot say.
	// The scenario takes the same steps, but its gates withhold nothing for that.
	Unpaused bool `json:"unpaused,omitempty"`
}

// Export writes a scenario and a golden into the run's project, once it has
// seen the scenario do what the run did.
func (s *Store) Export(ctx context.Context, id string, options ExportOptions) (*Export, error) {
	name := strings.TrimSuffix(cmp.Or(options.Name, "run-"+id), project.ScenarioSuffix)
	if !validID(name) {
		return nil, &acp.SetupError{Err: fmt.Errorf("%q cannot name a scenario; use up to 100 letters, digits, - and _", name)}
	}
	dir, history, spec, err := s.read(id)
	if err != nil {
		return nil, err
	}
	spec.moveTo(spec.TestRoot())
	l, err := s.load(spec)
	if err != nil {
		return nil, err
	}
	if spec.Text != "" {
		if file, err := source.Read(l.project.Tree, spec.file()); err != nil {
			return nil, fmt.Errorf("the document of run %s has no file, which a scenario needs", id)
		} else if file.Text != spec.Text {
			return nil, fmt.Errorf("%s has changed since run %s began, and a scenario runs the file; start a new run", file.Name, id)
		}
	}
	for name, text := range spec.Prompts {
		if file, err := source.Read(l.project.Tree, name); err != nil || file.Text != text {
			return nil, fmt.Errorf("%s has changed since run %s began, and a scenario reads the file; start a new run", name, id)
		}
	}
	redactor, kept, err := s.redactor(l, history, options.Secrets)
	if err != nil {
		return nil, err
	}
	recording, unpaused, err := l.record(ctx, history)
	if err == nil {
		err = l.redact(recording, redactor, filepath.Join(dir, tempFolder))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot export run %s: %s", id, redactor.Replace(err.Error()))
	}
	file, text := path.Join(l.project.Scripts, name+project.ScenarioSuffix), recording.Format()
	golden, leak, err := s.rehearse(ctx, l.project, &source.File{Name: file, Text: string(text)}, recording.Trace, unpaused)
	if err != nil {
		if names := redactor.Replaced(); len(names) > 0 {
			err = fmt.Errorf("%w\nThe cause may be that it needs the real text of %s, which is redacted", err, words.List(names, "or"))
		}
		return nil, fmt.Errorf("cannot export run %s: %s", id, redactor.Replace(err.Error()))
	}
	goldenText := []byte(golden.String())
	if max(len(text), len(goldenText)) > source.MaxSize {
		return nil, fmt.Errorf("cannot export run %s: its scenario or golden would pass the limit of %d MiB for a file; have its commands and agents print less", id, source.MaxSize>>20)
	}
	if err := l.project.NewGoldenCheck()(l.project.GoldenFile(name)); err != nil {
		return nil, err
	}
	export := &Export{Scenario: l.project.Tree.Path(file), Golden: l.project.Tree.Path(l.project.GoldenFile(name)), Leak: leak, Unpaused: unpaused}
	export.Redacted, export.Kept = redactor.Replaced(), kept
	return export, export.write(text, goldenText, options.Overwrite)
}

// record replays a history, which gives the whole trace of the run.
func (l *loaded) record(ctx context.Context, history *journal.History) (_ *scenario.Recording, unpaused bool, _ error) {
	for _, e := range history.Effects {
		if e.Result != nil && e.Result.Failure != nil && errors.Is(e.Result.Failure, providers.ErrLimit) {
			return nil, false, fmt.Errorf("%s passed %w, and a scenario cannot hold so much", e.Describe(), providers.ErrLimit)
		}
	}
	x := history.Replay(providers.Host{Agents: new(providers.Script), Files: providers.DiskFiles{Dir: l.WorkDir}})
	brake := &recordingBrake{Brake: x.Seam.Host.Brake}
	x.Seam.Host.Brake = brake
	machine := l.workflow.Start(l.inputFor(x))
	outcome := machine.Run(ctx)
	short := x.Finish()
	_ = machine.Close() // a replay holds nothing real
	t := &trace.Trace{Entries: x.Seam.Entries, Outcome: outcome.Trace()}

	if halt := x.Halt(); halt != nil {
		switch pending := history.Pending(); {
		case !halt.Suspended:
			return nil, false, halt
		case history.Stop != nil && history.Stop.Final:
			return nil, false, errors.New("it was stopped at a fault, where a scenario would go on; mend the fault and run it again")
		case pending == nil || pending.Kind != trace.Question:
			return nil, false, errors.New("it has neither ended nor come to a question; resume it first")
		}
		t.Outcome.Error = waitingForAnswer
	}
	stopAfter, exact := brake.stopAfter()
	return &scenario.Recording{
		Comment: "A live run, recorded.", Document: l.Document, Props: l.props, DefaultAgent: l.DefaultAgent, Project: l.project,
		Trace: t, Printed: len(outcome.Printed) > 0, StopAfter: stopAfter, Golden: true,
	}, !exact, cmp.Or(ctx.Err(), short)
}

// A recordingBrake remembers at which counts of visits automation was stopped, and at which it was not.
type recordingBrake struct {
	providers.Brake
	stopped, allowed []int
}

func (b *recordingBrake) Stopped(ctx context.Context, progress providers.Progress) (bool, error) {
	stopped, err := b.Brake.Stopped(ctx, progress)
	if stopped {
		b.stopped = append(b.stopped, progress.Visits)
	} else if err == nil {
		b.allowed = append(b.allowed, progress.Visits)
	}
	return stopped, err
}

// stopAfter returns the -stop-after that does what the person did, if any is needed.
// None does if they allowed automation again, or stopped it between two gates.
func (b *recordingBrake) stopAfter() (visits *int, exact bool) {
	switch {
	case b.stopped == nil:
		return nil, true
	case b.allowed != nil && slices.Max(b.allowed) >= b.stopped[0]:
		return nil, false
	}
	return &b.stopped[0], true
}

// redact takes secrets and this machine's paths out of a recording.
func (l *loaded) redact(r *scenario.Recording, redactor *redact.Redactor, temp string) error {
	paths := scenario.Renaming(temp, "$TMP")
	// The scenario's own working directory takes the place of the run's, so that a
	// leak stays one. A name such as /app is more likely to be part of other text.
	for _, dir := range []string{l.WorkDir, l.Project} {
		if strings.Count(filepath.ToSlash(dir), "/") > 1 {
			paths = append(paths, scenario.Renaming(dir, scenario.WorkDir)...)
		}
	}
	mover := strings.NewReplacer(paths...)
	r.Trace = scenario.Rewritten(scenario.Rewritten(r.Trace, redactor), mover)
	redacted, err := value.Parse(mover.Replace(redactor.Replace(value.JSON(r.Props))))
	if err != nil {
		return errors.New("a secret is among its props as something other than a string, and cannot be replaced")
	}
	r.Props, _ = redacted.(*value.Object)
	return nil
}

// rehearse runs a scenario and returns its trace, if that tells the same story as the run's.
func (s *Store) rehearse(ctx context.Context, p *project.Project, file *source.File, want *trace.Trace, unpaused bool) (golden *trace.Trace, leak string, err error) {
	parsed, err := scenario.Parse(p, file)
	if err != nil {
		return nil, "", err
	}
	result := parsed.Run(ctx, scenario.Options{Language: s.Language})
	if len(result.Runs) == 0 {
		return nil, "", cmp.Or(ctx.Err(), errors.New("its scenario runs nothing"))
	}
	run := result.Runs[0]
	if failure := run.Outcome.Failure; failure != nil && failure.Cause == workflow.Broken {
		return nil, "", fmt.Errorf("as a scenario it is broken: %w\na scenario finds components only in the folders that %s names", failure, project.FileName)
	}
	if diff := trace.Diff(portableTrace(scenario.Portable(want, "", "", p.Root), unpaused), portableTrace(run.Trace, unpaused)); diff != "" {
		return nil, "", fmt.Errorf("a scenario would not do what it did, as happens when it depends on the time, on chance or on files that its commands wrote: %s", diff)
	}
	for _, check := range result.Failures() {
		switch check.Name {
		case scenario.CheckGolden:
		case scenario.CheckAuthority:
			leak = check.Message()
		default:
			return nil, "", fmt.Errorf("its scenario fails the check %s: %s", check.Name, check.Message())
		}
	}
	return run.Trace, leak, nil
}

// portableTrace leaves out of a trace what the flags of a run, and the names of its
// temporary directories, put in. For a run whose pause is left out, so are its gates' offers.
func portableTrace(t *trace.Trace, unpaused bool) *trace.Trace {
	told := &trace.Trace{Outcome: t.Outcome}
	for _, e := range t.Entries {
		e.Options = slices.DeleteFunc(slices.Clone(e.Options), func(o trace.Option) bool {
			offer := e.Kind == trace.Question && (o.Name == "offered" || o.Name == "withheld" || o.Name == "schema")
			return unpaused && offer || o.Name == "timeout" || o.Name == "permission-mode" || o.Name == "dir"
		})
		told.Entries = append(told.Entries, e)
	}
	return told
}

func (e *Export) write(scenario, golden []byte, overwrite bool) error {
	for _, name := range []string{e.Scenario, e.Golden} {
		if _, err := os.Lstat(name); err == nil && !overwrite {
			return fmt.Errorf("%s: %w; choose another name, or overwrite it with --force", name, fs.ErrExist)
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
	}
	return atomicfile.WriteAll([]atomicfile.File{{Path: e.Scenario, Data: scenario}, {Path: e.Golden, Data: golden}}, 0o666)
}
