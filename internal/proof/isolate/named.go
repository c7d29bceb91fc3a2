package isolate

import (
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// inspectDocuments tells what the documents under test hold. It reads a tree of
// its own, since not all that it opens to find them is an input.
func inspectDocuments(p *project.Project, language workflow.Language) (all []workflow.Contents, err error) {
	aside := *p
	aside.Tree = source.NewTree(p.Root)
	names, err := aside.Documents(language)
	for _, name := range names {
		contents, _ := language.Inspect(aside.Tree, name) // one that does not load is for the proof to report
		all = append(all, contents)
	}
	return all, err
}

// promptFiles lists those of some documents, and the sources of programs. Each is a
// part of its document, and so is an input whatever it is called.
func promptFiles(documents []workflow.Contents) (names []string) {
	for _, contents := range documents {
		for _, prompt := range contents.PromptFiles {
			names = append(names, prompt.Name)
		}
		names = append(names, contents.Sources...)
	}
	return names
}

// sourceFolders lists those of programs, which a copy needs even where they hold no input.
func sourceFolders(documents []workflow.Contents) (names []string) {
	for _, contents := range documents {
		names = append(names, contents.SourceFolders...)
	}
	return names
}

// unusedFiles implements [Inputs.Unused]. It leaves out what the project excludes,
// and private files, which no scenario can use.
func unusedFiles(s *suite.Suite, documents []workflow.Contents) (unused []workflow.NamedFile) {
	p, known := s.Project, map[string]bool{}
	files := private.NewFiles(p, p.Root)
	for _, u := range s.Units {
		if u.Scenario != nil {
			for _, name := range u.Scenario.Used {
				known[name] = true
			}
		}
	}
	for _, contents := range documents {
		for _, read := range contents.Reads {
			info, err := p.Tree.Stat(read.Name)
			if err == nil && info.Mode().IsRegular() && !known[read.Name] && !p.Excludes(read.Name) && !files.IsPrivate(read.Name) {
				unused, known[read.Name] = append(unused, read), true
			}
		}
	}
	return unused
}
