// Package isolate finds what a proof needs of a project, and copies that and
// nothing else to a folder of its own.
//
// It keeps a proof from disturbing or recording what lies around it. It is no
// sandbox: a command that a test runs has all the rights of its user.
package isolate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
)

// Inputs are the files that a proof reads.
type Inputs struct {
	// Names are those of the project's tree, sorted.
	Names   []string
	Skipped []Skip
	// Unused lists where a document reads a file of the project that no scenario uses.
	Unused []workflow.NamedFile

	project *project.Project
	loaded  []string // what loading the tests read
	prompts []string // the prompt files of the documents under test
	folders []string // those among the sources of programs
}

// A Skip is a file or folder that lies among the inputs and is not copied.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Survey finds the inputs of a project that has just been opened. It fails on
// a symbolic link that leads out of the project.
func Survey(p *project.Project, language workflow.Language) (*Inputs, error) {
	s, err := suite.Load(p, language)
	if err != nil {
		return nil, err
	}
	loadDocuments(s)
	contents, err := inspectDocuments(p, language)
	if err != nil {
		return nil, err
	}
	in, err := list(p, p.Tree.Opened(), promptFiles(contents))
	if err == nil {
		in.Unused, in.folders = unusedFiles(s, contents), sourceFolders(contents)
	}
	return in, err
}

// Again lists the inputs as they are now.
func (in *Inputs) Again() (*Inputs, error) {
	p := *in.project
	p.Tree = source.NewTree(p.Root)
	return list(&p, in.loaded, in.prompts)
}

// A lister gathers inputs.
type lister struct {
	project *project.Project
	// bounds are the real paths of the root and of what the project names outside it.
	bounds  []string
	names   map[string]bool
	skipped map[string]string
	refused map[string]error
}

// A choice says which of a folder's files are inputs.
type choice func(name string) bool

func list(p *project.Project, loaded, prompts []string) (*Inputs, error) {
	l := &lister{project: p, names: map[string]bool{}, skipped: map[string]string{}, refused: map[string]error{}}
	l.findBounds()
	scenarios, scenariosErr := p.Scenarios()
	suites, suitesErr := p.Suites()
	goldens, goldensErr := p.Goldens()
	if err := cmp.Or(scenariosErr, suitesErr, goldensErr); err != nil {
		return nil, err
	}
	for _, dir := range slices.Concat(p.Workflows, p.Components) {
		l.visit(dir, dir, l.isDocument, nil)
	}
	for _, dir := range []string{p.Scripts, p.Golden} {
		l.visit(dir, dir, func(string) bool { return false }, nil)
	}
	for _, name := range append([]string{project.SharedDir}, p.Fixtures...) {
		if _, err := os.Lstat(p.Tree.Path(name)); err != nil && slices.Contains(p.Fixtures, name) {
			return nil, fmt.Errorf("%s: there is no fixture %s; paths start from the folder of %[1]s", project.FileName, name)
		}
		l.visit(name, name, func(string) bool { return true }, nil)
	}
	for _, name := range prompts {
		if _, err := p.Tree.Stat(name); err == nil {
			l.add(name, true)
		}
	}
	for _, name := range slices.Concat(loaded, scenarios, suites, goldens) {
		l.need(name)
	}
	return l.inputs(loaded, prompts)
}

func (l *lister) findBounds() {
	p := l.project
	for _, name := range slices.Concat([]string{".", p.Scripts, p.Golden}, p.Workflows, p.Components, p.Fixtures) {
		if real, err := filepath.EvalSymlinks(p.Tree.Path(name)); err == nil && (name == "." || !project.Within(name, ".")) {
			l.bounds = append(l.bounds, real)
		}
	}
}

