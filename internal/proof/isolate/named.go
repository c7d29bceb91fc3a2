package isolate

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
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

// namedFiles lists the files that a scenario or a document asks for by name. Like
// a fixture, such a file is an input whatever it is called.
func namedFiles(s *suite.Suite, documents []workflow.Contents) (names []string) {
	for _, u := range s.Units {
		if u.Scenario != nil {
			names = append(names, u.Scenario.UsedByName...)
		}
	}
	for _, contents := range documents {
		for _, prompt := range contents.PromptFiles {
			names = append(names, prompt.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unusedFiles implements [Inputs.Unused]. It leaves out what the project excludes,
// and secrets, which no scenario should use.
func unusedFiles(s *suite.Suite, documents []workflow.Contents) (unused []workflow.NamedFile) {
	p, known := s.Project, map[string]bool{}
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
			excluded := slices.ContainsFunc(p.Exclude, func(dir string) bool { return project.Within(read.Name, dir) })
			if err == nil && info.Mode().IsRegular() && !known[read.Name] && !excluded && !isSecret(p, read.Name) {
				unused, known[read.Name] = append(unused, read), true
			}
		}
	}
	return unused
}

func isSecret(p *project.Project, name string) bool {
	reason := sensitivePath(name, !isProofText(name))
	return reason == secret || reason == environmentFile || !isProofText(name) && sensitiveContent(p.Tree.Path(name)) == secret
}
