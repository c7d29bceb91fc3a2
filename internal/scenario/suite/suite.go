// Package suite finds and runs a project's tests: its scenarios, its *.test.md
// documents, the sweeps of its claims, and the check for unused goldens.
package suite

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Kind says what a unit is.
type Kind string

// The kinds of unit.
const (
	Scenario  Kind = "scenario"
	Document  Kind = "suite" // a document of <Test> elements
	Sweep     Kind = "sweep"
	Orphan    Kind = "golden"    // a golden that no scenario uses; it always fails
	Invariant Kind = "invariant" // a claim's; whoever can search adds it
)

// A Unit is something that runs as a whole. It is immutable.
type Unit struct {
	Kind Kind
	// Name is a scenario's name, "CLAIM/sweep", "CLAIM/INVARIANT", or else the file's.
	Name string
	File string
	// Scenario is set for a scenario that parses, and Claim for a sweep or an invariant.
	Scenario *scenario.Scenario
	Claim    *project.Claim
	// Run is set for an invariant.
	Run func(context.Context) Test
	// Test, if set, is the one <Test> of a document that runs.
	Test string
	// Search lists the folders in which the unit's components resolve.
	Search []string

	err      error                    // why the unit cannot run
	contents func() workflow.Contents // of a document
}

// NeedsDisk reports whether the unit uses real files or commands even when it
// is asked to run in memory.
func (u *Unit) NeedsDisk() bool {
	return u.Scenario != nil && u.Scenario.NeedsDisk || u.Kind == Document && u.contents().RunsCommands
}

// A Suite is some or all of a project's tests.
type Suite struct {
	Project *project.Project
	// Language is shared by all runs, so that each document is parsed once.
	Language workflow.Language
	Units    []*Unit

	scenarios map[string]string      // the file of each name
	goldens   map[string]goldenOwner // by name, in lower case
	whole     bool                   // it has all of the project's tests
}

// New returns a suite with no tests yet.
func New(p *project.Project, language workflow.Language) *Suite {
	return &Suite{Project: p, Language: language, scenarios: map[string]string{}, goldens: map[string]goldenOwner{}}
}

// Load returns all of a project's tests. One that is broken fails when it runs.
func Load(p *project.Project, language workflow.Language) (*Suite, error) {
	s := New(p, language)
	return s, s.addProject()
}

// addProject adds all of the project's tests.
func (s *Suite) addProject() error {
	p := s.Project
	s.whole = true
	scenarios, err := p.Scenarios()
	if err != nil {
		return err
	}
	s.AddScenarios(scenarios...)
	documents, err := p.Suites()
	if err != nil {
		return err
	}
	for _, file := range documents {
		s.AddDocument(file, ".")
	}
	for i := range p.Claims {
		if claim := &p.Claims[i]; len(claim.Forbid) > 0 {
			s.add(&Unit{Kind: Sweep, Name: claim.ID + "/" + CheckSweep, File: project.FileName, Claim: claim})
		}
	}
	return s.addOrphans()
}

func (s *Suite) add(u *Unit) { s.Units = append(s.Units, u) }

// AddScenarios adds scenario files, which it reads side by side.
func (s *Suite) AddScenarios(files ...string) {
	search := s.Project.Sources().Search
	units := make([]*Unit, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		u := &Unit{Kind: Scenario, Name: scenario.Name(file), File: file, Search: search}
		units[i] = u
		group.Go(func() error {
			u.Scenario, u.err = s.loadScenario(file)
			return nil
		})
	}
	_ = group.Wait() // a unit keeps its own error
	for _, u := range units {
		if other, taken := s.scenarios[u.Name]; taken && other != u.File {
			u.Scenario, u.err = nil, source.Errorf(source.Pos{File: u.File}, "%s has the same name, and so would have the same golden; rename one of them", other)
		}
		s.scenarios[u.Name] = u.File
		if err := s.claimGoldens(u); err != nil {
			u.Scenario, u.err = nil, err
		}
		s.add(u)
	}
}

// A goldenOwner is the first scenario to name a golden, and its spelling.
type goldenOwner struct{ file, golden string }

// claimGoldens refuses a golden whose name differs from another's only in case.
func (s *Suite) claimGoldens(u *Unit) error {
	if u.Scenario == nil {
		return nil
	}
	for _, golden := range u.Scenario.Goldens {
		switch owner, taken := s.goldens[strings.ToLower(golden)]; {
		case !taken:
			s.goldens[strings.ToLower(golden)] = goldenOwner{u.File, golden}
		case owner.golden != golden:
			return source.Errorf(source.Pos{File: u.File}, "the golden %q and the golden %q of %s %s", golden, owner.golden, owner.file, project.SameButForCase)
		}
	}
	return nil
}

func (s *Suite) loadScenario(file string) (*scenario.Scenario, error) {
	loaded, err := scenario.Load(s.Project, file)
	if err == nil {
		err = loaded.LoadAgents(s.Language)
	}
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

// AddDocument adds a document of <Test> elements. foundIn is as for
// [project.Project.TestSources].
func (s *Suite) AddDocument(file, foundIn string) {
	u := &Unit{Kind: Document, Name: file, File: file, Search: s.Project.TestSources(file, foundIn).Search}
	u.contents = sync.OnceValue(func() workflow.Contents { return s.inspect(u) })
	s.add(u)
}

func (s *Suite) addOrphans() error {
	used := map[string]bool{}
	for _, u := range s.Units {
		if u.Kind == Scenario && u.Scenario == nil {
			return nil // there is no telling which goldens it uses
		}
		if u.Kind == Scenario {
			for _, golden := range u.Scenario.Goldens {
				used[s.Project.GoldenFile(golden)] = true
			}
		}
	}
	goldens, err := s.Project.Goldens()
	for _, file := range goldens {
		if !used[file] {
			s.add(&Unit{Kind: Orphan, Name: file, File: file})
		}
	}
	return err
}

// Find returns the unit that a claim or a control names: a scenario; a document
// of tests, by its path or the end of it; or one <Test>, by its name alone or as
// "FILE#NAME".
func (s *Suite) Find(name string) (*Unit, error) {
	var found []*Unit
	var candidates []string
	for _, u := range s.Units {
		switch {
		case u.Kind == Scenario && (u.Name == name || namesFile(name, u.File)), u.Kind == Sweep && u.Name == name:
			return u, nil
		case u.Kind == Scenario:
			candidates = append(candidates, u.Name)
		case u.Kind == Document && namesFile(name, u.File):
			found = append(found, u)
		case u.Kind == Document:
			test := name
			if file, rest, ok := strings.Cut(name, "#"); ok && namesFile(file, u.File) {
				test = rest
			}
			if candidates = append(candidates, u.contents().Tests...); slices.Contains(u.contents().Tests, test) {
				one := *u
				one.Test = test
				found = append(found, &one)
			}
		}
	}
	switch nearest := source.Nearest(name, candidates); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%q is in both %s and %s; write it as FILE#NAME", name, found[0].File, found[1].File)
	case nearest != "":
		return nil, fmt.Errorf("there is no scenario or test %q; did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("there is no scenario or test %q", name)
}

func namesFile(name, file string) bool { return file == name || strings.HasSuffix(file, "/"+name) }

// Sweep returns the sweep of a claim, or nil if it forbids nothing.
func (s *Suite) Sweep(claim string) *Unit {
	return lists.Find(s.Units, func(u *Unit) bool { return u.Kind == Sweep && u.Claim.ID == claim })
}
