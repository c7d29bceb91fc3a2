// Package invariants searches a project's workflows: it decides what each search
// starts from, and turns what it finds into scenarios.
package invariants

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/rerun"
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

	files map[string]string // of the working directory, unless it was read on demand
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
	search := explore.Search
	_, reruns := w.(workflow.Rerunnable)
	if reruns {
		search = rerun.Search
	}
	if job.Fixture != nil {
		f.files = job.Fixture.In(sources.FS).Files
	} else if reruns && job.DirAsked {
		f.files, err = readAll(ctx, files)
	}
	if err == nil && (job.Fixture != nil || reruns) { // a program has its sources, and is given no other file unasked
		subject.Files, err = Files(ctx, f.files)
	}
	if err != nil {
		return nil, err
	}
	options := s.Options
	options.Invariants, options.Replies = job.Invariants, Replies(s.Project)
	if s.Project.Authority {
		options.Authority = authority.New(scenario.WorkDir, s.Project.Home)
	}
	if f.Result, err = search(ctx, subject, options); err != nil {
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
	if !f.Listed && (f.Reruns == nil || len(f.files) == 0) {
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

// readAll returns the text of each file of a working directory.
func readAll(ctx context.Context, files providers.Files) (map[string]string, error) {
	const most = 1000
	names, err := files.Glob(ctx, providers.Glob{Match: func(string) bool { return true }, Enter: func(dir string) bool { return path.Base(dir) != ".git" }})
	if len(names) > most {
		return nil, fmt.Errorf("%s has more than %d files, and each run of a program gets a copy of all; name a smaller folder", files.Root(), most)
	}
	texts := map[string]string{}
	for _, name := range names {
		if err == nil {
			texts[name], err = files.Read(ctx, providers.File{Path: name})
		}
	}
	return texts, err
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
