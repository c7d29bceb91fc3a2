// Package scenario reads, runs and writes scenarios: testscript archives that
// script a workflow's agents and check what it then does.
//
// A file is parsed once into steps. testscript drives those steps in a real
// working directory; controls, mutants and the search drive the same steps in
// memory.
package scenario

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// WorkDir is the absolute working directory of a scenario that runs in memory.
// It also stands for the real one of a scenario that runs on disk: the authority
// check and goldens treat the two alike, so an edit can always use this one.
const WorkDir = "/rehearse-scenario/work"

// The names of the checks that are not named by -as.
const (
	CheckRun       = "run"
	CheckTurns     = "turns"
	CheckGolden    = "golden"
	CheckScript    = "script"
	CheckAuthority = "authority"
)

// A Scenario is a parsed scenario file. It is immutable, and any number of runs
// may share it.
type Scenario struct {
	Name string // the file's base name, less its ending
	File string
	// Comment is the text of the comment lines with which the file starts.
	Comment string
	// Files holds the working directory at the start.
	Files map[string]string
	// Used lists those that are the project's own.
	Used []string
	// Documents and Goldens list what the scenario runs and compares with.
	Documents, Goldens []string
	// Known gives the reason for each check that must fail.
	Known map[string]string
	// NeedsDisk is set if the scenario cannot run in memory.
	NeedsDisk bool

	project       *project.Project
	archive       map[string]string // Files, and those that only the script sees
	markers       map[string]int    // the line of each one's marker
	steps         []*step
	conversations []string // those that have replies
	variables     []string // the names that the script can expand
	fixture       *providers.MemoryFiles
	guard         *authority.Guard // nil if the check is off
}

// Load reads one of a project's scenario files.
func Load(p *project.Project, name string) (*Scenario, error) {
	file, err := source.Read(p.Tree, name)
	if err != nil {
		return nil, err
	}
	return Parse(p, file)
}

// Name returns the name of the scenario in a file.
func Name(file string) string { return strings.TrimSuffix(path.Base(file), project.ScenarioSuffix) }

// Checks lists the names of the scenario's checks.
func (s *Scenario) Checks() []string {
	names := []string{CheckScript}
	if s.guard != nil {
		names = append(names, CheckAuthority)
	}
	for _, step := range s.steps {
		if step.check != "" {
			names = append(names, step.check)
		}
	}
	return lists.Unique(names)
}

// ScriptsCommands reports whether the scenario gives the result of some command.
func (s *Scenario) ScriptsCommands() bool {
	return slices.ContainsFunc(s.steps, func(s *step) bool { return s.word == "result" })
}

// Options say how to run a scenario.
type Options struct {
	Language workflow.Language
	// Sources stands in for the project's, if its FS is set.
	Sources  workflow.Sources
	Observer workflow.Observer // may be nil
	MaxSteps int               // for each run; zero means the default
	// Responder, if set, answers in the script's place.
	Responder Responder
	// Goldens stand in for the files of those goldens.
	Goldens map[string]*trace.Trace

	// Untouched, if set, holds the only commands that may start for real.
	Untouched *Commands

	// CheckNames makes an error of a check on a name that the workflow lacks. It is
	// for documents as they were written, since an edit may take a name away.
	CheckNames bool
	// Locate has a golden that differs name the lines of the workflow, which slows each run a little.
	Locate bool

	// Testscript has testscript run the scenario even if it could run in memory.
	Testscript bool
	// TempDir is where a real working directory is made; by default the system's.
	TempDir string
}

// Run runs the scenario. It writes to none of the project's files.
func (s *Scenario) Run(ctx context.Context, options Options) *Result {
	if options.Sources.FS == nil {
		options.Sources = s.project.Sources()
	}
	x := newExecution(ctx, s.In(options.Sources.FS), options)
	if options.Testscript || s.NeedsDisk || slices.ContainsFunc(s.Documents, x.needsFolder) {
		x.driveOnDisk()
	} else {
		x.driveInMemory()
	}
	return new(*x.finish()) // a copy, since a suite keeps every result and need not keep the executions
}
