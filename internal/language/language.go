// Package language joins the front ends into one [workflow.Language].
package language

import (
	"github.com/rehearse/rehearse/internal/flow"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/xmd"
)

// New returns the language that picks a front end by each document's name.
func New() workflow.Language { return byName{graphs: flow.New(), markdown: xmd.New()} }

type byName struct{ graphs, markdown workflow.Language }

func (l byName) pick(name string) workflow.Language {
	if flow.IsGraph(name) {
		return l.graphs
	}
	return l.markdown
}

func (l byName) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	return l.pick(name).Load(sources, name)
}

func (l byName) Lint(sources workflow.Sources, name string) []workflow.Problem {
	return l.pick(name).Lint(sources, name)
}

func (l byName) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	return l.pick(name).Mutations(sources, name)
}
