package program

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
)

// Each run writes all of the sources, so they are kept small.
const (
	maxSourceFiles = 10_000
	maxSourceBytes = 256 << 20
)

// ByProducts are the names that tools leave among the sources. They are copied only if listed.
var ByProducts = []string{".git", ".local", ".DS_Store", "__pycache__", "node_modules", ".venv"}

// An entry is a file, a folder or a symbolic link of a run's copy.
type entry struct {
	name string // from the project's root, with slashes
	mode fs.FileMode
	data []byte // a link's target
}

// sources are what a program file lists, as one reading found it.
type sources struct {
	files, folders, links []entry
	// origin is the real path of the user's own project, of which this may be a copy.
	origin string
	// withheld names the private files that lie in listed folders.
	withheld []string
	// missing is the fault of a link that leads nowhere. It stops a run, but lint
	// only warns of it, since nobody installs packages in order to lint.
	missing *source.Error
}

// A gatherer reads the sources, and adds what is wrong with them to the file's problems.
type gatherer struct {
	sources
	file *File
	fsys fs.FS
	// root is the project's real path. Like origin, it is empty if that is not on disk.
	root     string
	seen     map[string]bool
	bytes    int
	tooLarge bool
}

func gather(fsys fs.FS, f *File) *sources {
	g := &gatherer{file: f, fsys: fsys, seen: map[string]bool{}}
	if tree, ok := fsys.(*source.Tree); ok {
		g.root, _ = filepath.EvalSymlinks(tree.Dir()) // the program file was just read from it
		g.origin, _ = filepath.EvalSymlinks(tree.Origin())
	}
	if !fs.ValidPath(f.Name) {
		g.errorf(source.Pos{File: f.Name}, "a program file must lie in its project; move it, or give it a project of its own")
		return &g.sources
	}
	for _, word := range f.Links {
		if name, ok := g.nameOf(word); ok {
			g.link(word, name)
		}
	}
	for _, word := range f.Sources {
		if name, ok := g.nameOf(word); ok {
			g.listed(word, name)
		}
	}
	g.withheld = slices.DeleteFunc(g.withheld, func(name string) bool { return g.seen[name] })
	for _, name := range g.withheld {
		f.problem(f.Sources[0].Pos, ruleSources, workflow.SeverityWarning, name+" looks private, and is not copied; if the program needs it, list it under sources")
	}
	g.checkCommand()
	return &g.sources
}

func (g *gatherer) errorf(pos source.Pos, format string, args ...any) {
	g.file.problem(pos, ruleSources, workflow.SeverityError, fmt.Sprintf(format, args...))
}

