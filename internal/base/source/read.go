package source

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
)

// Read reads and decodes a file. It refuses one that is too large or is no
// regular file without opening it, since opening a pipe can block for ever.
//
// The error holds an [*Error], and matches [fs.ErrNotExist] if the file is
// missing. From a [*Tree], every call returns the same *File, so the pointer
// can key a cache of parsed documents.
func Read(fsys fs.FS, name string) (*File, error) {
	if tree, ok := fsys.(*Tree); ok {
		return tree.entry(name).file()
	}
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	data, err := readRegular(name, info, func() (fs.File, error) { return fsys.Open(name) })
	if err != nil {
		return nil, err
	}
	return Decode(name, data)
}

// ReadOnce is [Read] for a file that has only one reader, so that a tree need not keep its text.
func ReadOnce(fsys fs.FS, name string) (*File, error) {
	tree, ok := fsys.(*Tree)
	if !ok || tree.overlay[name] != nil || tree.entry(name).opened.Load() {
		return Read(fsys, name)
	}
	once := diskEntry(name, tree.Path(name))
	file, err := once.file()
	if once.opened.Load() {
		tree.entry(name).opened.Store(true)
	}
	return file, err
}

// readRegular returns a file's bytes.
func readRegular(name string, info fs.FileInfo, open func() (fs.File, error)) (string, error) {
	switch {
	case info.IsDir():
		return "", Errorf(Pos{File: name}, "this is a folder; name a file")
	case !info.Mode().IsRegular():
		return "", Errorf(Pos{File: name}, "this is not a regular file; save its content to one")
	case info.Size() > MaxSize:
		return "", tooLarge(name)
	}
	f, err := open()
	if err != nil {
		return "", unreadable(name, err)
	}
	defer func() { _ = f.Close() }()
	// A tree keeps what it has read, so the bytes are held once, at their size.
	var data strings.Builder
	data.Grow(int(info.Size()))
	chunk := make([]byte, min(1<<10+info.Size()/4, 64<<10))
	if _, err := io.CopyBuffer(&data, io.LimitReader(f, MaxSize+1), chunk); err != nil { // it may have grown
		return "", unreadable(name, err)
	}
	if data.Len() > MaxSize {
		return "", tooLarge(name)
	}
	return data.String(), nil
}

// A readError is an Error that keeps the file system's reason.
type readError struct {
	located *Error
	reason  error
}

func (e *readError) Error() string   { return e.located.Error() }
func (e *readError) Unwrap() []error { return []error{e.located, e.reason} }

func unreadable(name string, err error) error {
	err = reason(err)
	if errors.Is(err, fs.ErrNotExist) {
		return &readError{Errorf(Pos{File: name}, "no such file"), err}
	}
	return &readError{Errorf(Pos{File: name}, "cannot read the file: %v", err), err}
}

// reason strips the host's path from err, and counts a name below a file as missing.
func reason(err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fs.ErrNotExist
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
