package cli

import (
	"os"
	"strings"

	"github.com/rehearse/rehearse/internal/project"
)

// document returns the project of a DOC argument, and the document's name in it.
// DOC is a path, or else a name as the working directory's project resolves it,
// and may end in "#Section".
func (a *app) document(arg string) (*project.Project, string, error) {
	file, _, _ := strings.Cut(arg, "#")
	if info, err := os.Stat(a.abs(file)); err == nil && !info.IsDir() {
		p, err := project.Find(a.abs(file))
		if err != nil {
			return nil, "", usage(err)
		}
		return p, p.Tree.Name(a.abs(file)) + arg[len(file):], nil
	}
	p, err := project.Find(a.env.Dir)
	if err != nil {
		return nil, "", usage(err)
	}
	name, err := p.Resolve(arg)
	if err != nil {
		return nil, "", usage(err)
	}
	return p, name, nil
}
