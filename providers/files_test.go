package providers_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/providers"
)

func TestMemoryAndDiskAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	paths := []string{"a", "a/b", "a/b/c", "./d", "d/../e", "é f", ".", "../x", "/etc/x", "a/../../x"}
	for range 30 {
		disk, base := providers.DiskFiles{Dir: t.TempDir()}, providers.DiskFiles{Dir: t.TempDir()}
		start := providers.File{Path: paths[r.IntN(3)]}
		testkit.Check(t, errors.Join(disk.Write(t.Context(), start, "first"), base.Write(t.Context(), start, "first")))
		memory := providers.NewMemoryFiles("/work", base)
		for i := range 20 {
			file, op := providers.File{Path: paths[r.IntN(len(paths))]}, r.IntN(3)
			apply := func(files providers.Files) string {
				switch op {
				case 0:
					return fmt.Sprint(files.Write(t.Context(), file, fmt.Sprint(i, "\r\n")))
				case 1:
					return fmt.Sprint(files.Read(t.Context(), file))
				}
				return fmt.Sprint(files.Glob(t.Context(), providers.Glob{Match: func(path string) bool { return path != "e" }}))
			}
			if onDisk, inMemory := apply(disk), apply(memory); onDisk != inMemory {
				t.Fatalf("operation %d on %q: %q on disk, %q in memory", op, file.Path, onDisk, inMemory)
			}
		}
		if text, err := base.Read(t.Context(), start); text != "first" || err != nil {
			t.Fatalf("the base was changed: %q, %v", text, err)
		}
	}
}

func TestAFileInAPathIsNotAMissingFolder(t *testing.T) {
	for _, files := range []providers.Files{providers.NewMemoryFiles("/work", nil), providers.DiskFiles{Dir: t.TempDir()}} {
		testkit.Check(t, files.Write(t.Context(), providers.File{Path: "a"}, "a"))
		below := providers.File{Path: "a/b/c"}
		_, err := files.Read(t.Context(), below)
		for _, err := range []error{err, files.Write(t.Context(), below, "c")} {
			if !errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrNotExist) || !strings.HasSuffix(err.Error(), "a/b/c: not a directory") {
				t.Errorf("%T gave %v", files, err)
			}
		}
	}
}

func TestMemoryTakesNamesThatWindowsReserves(t *testing.T) {
	files := providers.NewMemoryFiles("/work", nil)
	for _, name := range []string{"log 10:30.txt", "aux/a.txt", "nul"} {
		testkit.Check(t, files.Write(t.Context(), providers.File{Path: name}, name))
	}
}

func TestDiskFilesStayInside(t *testing.T) {
	outside, files := t.TempDir(), providers.DiskFiles{Dir: t.TempDir()}
	testkit.Check(t, os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o666))
	testkit.Check(t, files.Write(t.Context(), providers.File{Path: "real"}, "real"))
	for link, target := range map[string]string{"out": outside, "in": filepath.Join(files.Dir, "real"), "dangling": filepath.Join(outside, "new")} {
		if err := os.Symlink(target, filepath.Join(files.Dir, link)); err != nil {
			t.Skipf("no symlinks here: %v", err)
		}
	}
	for path, want := range map[string]error{"out/private": providers.ErrSymlinkOutside, "../x": providers.ErrOutside, "in": nil, "none": fs.ErrNotExist} {
		if _, err := files.Read(t.Context(), providers.File{Path: path}); !errors.Is(err, want) || strings.Contains(fmt.Sprint(err), files.Dir) {
			t.Errorf("reading %s: got %v, want %v", path, err, want)
		}
	}
	for _, path := range []string{"out/deep/new", "dangling", "dangling/new"} {
		if err := files.Write(t.Context(), providers.File{Path: path}, "x"); !errors.Is(err, providers.ErrSymlinkOutside) {
			t.Errorf("writing %s: got %v", path, err)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		t.Errorf("the folder outside holds %v", entries)
	}
	if paths, err := files.Glob(t.Context(), providers.Glob{Match: func(string) bool { return true }}); fmt.Sprint(paths) != "[real]" {
		t.Errorf("the glob found %v, %v", paths, err)
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	files := providers.DiskFiles{Dir: t.TempDir()}
	testkit.Check(t, files.Write(t.Context(), providers.File{Path: "huge"}, ""))
	testkit.Check(t, os.Truncate(filepath.Join(files.Dir, "huge"), providers.MaxText+1))
	if _, err := files.Read(t.Context(), providers.File{Path: "huge"}); err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestTemporaryDirectoriesAreNumberedAndSeparate(t *testing.T) {
	for _, files := range []providers.Files{providers.NewMemoryFiles("/s/work", nil), providers.DiskFiles{Dir: t.TempDir(), Temp: t.TempDir()}} {
		first, _ := files.MakeTemp(t.Context())
		second, _ := files.MakeTemp(t.Context())
		testkit.Check(t, files.Write(t.Context(), providers.File{Dir: first, Path: "x"}, "x"))
		testkit.Check(t, files.RemoveTemp(t.Context(), first))
		again, _ := files.MakeTemp(t.Context())
		_, err := files.Read(t.Context(), providers.File{Dir: again, Path: "x"})
		if again != first || filepath.Base(second) != "xmd-tempdir-2" || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%T gave %s, %s, %s and %v", files, first, second, again, err)
		}
		if files.RemoveTemp(t.Context(), files.Root()) == nil {
			t.Errorf("%T removed its working directory", files)
		}
	}
}

func TestClonesAreIndependent(t *testing.T) {
	a, b := providers.File{Path: "a"}, providers.File{Path: "b"}
	original := providers.NewMemoryFiles("/work", nil)
	testkit.Check(t, original.Write(t.Context(), a, "old"))
	clone := original.Clone()
	testkit.Check(t, errors.Join(original.Write(t.Context(), a, "new"), clone.Write(t.Context(), b, "added")))
	if !maps.Equal(maps.Collect(original.Written()), map[providers.File]string{a: "new"}) ||
		!maps.Equal(maps.Collect(clone.Written()), map[providers.File]string{a: "old", b: "added"}) {
		t.Errorf("got %v and %v", maps.Collect(original.Written()), maps.Collect(clone.Written()))
	}
}