// visit takes in a file or folder that lies in the declared one, top. above
// holds the real paths of the folders around it, so that links cannot loop.
func (l *lister) visit(top, name string, wanted choice, above []string) {
	info, err := l.project.Tree.Stat(name)
	if err != nil {
		return // missing, or a link to nothing
	}
	if reason := sensitive.ByName(path.Base(name), info.IsDir()); reason != "" && name != top {
		l.skipped[name] = reason
		return
	}
	if !info.IsDir() {
		if wanted(name) {
			l.add(name, name == top)
		} else if top != "." {
			l.resolve(name)
		}
		return
	}
	if name != top && l.project.Foreign(name) {
		return
	}
	if top == "." && l.isLink(name) {
		return // the root is full of things that are no input; a test that needs this one says so
	}
	real, ok := l.resolve(name)
	if !ok || slices.Contains(above, real) {
		return
	}
	entries, err := l.project.Tree.ReadDir(name)
	if err != nil {
		l.refused[name] = err
	}
	if name != top && sensitive.IsBrowserProfile(entries) {
		l.skipped[name] = sensitive.BrowserProfile
		return
	}
	for _, entry := range entries {
		if !project.IsLitter(entry.Name()) {
			l.visit(top, path.Join(name, entry.Name()), wanted, append(slices.Clip(above), real))
		}
	}
}

// isDocument accepts an excluded document too, since a test may read it, but not
// an excluded link, which could only be refused, nor a summary that no test loads.
func (l *lister) isDocument(name string) bool {
	return project.IsDocument(name) && (!l.project.Excludes(name) || !l.isLink(name)) && !l.isSummary(name)
}

func (l *lister) isSummary(name string) bool {
	return bytes.HasPrefix(sensitive.Head(l.project.Tree.Path(name)), []byte(receipt.SummaryHeading))
}

func (l *lister) isLink(name string) bool {
	info, err := os.Lstat(l.project.Tree.Path(name))
	return name != "." && err == nil && info.Mode()&fs.ModeSymlink != 0
}

// need takes in a file that a test names. The name of the folder in which a test
// or its document lies is no reason to leave that test out.
func (l *lister) need(name string) {
	if _, err := l.project.Tree.Stat(name); err != nil || l.names[name] {
		return
	}
	if reason := sensitive.ByPath(name, !sensitive.IsProofText(name)); reason != "" {
		l.skipped[name] = reason
		return
	}
	l.add(name, false)
}

// add takes in a file. One that is declared by its own name may hold anything.
func (l *lister) add(name string, declared bool) {
	real, ok := l.resolve(name)
	if !ok {
		return
	}
	reason := ""
	switch info, err := os.Stat(real); {
	case err != nil || !info.Mode().IsRegular():
		reason = "not a regular file"
	case declared:
	case real != filepath.Join(l.bounds[0], filepath.FromSlash(name)) && l.hidesSensitive(real):
		reason = "a link to something private"
	case !sensitive.IsProofText(name):
		reason = sensitive.ByContent(real)
	}
	if reason != "" {
		l.skipped[name] = reason
		return
	}
	l.names[name] = true
}

// hidesSensitive reports whether a link's target would be skipped under its own name.
func (l *lister) hidesSensitive(real string) bool {
	return sensitive.ByPath(l.bounded(real), true) != "" || sensitive.ByContent(real) != ""
}

// resolve returns the real path of a name. It refuses a link that leads out.
func (l *lister) resolve(name string) (string, bool) {
	real, err := filepath.EvalSymlinks(l.project.Tree.Path(name))
	switch {
	case err != nil:
		l.refused[name] = err
	case l.bounded(real) != "":
		return real, true
	case project.Within(name, ".") || l.isLink(name):
		l.refused[name] = source.Errorf(source.Pos{File: name},
			"a symbolic link leads out of the project, to %s; remove it, or list that place under fixtures in %s", real, project.FileName)
	default:
		return real, true // a test names it with ../
	}
	return "", false
}

// bounded returns the slash path of a real path from the first of the bounds
// that holds it, or "".
func (l *lister) bounded(real string) string {
	for _, bound := range l.bounds {
		if rel, err := filepath.Rel(bound, real); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return ""
}

func (l *lister) inputs(loaded, prompts []string) (*Inputs, error) {
	var refusals []error
	for _, name := range slices.Sorted(maps.Keys(l.refused)) {
		refusals = append(refusals, l.refused[name])
	}
	if len(refusals) > 0 {
		return nil, errors.Join(refusals...)
	}
	in := &Inputs{Names: slices.Sorted(maps.Keys(l.names)), Skipped: []Skip{}, project: l.project, loaded: loaded, prompts: prompts}
	for _, name := range slices.Sorted(maps.Keys(l.skipped)) {
		if !l.names[name] && !slices.Contains(l.project.Fixtures, name) {
			in.Skipped = append(in.Skipped, Skip{name, l.skipped[name]})
		}
	}
	return in, nil
}
