package program

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/rehearse/rehearse/providers"
)

// A place is the folder of one run or one build. It lies outside the project, so
// that a search upwards for .env or .git finds none of the user's.
type place struct {
	root                  string
	copy, home, temp, bin string
	// work is the program file's folder in the copy, and dir its name in the project.
	work, dir string
	written   map[string]bool // the files of the copy
	spares    []spare
}

// copiedAt is the time of every file in a copy. Any other shows that it was written to.
var copiedAt = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func newPlace(programFile string) (*place, error) {
	root, err := os.MkdirTemp("", "rehearse-program-")
	if err != nil {
		return nil, err
	}
	if real, err := filepath.EvalSymlinks(root); err == nil {
		root = real
	}
	p := &place{root: root, dir: path.Dir(programFile), written: map[string]bool{}}
	for name, field := range map[string]*string{"project": &p.copy, "home": &p.home, "tmp": &p.temp, "bin": &p.bin} {
		*field = filepath.Join(root, name)
		err = errors.Join(err, os.Mkdir(*field, 0o700))
	}
	p.work = filepath.Join(p.copy, filepath.FromSlash(p.dir))
	if err = errors.Join(err, os.MkdirAll(p.work, 0o755)); err != nil {
		p.remove()
		return nil, err
	}
	return p, nil
}

// remove deletes the folder, in which a program may have taken permissions away.
func (p *place) remove() {
	if os.RemoveAll(p.root) == nil {
		return
	}
	_ = filepath.WalkDir(p.root, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(p.root)
}

// write adds entries to the copy. None is written through a link that leaves it.
func (p *place) write(entries ...[]entry) error {
	root, err := os.OpenRoot(p.copy)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	made := map[string]bool{".": true}
	for _, list := range entries {
		for _, e := range list {
			if dir := path.Dir(e.name); !made[dir] {
				made[dir], err = true, root.MkdirAll(dir, 0o755)
			}
			switch {
			case err != nil:
			case e.mode.IsDir():
				made[e.name], err = true, root.MkdirAll(e.name, 0o755)
			case e.mode&fs.ModeSymlink != 0:
				err = root.Symlink(string(e.data), e.name)
			default:
				err = p.writeFile(root, e)
			}
			if err != nil {
				return fmt.Errorf("cannot put %s in the program's copy: %w", e.name, err)
			}
		}
	}
	return nil
}

func (p *place) writeFile(root *os.Root, e entry) error {
	p.written[e.name] = true
	if !isWorthKeeping(e) || !takeSpare(e, root) {
		if err := withoutForks(e.mode, func() error { return root.WriteFile(e.name, e.data, e.mode) }); err != nil {
			return err
		}
	}
	if err := root.Chtimes(e.name, copiedAt, copiedAt); err != nil || !isWorthKeeping(e) {
		return err
	}
	info, err := root.Lstat(e.name)
	if err == nil {
		p.spares = append(p.spares, spare{e.data, filepath.Join(p.copy, filepath.FromSlash(e.name)), info})
	}
	return err
}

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
