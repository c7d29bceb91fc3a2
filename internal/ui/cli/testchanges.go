package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// screenful is the number of lines that a run whose goldens differ tries to keep to,
// less a few for its totals.
const screenful = 36

// printVerdicts prints the tests, and then each distinct change from the goldens once.
// Where one edit has failed a screenful of tests, only the distinct failures are listed.
func (a *app) printVerdicts(results []*suite.Result, list []changes.Change, flags *testFlags) {
	room := screenful - 2
	for _, c := range list {
		room -= 3 + len(c.Diff)
	}
	describe := suite.Describe
	if len(list) > 0 {
		describe = describeBriefly
	}
	needed := len(results)
	for _, r := range results {
		for _, c := range r.Failures() {
			needed += 1 + strings.Count(describe(&c), "\n")
		}
	}
	if len(list) == 0 || flags.verbose || needed <= room {
		for _, r := range results {
			a.printVerdict(r, flags.verbose, describe)
		}
	} else {
		a.printDistinctFailures(results, room)
	}
	if len(list) > 0 {
		a.printChanges(list)
		fmt.Fprintf(a.stdout, "\n%s from the goldens. If that is meant, accept it with %q.\n", words.Count(len(list), "change"), remedy(results))
	}
}

func describeBriefly(c *scenario.Check) string {
	if c.DiffersFromGolden() {
		return fmt.Sprintf("%s: %s: the trace differs", c.Pos, c.Name)
	}
	return suite.Describe(c)
}

// remedy returns the command that brings the scenarios up to date.
func remedy(results []*suite.Result) string {
	for _, r := range results {
		// --update writes a golden's file, and only if nothing else fails.
		beyondUpdate := func(c scenario.Check) bool { return c.Golden == nil }
		if r.Differs() && slices.ContainsFunc(r.Failures(), beyondUpdate) {
			return "rehearse test --repair"
		}
	}
	return "rehearse test --update"
}

// A distinctFailure is a check that fails in one test or in several.
type distinctFailure struct {
	tests []string
	// message is the first test's.
	message string
}

// printDistinctFailures gives each check that fails a line, and its whole message while there is room.
func (a *app) printDistinctFailures(results []*suite.Result, room int) {
	var failures, afterStop []*distinctFailure
	byName := map[string]*distinctFailure{}
	for _, r := range results {
		if status := r.Tests[0].Status; status == scenario.Unknown || status == scenario.Skipped {
			a.printVerdict(r, false, suite.Describe)
			room--
		}
		run := r.Check(scenario.CheckRun)
		stopped := run != nil && run.Status.Bad()
		for _, c := range r.Failures() {
			name, into := c.Name, &failures
			switch {
			case r.FollowsGolden(&c):
				name = "golden"
			case stopped && c.AfterRun, r.StoppedByScript(&c):
				name, into = "", &afterStop
			case r.Unit.Kind != suite.Scenario || c.Name == scenario.CheckGolden:
				name = r.Unit.Name + " " + c.Name
			}
			if byName[name] == nil {
				byName[name] = new(distinctFailure)
				if !r.FollowsGolden(&c) {
					byName[name].message = suite.Describe(&c)
				}
				*into = append(*into, byName[name])
			}
			byName[name].tests = append(byName[name].tests, r.Tests[0].Name)
		}
	}
	const fewest = 8
	var unlisted []string
	if most := max(room-2, fewest); len(failures) > most {
		for _, f := range failures[most-1:] {
			unlisted = append(unlisted, f.tests...)
		}
		failures, room = failures[:most-1], room-1
	}
	room -= len(failures) + len(afterStop) + 1
	for _, f := range failures {
		a.stdout.paint(red, "FAIL  ")
		if f.message == "" {
			fmt.Fprintf(a.stdout, "%s: the trace differs\n", changes.Some(f.tests, 4))
			continue
		}
		if more := 1 + strings.Count(f.message, "\n"); more <= room {
			room -= more
			fmt.Fprintln(a.stdout, changes.Some(f.tests, 4))
			a.printIndented(f.message)
		} else {
			fmt.Fprintf(a.stdout, "%s: %s\n", changes.Some(f.tests, 2), source.Printable(words.Excerpt(words.FirstLine(f.message), 200)))
		}
	}
	if len(unlisted) > 0 {
		a.stdout.paint(red, "FAIL  ")
		fmt.Fprintf(a.stdout, "further checks of %s\n", changes.Some(unlisted, 4))
	}
	for _, f := range afterStop {
		a.stdout.paint(red, "FAIL  ")
		fmt.Fprintf(a.stdout, "%s of runs that did not end as scripted\n", words.Count(len(f.tests), "check"))
	}
	a.stdout.paint(dim, fmt.Sprintf("%d that pass are not listed; --run NAME shows a test in full\n", lists.Count(results, (*suite.Result).Passed)))
}
