package project

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
)

// A Finder finds what a user names. Every command goes through one, so that all
// load the same documents. Its paths are absolute.
type Finder struct {
	// Dir is the folder in which the user stands.
	Dir string
	// ComponentDirs are searched for components before the project's own folders.
	ComponentDirs []string
}

// Project returns the project that holds a file or folder.
func (f Finder) Project(name string) (*Project, error) {
	p, err := Find(name)
	if err == nil {
		f.Configure(p)
	}
	return p, err
}

// Configure has a project look for components as the finder's own would.
func (f Finder) Configure(p *Project) {
	p.componentDirs, p.workDir = lists.Map(f.ComponentDirs, p.Tree.Name), ""
	if f.Dir != "" {
		p.workDir = p.Tree.Name(f.Dir)
	}
}

// Document returns the project of a document, and its name there. doc is a path,
// or else a name for [Finder.Named]. It may end in "#Section".
func (f Finder) Document(doc string) (*Project, string, error) {
	file, _, _ := strings.Cut(doc, "#")
	section := doc[len(file):]
	if !filepath.IsAbs(file) {
		file = filepath.Join(f.Dir, file)
	}
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return f.Named(doc)
	}
	p, err := f.Project(file)
	if err != nil {
		return nil, "", err
	}
	return p, p.Tree.Name(file) + section, nil
}

// Named finds a document as a scenario of the project that holds Dir would.
func (f Finder) Named(doc string) (*Project, string, error) {
	p, err := f.Project(f.Dir)
	if err != nil {
		return nil, "", err
	}
	name, err := p.Resolve(doc)
	return p, name, err
}

// Resolve returns the name of a document that is given from the root or from
// one of the workflows folders. It keeps a "#Section".
func (p *Project) Resolve(doc string) (string, error) {
	file, section, hasSection := strings.Cut(doc, "#")
	var found []string
	for _, dir := range slices.Concat([]string{"."}, p.Workflows) {
		if name := p.name(dir, file); p.isFile(name) && !slices.Contains(found, name) {
			if found = append(found, name); dir == "." {
				break
			}
		}
	}
	switch {
	case len(found) == 0:
		return "", p.noSuchDocument(file)
	case len(found) > 1:
		return "", fmt.Errorf("%q could be %s; name it from the project's root", file, strings.Join(found, " or "))
	case hasSection:
		return found[0] + "#" + section, nil
	}
	return found[0], nil
}

func (p *Project) noSuchDocument(file string) error {
	where := "the project's root"
	if others := slices.DeleteFunc(slices.Clone(p.Workflows), func(dir string) bool { return dir == "." }); len(others) > 0 {
		where += " or in " + strings.Join(others, ", ")
	}
	var nearby []string
	for _, dir := range slices.Concat([]string{"."}, p.Workflows) {
		entries, _ := p.Tree.ReadDir(p.name(dir, path.Dir(file))) // only for a hint
		for _, entry := range entries {
			nearby = append(nearby, entry.Name())
		}
	}
	if nearest := source.Nearest(path.Base(file), nearby); nearest != "" {
		return fmt.Errorf("no document %q in %s; did you mean %q?", file, where, path.Join(path.Dir(file), nearest))
	}
	return fmt.Errorf("no document %q in %s", file, where)
}