// nameOf returns the project's name for a path that starts at the file's folder.
func (g *gatherer) nameOf(word Word) (string, bool) {
	name := path.Join(path.Dir(g.file.Name), word.Text)
	switch {
	case word.Text == "" || strings.Contains(word.Text, `\`):
		g.errorf(word.Pos, "%q is not a path; name a file or a folder, with forward slashes", word.Text)
	case path.IsAbs(word.Text) || !filepath.IsLocal(filepath.FromSlash(name)):
		g.errorf(word.Pos, "%s leads outside the project; paths start at this file's folder, and stay in the project", word.Text)
	default:
		return name, true
	}
	return "", false
}

// resolve returns the name, under a real folder, of what a name leads to.
func resolve(root, name string) (target string, inside bool, err error) {
	real, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(name)))
	if err != nil {
		return "", false, err
	}
	target, err = filepath.Rel(root, real)
	return filepath.ToSlash(target), err == nil && filepath.IsLocal(target), nil
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func (g *gatherer) link(word Word, name string) {
	target, inside, err := resolve(g.origin, name)
	switch {
	case within(g.file.Name, name):
		g.errorf(word.Pos, "%s holds the program's own folder, which must be a copy; link only what lies in or beside it", word.Text)
	case slices.ContainsFunc(g.links, func(e entry) bool { return within(name, e.name) || within(e.name, name) }):
		g.errorf(word.Pos, "%s overlaps another link; keep one of them", word.Text)
	case err != nil || g.origin == "":
		g.missing = source.Errorf(word.Pos, "there is no %s to link; install it, or remove it from links", word.Text)
		g.file.problem(word.Pos, ruleSources, workflow.SeverityWarning, g.missing.Msg)
	case !inside && !sharesPackages(name, target):
		g.errorf(word.Pos, "%s is a symbolic link that leads outside the project; put the thing itself there", word.Text)
	default:
		g.links = append(g.links, entry{name, fs.ModeSymlink, []byte(filepath.Join(g.origin, filepath.FromSlash(target)))})
	}
}

// sharesPackages reports whether a link is that of a copy of a project to the original's
// packages, as in Stryker's sandbox.
func sharesPackages(name, target string) bool {
	return path.Base(name) == "node_modules" && path.Base(target) == "node_modules"
}

func (g *gatherer) isLinked(name string) bool {
	return slices.ContainsFunc(g.links, func(e entry) bool { return within(name, e.name) })
}

func (g *gatherer) listed(word Word, name string) {
	switch _, err := fs.Stat(g.fsys, name); {
	case g.isLinked(name):
		g.errorf(word.Pos, "%s is under links too; it is either copied or linked", word.Text)
	case err != nil && strings.ContainsAny(word.Text, "*?"):
		g.errorf(word.Pos, "there is no %s; a source is a file or a folder, and no pattern", word.Text)
	case err != nil:
		g.errorf(word.Pos, "there is no %s; paths start at this file's folder", word.Text)
	default:
		g.visit(word, name, true, true, nil)
	}
}

// visit takes in a file or a folder. above holds what the links on the way there led to.
func (g *gatherer) visit(word Word, name string, listed, mayBeLink bool, above []string) {
	info, err := fs.Stat(g.fsys, name)
	if err != nil || g.seen[name] || g.tooLarge {
		return // a link to nothing, or listed twice
	}
	private := sensitive.ByName(path.Base(name), info.IsDir()) != ""
	if mayBeLink && g.root != "" {
		switch target, inside, err := resolve(g.root, name); {
		case err != nil || target == name: // a file that only an edit has added, or no link
		case !inside:
			g.errorf(word.Pos, "%s is a symbolic link that leads outside the project; put the thing itself there", name)
			return
		case within(name, target) || slices.Contains(above, target):
			return // a loop
		default:
			private, above = private || sensitive.ByPath(target, true) != "", append(slices.Clip(above), target)
		}
	}
	switch {
	case private && !listed:
		g.withheld = append(g.withheld, name)
	case info.IsDir():
		g.folder(word, name, listed, above)
	case info.Mode().IsRegular() || listed:
		g.regular(word, name, info, listed)
	}
}

func (g *gatherer) folder(word Word, name string, listed bool, above []string) {
	entries, err := fs.ReadDir(g.fsys, name)
	if err != nil {
		g.errorf(word.Pos, "%v", err)
	}
	if !listed && sensitive.IsBrowserProfile(entries) {
		g.withheld = append(g.withheld, name)
		return
	}
	g.add(word, &g.folders, entry{name: name, mode: fs.ModeDir})
	for _, e := range entries {
		if inner := path.Join(name, e.Name()); !slices.Contains(ByProducts, e.Name()) && !g.isLinked(inner) {
			g.visit(word, inner, false, e.Type()&os.ModeSymlink != 0, above)
		}
	}
}

func (g *gatherer) regular(word Word, name string, info fs.FileInfo, listed bool) {
	if info.Size() > source.MaxSize {
		g.errorf(word.Pos, "%s is larger than the limit of %d MiB; put it under links", name, source.MaxSize>>20)
		return
	}
	data, err := fs.ReadFile(g.fsys, name)
	switch {
	case err != nil:
		g.errorf(word.Pos, "%v", err)
	case !listed && !sensitive.IsProofText(name) && sensitive.ByStart(data) != "":
		g.withheld = append(g.withheld, name)
	default:
		g.add(word, &g.files, fileEntry(name, info.Mode(), data))
	}
}

// fileEntry lets a script be run whatever its mode, which an edit or an archive does not keep.
func fileEntry(name string, mode fs.FileMode, data []byte) entry {
	if mode&0o111 != 0 || bytes.HasPrefix(data, []byte("#!")) {
		return entry{name, 0o755, data}
	}
	return entry{name, 0o644, data}
}

func (g *gatherer) add(word Word, to *[]entry, e entry) {
	*to, g.seen[e.name], g.bytes = append(*to, e), true, g.bytes+len(e.data)
	if g.tooLarge = len(g.seen) > maxSourceFiles || g.bytes > maxSourceBytes; g.tooLarge {
		g.errorf(word.Pos, "the sources pass the limit of %d files or %d MiB; put what is not your own code under links", maxSourceFiles, maxSourceBytes>>20)
	}
}

// checkCommand finds a script that is run but not listed. Its interpreter would
// only exit with a status, which a scenario may take for the program's own.
func (g *gatherer) checkCommand() {
	if script, ok := scriptOf(g.file.Command); ok && len(g.file.Build) == 0 && g.file.Err() == nil {
		name := path.Join(path.Dir(g.file.Name), script.Text)
		if _, err := fs.Stat(g.fsys, name); err == nil && !g.seen[name] && !g.isLinked(name) {
			g.errorf(script.Pos, "%s is not copied for a run; list it under sources", script.Text)
		}
	}
}

// scriptOf returns the word of a command that names the program's own file, if one does.
func scriptOf(command []Word) (Word, bool) {
	for i, word := range command {
		switch {
		case path.IsAbs(word.Text) || filepath.IsAbs(word.Text) || strings.HasPrefix(word.Text, "-"):
		case i == 0 && isPath(word.Text):
			return word, true
		case i > 0:
			endings := []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh", ".bash", ".rb", ".php"}
			return word, slices.Contains(endings, path.Ext(word.Text)) && !strings.ContainsAny(word.Text, " {")
		}
	}
	return Word{}, false
}
