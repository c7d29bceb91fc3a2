package workflow

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A Format is a kind of workflow file. Each has one front end.
type Format int

// The formats.
const (
	NoWorkflow Format = iota
	Markdown
	StepGraph
	Program
)

// FormatOf tells a document's format by its name, which may end in "#Section".
func FormatOf(name string) Format {
	name = strings.ToLower(name)
	switch file, _, _ := strings.Cut(name, "#"); {
	case strings.HasSuffix(name, ".flow.yaml"), strings.HasSuffix(name, ".flow.yml"):
		return StepGraph
	case strings.HasSuffix(name, ".program.yaml"), strings.HasSuffix(name, ".program.yml"):
		return Program
	case strings.HasSuffix(file, ".md"), strings.HasSuffix(name, ".md"):
		return Markdown
	}
	return NoWorkflow
}

// FormatOfFile is [FormatOf] for the name of a file, in which "#" starts no section.
func FormatOfFile(name string) Format { return FormatOf(strings.ReplaceAll(name, "#", "_")) }

// Misnamed returns the error for a file whose format is [NoWorkflow].
func Misnamed(name string) error {
	return source.Errorf(source.Pos{File: name}, "this is not named like a workflow; a Markdown document's name must end in .md, a program's in .program.yaml, and a step graph's must end in .flow.yaml")
}
