package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/trace"
)

// A goldenUse is one scenario's comparison with a golden.
type goldenUse struct {
	result *Result
	check  *scenario.Check
}

// update writes the goldens that differ or are in an old format, and amends the report.
func (s *Suite) update(report *Report) {
	var files []string
	uses := map[string][]goldenUse{}
	for _, r := range report.Results {
		for i := range r.Tests[0].Checks {
			if c := &r.Tests[0].Checks[i]; c.Golden != nil && r.Unit.Scenario.Known[scenario.CheckGolden] == "" {
				if uses[c.Golden.File] == nil {
					files = append(files, c.Golden.File)
				}
				uses[c.Golden.File] = append(uses[c.Golden.File], goldenUse{r, c})
			}
		}
	}
	atomicfile.ClearStale(s.Project.Tree.Path(s.Project.Golden), atomicfile.StaleAfter)
	checkName := s.Project.NewGoldenCheck()
	for _, file := range files {
		if !slices.ContainsFunc(uses[file], func(u goldenUse) bool { return u.check.Status.Bad() || u.check.Golden.OldFormat }) {
			continue
		}
		err := checkName(file)
		if err == nil {
			err = s.writeGolden(file, uses[file])
		}
		if err == nil {
			report.Updated = append(report.Updated, file)
		}
		for _, use := range uses[file] {
			use.amend(err)
		}
	}
}

func (s *Suite) writeGolden(file string, uses []goldenUse) error {
	actual := uses[0].check.Golden.Actual
	for _, use := range uses {
		if slices.ContainsFunc(use.result.Scenario.Failures(), func(c scenario.Check) bool { return c.Golden == nil }) {
			return fmt.Errorf("other checks of %s fail", use.result.Unit.Name)
		}
		if use.result.Scenario.Skipped != "" {
			return fmt.Errorf("%s skips some of its checks", use.result.Unit.Name)
		}
		if !trace.Equal(actual, use.check.Golden.Actual) {
			return fmt.Errorf("%s and %s want different traces in it; give each golden its own name", uses[0].check.Pos, use.check.Pos)
		}
	}
	text := actual.Append(nil)
	if len(text) > source.MaxSize {
		return fmt.Errorf("the trace is larger than the limit of %d MiB", source.MaxSize>>20)
	}
	name := s.Project.Tree.Path(file)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(name, text, 0o666)
}

// amend records whether a golden that did not match has been written.
func (u goldenUse) amend(err error) {
	switch c := u.check; {
	case !c.Status.Bad():
	case err == nil:
		c.Status, c.Explain = scenario.Passed, nil
	default:
		c.Explain = func() string { return fmt.Sprintf("%s is not updated: %v", c.Golden.File, err) }
	}
	test := &u.result.Tests[0]
	test.Status, test.Note = u.result.Scenario.Status(), note(u.result.Unit.Scenario, u.result.Scenario)
}
