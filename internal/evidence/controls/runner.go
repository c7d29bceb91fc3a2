// Package controls tries a project's declared controls, its generated mutants
// and its claims' invariants against one untouched run of its suite. The public
// package mutations is the part of it that other modules may rely on.
package controls

import (
	"context"
	"regexp"
	"sync"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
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
	// SearchShard is the share that is made of each search of an untouched program.
	SearchShard shard.Shard
	// Mutant, if set, keeps the generated mutants that it accepts.
	Mutant func(*mutants.Mutant) bool
	// Thorough runs every test against every mutant, and so lists every check that
	// catches it. The outcomes are the same without it, and come sooner.
	Thorough bool
	// Suggest asks for scenarios that catch the missed mutants.
	Suggest bool
	// Workers is how many edits are tried at once; by default one for each
	// processor. Results and their order do not depend on it.
	Workers int
	// Dir is the working directory of *.test.md documents; by default the root.
	Dir string
	// Environ is the environment of the commands that *.test.md documents run.
	Environ []string
	// TempDir holds the working directories of the scenarios that need real ones.
	TempDir string
	// Progress, if set, hears of each edit that has been tried, one at a time.
	Progress func(done, total int)
}

// A Runner tries edits against a suite whose untouched results it knows.
type Runner struct {
	suite   *suite.Suite
	options Options
	lab     *mutants.Lab
	claims  *invariants.Claims
	// programs returns the sources of each program, by its file.
	programs func() map[string][]string
}

// NewRunner runs a suite once, untouched. It fails only if the context ends.
func NewRunner(ctx context.Context, s *suite.Suite, options Options) (*Runner, error) {
	r := &Runner{suite: s, options: options}
	searcher := r.searcher(s.Project.Tree)
	searcher.Options.Shard = options.SearchShard
	r.claims, r.programs = invariants.NewClaims(searcher), sync.OnceValue(r.findPrograms)
	var err error
	if r.lab, err = mutants.NewLab(ctx, s, suite.Options{Dir: options.Dir, Environ: options.Environ, TempDir: options.TempDir}, options.Workers); err != nil {
		return nil, err
	}
	return r, nil
}

// Open returns a runner for the project that holds dir.
func Open(ctx context.Context, dir string, language workflow.Language, options Options) (*Runner, error) {
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	s, err := suite.Load(p, language)
	if err != nil {
		return nil, err
	}
	return NewRunner(ctx, s, options)
}

// Options returns the options that choose what is run.
func (r *Runner) Options() Options { return r.options }

// Suite returns the suite that is run.
func (r *Runner) Suite() *suite.Suite { return r.suite }

// Baseline returns the results of the untouched suite.
func (r *Runner) Baseline() *suite.Report { return r.lab.Baseline }

// sources returns the project's sources, read from an edited tree.
func (r *Runner) sources(tree *source.Tree) workflow.Sources {
	sources := r.suite.Project.Sources()
	sources.FS = tree
	return sources
}
