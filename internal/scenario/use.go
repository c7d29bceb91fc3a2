package scenario

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/providers"
)

// use puts files of the project in the working directory. They are read through the
// project's tree, which is how a proof knows to hash and copy them.
func (p *parser) use(l *line, s *step) {
	s.do = func(*execution, *Check) {}
	if s.guard != "" {
		l.fail(l.word, "use cannot have a condition")
	}
	files := private.NewFiles(p.project, p.project.Root)
	for _, operand := range l.want(1, max(1, len(l.operands))) {
		name := path.Clean(operand.text)
		info, err := p.project.Tree.Stat(name)
		_, inArchive := p.archive[name]
		switch {
		case !safeName(name):
			l.fail(operand, "%q does not lie inside the project; name a file or folder from its root, with slashes and no \"..\"", operand.text)
		case errors.Is(err, fs.ErrNotExist):
			l.fail(operand, "the project has no file or folder %q; paths start from its root", operand.text)
		case err != nil:
			l.fail(operand, "%v", err)
		case info.IsDir():
			p.useFolder(l, operand, name, files)
		case inArchive:
			l.fail(operand, "the archive has a file %q too; remove one of the two", name)
		case files.IsPrivate(name):
			l.fail(operand, "%s looks private, and a golden would hold its text; put a stand-in in the archive, or list it under fixtures in %s", name, project.FileName)
		default:
			p.useFile(l, operand, name)
		}
	}
}

// useFolder leaves out private files, as a proof does, and lets a file of the
// archive stand in for one of the folder's.
func (p *parser) useFolder(l *line, operand token, dir string, files *private.Files) {
	names, err := p.project.Files(func(name string) bool {
		info, err := p.project.Tree.Stat(name)
		return err == nil && info.Mode().IsRegular() && !files.IsPrivate(name)
	}, dir)
	if err != nil {
		l.fail(operand, "%v", err)
	} else if len(names) == 0 {
		l.fail(operand, "the folder %q holds no file that is not private", dir)
	}
	for _, name := range names {
		p.useFile(l, operand, name)
	}
}

func (p *parser) useFile(l *line, operand token, name string) {
	if _, has := p.Files[name]; has {
		return
	}
	text, err := projectFile(p.project, name)
	if err == nil {
		err = p.addUsed(name, text)
	}
	if err != nil {
		l.fail(operand, "%v", err)
	}
}

func (s *Scenario) addUsed(name, text string) error {
	if s.fixture.Write(context.Background(), providers.File{Path: name}, text) != nil {
		return errors.New(name + " clashes with a file of the archive: one name cannot be both a file and a folder")
	}
	s.Files[name], s.Used = text, append(s.Used, name)
	return nil
}

// projectFile returns a file's bytes, as a live run in the project's root reads them.
func projectFile(p *project.Project, name string) (string, error) {
	root, rootErr := filepath.EvalSymlinks(p.Root)
	real, err := filepath.EvalSymlinks(p.Tree.Path(name))
	if rel, relErr := filepath.Rel(root, real); rootErr == nil && err == nil && (relErr != nil || !filepath.IsLocal(rel)) {
		return "", errors.New(name + " is a symbolic link that leads out of the project")
	}
	data, err := p.Tree.ReadFile(name)
	return string(data), err
}

// In returns the scenario with the files that it uses as they are in some sources,
// where a control may have edited them.
func (s *Scenario) In(sources fs.FS) *Scenario {
	if sources == fs.FS(s.project.Tree) {
		return s
	}
	edited := s
	for _, name := range s.Used {
		data, err := fs.ReadFile(sources, name)
		if err != nil || string(data) == s.Files[name] {
			continue
		}
		if edited == s {
			edited = s.withOwnFiles()
		}
		edited.Files[name] = string(data)
		_ = edited.fixture.Write(context.Background(), providers.File{Path: name}, string(data)) // the name is a file's already
	}
	return edited
}

// Using returns the scenario with those files added that others use and it lacks.
func (s *Scenario) Using(others []*Scenario) *Scenario {
	fuller := s.withOwnFiles()
	for _, other := range others {
		for _, name := range other.Used {
			if _, has := fuller.Files[name]; !has {
				_ = fuller.addUsed(name, other.Files[name]) // in a clash, its own files win
			}
		}
	}
	return fuller
}

func (s *Scenario) withOwnFiles() *Scenario {
	own := *s
	own.Files, own.Used, own.fixture = maps.Clone(s.Files), slices.Clip(s.Used), s.fixture.Clone()
	return &own
}

// UseLine returns the line with which a scenario uses a file.
func UseLine(name string) string { return "use " + quote(name) }

// uses writes use lines for the files of the fixture that a project has just so.
func (w *writer) uses(p *project.Project) (used []string) {
	const width = 100
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		// Asking the size first keeps a file that cannot match from becoming a proof's input.
		if info, err := p.Tree.Stat(name); err != nil || info.Size() != int64(len(w.files[name])) || !safeName(name) || strings.ContainsAny(name, "\r\n") {
			continue
		}
		if text, err := projectFile(p, name); err == nil && text == w.files[name] {
			used = append(used, name)
		}
	}
	line := "use"
	for i, name := range used {
		if line += " " + quote(name); len(line) >= width || i == len(used)-1 {
			w.line(line)
			line = "use"
		}
	}
	return used
}
