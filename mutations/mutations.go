// Package mutations shows that a project's tests can fail. It breaks documents
// on purpose and demands that the tests notice.
//
// [Controls] tries the faults that the project file declares, and [Mutants]
// those that rehearse generates. Together they are "rehearse mutate".
//
// Every edit is an overlay in memory. No source is written to, so a run that is
// killed leaves nothing to restore.
package mutations

import (
	"context"
	"regexp"

	runner "github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/lang"
)

// Options choose what to run, and how. The zero value runs everything.
type Options struct {
	// Match, if set, keeps what has a matching Name, and the controls of a matching claim.
	Match *regexp.Regexp
	// File, if set, keeps what edits a document that it accepts. A document is
	// named by its slash path from the project's root.
	File func(name string) bool
	// Shard, if set, keeps what it accepts. index counts from zero over the whole
	// project, whatever else is left out.
	Shard func(index int) bool
	// Thorough runs every test against every mutant, and so lists every check that
	// catches it. The outcomes are the same without it, and come sooner.
	Thorough bool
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

func open(ctx context.Context, dir string, o Options) (*runner.Runner, error) {
	return runner.Open(ctx, dir, lang.New(), runner.Options{
		Match: o.Match, File: o.File, Shard: o.Shard, Thorough: o.Thorough, Workers: o.Workers,
		Dir: o.Dir, Environ: o.Environ, TempDir: o.TempDir, Progress: o.Progress,
	})
}
