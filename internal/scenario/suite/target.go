package suite

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/glob"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Target is a file or a folder to test. Its paths are absolute.
type Target struct {
	Path string
	// Patterns, if any, choose among the files of a folder.
	Patterns []string
	Finder   project.Finder
}

// Discover returns the tests at a target. A project's root stands for all of its tests.
func Discover(target Target, language workflow.Language) (*Suite, error) {
	p, err := target.Finder.Project(target.Path)
	if err != nil {
		return nil, err
	}
	files, err := target.files(p)
	if err != nil {
		return nil, err
	}
	if !p.Configured {
		p = target.betterProject(p, files)
	}
	s, foundIn := New(p, language), ""
	if target.IsFolder() {
		foundIn = p.Tree.Name(target.Path)
	}
	if foundIn == "." && len(target.Patterns) == 0 {
		return s, s.addProject()
	}
	for _, file := range files {
		if strings.HasSuffix(file, project.ScenarioSuffix) {
			s.AddScenarios(p.Tree.Name(file))
		} else {
			s.AddDocument(p.Tree.Name(file), foundIn)
		}
	}
	return s, nil
}

// IsFolder reports whether the target is a folder.
func (t Target) IsFolder() bool {
	info, err := os.Stat(t.Path)
	return err == nil && info.IsDir()
}

// files lists the absolute paths of the target's tests, scenarios first.
func (t Target) files(p *project.Project) ([]string, error) {
	if !t.IsFolder() {
		if !strings.HasSuffix(t.Path, project.ScenarioSuffix) && workflow.FormatOf(t.Path) != workflow.Markdown {
			return nil, fmt.Errorf("%s is neither a scenario (*%s) nor a document of tests", filepath.Base(t.Path), project.ScenarioSuffix)
		}
		return []string{t.Path}, nil
	}
	patterns := t.Patterns
	if len(patterns) == 0 {
		patterns = []string{"**/*" + project.ScenarioSuffix, "**/*" + project.SuiteSuffix}
	}
	set, err := glob.Compile(patterns, nil)
	if err != nil {
		return nil, err
	}
	dir := p.Tree.Name(t.Path)
	names, err := p.Files(func(name string) bool { return set.Match(strings.TrimPrefix(name, dir+"/")) }, dir)
	var scenarios, documents []string
	for _, name := range names {
		if path.Ext(name) == project.ScenarioSuffix {
			scenarios = append(scenarios, p.Tree.Path(name))
		} else {
			documents = append(documents, p.Tree.Path(name))
		}
	}
	return slices.Concat(scenarios, documents), err
}

// betterProject prefers the project in which the user stands to a bare folder,
// for a document that they named from there, or for scenarios (counterexamples,
// say) that make sense only there.
func (t Target) betterProject(bare *project.Project, files []string) *project.Project {
	if len(files) == 0 {
		return bare
	}
	loads := func(p *project.Project) bool {
		_, err := scenario.Load(p, p.Tree.Name(files[0]))
		return err == nil
	}
	isScenario := strings.HasSuffix(files[0], project.ScenarioSuffix)
	if isScenario && loads(bare) {
		return bare
	}
	here, err := t.Finder.Project(t.Finder.Dir)
	switch {
	case err != nil:
		return bare
	case isScenario && loads(here), !isScenario && !t.IsFolder() && project.Within(here.Tree.Name(t.Path), "."):
		return here
	}
	return bare
}
