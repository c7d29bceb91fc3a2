package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// testSummary is what "test --json" prints.
type testSummary struct {
	Passed     int            `json:"passed"`
	Failed     int            `json:"failed"`
	Skipped    int            `json:"skipped"`
	Reproduced int            `json:"reproduced"` // of those that passed
	Untested   int            `json:"untested"`   // documents that hold no test
	OK         bool           `json:"ok"`         // the exit status is 0
	Tests      []verdict.Test `json:"tests"`
	Updated    []string       `json:"updated"`
	Warnings   []string       `json:"warnings"`
	Cover      *coverage      `json:"cover,omitempty"`
	Error      string         `json:"error,omitempty"`
}

func summarize(groups []*testGroup) *testSummary {
	s := &testSummary{Tests: []verdict.Test{}, Updated: []string{}, Warnings: []string{}}
	for _, g := range groups {
		s.Reproduced += g.report.Count(scenario.Reproduced)
		s.Passed += g.report.Count(scenario.Passed) + g.report.Count(scenario.Reproduced)
		s.Failed += g.report.Count(scenario.Failed)
		s.Skipped += g.report.Count(scenario.Skipped)
		for _, warning := range g.warnings() {
			s.Warnings = append(s.Warnings, warning.Error())
		}
		s.Updated = append(s.Updated, g.report.Updated...)
		for _, r := range g.report.Results {
			if r.Untested() {
				s.Untested, s.Failed = s.Untested+1, s.Failed-1
			}
		}
	}
	return s
}

func (g *testGroup) warnings() []*source.Error {
	warnings := g.suite.Warnings()
	for _, r := range g.report.Results {
		warnings = append(warnings, r.Warnings()...)
	}
	return warnings
}

func (a *app) reportTests(summary *testSummary, groups []*testGroup, flags *testFlags) error {
	summary.Error = emptiness(groups, flags, summary.Passed+summary.Failed+summary.Untested)
	summary.OK = summary.Error == "" && summary.Failed+summary.Untested == 0
	if flags.json {
		for _, g := range groups {
			for _, r := range g.report.Results {
				summary.Tests = append(summary.Tests, verdict.TestsOf(r)...)
			}
		}
		if err := a.printJSON(summary); err != nil {
			return err
		}
	} else {
		for _, g := range groups {
			a.printGroup(g, flags, len(groups) > 1)
		}
		if summary.Cover != nil {
			a.printCoverage(summary.Cover)
		}
		a.printTotals(summary)
	}
	if err := a.publishTests(summary, groups, flags); err != nil {
		return err
	}
	switch {
	case summary.Error != "":
		return errors.New(summary.Error)
	case !summary.OK:
		return errFailed
	}
	return nil
}

func (a *app) printTotals(s *testSummary) {
	fmt.Fprintln(a.stdout)
	for _, file := range s.Updated {
		fmt.Fprintf(a.stdout, "updated %s\n", file)
	}
	for _, warning := range s.Warnings {
		a.stdout.paint(yellow, "warning: "+warning+"\n")
	}
	if s.Skipped > 0 {
		a.stdout.paint(yellow, fmt.Sprintf("%d skipped, which shows nothing\n", s.Skipped))
	}
	if s.Reproduced > 0 {
		a.stdout.paint(yellow, fmt.Sprintf("%d of those that pass reproduced a known fault\n", s.Reproduced))
	}
	untested := fmt.Sprintf("no tests were discovered in %d of the documents", s.Untested)
	if s.Untested > 0 && s.Failed > 0 {
		a.stdout.paint(red, "FAIL: "+untested+"\n")
	}
	// The last line must not read as a success when the exit status says otherwise.
	switch tally := fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed); {
	case s.OK:
		a.stdout.paint(green, tally+"\n")
	case s.Failed > 0:
		a.stdout.paint(red, tally+"\n")
	case s.Untested > 0:
		a.stdout.paint(red, tally+"; FAIL: "+untested+"\n")
	default:
		a.stdout.paint(red, tally+"; FAIL: nothing was tested\n")
	}
}

// printGroup prints the documents first, since their output is long.
func (a *app) printGroup(g *testGroup, flags *testFlags, oneOfMany bool) {
	documents, failed := 0, 0
	for _, r := range g.report.Results {
		if r.Unit.Kind != suite.Document {
			continue
		}
		heading := ""
		if g.target.IsFolder() {
			heading = strings.TrimPrefix(r.Unit.File, g.suite.Project.Tree.Name(g.target.Path)+"/")
		} else if oneOfMany {
			heading = g.typed
		}
		a.printDocument(r, heading, flags.raw)
		if documents++; !r.Passed() {
			failed++
		}
	}
	if failed > 0 && g.target.IsFolder() {
		fmt.Fprintf(a.stderr, "\n%d of %d documents failed\n", failed, documents)
	}
	if documents > 0 && documents < len(g.report.Results) {
		fmt.Fprintln(a.stdout)
	}
	for _, r := range g.report.Results {
		if r.Unit.Kind != suite.Document {
			a.printVerdict(r, flags.verbose)
		}
	}
}

func (a *app) printVerdict(r *suite.Result, verbose bool) {
	t := &r.Tests[0]
	switch t.Status {
	case scenario.Passed:
		a.stdout.paint(green, "ok    ")
	case scenario.Reproduced:
		a.stdout.paint(yellow, "known ")
	case scenario.Skipped:
		a.stdout.paint(yellow, "skip  ")
	default:
		a.stdout.paint(red, "FAIL  ")
	}
	fmt.Fprintln(a.stdout, strings.TrimSuffix(t.Name+": "+r.Note(), ": "))
	for _, c := range t.Failures() {
		a.printIndented(suite.Describe(&c))
	}
	if verbose && r.Scenario != nil {
		for _, run := range r.Scenario.Runs {
			fmt.Fprintf(a.stdout, "\n%s\n", run.Trace)
		}
	}
}

// printDocument prints a document of tests as xmd does.
func (a *app) printDocument(r *suite.Result, heading string, raw bool) {
	label := ""
	if heading != "" {
		fmt.Fprintf(a.stdout, "\n# %s\n\n", heading)
		label = heading + ": "
	}
	text := r.Outcome.Output
	if a.stdout.terminal && !raw {
		text = tidy(text)
	}
	if text = r.Stdout + text; text != "" {
		fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
	}
	fmt.Fprint(a.stderr, r.Stderr)

	var failures []string
	for i, t := range r.Outcome.Tests {
		if t.Failure != nil {
			failures = append(failures, fmt.Sprintf("  %s: %s (%s)\n", r.Tests[i].Name, t.Failure.Message, r.Tests[i].Checks[0].Pos))
		}
	}
	if len(failures) > 0 {
		fmt.Fprintf(a.stderr, "\n%stests failed: %d of %d tests failed\n%s", label, len(failures), len(r.Outcome.Tests), strings.Join(failures, ""))
	}
	if r.Outcome.Failure != nil {
		fmt.Fprintf(a.stderr, "%s%v\n", label, r.Outcome.Failure)
	} else if r.Untested() {
		fmt.Fprintf(a.stderr, "\n%stests failed: %s\n", label, suite.NoTests)
	}
}

// tidy drops trailing blanks and runs of blank lines, as xmd does on a terminal.
func tidy(text string) string {
	text = regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(text, "")
	return regexp.MustCompile(`\n{3,}`).ReplaceAllString(text, "\n\n")
}
