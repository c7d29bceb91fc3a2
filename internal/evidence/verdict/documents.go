package verdict

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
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
