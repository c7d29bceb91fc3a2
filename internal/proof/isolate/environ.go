package isolate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A Place is the surroundings of the commands that a proof runs.
type Place struct {
	// Environ is their whole environment.
	Environ    []string
	Home, Temp string
}

// NewPlace makes a home and a temporary folder in a run's folder. Of environ it
// keeps only what a command needs to start and to read text.
func NewPlace(folder string, environ []string) (*Place, error) {
	p := &Place{Home: filepath.Join(folder, "home"), Temp: filepath.Join(folder, "tmp")}
	allowed := []string{"PATH", "LANG", "LC_ALL", "LC_CTYPE", "SYSTEMROOT", "COMSPEC", "PATHEXT"}
	p.Environ = lists.Filter(environ, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(allowed, strings.ToUpper(name))
	})
	p.Environ = append(p.Environ,
		"HOME="+p.Home, "USERPROFILE="+p.Home, "TMPDIR="+p.Temp, "TMP="+p.Temp, "TEMP="+p.Temp,
		// The copy lies inside the user's repository, which git must not take for its own.
		"GIT_CEILING_DIRECTORIES="+folder,
	)
	return p, errors.Join(os.Mkdir(p.Home, 0o700), os.Mkdir(p.Temp, 0o700))
}

// Clear removes the two folders, as far as it can.
func (p *Place) Clear() {
	_ = os.RemoveAll(p.Home)
	_ = os.RemoveAll(p.Temp)
}
