package draft

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
)

// A folder with more than this is linked, since each run would copy it.
const (
	maxFolderFiles = 1000
	maxFolderBytes = 32 << 20
)

// files gathers a program's sources and links. Its methods take absolute paths,
// and its lists hold names from the program file's folder.
type files struct {
	// dir is the program file's folder, top holds all that is listed, and limit is as
	// far up as that may go.
	dir, top, limit          string
	sources, links, withheld []string
	text                     text
	// pythonPath lists further folders in which Python finds the program's own modules.
	pythonPath []string
	seen       map[string]bool
}

func newFiles(dir string) *files {
	f := &files{dir: dir, top: dir, limit: dir, seen: map[string]bool{}}
	// A project file in a shared folder would claim all that lies below it.
	home, _ := os.UserHomeDir()
	shared := func(dir string) bool {
		return dir == filepath.Dir(dir) || isWithin(home, dir) || isWithin(os.TempDir(), dir)
	}
	for !exists(filepath.Join(f.limit, ".git")) && !shared(filepath.Dir(f.limit)) {
		f.limit = filepath.Dir(f.limit)
	}
	return f
}

func isWithin(file, dir string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}

// path returns the file that a word means to a program which has just started.
func (f *files) path(word string) string {
	if filepath.IsAbs(word) {
		return word
	}
	return filepath.Join(f.dir, word)
}

// nameOf is the inverse of path, for a file that can be listed.
func (f *files) nameOf(file string) (string, bool) {
	name, err := filepath.Rel(f.dir, file)
	return filepath.ToSlash(name), err == nil && isWithin(file, f.limit)
}

// upwards lists a folder and those above it, as far as the limit.
func (f *files) upwards(dir string) (dirs []string) {
	for ; isWithin(dir, f.limit) && !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (f *files) list(to *[]string, file string) {
	if name, ok := f.nameOf(file); ok && !slices.Contains(*to, name) {
		*to = append(*to, name)
		if to != &f.withheld {
			f.reach(file)
		}
		if real, err := filepath.EvalSymlinks(file); err == nil && to == &f.sources { // only packages may lead outside
			f.reach(real)
		}
	}
}

// reach moves the top up until it holds a file, if it can.
func (f *files) reach(file string) {
	for isWithin(file, f.limit) && !isWithin(file, f.top) {
		f.top = filepath.Dir(f.top)
	}
}

// A use is what a program does with a file.
type use int

const (
	asData  use = iota
	asCode      // so its name may be that of something private
	asEntry     // it is run, whatever its name
)

// add lists a file or folder unless it is private, and follows what it names. It
// reports whether that is new.
func (f *files) add(file string, use use) bool {
	file = filepath.Clean(file)
	info, err := os.Stat(file)
	if _, ok := f.nameOf(file); !ok || err != nil || f.seen[file] || isWithin(f.dir, file) || f.addPackages(file) {
		return false
	}
	if f.isPrivate(file, info.IsDir(), use) {
		f.list(&f.withheld, file)
		return false
	}
	switch f.seen[file] = true; {
	case info.IsDir():
		f.addFolder(file, use)
	case !info.Mode().IsRegular():
		return false
	case info.Size() > source.MaxSize:
		f.list(&f.links, file)
		if use == asEntry {
			f.read(file, use)
		}
	default:
		f.list(&f.sources, file)
		f.read(file, use)
	}
	return true
}

func (f *files) addEntry(file string) bool { return f.add(file, asEntry) }

// addChosen adds what the user has named, even if it looks private.
func (f *files) addChosen(word string) error {
	file := filepath.Clean(f.path(word))
	if _, ok := f.nameOf(file); !ok || !exists(file) || isWithin(f.dir, file) {
		return fmt.Errorf("the source %s is no file or folder in or beside this one", word)
	}
	f.withheld = slices.DeleteFunc(f.withheld, func(name string) bool { return f.path(name) == file })
	f.list(&f.sources, file)
	if f.seen[file] = true; isFolder(file) {
		f.addFolder(file, asData)
	} else if !sensitive.HoldsKeys(sensitive.ByName(filepath.Base(file), false)) || languageOf(file) != unknown {
		f.read(file, asData)
	}
	return nil
}

// addArgument adds the file that an argument names, if it names one.
func (f *files) addArgument(word string) {
	if _, value, isOption := strings.Cut(word, "="); isOption && strings.HasPrefix(word, "-") {
		word = value
	}
	if file := f.path(word); !isWithin(f.dir, file) {
		f.text.inputs = append(f.text.inputs, file)
		f.add(file, asData)
	}
}

// isPrivate looks at each name on the way to a file, and at where a link leads.
func (f *files) isPrivate(file string, folder bool, use use) bool {
	private := func(reason string) bool {
		return reason != "" && (use == asData || use == asCode && sensitive.HoldsKeys(reason))
	}
	dir, _ := filepath.EvalSymlinks(f.dir) // it is where the user stands
	real, _ := filepath.EvalSymlinks(file)
	for _, pair := range [][2]string{{f.dir, file}, {dir, real}} {
		name, _ := filepath.Rel(pair[0], pair[1])
		parts := strings.Split(filepath.ToSlash(name), "/")
		for i, part := range parts {
			if private(sensitive.ByName(part, folder || i < len(parts)-1)) {
				return true
			}
		}
	}
	return !sensitive.IsProofText(file) && sensitive.ByContent(file) != ""
}

// addFolder lists a folder whole. A run's copy leaves out whatever looks private in
// it, so code with such a name is listed by itself.
func (f *files) addFolder(dir string, use use) {
	inner, fits := filesUnder(dir)
	switch {
	case !fits:
		f.list(&f.links, dir)
		return
	case sensitive.ByName(filepath.Base(dir), true) == "":
		f.list(&f.sources, dir)
	}
	for _, file := range inner {
		if languageOf(file) != unknown {
			f.add(file, max(use, asCode))
		} else if !f.isPrivate(file, false, asData) && !f.seen[file] {
			f.seen[file] = true
			f.read(file, asData)
		}
	}
}

// filesUnder lists the files of a folder, unless they are too many or too large.
func filesUnder(dir string) (all []string, fits bool) {
	size := int64(0)
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() && slices.Contains(program.ByProducts, e.Name()) {
			return fs.SkipDir
		}
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			all, size = append(all, filepath.Join(dir, name)), size+info.Size()
			if len(all) > maxFolderFiles || size > maxFolderBytes || info.Size() > source.MaxSize {
				size = -1
				return fs.SkipAll
			}
		}
		return nil
	})
	return all, size >= 0
}

