package invariants

import (
	"errors"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// A Job is one search.
type Job struct {
	Document string
	// Props are those that are given. Any other may have any value.
	Props *value.Object
	// Pos is that of the first invariant that needs the job, if a claim does.
	Pos source.Pos
	// The working directory is the fixture's files, or else Dir, which is only read.
	Fixture *scenario.Scenario
	Dir     string
	// DirAsked says that the user named Dir.
	DirAsked   bool
	Invariants []explore.Invariant
}

// startsLike reports whether one search can serve two jobs.
func (j *Job) startsLike(other *Job) bool {
	sameFiles := j.Fixture == nil && other.Fixture == nil && j.Dir == other.Dir && j.DirAsked == other.DirAsked ||
		j.Fixture != nil && other.Fixture != nil && j.Fixture.File == other.Fixture.File
	return j.Document == other.Document && sameFiles && value.Equal(j.Props.Clone(), other.Props.Clone())
}

// Jobs returns the searches for the invariants of a project's claims. One that
// does not compile is left out, and is in the error.
func Jobs(p *project.Project) ([]*Job, error) { return WithClaims(p, nil) }

// WithClaims returns the search that was asked for, and then any that the claims
// on its document need because they start from other props or files.
//
// A claim has the same files wherever it is checked: the fullest fixture among
// the scenarios that run its document, or else the project's root.
func WithClaims(p *project.Project, asked *Job) (jobs []*Job, errs error) {
	if asked != nil {
		jobs = append(jobs, asked)
	}
	fixtures := sync.OnceValue(func() map[string]*scenario.Scenario { return Fixtures(p) })
	for _, invariant := range p.Invariants() {
		if asked != nil && invariant.Doc != asked.Document {
			continue
		}
		holds, err := check.Invariant(invariant.Holds.Value, invariant.Holds.Pos)
		if errs = errors.Join(errs, err); err != nil {
			continue
		}
		job := &Job{Document: invariant.Doc, Props: invariant.Props, Pos: invariant.Pos, Fixture: fixtures()[invariant.Doc], Dir: p.Root}
		if asked != nil && job.Props == nil {
			job.Props = asked.Props
		}
		if i := slices.IndexFunc(jobs, job.startsLike); i >= 0 {
			job = jobs[i]
		} else {
			jobs = append(jobs, job)
		}
		job.Invariants = append(job.Invariants, explore.Invariant{Name: invariant.Name, Check: holds})
	}
	return jobs, errs
}

// Fixtures picks for each document the scenario that runs it with the most
// files, and adds the project's files that the others use. One that does not load
// is for the tests to report.
func Fixtures(p *project.Project) map[string]*scenario.Scenario {
	fullest, running := map[string]*scenario.Scenario{}, map[string][]*scenario.Scenario{}
	names, _ := p.Scenarios()
	for _, name := range names {
		s, err := scenario.Load(p, name)
		if err != nil {
			continue
		}
		for _, document := range s.Documents {
			running[document] = append(running[document], s)
			if best := fullest[document]; len(s.Files) > 0 && (best == nil || len(s.Files) > len(best.Files)) {
				fullest[document] = s
			}
		}
	}
	for document, s := range fullest {
		fullest[document] = s.Using(running[document])
	}
	return fullest
}
