// Package lang joins the front ends into one [workflow.Language].
package lang

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
)

// New returns the language of all front ends.
func New() workflow.Language {
	return FrontEnds{workflow.StepGraph: flow.New(), workflow.Markdown: xmd.New(), workflow.Program: program.New()}
}

// KeepWarm makes runs cheaper by keeping files and processes between them, until
// release is called.
func KeepWarm() (release func()) { return program.KeepWarm() }

// FrontEnds is the language that picks a front end by each document's name.
type FrontEnds map[workflow.Format]workflow.FrontEnd

func (l FrontEnds) of(name string) workflow.FrontEnd { return l[workflow.FormatOf(name)] }

// Load implements [workflow.FrontEnd]. It refuses a file of no known format: as
// Markdown it would be prose, which runs without fault and proves nothing.
func (l FrontEnds) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	if frontEnd := l[cmp.Or(workflow.FormatOf(name), sources.DefaultFormat)]; frontEnd != nil {
		return frontEnd.Load(sources, name)
	}
	return nil, workflow.Misnamed(name)
}

// Lint implements [workflow.Linter]. By default a document need only load.
func (l FrontEnds) Lint(sources workflow.Sources, name string) []workflow.Problem {
	rule := "syntax"
	switch frontEnd := l.of(name).(type) {
	case workflow.Linter:
		return frontEnd.Lint(sources, name)
	case nil:
		rule = "file-name"
	}
	if _, err := l.Load(sources, name); err != nil {
		return []workflow.Problem{workflow.Unreadable(name, rule, err)}
	}
	return nil
}

// Mutations implements [workflow.Mutator]. By default there are none.
func (l FrontEnds) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	if mutator, ok := l.of(name).(workflow.Mutator); ok {
		return mutator.Mutations(sources, name)
	}
	_, err := l.Load(sources, name)
	return nil, err
}

// CheckEdit implements [workflow.EditChecker]. By default the document must still
// load, and any other file may hold anything.
func (l FrontEnds) CheckEdit(original fs.FS, edited workflow.Sources, name string) (err error) {
	switch frontEnd := l.of(name).(type) {
	case workflow.EditChecker:
		err = frontEnd.CheckEdit(original, edited, name)
	case workflow.FrontEnd:
		_, err = frontEnd.Load(edited, name)
	}
	return err
}

// Inspect implements [workflow.Inspector]. By default nothing is known.
func (l FrontEnds) Inspect(fsys fs.FS, name string) (workflow.Contents, error) {
	if inspector, ok := l.of(name).(workflow.Inspector); ok {
		return inspector.Inspect(fsys, name)
	}
	return workflow.Contents{}, nil
}

// Passages implements [workflow.Sweeper]. By default nothing is commentary.
func (l FrontEnds) Passages(fsys fs.FS, names []string) (all []workflow.Passage, err error) {
	for _, format := range slices.Sorted(maps.Keys(l)) {
		list := wholeFiles
		if sweeper, ok := l[format].(workflow.Sweeper); ok {
			list = sweeper.Passages
		}
		passages, err := list(fsys, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return workflow.FormatOf(name) != format }))
		if err != nil {
			return nil, err
		}
		all = append(all, passages...)
	}
	return all, nil
}

func wholeFiles(fsys fs.FS, names []string) (passages []workflow.Passage, err error) {
	for _, name := range names {
		file, err := source.Read(fsys, name)
		if err != nil {
			return nil, err
		}
		passages = append(passages, workflow.Passage{File: file, End: len(file.Text)})
	}
	return passages, nil
}

// Behavior implements [workflow.AgentLoader].
func (l FrontEnds) Behavior(fsys fs.FS, name string) (workflow.Replier, error) {
	if loader, ok := l.of(name).(workflow.AgentLoader); ok {
		return loader.Behavior(fsys, name)
	}
	return nil, source.Errorf(source.Pos{File: name}, "this cannot script an agent; a behaviour document's name must end in .md")
}
