package cli

import (
	"os"
	"path/filepath"
	"strings"
)

// expand replaces each path that has * or ? by those that it matches, since the
// shells of Windows do not. One that exists, or that matches nothing, stays.
func (a *app) expand(paths []string) (expanded []string) {
	for _, path := range paths {
		if matches := a.matches(path); len(matches) > 0 {
			expanded = append(expanded, matches...)
		} else {
			expanded = append(expanded, path)
		}
	}
	return expanded
}

// matches lists, in order, the paths that exist and fit a pattern. As in a
// shell, a name that starts with a dot is matched only by a dot.
func (a *app) matches(pattern string) (paths []string) {
	if _, err := os.Lstat(a.abs(pattern)); err == nil {
		return []string{pattern}
	}
	if !strings.ContainsAny(pattern[len(filepath.VolumeName(pattern)):], "*?") {
		return nil
	}
	pattern = filepath.Clean(pattern)
	last := strings.ReplaceAll(filepath.Base(pattern), "[", "[[]")
	for _, dir := range a.matches(filepath.Dir(pattern)) {
		entries, _ := os.ReadDir(a.abs(dir)) // what cannot be listed holds no match
		for _, entry := range entries {
			name := entry.Name()
			if fits, _ := filepath.Match(last, name); fits && (name[0] != '.' || last[0] == '.') {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}
