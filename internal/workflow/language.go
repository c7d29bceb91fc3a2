package workflow

import (
	"context"
	"io/fs"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A FrontEnd loads the documents of one format. It remembers what it has parsed
// by content, so loading an edited workflow parses only the edited document. It
// is safe for concurrent use.
type FrontEnd interface {
	// Load reads the root document. name may end in "#Section".
	Load(sources Sources, name string) (Workflow, error)
}

// A Language is all front ends as one. It has every optional part, and answers
// for a front end that lacks one.
type Language interface {
	FrontEnd
	Linter
	Mutator
	EditChecker
	Inspector
	Sweeper
	AgentLoader
}

// Sources says where documents come from.
type Sources struct {
	FS fs.FS
	// Search lists the folders of FS in which components resolve, in order.
	Search []string
	// Grants are the project file's, by agent.
	Grants Grants
	// Secrets names the variables that the project file declares to be secrets.
	Secrets []string
	// DefaultFormat, if set, is the format of a root document whose name tells none.
	DefaultFormat Format
	// Loosened, if set, weakens one validation.
	Loosened *Loosening
	// Contracts, if set, is told by runs of the schemas that they validate with,
	// and tells [Mutator.Mutations] of those that no document spells out.
	Contracts *Contracts
}

// A Linter reports every problem in one document, also in one that does not load.
type Linter interface {
	Lint(sources Sources, name string) []Problem
}

// A Mutator lists the ways to break one document.
type Mutator interface {
	Mutations(sources Sources, name string) ([]Mutation, error)
}

// An EditChecker returns a fault of syntax that an edit has brought into a document.
type EditChecker interface {
	CheckEdit(original fs.FS, edited Sources, name string) error
}

// An Inspector tells what one document holds, without running it.
type Inspector interface {
	Inspect(fsys fs.FS, name string) (Contents, error)
}

// Contents is what one document holds.
type Contents struct {
	// Tests names its tests. If ComputesTestNames is set, there may be others.
	Tests             []string
	ComputesTestNames bool
	// TestsAsText has a fault for each test or assertion that is read as text, or holds nothing else.
	TestsAsText []*source.Error

	RunsCommands bool
	// ComparedWith lists the texts and numbers with which its conditions compare.
	ComparedWith []value.Value

	// Reads lists the files of the working directory that it reads by a constant
	// path, and has not written before.
	Reads []NamedFile
	// PromptFiles lists those that are loaded with it, even if it does not load.
	PromptFiles []NamedFile
	// Sources lists the files that a program is made of, and SourceFolders its
	// folders, which may be empty.
	Sources, SourceFolders []string

	// ScriptsAgent is set if it is a scripted agent's behaviour, and no workflow.
	ScriptsAgent bool
	// AgentDocuments lists the behaviours that its own scripted agents follow.
	AgentDocuments []string
}

// A NamedFile is a file, and the place at which a document names it.
type NamedFile struct {
	Name string
	Pos  source.Pos
}

// A Sweeper lists all of some documents but their commentary.
type Sweeper interface {
	Passages(fsys fs.FS, names []string) ([]Passage, error)
}

// A Passage is the bytes of a file's text from Start up to End.
type Passage struct {
	File       *source.File
	Start, End int
}

// An AgentLoader starts a conversation with an agent that follows a behaviour document.
type AgentLoader interface {
	Behavior(fsys fs.FS, name string) (Replier, error)
}

// A Replier answers the prompts of one conversation, one at a time. A prompt that
// it does not expect is an error, and leaves the conversation where it was.
type Replier func(ctx context.Context, prompt string) (string, error)
