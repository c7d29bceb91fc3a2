package suite

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// CheckSweep is the name of a sweep's check.
const CheckSweep = "sweep"

// sweep looks for a claim's forbidden terms in the documents under test. Neither
// case nor the way in which lines are wrapped hides one.
func (s *Suite) sweep(fsys fs.FS, claim *project.Claim) (checks []scenario.Check) {
	passages, err := s.passages(fsys)
	if err != nil {
		return []scenario.Check{Failure(CheckSweep, claim.Pos, scenario.Errored, err.Error())}
	}
	for _, term := range claim.Forbid {
		pattern := regexp.MustCompile("(?i)" + strings.Join(strings.Fields(regexp.QuoteMeta(term.Value)), `\s+`))
		for _, passage := range passages {
			for _, match := range pattern.FindAllStringIndex(passage.File.Text[passage.Start:passage.End], -1) {
				pos := passage.File.Pos(passage.Start + match[0])
				checks = append(checks, Failure(CheckSweep, pos, scenario.Failed, fmt.Sprintf("%q is forbidden by the claim %s (%s)\n  | %s",
					term.Value, claim.ID, term.Pos, strings.TrimSpace(passage.File.Line(pos.Line)))))
			}
		}
	}
	if len(checks) == 0 {
		return []scenario.Check{{Name: CheckSweep, Pos: claim.Pos, Status: scenario.Passed}}
	}
	slices.SortStableFunc(checks, func(a, b scenario.Check) int { return a.Pos.Compare(b.Pos) })
	return checks
}

func (s *Suite) passages(fsys fs.FS) ([]workflow.Passage, error) {
	names, err := s.Project.Documents(s.Language)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there is no document to sweep in %s", strings.Join(s.Project.Workflows, ", "))
	}
	passages, err := s.Language.Passages(fsys, names)
	return slices.DeleteFunc(passages, func(p workflow.Passage) bool { return !s.isSwept(p.File.Name) }), err
}

// isSwept leaves out the evidence, which spells out what it forbids, and what the project
// excludes. Either may lie among a program's sources.
func (s *Suite) isSwept(name string) bool {
	p := s.Project
	isGolden := project.Within(name, p.Golden) && path.Ext(name) == project.GoldenSuffix
	isScenario := project.Within(name, p.Scripts) && path.Ext(name) == project.ScenarioSuffix
	return name != project.FileName && !isGolden && !isScenario && !p.Excludes(name)
}
