package cli

import (
	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/project"
)

// componentDirFlag declares --component-dir.
func componentDirFlag(cmd *cobra.Command, dirs *[]string) {
	cmd.Flags().StringArrayVar(dirs, "component-dir", nil, "look for components in this `folder` (repeatable)")
}

// finder returns the finder for the folders that --component-dir gave.
func (a *app) finder(componentDirs []string) (project.Finder, error) {
	finder := project.Finder{Dir: a.env.Dir}
	for _, dir := range componentDirs {
		if !isFolder(a.abs(dir)) {
			return finder, usagef("--component-dir: there is no folder %s", dir)
		}
		finder.ComponentDirs = append(finder.ComponentDirs, a.abs(dir))
	}
	return finder, nil
}

// document returns the project of a DOC argument, and the document's name in it.
func (a *app) document(arg string, componentDirs ...string) (*project.Project, string, error) {
	finder, err := a.finder(componentDirs)
	if err != nil {
		return nil, "", err
	}
	p, name, err := finder.Document(arg)
	if err != nil {
		return nil, "", usage(err)
	}
	return p, name, nil
}