// addPackages links the installed packages among which a file lies, if it does.
func (f *files) addPackages(file string) bool {
	for _, dir := range slices.Backward(f.upwards(file)) {
		if !isWithin(f.dir, dir) && (filepath.Base(dir) == "node_modules" || isVirtualEnvironment(dir)) {
			f.list(&f.links, dir)
			return true
		}
	}
	return false
}

func (f *files) read(file string, use use) {
	data, err := os.ReadFile(file)
	switch {
	case err != nil: // loading the program says why
	case slices.Contains(data[:min(len(data), 8<<10)], 0):
		if use == asEntry {
			f.scanBinary(file, string(data))
		}
	default:
		content := source.Text(string(data))
		language := languageOf(file)
		if interpreter := program.InterpreterOf(file); interpreter != "" {
			language = languageOfCommand(interpreter)
		} else if language == unknown && use == asEntry {
			language = shell
		}
		f.scan(file, content, language)
	}
}

// listedSources returns the sources, less those that a listed folder brings along.
func (f *files) listedSources() []string {
	return lists.Filter(f.sources, func(name string) bool {
		return !slices.ContainsFunc(f.links, func(link string) bool { return isWithin(name, link) }) && !f.comesAlong(name)
	})
}

func (f *files) comesAlong(name string) bool {
	for folder := isFolder(f.path(name)); name != "." && sensitive.ByName(path.Base(name), folder) == ""; folder = true {
		if name = path.Dir(name); slices.Contains(f.sources, name) {
			return true
		}
	}
	return false
}

// listedLinks returns the links, less those that lie in another.
func (f *files) listedLinks() []string {
	return lists.Filter(f.links, func(name string) bool {
		return !slices.ContainsFunc(f.links, func(link string) bool { return link != name && isWithin(name, link) })
	})
}
