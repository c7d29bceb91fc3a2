package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Commands says which files a program may start. Its paths have no symbolic links.
type Commands struct {
	// StandIns lists files and folders that are ours, and start nothing real.
	StandIns []string
	// Never lists names that are refused anywhere else.
	Never []string
	// Names may be started wherever they lie, since a version manager puts one
	// file of that name in front of another.
	Names []string
	// Own lists the files and folders that make up the program.
	Own []string
	// Tools may start their own helpers: any file that is not in one of Path.
	Tools, Path []string
}

// permits reports whether a process that runs caller may start the file name in dir.
func (c *Commands) permits(caller, dir, name string) bool {
	file := filepath.Join(dir, name)
	switch {
	case within(file, c.StandIns):
		return true
	case slices.Contains(c.Never, name):
		return false
	case slices.Contains(c.Names, name), within(file, c.Own), file == caller:
		return true
	}
	return slices.Contains(c.Tools, caller) && !slices.Contains(c.Path, dir)
}

func within(file string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		return file == place || strings.HasPrefix(file, place+string(os.PathSeparator))
	})
}
