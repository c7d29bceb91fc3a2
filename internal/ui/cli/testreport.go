package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/ui/ci"
)

// testSummary is what "test --json" prints.
type testSummary struct {
	*testrun.Summary
	Changes []changes.Change `json:"changes,omitempty"`
	Cover   *coverage        `json:"cover,omitempty"`
}

func (a *app) reportTests(summary *testSummary, groups []*testrun.Group, flags *testFlags) error {
	for _, g := range groups {
		summary.Changes = append(summary.Changes, g.Changes...)
	}
	if flags.json {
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
	page := ci.NewPage("test", flags.shard, summary.Items, (&verdict.Results{Tests: summary.Tests}).Summary())
	page.Changes = summary.Changes
	if len(summary.Warnings) > 0 {
		page.Headline += ", with " + words.Count(len(summary.Warnings), "warning")
	}
	if err := a.publish(&flags.ci, publication{Page: page, root: a.env.Dir}); err != nil {
		return err
	}
	if summary.Error != "" {
		return errors.New(summary.Error)
	}
	return statusError(verdict.Of(summary.Items))
}

func (a *app) printTotals(s *testSummary) {
	fmt.Fprintln(a.stdout)
	a.printRepairs(s.Repairs)
	for _, file := range s.Updated {
		fmt.Fprintf(a.stdout, "updated %s\n", file)
	}
	for _, warning := range s.Warnings {
		a.stdout.paint(yellow, "warning: "+warning+"\n")
	}
	for _, missing := range s.Missing {
		a.stdout.paint(red, "error: "+missing+"\n")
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
	case s.Error != "":
		a.stdout.paint(red, tally+"; FAIL: nothing was tested\n")
	case len(s.Missing) > 0:
		a.stdout.paint(red, tally+"; FAIL: the project names tests that are missing\n")
	default:
		a.stdout.paint(yellow, tally+"; INCOMPLETE: "+words.Count(s.Unknown, "invariant")+" unknown\n")
	}
}

// printGroup prints the documents first, since their output is long.
func (a *app) printGroup(g *testrun.Group, flags *testFlags, oneOfMany bool) {
	documents, failed := 0, 0
	for _, r := range g.Report.Results {
		if r.Unit.Kind != suite.Document {
			continue
		}
		heading := ""
		if g.Target.IsFolder() {
			heading = strings.TrimPrefix(r.Unit.File, g.Suite.Project.Tree.Name(g.Target.Path)+"/")
		} else if oneOfMany {
			heading = g.Name
		}
		a.printDocument(r, heading, flags.raw)
		if documents++; !r.Passed() {
			failed++
		}
	}
	if failed > 0 && g.Target.IsFolder() {
		fmt.Fprintf(a.stderr, "\n%d of %d documents failed\n", failed, documents)
	}
	if documents > 0 && documents < len(g.Report.Results) {
		fmt.Fprintln(a.stdout)
	}
	a.printVerdicts(lists.Filter(g.Report.Results, func(r *suite.Result) bool { return r.Unit.Kind != suite.Document }), g.Changes, flags)
}

func (a *app) printVerdict(r *suite.Result, verbose bool, describe func(*scenario.Check) string) {
	t := &r.Tests[0]
	switch t.Status {
	case scenario.Passed:
		a.stdout.paint(green, "ok    ")
	case scenario.Reproduced:
		a.stdout.paint(yellow, "known ")
	case scenario.Skipped:
		a.stdout.paint(yellow, "skip  ")
	case scenario.Unknown:
		a.stdout.paint(yellow, "open  ")
	default:
		a.stdout.paint(red, "FAIL  ")
	}
	fmt.Fprintln(a.stdout, strings.TrimSuffix(t.Name+": "+strings.ReplaceAll(t.Note, "\n", "\n  "), ": "))
	for _, c := range t.Failures() {
		a.printIndented(describe(&c))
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
	if text := r.Stdout + a.tidied(r.Outcome.Output, raw); text != "" {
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

// tidied drops trailing blanks and runs of blank lines, as xmd does on a terminal.
func (a *app) tidied(text string, raw bool) string {
	if raw || !a.stdout.terminal {
		return text
	}
	text = regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(text, "")
	return regexp.MustCompile(`\n{3,}`).ReplaceAllString(text, "\n\n")
}
