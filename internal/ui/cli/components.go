package cli

import (
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/project"
)

// componentDirFlag declares --component-dir.
func componentDirFlag(cmd *cobra.Command, dirs *[]string) {
	cmd.Flags().StringArrayVar(dirs, "component-dir", nil, "look for components in this `folder` (repeatable)")
}

// checkComponentDirs refuses a --component-dir that is no folder.
func (a *app) checkComponentDirs(dirs []string) error {
	for _, dir := range dirs {
		if info, err := os.Stat(a.abs(dir)); err != nil || !info.IsDir() {
			return usagef("--component-dir: there is no folder %s", dir)
		}
	}
	return nil
}

// folders returns the names in a project of folders from the command line.
func (a *app) folders(p *project.Project, paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, p.Tree.Name(a.abs(path)))
	}
	return names
}

// searchPath returns the folders in which components resolve: those of xmd, and the project's.
func (a *app) searchPath(p *project.Project, dirs []string) ([]string, error) {
	if err := a.checkComponentDirs(dirs); err != nil {
		return nil, err
	}
	named := a.folders(p, dirs)
	here := p.Tree.Name(a.env.Dir)
	defaults := []string{path.Join(here, "components"), here}
	switch {
	case p.Configured && len(named) > 0:
		return slices.Concat(named, p.Sources().Search), nil
	case p.Configured:
		return slices.Concat(p.Sources().Search, defaults), nil
	case len(named) > 0:
		return named, nil
	}
	return slices.Compact(slices.Concat(defaults, p.Sources().Search)), nil
}
