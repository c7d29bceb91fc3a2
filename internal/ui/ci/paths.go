package ci

import (
	"path/filepath"

	"github.com/rehearse/rehearse/internal/base/git"
)

// A Checkout names files as CI services do: from the root of their repository,
// and past any link, since a service shows no lines of one.
type Checkout struct {
	Dir       string // the working directory
	Workspace string // GITHUB_WORKSPACE, if it is set
}

// Name returns the name of the file at an absolute path. Where there is no repository
// it starts from the workspace or the working directory, and outside those it is absolute.
func (c Checkout) Name(path string) string {
	path, dir := resolved(path), resolved(c.Dir)
	roots := []string{git.Root(dir), git.Root(path), dir}
	switch workspace := resolved(c.Workspace); {
	case c.Workspace == "":
	case git.Root(workspace) == workspace: // it comes before a submodule
		roots = append([]string{workspace}, roots...)
	default: // the repository may have been checked out below it
		roots = []string{roots[0], roots[1], workspace, dir}
	}
	for _, root := range roots {
		if name, err := filepath.Rel(root, path); root != "" && err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return filepath.ToSlash(path)
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}
