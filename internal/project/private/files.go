// Package private shows a run the project's folder without its private files.
package private

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
	"github.com/rehearse/rehearse/providers"
)

// Files is a real working directory in which each private file reads as a
// placeholder. It is for runs whose traces are kept or shown, and is safe for
// concurrent use.
type Files struct {
	providers.DiskFiles
	project *project.Project

	mu      sync.Mutex
	private map[string]bool // of each file that has been read
}

// NewFiles returns the directory dir, for runs of a project's documents.
func NewFiles(p *project.Project, dir string) *Files {
	return &Files{DiskFiles: providers.DiskFiles{Dir: dir}, project: p, private: map[string]bool{}}
}

// Placeholder returns the text that stands for a private file.
func Placeholder(name string) string {
	return "Placeholder for " + path.Clean(name) + ", which is never copied.\n"
}

// Read implements [providers.Files].
func (f *Files) Read(ctx context.Context, file providers.File) (string, error) {
	text, err := f.DiskFiles.Read(ctx, file)
	if err == nil && f.IsPrivate(file.Path) {
		return Placeholder(file.Path), nil
	}
	return text, err
}

// IsPrivate reports whether a slash path names a private file, or a link to one.
// The file need not exist.
func (f *Files) IsPrivate(name string) bool {
	name = path.Clean(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	private, known := f.private[name]
	if !known {
		private = f.judge(name)
		f.private[name] = private
	}
	return private
}

// Placeholders lists, sorted, the private files that have been asked for.
func (f *Files) Placeholders() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.private)), func(name string) bool { return !f.private[name] })
}

func (f *Files) judge(name string) bool {
	if slices.Contains(f.project.Fixtures, f.project.Tree.Name(f.onDisk(name))) {
		return false
	}
	target := f.target(name)
	return f.namedAsPrivate(name) || target != name && f.namedAsPrivate(target) || !sensitive.IsProofText(target) && sensitive.ByContent(f.onDisk(name)) != ""
}

// namedAsPrivate looks at a file's name and at its folders, up to one that the
// project file names.
func (f *Files) namedAsPrivate(name string) bool {
	p := f.project
	declared := slices.Concat(p.Fixtures, p.Workflows, p.Components)
	for dir := path.Dir(name); dir != path.Dir(dir) && !slices.Contains(declared, p.Tree.Name(f.onDisk(dir))); dir = path.Dir(dir) {
		entries, _ := os.ReadDir(f.onDisk(dir)) // the name alone decides for one that cannot be listed
		if sensitive.ByName(path.Base(dir), true) != "" || sensitive.IsBrowserProfile(entries) {
			return true
		}
	}
	return sensitive.ByName(path.Base(name), false) != ""
}

// target returns the name of a file once links are followed.
func (f *Files) target(name string) string {
	dir, dirErr := filepath.EvalSymlinks(f.Dir)
	real, realErr := filepath.EvalSymlinks(f.onDisk(name))
	if dirErr != nil || realErr != nil {
		return name
	}
	return filepath.ToSlash(strings.TrimPrefix(real, dir+string(filepath.Separator)))
}

func (f *Files) onDisk(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }
