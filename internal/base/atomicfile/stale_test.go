package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
)

func TestWritingClearsStaleTemporaryFiles(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-time.Hour)
	files := map[string]struct {
		written time.Time
		kept    bool
	}{".rehearse-OLD.tmp": {old, false}, ".rehearse-BUSY.tmp": {time.Now().Add(time.Hour), true}, "mine.tmp": {old, true}}
	for name, file := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Chtimes(name, file.written, file.written)); err != nil {
			t.Fatal(err)
		}
	}
	if err := atomicfile.Write(filepath.Join(dir, "new"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, file := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != file.kept {
			t.Errorf("%s: %v; it should be kept: %t", name, err, file.kept)
		}
	}
}
