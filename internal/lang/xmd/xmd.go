// Package xmd is the front end for executable Markdown.
//
// Package syntax scans a document, and package eval links and runs it. This
// package presents them as a [workflow.FrontEnd].
package xmd

import (
	"context"
	"io/fs"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/lint"
	"github.com/rehearse/rehearse/internal/lang/xmd/mutate"
	"github.com/rehearse/rehearse/internal/lang/xmd/outline"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Language loads executable Markdown. It is safe for concurrent use.
type Language struct {
	library *eval.Library
	variant *eval.Document // set in the front end of one mutant
}

// New returns a language that has read nothing yet.
func New() *Language { return &Language{library: eval.NewLibrary()} }

// Load implements [workflow.FrontEnd].
func (l *Language) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	linked, err := l.library.LoadWith(l.variant, sources, name)
	if err != nil {
		return nil, err
	}
	return loaded{linked}, nil
}

type loaded struct{ *eval.Workflow }

var (
	_ workflow.Language = (*Language)(nil)
	_ workflow.Forkable = loaded{}
)

func (w loaded) Needs() workflow.Needs { return workflow.Needs{} }

func (w loaded) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	return workflow.Finish(ctx, w.Start(input))
}

// OnlyProse implements [workflow.Prose].
func (w loaded) OnlyProse() bool { return syntax.OnlyText(w.Root().Syntax.Nodes) }

func (w loaded) Outline() workflow.Outline {
	o := outline.Of(w.Workflow)
	o.Says = append(o.Says, w.Grants().Says()...)
	return o
}

// Lint implements [workflow.Linter].
func (l *Language) Lint(sources workflow.Sources, name string) []workflow.Problem {
	return lint.Document(l.library, sources, name)
}

// Mutations implements [workflow.Mutator].
func (l *Language) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	linked, err := l.library.Load(sources, name)
	if err != nil {
		return nil, err
	}
	mutations := mutate.List(linked, sources.Contracts)
	original := sync.OnceValue(func() *eval.Original { return l.library.Original(linked.Root()) })
	for i, m := range mutations {
		if m.Edits == nil {
			continue
		}
		changed := syntax.Span{Start: m.Edits[0].Start, End: m.Edits[len(m.Edits)-1].End}
		mutations[i].Reload = func(_ fs.FS, edited *source.File) workflow.FrontEnd {
			return &Language{library: l.library, variant: original().Variant(edited, changed)}
		}
	}
	return mutations, nil
}

// Behavior implements [workflow.AgentLoader], for a <WhenPrompt> document.
func (l *Language) Behavior(fsys fs.FS, name string) (workflow.Replier, error) {
	behavior, err := l.library.Behavior(fsys, name)
	if err != nil {
		return nil, err
	}
	return behavior.Reply, nil
}
