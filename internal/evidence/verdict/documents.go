package verdict

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// DocumentsUnderTest lists those of a suite's project. It is an error if there is
// none, since no mutant could then be missed.
func DocumentsUnderTest(s *suite.Suite) ([]string, error) {
	p := s.Project
	documents, err := p.Documents(s.Language)
	if err == nil && len(documents) == 0 {
		err = fmt.Errorf("no document is under test: there is no workflow in %s; name the folders that hold yours under workflows in %s", WorkflowFolders(p), project.FileName)
	}
	return documents, err
}

// WorkflowFolders words the folders in which a project keeps its documents under test.
func WorkflowFolders(p *project.Project) string {
	names := slices.Clone(p.Workflows)
	if i := slices.Index(names, "."); i >= 0 {
		names[i] = "the project's folder"
	}
	return words.List(names, "and")
}

// An UnusedFile is one of the project's that could change with no test noticing.
type UnusedFile struct {
	Path string `json:"path"`
	// File, Line and Column say where a workflow reads it.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// UnusedFileOf returns the result for a file that a workflow reads and no scenario uses.
func UnusedFileOf(read workflow.NamedFile) UnusedFile {
	return UnusedFile{read.Name, read.Pos.File, read.Pos.Line, read.Pos.Column}
}

func (f UnusedFile) item() Item {
	return Item{
		Group: ProofGroup, Name: f.Path, Pos: source.Pos{File: f.File, Line: f.Line, Column: f.Column}, State: Incomplete,
		Result: f.File + " reads it, but no scenario uses it, so it can change unseen",
		Next:   fmt.Sprintf("Add the line \"%s\" to a scenario that reads it, in place of any copy in its archive.\nOr list it under exclude in %s.", scenario.UseLine(f.Path), project.FileName),
	}
}
