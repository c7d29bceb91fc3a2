package invariants

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/search/explore"
)

// Claims runs the searches that a project's claims need, each when it is first
// asked for. It is safe for concurrent use.
type Claims struct {
	// Jobs returns what the function [Jobs] does.
	Jobs     func() ([]*Job, error)
	searcher *Searcher
	searches sync.Map // *Job to the function that gives its finding
}

// NewClaims returns the searches of a searcher's project.
func NewClaims(searcher *Searcher) *Claims {
	return &Claims{searcher: searcher, Jobs: sync.OnceValues(func() ([]*Job, error) { return Jobs(searcher.Project) })}
}

// Job returns the search that decides an invariant.
func (c *Claims) Job(invariant string) (*Job, error) {
	jobs, err := c.Jobs()
	for _, job := range jobs {
		if slices.ContainsFunc(job.Invariants, func(i explore.Invariant) bool { return i.Name == invariant }) {
			return job, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("there is no invariant %q", invariant))
}

// Search returns what is found of an invariant. Those that start alike share
// one search, which runs once.
func (c *Claims) Search(ctx context.Context, invariant string) (*Finding, error) {
	job, err := c.Job(invariant)
	if err != nil {
		return nil, err
	}
	once, _ := c.searches.LoadOrStore(job, sync.OnceValues(func() (*Finding, error) { return c.searcher.Search(ctx, job) }))
	search, _ := once.(func() (*Finding, error))
	return search()
}
