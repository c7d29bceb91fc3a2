package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// WriteTree returns a new folder that holds files, which are named by slash paths.
func WriteTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		Check(t, os.MkdirAll(filepath.Dir(file), 0o777))
		Check(t, os.WriteFile(file, []byte(text), 0o666))
	}
	return dir
}
