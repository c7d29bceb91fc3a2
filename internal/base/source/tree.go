package source

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Tree is an [fs.FS] over a folder that asks the disk about each name once,
// so that every run sees the same sources. Unlike other file systems it accepts
// cleaned names that start with "../". It is safe for concurrent use.
type Tree struct {
	dir     string
	origin  string
	cache   *sync.Map         // name to *entry; shared with every overlay
	overlay map[string]*entry // never changed
}

// An entry holds what is known about one name. Each part is fetched on first use.
type entry struct {
	stat func() (fs.FileInfo, error)
	data func() (string, error)
	file func() (*File, error)
	list func() ([]fs.DirEntry, error)
	// opened is set once the file's bytes have been asked of the disk.
	opened atomic.Bool
}

// NewTree returns the tree whose root is dir.
func NewTree(dir string) *Tree {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return &Tree{dir: dir, origin: dir, cache: new(sync.Map)}
}

// CopiedFrom returns t as a copy of some of the files of the folder origin.
func (t *Tree) CopiedFrom(origin string) *Tree {
	copied := *t
	copied.origin = origin
	return &copied
}

// Origin returns the folder that t is a copy of, or else its own.
func (t *Tree) Origin() string { return t.origin }

// Dir returns the absolute path of the root.
func (t *Tree) Dir() string { return t.dir }

// Name returns the name in t of a path, which is absolute or relative to the
// process's working directory. On Windows, a path on another drive stays absolute.
func (t *Tree) Name(osPath string) string {
	if abs, err := filepath.Abs(osPath); err == nil {
		osPath = abs
	}
	if rel, err := filepath.Rel(t.dir, osPath); err == nil {
		osPath = rel
	}
	return filepath.ToSlash(osPath)
}

// Path is the inverse of Name.
func (t *Tree) Path(name string) string {
	if filepath.VolumeName(name) != "" {
		return filepath.FromSlash(name)
	}
	return filepath.Join(t.dir, filepath.FromSlash(name))
}

// With returns a tree in which the file name holds text, whether or not it
// exists on disk. Neither t nor the disk changes.
func (t *Tree) With(name, text string) *Tree {
	name = path.Clean(name)
	overlay := make(map[string]*entry, len(t.overlay)+1)
	maps.Copy(overlay, t.overlay)
	overlay[name] = &entry{
		stat: func() (fs.FileInfo, error) { return memInfo{path.Base(name), int64(len(text)), 0o444}, nil },
		data: func() (string, error) { return text, nil },
		file: sync.OnceValues(func() (*File, error) { return Decode(name, text) }),
		list: func() ([]fs.DirEntry, error) { return nil, pathError("readdir", name, fs.ErrInvalid) },
	}
	return &Tree{dir: t.dir, origin: t.origin, cache: t.cache, overlay: overlay}
}

// Opened lists the files that have been read from the disk so far, sorted.
func (t *Tree) Opened() (names []string) {
	for name, e := range t.cache.Range {
		if e.(*entry).opened.Load() {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	return names
}

// Stat implements [fs.StatFS]. It follows symbolic links.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	info, err := t.entry(name).stat()
	if err != nil && len(t.added(name)) > 0 {
		return memInfo{path.Base(name), 0, fs.ModeDir | 0o555}, nil
	}
	return info, err
}

// ReadFile implements [fs.ReadFileFS]. It returns the bytes as saved, within the limits of [Read].
func (t *Tree) ReadFile(name string) ([]byte, error) {
	data, err := t.entry(name).data()
	if err != nil {
		return nil, err
	}
	return []byte(data), nil
}

// ReadDir implements [fs.ReadDirFS].
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	list, err := t.entry(name).list()
	added := t.added(name)
	if len(added) == 0 {
		return slices.Clone(list), err
	}
	list = append(added, list...)
	slices.SortStableFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(list, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

// Open implements [fs.FS].
func (t *Tree) Open(name string) (fs.File, error) {
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		list, err := t.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openDir{opened{info}, list}, nil
	}
	data, err := t.entry(name).data()
	if err != nil {
		return nil, err
	}
	return &openFile{opened{info}, strings.NewReader(data)}, nil
}

// added lists what the overlay puts directly in dir.
func (t *Tree) added(dir string) (list []fs.DirEntry) {
	for name, e := range t.overlay {
		if !strings.HasPrefix(name, dir) && dir != "." {
			continue
		}
		info, _ := e.stat()
		for ; path.Base(name) != ".." && name != path.Dir(name); name = path.Dir(name) {
			if path.Dir(name) == dir {
				list = append(list, fs.FileInfoToDirEntry(info))
				break
			}
			parent, err := t.entry(path.Dir(name)).stat()
			if err != nil {
				parent = memInfo{path.Base(path.Dir(name)), 0, fs.ModeDir | 0o555}
			}
			info = parent
		}
	}
	return list
}

func (t *Tree) entry(name string) *entry {
	if e, ok := t.overlay[name]; ok {
		return e
	}
	e, ok := t.cache.Load(name)
	if !ok {
		e, _ = t.cache.LoadOrStore(name, diskEntry(name, t.Path(name)))
	}
	return e.(*entry)
}

func diskEntry(name, osPath string) *entry {
	e := new(entry)
	e.stat = sync.OnceValues(func() (fs.FileInfo, error) {
		// With a backslash, Windows would give a file a second name that no overlay covers.
		if name != path.Clean(name) || path.IsAbs(name) || name != filepath.ToSlash(name) {
			return nil, pathError("stat", name, fs.ErrInvalid)
		}
		info, err := os.Stat(osPath)
		return info, pathError("stat", name, err)
	})
	e.data = sync.OnceValues(func() (string, error) {
		info, err := e.stat()
		if err != nil {
			return "", unreadable(name, err)
		}
		e.opened.Store(true)
		return readRegular(name, info, func() (fs.File, error) { return os.Open(osPath) })
	})
	e.file = sync.OnceValues(func() (*File, error) {
		data, err := e.data()
		if err != nil {
			return nil, err
		}
		return Decode(name, data)
	})
	e.list = sync.OnceValues(func() ([]fs.DirEntry, error) {
		if _, err := e.stat(); err != nil {
			return nil, err
		}
		list, err := os.ReadDir(osPath)
		return list, pathError("readdir", name, err)
	})
	return e
}

// pathError reports err, if there is one, under the tree's name for the file.
func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: reason(err)}
}
