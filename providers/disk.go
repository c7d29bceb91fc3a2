package providers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/rehearse/rehearse/internal/base/fserr"
)

// MaxText is the most bytes that a file read or a command's output may hold.
const MaxText = 16 << 20

// ErrLimit is wrapped by the error of a file or an output that passes [MaxText],
// and by that of a command that is too long to start.
var ErrLimit = fmt.Errorf("the limit of %d MiB", MaxText>>20)

const (
	tempPrefix = "xmd-tempdir-"
	maxLinks   = 40 // ends a loop of symlinks
)

var (
	errTooLarge   = fmt.Errorf("larger than %w", ErrLimit)
	errNotRegular = errors.New("not a regular file")
	errNotTemp    = errors.New("not a temporary directory of this run")
)

// DiskFiles is a real working directory. No path leaves it, by ".." or through
// a symlink, and no error names it.
type DiskFiles struct {
	Dir string // absolute
	// Temp, if set, is a private folder in which temporary directories are
	// numbered from 1. Otherwise they get random names in the system's.
	Temp string
}

// Root implements [Files].
func (d DiskFiles) Root() string { return d.Dir }

// Read implements [Files].
func (d DiskFiles) Read(_ context.Context, file File) (text string, err error) {
	err = d.within("read", file, func(root *os.Root, name string) error {
		// Look first, because opening a named pipe would block.
		switch info, err := root.Stat(name); {
		case err != nil:
			return err
		case info.IsDir():
			return syscall.EISDIR
		case !info.Mode().IsRegular():
			return errNotRegular
		}
		f, err := root.Open(name)
		if err != nil {
			return err
		}
		defer closeQuietly(f)
		var data strings.Builder
		if _, err := io.Copy(&data, io.LimitReader(f, MaxText+1)); err != nil {
			return err
		}
		if data.Len() > MaxText {
			return errTooLarge
		}
		text = data.String()
		return nil
	})
	return text, err
}

// Write implements [Files].
func (d DiskFiles) Write(_ context.Context, file File, text string) error {
	return d.within("write", file, func(root *os.Root, name string) error {
		old, err := root.Stat(name)
		switch {
		case err == nil && old.IsDir():
			return syscall.EISDIR
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		draft := filepath.Join(filepath.Dir(name), ".rehearse-"+rand.Text())
		err = root.WriteFile(draft, []byte(text), 0o666)
		if err == nil && old != nil {
			err = root.Chmod(draft, old.Mode().Perm())
		}
		if err == nil {
			err = root.Rename(draft, name)
		}
		if err != nil {
			_ = root.Remove(draft)
		}
		return err
	})
}

// within calls do with the file's directory, and its name there once symlinks
// are resolved. os.Root alone would refuse an absolute link that stays inside.
func (d DiskFiles) within(op string, file File, do func(root *os.Root, name string) error) error {
	return fileError(op, file, func() error {
		name := path.Clean(file.Path)
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			return ErrOutside
		}
		dir, err := filepath.EvalSymlinks(cmp.Or(file.Dir, d.Dir))
		if err != nil {
			return err
		}
		name, err = filepath.Rel(dir, resolveExisting(filepath.Join(dir, filepath.FromSlash(name)), maxLinks))
		if err != nil || !filepath.IsLocal(name) {
			return ErrSymlinkOutside
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer closeQuietly(root)
		if err = do(root, name); err != nil && belowFile(root, name) {
			return fserr.NotDirectory
		}
		return err
	}())
}

// belowFile reports whether a file stands where name needs a folder. Windows
// reports that as it does a missing folder.
func belowFile(root *os.Root, name string) bool {
	for dir := range parents(filepath.ToSlash(name)) {
		if info, err := root.Stat(dir); err == nil {
			return !info.IsDir()
		}
	}
	return false
}

// resolveExisting follows the symlinks in as much of a path as exists, and up
// to so many that dangle.
func resolveExisting(name string, dangling int) string {
	parent := filepath.Dir(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil || parent == name {
		return cmp.Or(resolved, name)
	}
	target, err := os.Readlink(name)
	if err != nil || dangling == 0 {
		return filepath.Join(resolveExisting(parent, dangling), filepath.Base(name))
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(resolveExisting(parent, 0), target)
	}
	return resolveExisting(target, dangling-1)
}

// fileError words a failure the same on every system, since traces hold it.
func fileError(op string, file File, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: file.Path, Err: cause(err)}
}

// cause strips the host's paths from an error.
func cause(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	for errors.Unwrap(err) != nil && !errors.Is(errTooLarge, err) {
		err = errors.Unwrap(err)
	}
	return err
}

// Glob implements [Files].
func (d DiskFiles) Glob(ctx context.Context, glob Glob) ([]string, error) {
	var paths []string
	err := d.within("glob", File{Dir: glob.Dir, Path: "."}, func(root *os.Root, _ string) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && glob.Enter != nil && !glob.Enter(name):
				return fs.SkipDir
			case entry.Type().IsRegular() && glob.Match(name):
				paths = append(paths, name)
			}
			return ctx.Err()
		})
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(paths)
	return paths, nil
}

// MakeTemp implements [Files].
func (d DiskFiles) MakeTemp(context.Context) (string, error) {
	if d.Temp == "" {
		dir, err := os.MkdirTemp("", tempPrefix)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(dir)
	}
	for n := 1; ; n++ {
		dir := filepath.Join(d.Temp, tempPrefix+strconv.Itoa(n))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// RemoveTemp implements [Files].
func (d DiskFiles) RemoveTemp(_ context.Context, dir string) error {
	if !strings.HasPrefix(filepath.Base(dir), tempPrefix) {
		return errNotTemp
	}
	return os.RemoveAll(dir)
}
