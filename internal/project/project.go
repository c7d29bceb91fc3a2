// Package project reads rehearse.yaml, and finds a project's files.
//
// Every file has one name: its slash path from the project's root, which starts
// with "../" for a folder outside it. Those are the names of [Project.Tree].
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
)

// The names that a project uses unless it says otherwise.
const (
	FileName       = "rehearse.yaml"
	DefaultScripts = "testdata/scripts"
	DefaultGolden  = "testdata/golden"
	// SharedDir holds the files that several scenarios name with -f or -props.
	SharedDir = "testdata/shared"
)

// A Project is a folder of workflows, and what is claimed of them.
type Project struct {
	Root string // absolute
	// Home is Root, unless the project is a copy: then it is the original's.
	Home string
	Tree *source.Tree
	// Configured is false for a folder with no project file.
	Configured bool

	Workflows, Components []string
	// Exclude lists the files and folders among the workflows that are not under test.
	Exclude         []string
	Scripts, Golden string
	Agents          map[string]Agent
	Claims          []Claim
	// Grants holds the agents that get the workspace.
	Grants workflow.Grants
	// Authority is whether the authority check is on.
	Authority bool
	// Replies adds classes to the search, for a conversation or for "person".
	Replies  []Replies
	Ignore   []Ignore
	Fixtures []string // further files and folders that a proof needs
	Untested []string // sentences for a receipt
	Secrets  []string // names of environment variables

	// componentDirs and workDir are those of the [Finder] that found the project.
	componentDirs []string
	workDir       string
}

// Find returns the project that holds a file or folder: the nearest one above
// it with a project file. Failing that, the folder itself is the project, or
// the one whose default scripts folder it lies in.
func Find(name string) (*Project, error) {
	start, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(start); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file or folder", name)
	case err != nil:
		return nil, err
	case !info.IsDir():
		start = filepath.Dir(start)
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
			return Open(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if i := strings.LastIndex(filepath.ToSlash(start)+"/", "/"+DefaultScripts+"/"); i > 0 {
		start = start[:i]
	}
	return Open(start)
}

// Open returns the project whose root is dir. Faults in its project file are
// joined in one error, each a [*source.Error].
func Open(dir string) (*Project, error) { return OpenCopy(dir, dir) }

// OpenCopy is like [Open] for a copy of the project in home. An absolute path in
// it means the copy of that file, never the original.
func OpenCopy(dir, home string) (*Project, error) {
	home = source.NewTree(home).Dir()
	tree := source.NewTree(dir).CopiedFrom(home)
	p := &Project{
		Root: tree.Dir(), Home: home, Tree: tree,
		Workflows: []string{"."}, Scripts: DefaultScripts, Golden: DefaultGolden, Authority: true,
	}
	file, err := source.Read(tree, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		if p.isFile("rehearse.yml") {
			return nil, source.Errorf(source.Pos{File: "rehearse.yml"}, "the project file is named %s; rename it", FileName)
		}
		return p, nil
	}
	if err != nil {
		return nil, err
	}
	p.Configured = true
	if err := p.decode(file); err != nil {
		return nil, err
	}
	return p, nil
}

// GoldenFile returns the name of the file that holds a golden.
func (p *Project) GoldenFile(golden string) string { return path.Join(p.Golden, golden+GoldenSuffix) }

// name returns the name of a path that a user wrote, absolute or relative to dir.
func (p *Project) name(dir, written string) string {
	if filepath.IsAbs(written) {
		return source.NewTree(p.Home).Name(written)
	}
	return p.Tree.Name(filepath.Join(p.Tree.Path(dir), filepath.FromSlash(written)))
}

func (p *Project) isFile(name string) bool {
	info, err := p.Tree.Stat(name)
	return err == nil && !info.IsDir()
}

func (p *Project) isDir(name string) bool {
	info, err := p.Tree.Stat(name)
	return err == nil && info.IsDir()
}
