// Package xmd is the front end for executable Markdown.
//
// Package syntax scans a document, and package eval links and runs it. This
// package presents them as a [workflow.Language].
package xmd

import (
	"context"
	"io/fs"

	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/lint"
	"github.com/rehearse/rehearse/internal/lang/xmd/mutate"
	"github.com/rehearse/rehearse/internal/lang/xmd/outline"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Language loads executable Markdown. It is safe for concurrent use.
type Language struct{ library *eval.Library }

// New returns a language that has read nothing yet.
func New() *Language { return &Language{library: eval.NewLibrary()} }

// Load implements [workflow.Language].
func (l *Language) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	linked, err := l.library.Load(sources, name)
	if err != nil {
		return nil, err
	}
	return loaded{linked}, nil
}

type loaded struct{ *eval.Workflow }

func (w loaded) Outline() workflow.Outline { return outline.Of(w.Workflow) }

// Lint implements [workflow.Language].
func (l *Language) Lint(sources workflow.Sources, name string) []workflow.Problem {
	return lint.Document(l.library, sources, name)
}

// Mutations implements [workflow.Language].
func (l *Language) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	linked, err := l.library.Load(sources, name)
	if err != nil {
		return nil, err
	}
	return mutate.List(linked, sources.Contracts), nil
}

// Behavior starts one conversation that follows a <WhenPrompt> document, and
// returns the function that answers its prompts, one at a time. A prompt that
// does not match is an error, and leaves the conversation where it was.
func (l *Language) Behavior(fsys fs.FS, name string) (func(ctx context.Context, prompt string) (string, error), error) {
	behavior, err := l.library.Behavior(fsys, name)
	if err != nil {
		return nil, err
	}
	return behavior.Reply, nil
}
