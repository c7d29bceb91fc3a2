// Package atomicfile writes files so that a reader, or a process that is
// killed, sees each one wholly old or wholly new.
package atomicfile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, or creates it with perm less the umask. An
// existing file keeps its mode, and a symbolic link keeps pointing at it. A
// device or pipe, which cannot be replaced, is written to. The folder must exist.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteAll([]File{{path, data}}, perm)
}

// A File is a path, and what it should hold.
type File struct {
	Path string
	Data []byte
}

// WriteAll is like [Write], for files that belong together. It replaces none
// until all have found room.
func WriteAll(files []File, perm fs.FileMode) error {
	if len(files) == 0 {
		return nil
	}
	var others error
	err := replace(files[0].Path, files[0].Data, perm, func() error {
		others = WriteAll(files[1:], perm)
		return others
	})
	return cmp.Or(others, failure(files[0].Path, err))
}

// Create is like [Write], but never overwrites: if anything is at path, the
// error matches [fs.ErrExist].
func Create(path string, data []byte, perm fs.FileMode) error {
	return failure(path, viaTemp(path, data, perm, func(temp string) error {
		err := os.Link(temp, path)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		// Some file systems have no hard links. Claim the name, then fill it.
		if err := writeNew(path, nil, perm); err != nil {
			return err
		}
		return os.Rename(temp, path)
	}))
}

// CreateFree creates stem+suffix, or stem-2+suffix and so on if that holds
// something else, and returns the path at which data now is.
func CreateFree(stem, suffix string, data []byte, perm fs.FileMode) (string, error) {
	for path, n := stem+suffix, 2; ; path, n = fmt.Sprintf("%s-%d%s", stem, n, suffix), n+1 {
		err := Create(path, data, perm)
		if !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			return path, nil
		}
	}
}

// replace calls ready once data is on the disk, and goes on only if that succeeds.
func replace(path string, data []byte, perm fs.FileMode, ready func() error) error {
	rename := func(temp string) error {
		if err := ready(); err != nil {
			return err
		}
		return os.Rename(temp, path)
	}
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return viaTemp(path, data, perm, rename)
	}
	if err != nil {
		return err
	}
	if !old.Mode().IsRegular() {
		if err := os.WriteFile(path, data, perm); err != nil {
			return err
		}
		return ready()
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return viaTemp(path, data, old.Mode().Perm(), func(temp string) error {
		if err := os.Chmod(temp, old.Mode().Perm()); err != nil { // undo the umask
			return err
		}
		return rename(temp)
	})
}

// viaTemp writes data beside path and has publish give it its name.
func viaTemp(path string, data []byte, perm fs.FileMode, publish func(temp string) error) error {
	dir := filepath.Dir(path)
	clearOnce(dir)
	temp := filepath.Join(dir, tempPrefix+rand.Text()+tempSuffix)
	defer func() { _ = os.Remove(temp) }()
	if err := writeNew(temp, data, perm); err != nil {
		return err
	}
	if err := publish(temp); err != nil {
		return err
	}
	SyncDir(dir)
	return nil
}

// SyncDir makes a new name outlast a power cut, on the systems that can sync a folder.
func SyncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_, _ = f.Sync(), f.Close()
	}
}

func writeNew(path string, data []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}

// failure names the file that the user asked for, and not the temporary one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if reason := errors.Unwrap(err); reason != nil {
		err = reason
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
