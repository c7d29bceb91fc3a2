// Package invariants searches a project's workflows: it decides what each search
// starts from, and turns what it finds into scenarios.
package invariants

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/internal/workflow/props"
	"github.com/rehearse/rehearse/providers"
)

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
	// Placeholders lists the private files that the search read as placeholders.
	Placeholders []string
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
	if prose, ok := w.(workflow.Prose); ok && prose.OnlyProse() {
		return nil, source.Errorf(job.Pos, "%s has nothing to search: it holds no tag and no block that runs; \"rehearse lint\" finds tags that are read as text", job.Document)
	}
	f := &Finding{Job: job, Scenarios: map[string][]byte{}}
	examples, _ := explore.InventProps(w.Props(), job.Props)
	if _, err := props.Build(w.Props(), props.Given{Object: examples}); err != nil {
		return nil, source.Errorf(job.Pos, "%s cannot be searched: %v", job.Document, err)
	}
	files := private.NewFiles(s.Project, job.Dir)
	subject := explore.Subject{Workflow: w, Props: job.Props, Files: providers.NewMemoryFiles(scenario.WorkDir, files)}
	if job.Fixture != nil {
		if subject.Files, err = Files(ctx, job.Fixture.In(sources.FS).Files); err != nil {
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
	f.noteFiles()
	f.Placeholders = files.Placeholders()
	for _, verdict := range f.Verdicts {
		if verdict.Counterexample != nil {
			if f.Scenarios[verdict.Name], err = s.counterexample(ctx, f, verdict); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

// noteFiles adds the files that the search has read to its assumptions.
func (f *Finding) noteFiles() {
	if !f.Listed {
		return
	}
	where := "as they are now"
	if f.Job.Fixture != nil {
		where = "those of the scenario " + f.Job.Fixture.Name
	}
	if len(f.Read) > 0 {
		where += " (read: " + strings.Join(f.Read, ", ") + ")"
	}
	f.Assumptions = append(f.Assumptions, "the files are "+where)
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
func Replies(p *project.Project) []sample.Extra {
	return lists.Map(p.Replies, func(r project.Replies) sample.Extra {
		return sample.Extra{Conversation: r.Conversation, Texts: r.Texts}
	})
}
