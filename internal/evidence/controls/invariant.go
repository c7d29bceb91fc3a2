package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/search/explore"
)

var errIncomplete = errors.New("the search is incomplete")

// A search is one of the searches that the claims need, of untouched documents.
type search struct {
	job     *invariants.Job
	once    sync.Once
	finding *invariants.Finding
	err     error
}

func (r *Runner) planSearches() ([]*search, error) {
	jobs, err := invariants.Jobs(r.suite.Project, nil)
	searches := make([]*search, len(jobs))
	for i, job := range jobs {
		searches[i] = &search{job: job}
	}
	return searches, err
}

// searchFor returns the search that decides an invariant, and that invariant.
func (r *Runner) searchFor(name string) (*search, []explore.Invariant, error) {
	searches, err := r.searches()
	for _, s := range searches {
		if i := slices.IndexFunc(s.job.Invariants, func(inv explore.Invariant) bool { return inv.Name == name }); i >= 0 {
			return s, s.job.Invariants[i : i+1], nil
		}
	}
	return nil, nil, cmp.Or(err, fmt.Errorf("there is no invariant %q", name))
}

// Searches lists the searches that the claims' invariants need.
func (r *Runner) Searches() (jobs []*invariants.Job, err error) {
	searches, err := r.searches()
	for _, s := range searches {
		jobs = append(jobs, s.job)
	}
	return jobs, err
}

// Search returns what is found of a claim's invariant in the untouched documents.
// Invariants that start alike share one search, which runs once.
func (r *Runner) Search(ctx context.Context, invariant string) (*invariants.Finding, error) {
	s, _, err := r.searchFor(invariant)
	if err != nil {
		return nil, err
	}
	s.once.Do(func() { s.finding, s.err = r.searcher(r.suite.Project.Tree).Search(ctx, s.job) })
	return s.finding, s.err
}

func (r *Runner) searcher(tree *source.Tree) *invariants.Searcher {
	return &invariants.Searcher{Project: r.suite.Project, Language: r.suite.Language, Sources: r.sources(tree)}
}

// An invariantWitness is a claim's invariant, on every path of its document.
type invariantWitness struct {
	runner *Runner
	name   string
}

func (w invariantWitness) String() string { return "the invariant " + w.name }

// search searches afresh, for this invariant alone.
func (w invariantWitness) search(ctx context.Context, tree *source.Tree) (*invariants.Finding, error) {
	s, only, err := w.runner.searchFor(w.name)
	if err != nil {
		return nil, err
	}
	job := *s.job
	job.Invariants = only
	return w.runner.searcher(tree).Search(ctx, &job)
}

func (w invariantWitness) baseline(ctx context.Context, _ string) error {
	if err := w.whyNotPassed(w.runner.Search(ctx, w.name)); err != nil {
		return fmt.Errorf("%s is not shown to hold even without the edit; see \"rehearse explore\":\n%w", w, err)
	}
	return nil
}

func (w invariantWitness) underEdit(ctx context.Context, edited *source.Tree, _ string) (Verdict, string) {
	finding, err := w.search(ctx, edited)
	if err != nil {
		return Invalid, onlyBreaks(err)
	}
	for _, outcome := range finding.Outcomes {
		if breaksDocument(outcome.Failure) {
			return Invalid, onlyBreaks(outcome.Failure)
		}
	}
	switch v := finding.Verdict(w.name); v.Status {
	case explore.Violated:
		return Caught, v.Reason
	case explore.Threw:
		return Invalid, fmt.Sprintf("%s throws under the edit, which proves nothing; make it false instead:\n%s", w, v.Reason)
	case explore.Unknown:
		return Undecided, fmt.Sprintf("under the edit the search is incomplete, and it finds no path that breaks %s", w)
	}
	return Survived, fmt.Sprintf("the search finds no path that breaks %s under the edit", w)
}

func (w invariantWitness) rerun(ctx context.Context) error {
	return w.whyNotPassed(w.search(ctx, w.runner.suite.Project.Tree))
}

// whyNotPassed says why a search does not prove the invariant, or returns nil.
func (w invariantWitness) whyNotPassed(finding *invariants.Finding, err error) error {
	if err != nil {
		return err
	}
	if broken := finding.Broken(); broken != nil {
		return broken
	}
	switch v := finding.Verdict(w.name); v.Status {
	case explore.Holds:
		return nil
	case explore.Unknown:
		return errIncomplete
	default:
		return fmt.Errorf("%s: %s", v.Status, v.Reason)
	}
}
