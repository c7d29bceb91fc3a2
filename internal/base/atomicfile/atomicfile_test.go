package atomicfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// holdsOnly checks the file's text, and that nothing was left beside it.
func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	list, err := os.ReadDir(filepath.Dir(path))
	testkit.Check(t, err)
	if string(data) != want || len(list) != 1 {
		t.Errorf("the file holds %q, want %q; its folder holds %v", data, want, list)
	}
}

func TestWriteReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 250))
	testkit.Check(t, atomicfile.Write(path, []byte("a long first text"), 0o644))
	testkit.Check(t, atomicfile.Write(path, []byte("second"), 0o644))
	holdsOnly(t, path, "second")
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path, link := filepath.Join(t.TempDir(), "f"), filepath.Join(t.TempDir(), "link")
	testkit.Check(t, os.WriteFile(path, []byte("old"), 0o600))
	testkit.Check(t, os.Chmod(path, 0o777))
	testkit.Check(t, os.Symlink(path, link))
	before, err := os.Stat(path)
	testkit.Check(t, err)

	testkit.Check(t, atomicfile.Write(link, []byte("new"), 0o600))
	holdsOnly(t, path, "new")
	after, err := os.Stat(path)
	testkit.Check(t, err)
	if after.Mode() != 0o777 || os.SameFile(before, after) {
		t.Errorf("mode %v; rewritten in place: %v", after.Mode(), os.SameFile(before, after))
	}
}

func TestCreateHasOneWinner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	var winner atomic.Value
	var wg sync.WaitGroup
	for _, text := range []string{"a", "b", "c", "d"} {
		wg.Go(func() {
			err := atomicfile.Create(path, []byte(text), 0o644)
			if !errors.Is(err, fs.ErrExist) && (err != nil || winner.Swap(text) != nil) {
				t.Errorf("Create(%s): %v, though it was not the first", text, err)
			}
		})
	}
	wg.Wait()
	want, _ := winner.Load().(string)
	holdsOnly(t, path, want)
}

func TestErrorNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "f")
	err := atomicfile.Write(path, nil, 0o644)
	if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("error: %v", err)
	}
}
