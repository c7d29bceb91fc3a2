package project

import (
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Sources says where the project's workflows and their components come from.
func (p *Project) Sources() workflow.Sources { return p.sources("", "") }

// SourcesOf is [Project.Sources] for a document that may be one of tests.
func (p *Project) SourcesOf(document string) workflow.Sources {
	if file, _, _ := strings.Cut(document, "#"); strings.HasSuffix(file, SuiteSuffix) {
		return p.TestSources(file, ".")
	}
	return p.Sources()
}

// TestSources is [Project.Sources] for a document of tests. foundIn is the folder
// that was searched for it, or empty if it was named by itself.
func (p *Project) TestSources(file, foundIn string) workflow.Sources { return p.sources(file, foundIn) }

// sources is the one rule for where components resolve; docs/project.md states it.
// With a project file, nothing in it depends on where the user stands or on how
// a document was named, so a run loads what was proved. With none, it follows xmd.
func (p *Project) sources(test, foundIn string) workflow.Sources {
	search := slices.Concat(p.componentDirs, p.Components)
	switch {
	case test != "" && p.Configured:
		search = append(search, path.Dir(test), ".")
	case foundIn != "":
		search = append([]string{path.Dir(test), foundIn}, search...)
	}
	for _, dir := range p.Workflows {
		if nested := path.Join(dir, "components"); !p.Configured || p.isDir(nested) {
			search = append(search, nested)
		}
		search = append(search, dir)
	}
	switch {
	case test != "" && p.Configured:
		search = append(search, "components")
	case !p.Configured && p.workDir != "" && len(p.componentDirs) == 0:
		search = append(search, path.Join(p.workDir, "components"), p.workDir)
	}
	return p.SourcesIn(lists.Unique(search))
}

// SourcesIn returns the project's sources, with components resolving in some folders.
func (p *Project) SourcesIn(search []string) workflow.Sources {
	return workflow.Sources{FS: p.Tree, Search: search, Grants: p.Grants, Secrets: p.Secrets}
}
