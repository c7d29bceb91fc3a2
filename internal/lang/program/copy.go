package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// A place is the folder of one run or one build. It lies outside the project, so
// that a search upwards for .env or .git finds none of the user's.
type place struct {
	root                  string
	copy, home, temp, bin string
	slashTmp              string // what the program sees as /tmp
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
	root = realPath(root)
	p := &place{root: root, dir: path.Dir(programFile), written: map[string]bool{}}
	for name, field := range map[string]*string{"project": &p.copy, "home": &p.home, "tmp": &p.temp, "bin": &p.bin, "slash-tmp": &p.slashTmp} {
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
