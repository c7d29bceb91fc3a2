package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// mutateSummary is what "mutate --json" prints.
type mutateSummary struct {
	// RedBaseline names the tests that fail with no edit at all.
	RedBaseline []string           `json:"redBaseline"`
	Controls    []controls.Control `json:"controls"`
	// Matrix is left out if only some controls ran.
	Matrix *matrix.Matrix `json:"matrix,omitempty"`
	// Report is left out with --controls, and if the baseline is red.
	*mutants.Report
	Suggested []string `json:"suggested,omitempty"`
	Error     string   `json:"error,omitempty"`

	red      []*suite.Result
	minScore float64
	scripts  string // the project's folder of scenarios, as the user would type it
}

func newMutateSummary(baseline *suite.Report) *mutateSummary {
	s := &mutateSummary{RedBaseline: []string{}}
	for _, r := range baseline.Results {
		if slices.ContainsFunc(r.Tests, func(t suite.Test) bool { return t.Status.Bad() }) {
			s.red, s.RedBaseline = append(s.red, r), append(s.RedBaseline, r.Unit.Name)
		}
	}
	return s
}

func (s *mutateSummary) count(verdict controls.Verdict) (n int) {
	for _, c := range s.Controls {
		if c.Verdict == verdict {
			n++
		}
	}
	return n
}

func (s *mutateSummary) scoresTooLow() bool {
	return s.Report != nil && s.Score != nil && *s.Score < s.minScore
}

func (s *mutateSummary) failed() bool {
	broken := len(s.Controls) - s.count(controls.Caught) - s.count(controls.Undecided)
	return s.Error != "" || len(s.red) > 0 || broken > 0 || s.Matrix != nil && s.Matrix.Count(matrix.Failed) > 0
}

func (a *app) reportMutations(s *mutateSummary, flags *mutateFlags) error {
	if flags.json {
		if err := a.printJSON(s); err != nil {
			return err
		}
	} else {
		a.printRedBaseline(s.red)
		a.printControls(s, flags.verbose)
		if s.Report != nil {
			a.printMutants(s, flags)
		}
	}
	switch {
	case s.Error != "":
		return errors.New(s.Error)
	case s.failed(), s.scoresTooLow():
		return errFailed
	case s.count(controls.Undecided) > 0:
		return errUnfinished
	}
	return nil
}

func (a *app) printRedBaseline(results []*suite.Result) {
	for _, r := range results {
		a.stdout.paint(red, "FAIL  ")
		fmt.Fprintf(a.stdout, "%s, with no edit\n", r.Unit.Name)
		for _, c := range r.Checks() {
			if c.Status.Bad() {
				a.printIndented(suite.Describe(&c))
			}
		}
	}
	if len(results) > 0 {
		a.stdout.paint(red, "The baseline is red, so there is no score: make \"rehearse test\" pass first.\n\n")
	}
}

func (a *app) printControls(s *mutateSummary, verbose bool) {
	for _, c := range s.Controls {
		a.printControl(&c, verbose)
	}
	if s.Matrix != nil {
		a.printOpenClaims(s.Matrix)
	}
	if len(s.Controls) > 0 {
		c := green
		if s.failed() {
			c = red
		} else if s.count(controls.Undecided) > 0 {
			c = yellow
		}
		a.stdout.paint(c, fmt.Sprintf("\n%d of %s held\n", s.count(controls.Caught), words.Count(len(s.Controls), "control")))
	}
}

func (a *app) printControl(c *controls.Control, verbose bool) {
	if c.Verdict != controls.Caught {
		if c.Verdict == controls.Undecided {
			a.stdout.paint(yellow, "open  ")
		} else {
			a.stdout.paint(red, "FAIL  ")
		}
		fmt.Fprintf(a.stdout, "%s/%s: %s\n", c.Claim, c.Name, c.Verdict)
		a.printIndented(c.Message)
		return
	}
	where := ""
	if c.Scenario != "" && c.Scenario != c.Check {
		where = " in " + c.Scenario
	}
	a.stdout.paint(green, "ok    ")
	fmt.Fprintf(a.stdout, "%s/%s: %s failed%s, then recovered\n", c.Claim, c.Name, c.Check, where)
	if verbose {
		a.printIndented(c.Failure)
	}
}

// printOpenClaims prints the claims that are not proven, and why.
func (a *app) printOpenClaims(m *matrix.Matrix) {
	for _, claim := range m.Claims {
		if claim.Status == matrix.Proven {
			continue
		}
		c := yellow
		if claim.Status == matrix.Failed {
			c = red
		}
		a.stdout.paint(c, fmt.Sprintf("\nclaim %s: %s\n", claim.ID, claim.Status))
		a.printIndented(strings.Join(claim.Reasons, "\n"))
	}
}

func (a *app) printIndented(text string) {
	fmt.Fprintln(a.stdout, "  "+strings.ReplaceAll(source.Printable(strings.TrimRight(text, "\n")), "\n", "\n  "))
}
