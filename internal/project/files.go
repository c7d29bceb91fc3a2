package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/workflow"
)

// The endings that say what a file is.
const (
	ScenarioSuffix = ".txtar"
	SuiteSuffix    = ".test.md"
	GoldenSuffix   = ".golden"
)

// Documents lists the documents under test, sorted. Tests, scripted agents,
// stand-ins, fixtures, prompt files and prose about the project are not among them.
func (p *Project) Documents(language workflow.Inspector) ([]string, error) {
	names, err := p.Files(IsDocument, p.Workflows...)
	others := slices.Concat(p.Components, p.Fixtures, []string{p.Scripts, p.Golden, "testdata"})
	for _, agent := range p.Agents {
		others = append(append(others, agent.Instructions), agent.Skills...)
	}
	prompts := p.PromptFiles(language, names)
	return slices.DeleteFunc(names, func(name string) bool {
		if p.Excludes(name) || prompts[name] || p.setAside(name, others) {
			return true
		}
		contents, _ := language.Inspect(p.Tree, name) // one that does not parse is under test, and fails there
		return contents.ScriptsAgent
	}), err
}

// PromptFiles returns the files that hold the prompts of some documents.
func (p *Project) PromptFiles(language workflow.Inspector, documents []string) map[string]bool {
	prompts := map[string]bool{}
	for _, name := range documents {
		if workflow.FormatOf(name) != workflow.Markdown {
			contents, _ := language.Inspect(p.Tree, name) // it tells them even if it does not load
			for _, file := range contents.PromptFiles {
				prompts[file.Name] = true
			}
			for _, file := range contents.Sources {
				prompts[file] = prompts[file] || workflow.FormatOf(file) == workflow.Markdown
			}
		}
	}
	return prompts
}

// IsDocument reports whether a file is named as a workflow or a component is.
func IsDocument(name string) bool {
	base := strings.ToLower(path.Base(name))
	return workflow.FormatOfFile(base) != workflow.NoWorkflow && !strings.HasSuffix(base, SuiteSuffix) && base != "readme.md"
}

// setAside reports whether a file lies in one of others, and not in a workflows
// folder that is itself in there.
func (p *Project) setAside(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return other != "" && Within(name, other) &&
			!slices.ContainsFunc(p.Workflows, func(dir string) bool { return Within(name, dir) && Within(dir, other) })
	})
}

// Within reports whether name is dir, or lies under it.
func Within(name, dir string) bool {
	if dir == "." {
		return name != ".." && !strings.HasPrefix(name, "../")
	}
	return name == dir || strings.HasPrefix(name, dir+"/")
}

// WithinAny reports whether name is [Within] one of some folders.
func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}

// Excludes reports whether the project file lists a file, or a folder above it, under exclude.
func (p *Project) Excludes(name string) bool { return WithinAny(name, p.Exclude) }

// Scenarios lists the scenario files, sorted: those in the scripts folder, or
// all that a folder with no project file holds.
func (p *Project) Scenarios() ([]string, error) {
	if !p.Configured {
		return p.Files(HasSuffix(ScenarioSuffix), ".")
	}
	return p.Files(HasSuffix(ScenarioSuffix), p.Scripts)
}

// Suites lists the *.test.md files under the root and the workflows folders, sorted.
func (p *Project) Suites() ([]string, error) {
	return p.Files(HasSuffix(SuiteSuffix), append([]string{".", p.Scripts}, p.Workflows...)...)
}

// Goldens lists the golden files, sorted.
func (p *Project) Goldens() ([]string, error) { return p.Files(HasSuffix(GoldenSuffix), p.Golden) }

// SameButForCase completes a sentence about two goldens' names.
const SameButForCase = "differ only in case, so they are one file on macOS and Windows; rename one of them"

// NewGoldenCheck returns a check that refuses to write a golden file beside one whose
// name differs only in case.
func (p *Project) NewGoldenCheck() func(file string) error {
	existing, _ := p.Goldens() // a folder that cannot be read fails the writing
	spellings := map[string][]string{}
	for _, name := range existing {
		spellings[strings.ToLower(name)] = append(spellings[strings.ToLower(name)], name)
	}
	return func(file string) error {
		for _, other := range spellings[strings.ToLower(file)] {
			if other != file {
				return fmt.Errorf("%s and %s %s", file, other, SameButForCase)
			}
		}
		return nil
	}
}

// HasSuffix returns a test for [Project.Files].
func HasSuffix(suffix string) func(string) bool {
	return func(name string) bool { return strings.HasSuffix(name, suffix) }
}

// Files lists the files under some folders that match, sorted. A missing folder
// holds none. Links to folders are not followed.
func (p *Project) Files(match func(name string) bool, dirs ...string) ([]string, error) {
	var names []string
	for pending := slices.Clone(dirs); len(pending) > 0; pending = pending[1:] {
		entries, err := p.Tree.ReadDir(pending[0])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			switch name := path.Join(pending[0], entry.Name()); {
			case entry.IsDir():
				if !p.Foreign(name) {
					pending = append(pending, name)
				}
			case IsLitter(entry.Name()):
			case match(name):
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// IsLitter reports whether a file is one that an editor or macOS leaves beside the real one.
func IsLitter(base string) bool {
	return strings.HasPrefix(base, ".#") || strings.HasPrefix(base, "._")
}

// Foreign reports whether a folder belongs to somebody else: a tool, a Python
// environment, another project, or a Go package that keeps its own test data there.
func (p *Project) Foreign(dir string) bool {
	switch path.Base(dir) {
	case ".git", ".local", "node_modules":
		return true
	case "testdata":
		siblings, _ := p.Tree.ReadDir(path.Dir(dir))
		return dir != "testdata" && slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") })
	}
	return p.isFile(path.Join(dir, FileName)) || p.isFile(path.Join(dir, "pyvenv.cfg")) || p.isDir(path.Join(dir, "conda-meta"))
}
