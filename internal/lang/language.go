// Package lang joins the front ends into one [workflow.Language].
package lang

import (
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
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

// misnamed refuses other YAML files. As Markdown they would be prose, which runs
// and lints without fault and proves nothing.
func misnamed(name string) *source.Error {
	if ext := strings.ToLower(path.Ext(name)); flow.IsGraph(name) || ext != ".yaml" && ext != ".yml" {
		return nil
	}
	return source.Errorf(source.Pos{File: name}, "this is not named like a workflow; a step graph's name must end in .flow.yaml")
}

func (l byName) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	if err := misnamed(name); err != nil {
		return nil, err
	}
	return l.pick(name).Load(sources, name)
}

func (l byName) Lint(sources workflow.Sources, name string) []workflow.Problem {
	if err := misnamed(name); err != nil {
		return []workflow.Problem{{Pos: err.Pos, Rule: "file-name", Severity: workflow.SeverityError, Message: err.Msg}}
	}
	return l.pick(name).Lint(sources, name)
}

func (l byName) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	return l.pick(name).Mutations(sources, name)
}
