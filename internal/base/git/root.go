package git

import (
	"os"
	"path/filepath"
)

// Root returns the top folder of the checkout that holds an absolute path, or "".
// It does not ask git, which refuses a checkout that belongs to another user, as
// one in a CI container often does.
func Root(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if path == filepath.Dir(path) {
			return ""
		}
	}
}
