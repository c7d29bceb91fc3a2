// Package invariants searches a project's workflows: it decides what each search
// starts from, and turns what it finds into scenarios.
package invariants

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
)

// A Job is one search.
type Job struct {
	Document string
	// Props may leave out required ones, for which values are then invented.
	Props *value.Object
	// The working directory is either a scenario's files, or a folder that is only read.
	Fixture    *scenario.Scenario
	Dir        string
	Invariants []explore.Invariant
}

// sharing reports whether two jobs start from the same state, so that one search
// can serve both.
func (j *Job) sharing(other *Job) bool {
	return j.Document == other.Document && j.Dir == other.Dir && (j.Dir != "" || j.Fixture.File == other.Fixture.File) &&
		value.Equal(j.Props.Clone(), other.Props.Clone())
}

// Jobs returns the searches for the invariants of a project's claims, those that
// keep accepts if it is set. A claim must mean the same wherever it is checked,
// so its working directory is the fullest fixture among the scenarios that run
// its document, or else the project's root.
func Jobs(p *project.Project, keep func(project.Invariant) bool) ([]*Job, error) {
	var jobs []*Job
	var fixtures map[string]*scenario.Scenario
	for _, claim := range p.Claims {
		for _, invariant := range claim.Invariants {
			if keep != nil && !keep(invariant) {
				continue
			}
			check, err := check.Invariant(invariant.Holds.Value, invariant.Holds.Pos)
			if err != nil {
				return nil, err
			}
			if fixtures == nil {
				fixtures = Fixtures(p)
			}
			job := &Job{Document: invariant.Doc, Props: invariant.Props, Fixture: fixtures[invariant.Doc]}
			if job.Fixture == nil {
				job.Dir = p.Root
			}
			job.Invariants = []explore.Invariant{{Name: invariant.Name, Check: check}}
			jobs = Add(jobs, job)
		}
	}
	return jobs, nil
}

// Add appends a job, or hands its invariants to one that starts alike.
func Add(jobs []*Job, job *Job) []*Job {
	if i := slices.IndexFunc(jobs, job.sharing); i >= 0 {
		jobs[i].Invariants = append(jobs[i].Invariants, job.Invariants...)
		return jobs
	}
	return append(jobs, job)
}

// Fixtures picks for each document the scenario that runs it with the most
// files. One that does not load is for the tests to report.
func Fixtures(p *project.Project) map[string]*scenario.Scenario {
	fullest := map[string]*scenario.Scenario{}
	names, _ := p.Scenarios()
	for _, name := range names {
		s, err := scenario.Load(p, name)
		if err != nil {
			continue
		}
		for _, document := range s.Documents {
			if best := fullest[document]; len(s.Files) > 0 && (best == nil || len(s.Files) > len(best.Files)) {
				fullest[document] = s
			}
		}
	}
	return fullest
}

// A Searcher runs jobs. It is safe for concurrent use.
type Searcher struct {
	Project  *project.Project
	Language workflow.Language
	// Sources stands in for the project's, if its FS is set.
	Sources workflow.Sources
	// Options are completed from the project and the job.
	Options explore.Options
}

// A Finding is what the search for one job found.
type Finding struct {
	*explore.Result
	Job *Job
	// Props are those that were used, and Invented names the made-up ones.
	Props    *value.Object
	Invented []string
	// Scenarios holds the counterexample of each verdict that has one, by name.
	// Each has been run, and fails.
	Scenarios map[string][]byte
}

// Search runs one job.
func (s *Searcher) Search(ctx context.Context, job *Job) (*Finding, error) {
	sources := s.Sources
	if sources.FS == nil {
		sources = s.Project.Sources()
	}
	w, err := s.Language.Load(sources, job.Document)
	if err != nil {
		return nil, err
	}
	f := &Finding{Job: job, Scenarios: map[string][]byte{}}
	f.Props, f.Invented = explore.InventProps(w.Props(), job.Props)
	subject := explore.Subject{Workflow: w, Props: f.Props, Files: providers.NewMemoryFiles(scenario.WorkDir, providers.DiskFiles{Dir: job.Dir})}
	if job.Fixture != nil {
		if subject.Files, err = Files(ctx, job.Fixture.Files); err != nil {
			return nil, err
		}
	}
	options := s.Options
	options.Invariants, options.Replies = job.Invariants, Replies(s.Project)
	if s.Project.Authority {
		options.Authority = authority.New(scenario.WorkDir, s.Project.Home)
	}
	if f.Result, err = explore.Search(ctx, subject, options); err != nil {
		return nil, err
	}
	for _, verdict := range f.Verdicts {
		if verdict.Counterexample != nil {
			if f.Scenarios[verdict.Name], err = s.counterexample(ctx, f, verdict); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

// Verdict returns the verdict on the invariant with a name, or nil.
func (f *Finding) Verdict(name string) *explore.Verdict {
	if i := slices.IndexFunc(f.Verdicts, func(v explore.Verdict) bool { return v.Name == name }); i >= 0 {
		return &f.Verdicts[i]
	}
	return nil
}

// Files returns a working directory like that of a scenario with these files.
func Files(ctx context.Context, texts map[string]string) (*providers.MemoryFiles, error) {
	fixture := providers.NewMemoryFiles(scenario.WorkDir, nil)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := fixture.Write(ctx, providers.File{Path: name}, texts[name]); err != nil {
			return nil, err
		}
	}
	// As a base, the fixture stays out of every state's key.
	return providers.NewMemoryFiles(scenario.WorkDir, fixture), nil
}

// Replies returns the classes that a project adds by hand.
func Replies(p *project.Project) (extras []sample.Extra) {
	for _, replies := range p.Replies {
		extras = append(extras, sample.Extra{Conversation: replies.Conversation, Texts: replies.Texts})
	}
	return extras
}

// counterexample writes a verdict's run as a scenario, and sees that it fails.
func (s *Searcher) counterexample(ctx context.Context, f *Finding, v explore.Verdict) ([]byte, error) {
	recording := Record(v.Counterexample, f.Job.Document, f.Props)
	recording.Open = true
	recording.Comment = "The shortest run that breaks the authority rule. It fails until the workflow is fixed."
	check := scenario.CheckAuthority
	if v.Check != nil {
		check = v.Name
		recording.Comment = "The shortest run that breaks this invariant. It fails until the workflow is fixed."
		recording.Invariants = []scenario.Expression{{Name: v.Name, Source: v.Check.String()}}
	}
	text := recording.Format()
	parsed, err := scenario.Parse(s.Project, &source.File{Name: "counterexample" + project.ScenarioSuffix, Text: string(text)})
	if err != nil {
		return nil, fmt.Errorf("the counterexample to %s cannot be written as a scenario: %w", v.Name, err)
	}
	result := parsed.Run(ctx, scenario.Options{Language: s.Language, Sources: s.Sources})
	if c := result.Check(check); ctx.Err() == nil && (c == nil || !c.Status.Bad()) {
		return nil, fmt.Errorf("the counterexample to %s does not fail as a scenario:\n%s", v.Name, text)
	}
	return text, context.Cause(ctx)
}

// Record returns a run of the search as the makings of a scenario.
func Record(run *explore.Run, document string, props *value.Object) *scenario.Recording {
	return &scenario.Recording{Document: document, Props: props, Trace: run.Trace(), Printed: len(run.Outcome.Printed) > 0}
}
