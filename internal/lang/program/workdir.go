package program

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/rehearse/rehearse/providers"
)

// given returns the files of the host's working directory, as entries beside the program file.
func (p *place) given(ctx context.Context, files providers.Files) (entries []entry, err error) {
	if files == nil {
		return nil, nil
	}
	enter := func(dir string) bool {
		entries = append(entries, entry{name: path.Join(p.dir, dir), mode: fs.ModeDir})
		return true
	}
	names, err := files.Glob(ctx, providers.Glob{Match: func(string) bool { return true }, Enter: enter})
	for _, name := range names {
		text, err := files.Read(ctx, providers.File{Path: name})
		if err != nil {
			return nil, err
		}
		entries = append(entries, fileEntry(path.Join(p.dir, name), 0, []byte(text)))
	}
	return entries, err
}

// writeFor writes an agent's files beside the program file, and through no link that leaves the copy.
func (p *place) writeFor(writes []providers.FileWrite) error {
	if len(writes) == 0 {
		return nil
	}
	root, err := os.OpenRoot(p.copy)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, w := range writes {
		name := path.Join(p.dir, w.Path)
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := withoutForks(0o755, func() error { return root.WriteFile(name, []byte(w.Text), 0o644) }); err != nil { // it may replace a script
			return err
		}
	}
	return nil
}

// giveBack makes the host's working directory show what the program did to its own,
// so that checks can look at it, and the scenario's next run starts from it.
func (p *place) giveBack(ctx context.Context, files providers.Files, given []entry) error {
	if files == nil {
		return nil
	}
	work := os.DirFS(p.work)
	if disk, ok := files.(providers.DiskFiles); ok {
		if err := p.repeatRemovals(disk.Dir, given); err != nil {
			return err
		}
	}
	return fs.WalkDir(work, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return nil //nolint:nilerr // what the program has hidden or removed is not there for a check either
		}
		info, err := e.Info()
		if err != nil || p.written[path.Join(p.dir, name)] && info.ModTime().Equal(copiedAt) {
			return err
		}
		if info.Size() > providers.MaxText {
			return fmt.Errorf("the program left %s, which is larger than the limit of %d MiB", name, providers.MaxText>>20)
		}
		data, err := fs.ReadFile(work, name)
		if err != nil {
			return err
		}
		return files.Write(ctx, providers.File{Path: name}, string(data))
	})
}

func (p *place) repeatRemovals(dir string, given []entry) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, e := range given {
		name := filepath.Join(p.copy, filepath.FromSlash(e.name))
		if info, err := os.Lstat(name); err != nil || info.IsDir() != e.mode.IsDir() {
			name, _ = filepath.Rel(p.work, name) // it was made from that folder
			if err := root.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	return nil
}
