package controls

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// NewSuite returns the tests that edits are tried against: those at some absolute
// paths, or else all of the project's. It adds componentDirs to the project, and
// takes away its claims if tests are named, since their evidence may lie in others.
func NewSuite(p *project.Project, language workflow.Language, componentDirs, tests []string) (*suite.Suite, error) {
	dirs := lists.Map(componentDirs, p.Tree.Name)
	// With no project file to say otherwise, what the tests call is under test.
	if p.Configured {
		p.Components = slices.Concat(dirs, p.Components)
	} else {
		p.Workflows = slices.Concat(dirs, p.Workflows)
	}
	if len(tests) == 0 {
		return suite.Load(p, language)
	}
	p.Claims = nil
	s := suite.New(p, language)
	for _, test := range tests {
		if name := p.Tree.Name(test); strings.HasSuffix(name, project.ScenarioSuffix) {
			s.AddScenarios(name)
		} else {
			s.AddDocument(name, "")
		}
	}
	return s, nil
}

// Under returns the [Options.File] that keeps the documents under some of a
// project's files and folders. It is nil if that leaves none out.
func Under(names []string) func(string) bool {
	if len(names) == 0 || slices.Contains(names, ".") {
		return nil
	}
	return func(file string) bool { return project.WithinAny(file, names) }
}
