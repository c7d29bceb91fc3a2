package providers

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/rehearse/rehearse/internal/base/fserr"
)

// MemoryFiles is a working directory that touches no disk. Its temporary
// directories are numbered from 1, in a folder "tmp" beside its root. Any number
// of goroutines may read and clone it while none writes.
type MemoryFiles struct {
	root string
	base Files
	top  *layer // nil until the first change
}

// A layer is what has been written. Clones share it until one of them writes.
type layer struct {
	files  map[File]string
	dirs   map[File]bool // the folders that hold the files, and each temporary directory as "."
	shared atomic.Bool
}

// NewMemoryFiles returns a directory that claims to be at root. It starts with
// the files of base, to which it never writes, or empty if base is nil.
func NewMemoryFiles(root string, base Files) *MemoryFiles {
	return &MemoryFiles{root: root, base: base}
}

// Clone returns an independent copy, in constant time.
func (m *MemoryFiles) Clone() *MemoryFiles {
	if m.top != nil {
		m.top.shared.Store(true)
	}
	clone := *m
	return &clone
}

// Written yields each file that has been written, and its text, in sorted order.
func (m *MemoryFiles) Written() iter.Seq2[File, string] {
	return func(yield func(File, string) bool) {
		if m.top == nil {
			return
		}
		byName := func(a, b File) int { return cmp.Or(strings.Compare(a.Dir, b.Dir), strings.Compare(a.Path, b.Path)) }
		for _, file := range slices.SortedFunc(maps.Keys(m.top.files), byName) {
			if !yield(file, m.top.files[file]) {
				return
			}
		}
	}
}

// own returns a layer that this value alone holds.
func (m *MemoryFiles) own() *layer {
	switch {
	case m.top == nil:
		m.top = &layer{files: map[File]string{}, dirs: map[File]bool{}}
	case m.top.shared.Load():
		m.top = &layer{files: maps.Clone(m.top.files), dirs: maps.Clone(m.top.dirs)}
	}
	return m.top
}

// Root implements [Files].
func (m *MemoryFiles) Root() string { return m.root }

// Read implements [Files].
func (m *MemoryFiles) Read(ctx context.Context, file File) (string, error) {
	name, err := localPath(file.Path)
	if err != nil {
		return "", fileError("read", file, err)
	}
	text, err := m.lookUp(ctx, File{file.Dir, name})
	if len(text) > MaxText {
		text, err = "", errTooLarge
	}
	return text, fileError("read", file, err)
}

func (m *MemoryFiles) lookUp(ctx context.Context, file File) (string, error) {
	if file.Path == "." {
		return "", syscall.EISDIR
	}
	if m.top != nil {
		if text, ok := m.top.files[file]; ok {
			return text, nil
		}
		if m.top.dirs[file] {
			return "", syscall.EISDIR
		}
		for dir := range parents(file.Path) {
			if _, ok := m.top.files[File{file.Dir, dir}]; ok {
				return "", fserr.NotDirectory
			}
		}
	}
	if m.base == nil || file.Dir != "" {
		return "", fs.ErrNotExist
	}
	return m.base.Read(ctx, file)
}

// localPath cleans a slash path, and refuses one that leaves its directory. The
// names that Windows reserves are as good as any, since no disk sees them.
func localPath(name string) (string, error) {
	name = path.Clean(name)
	if path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") {
		return "", ErrOutside
	}
	return name, nil
}

// parents yields the folders above a clean slash path, innermost first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := strings.LastIndexByte(name, '/'); i > 0 && yield(name[:i]); {
			i = strings.LastIndexByte(name[:i], '/')
		}
	}
}

// Write implements [Files].
func (m *MemoryFiles) Write(ctx context.Context, file File, text string) error {
	name, err := localPath(file.Path)
	if err == nil {
		_, err = m.lookUp(ctx, File{file.Dir, name})
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errTooLarge) {
		return fileError("write", file, err)
	}
	top := m.own()
	top.files[File{file.Dir, name}] = text
	for dir := range parents(name) {
		top.dirs[File{file.Dir, dir}] = true
	}
	return nil
}

// Glob implements [Files].
func (m *MemoryFiles) Glob(ctx context.Context, glob Glob) (paths []string, err error) {
	if m.base != nil && glob.Dir == "" {
		if paths, err = m.base.Glob(ctx, glob); err != nil {
			return nil, err
		}
	}
	if m.top == nil {
		return paths, nil
	}
	for file := range m.top.files {
		if file.Dir == glob.Dir && glob.Match(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// MakeTemp implements [Files]. It takes the lowest number that is not in use.
func (m *MemoryFiles) MakeTemp(context.Context) (string, error) {
	top := m.own()
	for n := 1; ; n++ {
		dir := File{path.Join(m.root, "../tmp", tempPrefix+strconv.Itoa(n)), "."}
		if !top.dirs[dir] {
			top.dirs[dir] = true
			return dir.Dir, nil
		}
	}
}

// RemoveTemp implements [Files].
func (m *MemoryFiles) RemoveTemp(_ context.Context, dir string) error {
	if !strings.HasPrefix(path.Base(dir), tempPrefix) {
		return errNotTemp
	}
	top := m.own()
	maps.DeleteFunc(top.files, func(file File, _ string) bool { return file.Dir == dir })
	maps.DeleteFunc(top.dirs, func(file File, _ bool) bool { return file.Dir == dir })
	return nil
}
