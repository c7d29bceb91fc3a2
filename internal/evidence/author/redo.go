package author

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// stamped puts a line before a file's text by which a later plan knows it to be unedited.
func stamped(text []byte) []byte {
	return fmt.Appendf(nil, "# Written by rehearse init (%.8s). Once you edit it, --redo leaves it alone.\n%s", hash(text), text)
}

func isAsWritten(p *project.Project, name string) bool {
	file, err := source.Read(p.Tree, name)
	if err != nil {
		return false
	}
	_, rest, _ := strings.Cut(file.Text, "\n")
	return string(stamped([]byte(rest))) == file.Text
}

// makeRoom notes the files that give way to the plan, or says which is in its way.
func (plan *ProgramPlan) makeRoom(existing *suite.Suite, options ProgramOptions) error {
	p, document := plan.Project, plan.Document
	if _, err := os.Lstat(p.Tree.Path(document)); err == nil && options.Draft != nil {
		switch {
		case !isAsWritten(p, document):
			return fmt.Errorf("%[1]s is in the way, so nothing is written; \"rehearse init --redo %[1]s\" writes scenarios for it as it is", document)
		case !options.Redo:
			return fmt.Errorf("%s is in the way, so nothing is written; add --redo to replace it and its scenarios", document)
		}
		plan.Replaced = append(plan.Replaced, document)
	}
	for _, u := range existing.Units {
		switch {
		case u.Scenario == nil || !slices.Contains(u.Scenario.Documents, document):
		case !options.Redo:
			return fmt.Errorf("%s already has scenarios, such as %s, so nothing is written; add --redo to replace those that init wrote", document, u.File)
		case isAsWritten(p, u.File):
			plan.Replaced = append(plan.Replaced, u.File, p.GoldenFile(u.Name))
		}
	}
	return nil
}

// Write is like [Plan.Write], once the files that are replaced are out of the way.
// If it fails, it puts those back.
func (plan *ProgramPlan) Write() (err error) {
	for _, name := range plan.Replaced {
		file := plan.Project.Tree.Path(name)
		text, failure := os.ReadFile(file)
		if errors.Is(failure, fs.ErrNotExist) {
			continue
		}
		if failure == nil {
			failure = os.Remove(file)
		}
		if failure != nil {
			return fmt.Errorf("nothing is written: %w", failure)
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, atomicfile.Create(file, text, 0o666))
			}
		}()
	}
	return plan.Plan.Write()
}
