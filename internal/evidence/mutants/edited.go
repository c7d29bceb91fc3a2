package mutants

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// An edited project has one mutant in it. It is the language of that mutant's runs,
// and loads each root once for them all, since their sources differ only in where
// they search. One worker uses it, and drops it when the mutant is decided.
type edited struct {
	workflow.Language
	mutant   *Mutant
	sources  workflow.Sources
	reloaded workflow.FrontEnd
	roots    []loadedRoot
}

type loadedRoot struct {
	name     string
	search   []string
	workflow workflow.Workflow
}

func (l *Lab) edit(m *Mutant) *edited {
	return &edited{Language: l.Suite.Language, mutant: m, sources: l.sources(m)}
}

// sources returns the project's sources with the mutant in them.
func (l *Lab) sources(m *Mutant) workflow.Sources {
	p := l.Suite.Project
	sources := p.Sources()
	if sources.Loosened = m.mutation.Loosened; sources.Loosened != nil {
		return sources
	}
	edits := m.mutation.Edits
	if m.Operator == workflow.InjectPath {
		edits = slices.Clone(edits)
		for i := range edits {
			edits[i].With = strings.ReplaceAll(edits[i].With, workflow.WorkDir, scenario.WorkDir)
		}
	}
	text, _ := workflow.Apply(m.file.Text, edits) // a language lists no others
	sources.FS = p.Tree.With(m.File, text)
	return sources
}

// Load implements [workflow.FrontEnd].
func (e *edited) Load(sources workflow.Sources, name string) (w workflow.Workflow, err error) {
	for _, root := range e.roots {
		if root.name == name && slices.Equal(root.search, sources.Search) {
			return root.workflow, nil
		}
	}
	if w, err = e.frontEnd(name).Load(sources, name); err == nil {
		e.roots = append(e.roots, loadedRoot{name, sources.Search, w})
	}
	return w, err
}

// frontEnd returns the mutant's own for a root of its format, if it has one.
func (e *edited) frontEnd(root string) workflow.FrontEnd {
	m := e.mutant
	if m.mutation.Reload == nil || workflow.FormatOf(root) != workflow.FormatOf(m.File) {
		return e.Language
	}
	if e.reloaded == nil {
		file, err := source.Read(e.sources.FS, m.File)
		if err != nil {
			return e.Language // which reports it
		}
		e.reloaded = m.mutation.Reload(e.sources.FS, file)
	}
	return e.reloaded
}

// from loads the root of a start.
func (e *edited) from(st *start) (workflow.Workflow, error) {
	sources := e.sources
	sources.Search = st.search
	return e.Load(sources, st.document)
}
