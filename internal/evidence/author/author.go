// Package author makes a project of a bare workflow: its project file, a first
// set of scenarios with their goldens, and a Go test that runs them.
package author

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Plan is the files that would start a project. Making one writes nothing.
type Plan struct {
	*mutants.Starter
	Project *project.Project
	Files   []File
	// Excluded lists the workflows beside this one, which it never reaches.
	Excluded []string
	// LeftOut is the document, if the project does not have it under test.
	LeftOut string
	// GoTest is the name of the Go test file, or "".
	GoTest string
}

// A File is named from the project's root.
type File struct {
	Name string
	Text []byte
}

// Options complete what a workflow says of itself. All may be left out.
type Options struct {
	Props    *value.Object
	Progress func(done, total int)
}

// New plans the scenarios of one of a project's documents.
func New(ctx context.Context, p *project.Project, language workflow.Language, document string, options Options) (*Plan, error) {
	plan := &Plan{Project: p}
	w, err := language.Load(p.Sources(), document)
	if err != nil {
		return nil, err
	}
	if !p.Configured {
		if plan.Excluded, err = unreachedDocuments(p, language, w); err != nil {
			return nil, err
		}
		p.Exclude = plan.Excluded
		plan.Files = append(plan.Files, File{project.FileName, projectFile(p, document)})
	}
	underTest, err := p.Documents(language)
	if err != nil {
		return nil, err
	}
	if file, _, _ := strings.Cut(document, "#"); p.Configured && !slices.Contains(underTest, file) {
		plan.LeftOut = file
	}
	existing, err := suite.Load(p, language)
	if err != nil {
		return nil, err
	}
	// The tests that are there give only their names: none is run.
	lab, err := mutants.NewLab(ctx, existing, suite.Options{Only: func(int, *suite.Unit) bool { return false }}, 0)
	if err != nil {
		return nil, err
	}
	for _, u := range existing.Units {
		if u.Scenario != nil && slices.Contains(u.Scenario.Documents, document) {
			return nil, fmt.Errorf("%s already has scenarios, such as %s, so nothing is written; \"rehearse mutate --suggest %s\" adds those that are missing",
				document, u.File, p.Scripts)
		}
	}
	if plan.Starter, err = lab.Starter(ctx, document, options.Props, options.Progress); err != nil {
		return nil, err
	}
	for _, s := range plan.Scenarios {
		plan.Files = append(plan.Files, File{path.Join(p.Scripts, s.Name+project.ScenarioSuffix), s.Text}, File{p.GoldenFile(s.Name), s.Golden})
	}
	if test, ok := goTest(p); ok {
		plan.Files, plan.GoTest = append(plan.Files, test), test.Name
	}
	return plan, nil
}

// unreachedDocuments lists the documents that would be mutated, or would not load, although
// the workflow never reaches them.
func unreachedDocuments(p *project.Project, language workflow.Language, w workflow.Workflow) ([]string, error) {
	names, err := p.Documents(language)
	return slices.DeleteFunc(names, func(name string) bool {
		if slices.Contains(w.Documents(), name) {
			return true
		}
		mutations, err := language.Mutations(p.Sources(), name)
		return err == nil && len(mutations) == 0
	}), err
}
