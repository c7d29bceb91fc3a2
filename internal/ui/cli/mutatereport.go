package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// mutateSummary is what "mutate --json" prints.
type mutateSummary struct {
	// RedBaseline names the tests that fail with no edit at all.
	RedBaseline []string           `json:"redBaseline"`
	Controls    []controls.Control `json:"controls"`
	// Searches and Matrix are left out if only some controls ran.
	Searches []verdict.Search `json:"searches,omitempty"`
	Matrix   *matrix.Matrix   `json:"matrix,omitempty"`
	// Report is left out with --controls, and if the baseline is red.
	*mutants.Report
	Suggested []string `json:"suggested,omitempty"`
	// Programs lists those under test, of whose code no mutant is made.
	Programs []string `json:"programs,omitempty"`
	// Placeholders lists the private files whose text no search used.
	Placeholders []string `json:"placeholders,omitempty"`
	Error        string   `json:"error,omitempty"`

	results *verdict.Results
	red     []*suite.Result
	scripts string // the project's folder of scenarios, as the user would type it
}

func newMutateSummary(r *verdict.Results, baseline *suite.Report) *mutateSummary {
	red := verdict.FailingUnits(baseline)
	names := lists.Map(red, func(r *suite.Result) string { return r.Unit.Name })
	s := &mutateSummary{RedBaseline: names, Controls: r.Controls, Searches: r.Searches, Matrix: r.Matrix, Report: r.Mutation, Programs: r.Programs, results: r, red: red}
	if r.Mutation != nil {
		s.Placeholders = r.Mutation.Placeholders
	}
	return s
}

func (a *app) reportMutations(s *mutateSummary, flags *mutateFlags) error {
	items := s.results.Items()
	if s.Error = strings.Join(s.results.Errors, "\n"); flags.json {
		if err := a.printJSON(s); err != nil {
			return err
		}
	} else {
		a.printRedBaseline(s.red)
		a.printControls(s.Controls, items, flags.verbose)
		if s.Report != nil {
			a.printMutants(s, flags)
			if len(s.Programs) == 0 || len(s.Mutants) > 0 {
				a.printScore(s.Report, verdict.Worst(verdict.In(items, verdict.MutantGroup)), flags.minScore)
			}
			if len(s.Programs) > 0 && s.Error == "" {
				fmt.Fprintf(a.stdout, "Not tested: %s.\n", matrix.CodeMutants)
			}
		}
	}
	if s.Error != "" {
		return errors.New(s.Error)
	}
	return statusError(verdict.Of(items))
}

func (a *app) printRedBaseline(results []*suite.Result) {
	list, describe := suite.Changes(results), suite.Describe
	if len(list) > 0 {
		describe = describeBriefly
	}
	for _, r := range results {
		a.stdout.paint(red, "FAIL  ")
		fmt.Fprintf(a.stdout, "%s, with no edit\n", r.Unit.Name)
		for _, c := range r.Failures() {
			a.printIndented(describe(&c))
		}
	}
	if len(list) > 0 {
		a.printChanges(list)
		fmt.Fprintln(a.stdout)
	}
	if len(results) > 0 {
		a.stdout.paint(red, "The baseline is red, so there is no score: make \"rehearse test\" pass first.\n\n")
	}
}

// printControls prints every control, and the invariants and claims that did not pass or are only bounded.
func (a *app) printControls(list []controls.Control, items []verdict.Item, verbose bool) {
	held := 0
	for _, c := range list {
		if item := verdict.ControlItem(&c); item.State == verdict.Passed {
			a.printCaught(&c, verbose)
			held++
		} else {
			a.stdout.paint(stateColour(item.State), fmt.Sprintf("%-6s", item.State))
			fmt.Fprintf(a.stdout, "%s: %s\n", item.Name, item.Result)
			a.printIndented(item.Detail)
		}
	}
	for _, item := range verdict.Attention(verdict.In(items, verdict.InvariantGroup)) {
		a.printItem(item)
	}
	for _, item := range verdict.In(items, verdict.ClaimGroup) {
		if item.State != verdict.Passed || item.Bounded() {
			a.stdout.paint(stateColour(item.State), fmt.Sprintf("\n%s: %s\n", item.Title(), item.Result))
			a.printIndented(item.Detail)
		}
	}
	if len(list) > 0 {
		declared := slices.DeleteFunc(slices.Clone(items), func(i verdict.Item) bool { return i.Group == verdict.MutantGroup })
		a.stdout.paint(stateColour(verdict.Worst(declared)), fmt.Sprintf("\n%d of %s held\n", held, words.Count(len(list), "control")))
	}
}

func (a *app) printCaught(c *controls.Control, verbose bool) {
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

func (a *app) printIndented(text string) {
	fmt.Fprintln(a.stdout, "  "+strings.ReplaceAll(source.Printable(strings.TrimRight(text, "\n")), "\n", "\n  "))
}
