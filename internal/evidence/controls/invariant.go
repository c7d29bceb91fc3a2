package controls

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/search/explore"
)

var errUnknown = errors.New("neither proved nor broken")

// Searches lists the searches that the claims' invariants need.
func (r *Runner) Searches() ([]*invariants.Job, error) { return r.claims.Jobs() }

// Search returns what is found of a claim's invariant in the untouched documents.
func (r *Runner) Search(ctx context.Context, invariant string) (*invariants.Finding, error) {
	return r.claims.Search(ctx, invariant)
}

func (r *Runner) searcher(tree *source.Tree) *invariants.Searcher {
	return &invariants.Searcher{Project: r.suite.Project, Language: r.suite.Language, Sources: r.sources(tree)}
}

// An invariantTarget is a claim's invariant, on every path of its document.
type invariantTarget struct {
	runner *Runner
	name   string
}

func (t invariantTarget) String() string { return "the invariant " + t.name }

// search searches afresh, for this invariant alone.
func (t invariantTarget) search(ctx context.Context, tree *source.Tree) (*invariants.Finding, error) {
	shared, err := t.runner.claims.Job(t.name)
	if err != nil {
		return nil, err
	}
	job := *shared
	job.Invariants = slices.DeleteFunc(slices.Clone(job.Invariants), func(i explore.Invariant) bool { return i.Name != t.name })
	return t.runner.searcher(tree).Search(ctx, &job)
}

func (t invariantTarget) baseline(ctx context.Context, _ string) error {
	if err := t.whyNotPassed(t.runner.Search(ctx, t.name)); err != nil {
		return fmt.Errorf("%s does not pass even without the edit; see \"rehearse explore\":\n%w", t, err)
	}
	return nil
}

func (t invariantTarget) underEdit(ctx context.Context, edited *source.Tree, _ string) (Verdict, string) {
	return t.judge(t.search(ctx, edited))
}

// judge returns what a search under the edit shows.
func (t invariantTarget) judge(finding *invariants.Finding, err error) (Verdict, string) {
	if err != nil {
		return Invalid, onlyBreaks(err)
	}
	for _, outcome := range finding.Outcomes {
		if breaksDocument(outcome.Failure) {
			return Invalid, onlyBreaks(outcome.Failure)
		}
	}
	switch v := finding.Verdict(t.name); v.Status {
	case explore.Violated:
		return Caught, v.Reason
	case explore.Threw:
		return Invalid, fmt.Sprintf("%s throws under the edit, which proves nothing; make it false instead:\n%s", t, v.Reason)
	case explore.Unknown:
		return Undecided, fmt.Sprintf("under the edit %s is %v:\n%s", t, errUnknown, v.Reason)
	}
	return Survived, fmt.Sprintf("the search finds no path that breaks %s under the edit", t)
}

func (t invariantTarget) rerun(ctx context.Context) error {
	return t.whyNotPassed(t.search(ctx, t.runner.suite.Project.Tree))
}

// whyNotPassed says why a search does not pass the invariant, or returns nil.
func (t invariantTarget) whyNotPassed(finding *invariants.Finding, err error) error {
	if err != nil {
		return err
	}
	if broken := finding.Broken(); broken != nil {
		return broken
	}
	switch v := finding.Verdict(t.name); v.Status {
	case explore.Holds, explore.Bounded:
		return nil
	case explore.Unknown:
		return fmt.Errorf("it is %w: %s", errUnknown, v.Reason)
	default:
		return fmt.Errorf("%s: %s", v.Status, v.Reason)
	}
}
