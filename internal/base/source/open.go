package source

import (
	"io"
	"io/fs"
	"strings"
	"time"
)

// opened is what the files and folders that a Tree opens have in common.
type opened struct{ info fs.FileInfo }

func (o opened) Stat() (fs.FileInfo, error) { return o.info, nil }
func (opened) Close() error                 { return nil }

type openFile struct {
	opened
	*strings.Reader
}

type openDir struct {
	opened
	unread []fs.DirEntry
}

func (d *openDir) Read([]byte) (int, error) {
	return 0, pathError("read", d.info.Name(), fs.ErrInvalid)
}

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	list := d.unread[:n:n]
	d.unread = d.unread[n:]
	return list, nil
}

// A memInfo describes a file or folder that exists only in an overlay.
type memInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i memInfo) Name() string      { return i.name }
func (i memInfo) Size() int64       { return i.size }
func (i memInfo) Mode() fs.FileMode { return i.mode }
func (i memInfo) IsDir() bool       { return i.mode.IsDir() }
func (memInfo) ModTime() time.Time  { return time.Time{} }
func (memInfo) Sys() any            { return nil }
