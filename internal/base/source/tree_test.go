package source_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func newTree(t *testing.T) *source.Tree {
	t.Helper()
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, fstest.MapFS{
		"beside.md":         {Data: []byte("beside")},
		"my prójèct/a.md":   {Data: []byte("a\r\n")},
		"my prójèct/d/b.md": {Data: []byte("b")},
	}))
	return source.NewTree(filepath.Join(dir, "my prójèct"))
}

// read returns a file's text, or the error's.
func read(fsys fs.FS, name string) string {
	f, err := source.Read(fsys, name)
	if err != nil {
		return err.Error()
	}
	return f.Text
}

func TestRead(t *testing.T) {
	tree := newTree(t)
	testkit.Check(t, os.WriteFile(tree.Path("big"), nil, 0o600))
	testkit.Check(t, os.Truncate(tree.Path("big"), source.MaxSize+1))
	for _, fsys := range []fs.FS{tree, os.DirFS(tree.Dir())} {
		for name, want := range map[string]string{
			"a.md":   "a\n",
			"none":   "none: no such file",
			"a.md/x": "a.md/x: no such file",
			"d":      "d: this is a folder; name a file",
			"big":    "big: the file is larger than the limit of 16 MiB; split it",
		} {
			if got := read(fsys, name); got != want {
				t.Errorf("%T: %s = %q, want %q", fsys, name, got, want)
			}
		}
		_, err := source.Read(fsys, "none")
		if _, located := errors.AsType[*source.Error](err); !located || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%T: a missing file gives %#v", fsys, err)
		}
	}
	if got := read(fstest.MapFS{"pipe": {Mode: fs.ModeNamedPipe}}, "pipe"); !strings.Contains(got, "not a regular file") {
		t.Errorf("a pipe gives %q", got)
	}
}

func TestNamesReachAboveTheRoot(t *testing.T) {
	tree := newTree(t)
	path := filepath.Join(filepath.Dir(tree.Dir()), "beside.md")
	if name := tree.Name(path); name != "../beside.md" || tree.Path(name) != path || read(tree, name) != "beside" {
		t.Errorf("%s is named %q and holds %q", path, name, read(tree, name))
	}
}

func TestTreeAsksTheDiskOnce(t *testing.T) {
	tree := newTree(t)
	files := make([]*source.File, 8)
	var wg sync.WaitGroup
	for i := range files {
		wg.Go(func() { files[i], _ = source.Read(tree.With("other.md", ""), "a.md") })
	}
	wg.Wait()
	missing := read(tree, "late.md")
	testkit.Check(t, os.Remove(tree.Path("a.md")))
	testkit.Check(t, os.WriteFile(tree.Path("late.md"), nil, 0o600))
	for _, f := range files {
		if again, err := source.Read(tree, "a.md"); err != nil || again != f {
			t.Errorf("read again: %p, %v; want %p", again, err, f)
		}
	}
	if got := read(tree, "late.md"); got != missing {
		t.Errorf("a miss was forgotten: %q", got)
	}
	if allocs := testing.AllocsPerRun(10, func() { _, _ = source.Read(tree, "a.md") }); allocs > 0 {
		t.Errorf("a cached read allocates %v times", allocs)
	}
}

func TestOverlay(t *testing.T) {
	tree := newTree(t)
	edited := tree.With("a.md", "first").With("d/c.md", "c").With("new/deep/e.md", "e").With("a.md", "second")
	if got := read(tree, "a.md") + read(edited, "a.md") + read(edited, "d/b.md") + read(edited, "new/deep/e.md"); got != "a\nsecondbe" {
		t.Errorf("read %q", got)
	}
	testkit.Check(t, fstest.TestFS(validNames{tree}, "a.md", "d/b.md"))
	testkit.Check(t, fstest.TestFS(validNames{edited}, "a.md", "d/b.md", "d/c.md", "new/deep/e.md"))
}

// validNames hides the one way in which a Tree departs from the rules of fs.FS.
type validNames struct{ fs.FS }

func (v validNames) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	return v.FS.Open(name)
}
