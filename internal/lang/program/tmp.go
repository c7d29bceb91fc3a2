package program

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Many programs write to /tmp by name, whatever TMPDIR says, and go on if that fails.
// So a run has one of its own, in which nothing is left over from a real run either.

var (
	tmpEntry = lazy.Regexp(confine.Tmp + `/[^/\s:]+`)
	tmpPath  = lazy.Regexp(`(?:^|[\s'"‘])(` + confine.Tmp + `/[^\s:'"’]+)`)
)

// neededPaths lists what a run must still see, should it lie in the real /tmp: its
// project, its commands, and the folders that its arguments and variables name.
func (p *Program) neededPaths(spec *confine.Spec) []string {
	named := tmpEntry().FindAllString(strings.Join(slices.Concat(spec.Args, spec.Env, []string{os.Getenv("PATH")}), " "), -1)
	paths := slices.Concat([]string{p.sources.origin, spec.Path}, spec.Commands.StandIns, spec.Commands.Own, lists.Filter(named, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}))
	return append(paths, lists.Map(paths, realPath)...)
}

// outside returns the name by which rehearse finds a file that the program has named.
func (p *place) outside(name string) string {
	if rest, ok := strings.CutPrefix(name, confine.Tmp+"/"); ok && exists(filepath.Join(p.slashTmp, rest)) {
		return filepath.Join(p.slashTmp, rest)
	}
	return name
}

// deniedTmp returns the failure of a run that had no /tmp of its own, and has complained
// that it could not write to the real one. What it did next says nothing of the program.
func (r *run) deniedTmp() *workflow.Failure {
	if guards := r.box.State().Guards; guards.Tmp || !guards.Writes {
		return nil
	}
	for _, s := range r.streams {
		if name := deniedInTmp(strings.ReplaceAll(s.From(0), r.at.root, "")); name != "" {
			return r.failure(workflow.OverBudget, "the program could not write %s; a run has its own /tmp only with user namespaces, so enable them or use $TMPDIR", name)
		}
	}
	return nil
}

func deniedInTmp(output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "ermission denied") {
			if match := tmpPath().FindStringSubmatch(line); match != nil {
				return match[1]
			}
		}
	}
	return ""
}
