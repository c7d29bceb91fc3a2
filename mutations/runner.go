// Package mutations shows that a project's tests can fail. It breaks documents
// on purpose and demands that the tests notice.
//
// Every edit is an overlay in memory. No source is written to, so a run that is
// killed leaves nothing to restore.
package mutations

import (
	"cmp"
	"context"
	"regexp"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Options choose what to run, and how. The zero value runs everything.
type Options struct {
	// Match, if set, keeps what has a matching name.
	Match *regexp.Regexp
	// File, if set, keeps what edits a document that it accepts. A document is
	// named by its slash path from the project's root.
	File func(name string) bool
	// Shard, if set, keeps what it accepts. index counts from zero over the whole
	// project, whatever else is left out.
	Shard func(index int) bool
	// Workers is how many edits are tried at once; by default one for each
	// processor. Results and their order do not depend on it.
	Workers int
	// Environ is the environment of the commands that *.test.md documents run.
	Environ []string
	// TempDir holds the working directories of the scenarios that need real ones.
	TempDir string
	// Progress, if set, hears of each edit that has been tried, one at a time.
	Progress func(done, total int)
}

// A Runner tries edits against a suite whose untouched results it knows.
type Runner struct {
	suite    *suite.Suite
	options  Options
	baseline *suite.Report
	searches func() ([]*search, error)
	// disk is held while a document of tests uses the project's real folder.
	disk sync.Mutex
}

// NewRunner runs a suite once, untouched. It fails only if the context ends.
func NewRunner(ctx context.Context, s *suite.Suite, options Options) (*Runner, error) {
	r := &Runner{suite: s, options: options}
	r.searches = sync.OnceValues(r.planSearches)
	var err error
	if r.baseline, err = s.Run(ctx, r.suiteOptions()); err != nil {
		return nil, err
	}
	return r, nil
}

// Baseline returns the results of the untouched suite.
func (r *Runner) Baseline() *suite.Report { return r.baseline }

func (r *Runner) suiteOptions() suite.Options {
	return suite.Options{Environ: r.options.Environ, TempDir: r.options.TempDir}
}

// sources returns the project's sources, read from an edited tree.
func (r *Runner) sources(tree *source.Tree) workflow.Sources {
	sources := r.suite.Project.Sources()
	sources.FS = tree
	return sources
}

// runUnit runs one unit. Any number of workers may call it at once.
func (r *Runner) runUnit(ctx context.Context, u *suite.Unit, options suite.Options) *suite.Result {
	if u.Kind == suite.Document && u.NeedsDisk() {
		r.disk.Lock()
		defer r.disk.Unlock()
	}
	return r.suite.RunUnit(ctx, u, options)
}

// each calls do for every index below n, side by side. It fails if the context
// ends, since what do found out is then not to be trusted.
func (r *Runner) each(ctx context.Context, n int, progress func(done, total int), do func(i int)) error {
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(r.options.Workers, 0), runtime.GOMAXPROCS(0)))
	var mu sync.Mutex
	done := 0
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			mu.Lock()
			defer mu.Unlock()
			if done++; progress != nil {
				progress(done, n)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
