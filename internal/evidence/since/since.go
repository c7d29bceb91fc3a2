// Package since says what has changed in a project since a git revision: in what its
// workflows do, and in the evidence that guards them.
package since

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// A Diff is what has changed since a revision.
type Diff struct {
	Ref string `json:"ref"`
	// Commit is the merge base of Ref and HEAD.
	Commit  string           `json:"commit"`
	Changes []changes.Change `json:"changes"`
	// Unseen says what could not be compared, so that a short list is not taken for a whole one.
	Unseen []string `json:"unseen,omitempty"`
}

// Summary counts the changes.
func (d *Diff) Summary() string {
	switch {
	case len(d.Changes) > 0:
		return words.Count(len(d.Changes), "change") + " since " + d.Ref
	case len(d.Unseen) > 0:
		return "No change since " + d.Ref + " in what could be compared"
	}
	return "No change since " + d.Ref
}

// A Revision is a project's evidence as git has it. Its files are by the names that they had.
type Revision struct {
	*git.Base
	Goldens map[string][]byte

	// The project file is read as plain YAML, since the documents that it names may be gone.
	settings      map[string]item
	root, golden  string
	tests, shared map[string][]byte
	unseen        []string
}

// Read reads the merge base of a revision and HEAD. environ is git's environment.
func Read(ctx context.Context, p *project.Project, ref string, environ []string) (*Revision, error) {
	base, err := git.Repository{Dir: p.Root, Environ: environ}.Base(ctx, ref)
	if err != nil {
		return nil, err
	}
	r := &Revision{Base: base, root: path.Dir(base.OldName(project.FileName))}
	data, err := base.File(ctx, project.FileName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	scripts := "."
	if err == nil {
		scripts = project.DefaultScripts
	}
	if r.settings, err = readItems(data); err != nil {
		r.unseen = append(r.unseen, fmt.Sprintf("the project file at %s cannot be read: %v", ref, err))
	}
	scripts, r.golden = r.folder("scripts", scripts), r.folder("golden", project.DefaultGolden)
	var errs [4]error
	var suites map[string][]byte
	r.Goldens, errs[0] = base.Files(ctx, r.golden, project.HasSuffix(project.GoldenSuffix))
	r.tests, errs[1] = base.Files(ctx, scripts, project.HasSuffix(project.ScenarioSuffix))
	r.shared, errs[2] = base.Files(ctx, path.Join(r.root, project.SharedDir), project.HasSuffix(""))
	suites, errs[3] = base.Files(ctx, r.root, project.HasSuffix(project.SuiteSuffix))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for name, data := range suites {
		r.tests[name] = data
	}
	// Those of a project within the project were never its own.
	for name := range r.tests {
		for dir := path.Dir(name); project.Within(dir, ".") && dir != "." && dir != scripts; dir = path.Dir(dir) {
			if p.Foreign(dir) {
				delete(r.tests, name)
			}
		}
	}
	return r, nil
}

func (r *Revision) folder(key, otherwise string) string {
	if written := r.settings[identity(changes.Setting, key)].fields[""]; written != "" {
		otherwise = written
	}
	return path.Join(r.root, otherwise)
}

// GoldenFolder returns the folder that held the goldens.
func (r *Revision) GoldenFolder() string { return r.golden }

// A comparison is one revision and one project, while they are compared.
type comparison struct {
	*Revision
	project *project.Project
	list    *changes.List
	unseen  []string
}

// Compare lists the changes. ran holds a result for each of the suite's scenarios: it is
// today's runs that are compared with the revision's goldens, so an edit shows
// whether or not today's goldens have been updated.
func (r *Revision) Compare(ctx context.Context, s *suite.Suite, ran *suite.Report) (*Diff, error) {
	c := &comparison{Revision: r, project: s.Project, list: changes.NewList(), unseen: slices.Clone(r.unseen)}
	if err := c.compareTests(s, ran); err != nil {
		return nil, err
	}
	if err := c.compareProjectFiles(); err != nil {
		return nil, err
	}
	d := &Diff{Ref: r.Ref, Commit: r.Commit, Changes: c.list.Changes()}
	if !slices.ContainsFunc(d.Changes, changes.Change.InBehaviour) {
		if err := c.noteEditedDocuments(ctx, s); err != nil {
			return nil, err
		}
	}
	d.Unseen = c.unseen
	return d, nil
}

// noteEditedDocuments names the documents whose edits no golden shows.
func (c *comparison) noteEditedDocuments(ctx context.Context, s *suite.Suite) error {
	names, err := c.project.Documents(s.Language)
	if err != nil {
		return err
	}
	var edited []string
	for _, name := range names {
		before, err := c.File(ctx, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if now, err := source.Read(c.project.Tree, name); err != nil || now.Text != decode(name, before).Text {
			edited = append(edited, name)
		}
	}
	if len(edited) > 0 {
		c.unseen = append(c.unseen, "no golden shows the edits to "+changes.Some(edited, 10))
	}
	return nil
}

// decode reads a file of the revision as one on disk is read. One that is no text is empty.
func decode(name string, data []byte) *source.File {
	file, err := source.Decode(name, string(data))
	if err != nil {
		return &source.File{Name: name}
	}
	return file
}
