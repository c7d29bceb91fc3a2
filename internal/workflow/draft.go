package workflow

import (
	"context"

	"github.com/rehearse/rehearse/trace"
)

// A Drafter writes the document for a program that has none.
type Drafter interface {
	Draft(ctx context.Context, invocation Invocation) (Draft, error)
}

// An Invocation is how a user starts a program.
type Invocation struct {
	Dir     string // absolute
	Command []string
	// Allow names the commands that may run for real.
	Allow []string
	// Sources are files and folders to copy besides those that the program names.
	Sources []string
}

// A Draft is a document that is being written from what its runs show.
type Draft interface {
	// File returns the document's path, and Top that of the nearest folder which
	// holds all that it needs.
	File() string
	Top() string
	Text() string
	// Load returns a workflow that goes on where the document as it stands would
	// stop a run. name is the document's in sources, which need not hold it.
	Load(sources Sources, name string) (Workflow, error)
	// Learn takes in what the runs since Load have shown, and reports whether they
	// would go otherwise now.
	Learn() bool
	// Mask hides what sets apart two runs that got the same responses, and reports
	// whether it could.
	Mask(a, b *trace.Trace) bool
	Findings() Findings
}

// Findings are what a draft has found out.
type Findings struct {
	// Commands are stood in for. Ordinary lists those among them that look like a
	// script's tools, such as grep, and not like its effects.
	Commands, Ordinary []string
	// Notes are sentences that the user should read.
	Notes []string
}
