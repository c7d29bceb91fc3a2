// Package harness runs rehearse from a Go test.
//
// [Run] makes a project's scenarios, suites, sweeps and invariants part of go test:
//
//	func TestWorkflows(t *testing.T) { harness.Run(t, ".") }
//
// [Load] is for a test that supplies its own host, and wants a run's trace.
package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// Run runs what "rehearse test" would in dir, with a subtest for each scenario,
// each <Test>, each sweep and each invariant of a claim. An invariant fails unless
// it holds on every path or, for a program, no run within the bound breaks it. Run
// fails if there is nothing to test. It writes no golden: that is for "rehearse test --update".
func Run(t *testing.T, dir string) {
	t.Helper()
	t.Cleanup(lang.KeepWarm())
	dir, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	s, err := testrun.Discover(suite.Target{Path: dir, Finder: project.Finder{Dir: dir}}, lang.New())
	if err != nil {
		t.Fatal(source.Printable(err.Error()))
	}
	if len(s.Units) == 0 {
		t.Fatalf("no scenario, *.test.md suite, sweep or invariant in %s", dir)
	}
	for _, err := range s.Missing() {
		t.Error(source.Printable(err.Error()))
	}
	options := suite.Options{Testscript: true, RealFilesAndTime: true, Environ: os.Environ()}
	firstToShow := map[string]string{} // the test that gave each change from a golden
	for _, u := range s.Units {
		t.Run(u.Name, func(t *testing.T) {
			result := s.RunUnit(t.Context(), u, options)
			warn(t, result.Warnings())
			if u.Kind == suite.Scenario {
				shortenRepeats(result, firstToShow)
			}
			for _, test := range verdict.TestsOf(result) {
				if u.Kind == suite.Document {
					t.Run(test.Name, func(t *testing.T) { report(t, &test) })
				} else {
					report(t, &test)
				}
			}
		})
	}
}

// shortenRepeats has a golden that differs point to the test that gave a change first,
// since one edit may fail them all.
func shortenRepeats(result *suite.Result, firstToShow map[string]string) {
	for i, c := range result.Tests[0].Checks {
		if !c.DiffersFromGolden() {
			continue
		}
		message := c.Message()
		for _, change := range changes.Of(*c.Traces) {
			if first, repeat := firstToShow[change.String()]; repeat {
				message = strings.Replace(message, change.String(), change.Heading()+", as in "+first, 1)
			} else {
				firstToShow[change.String()] = result.Unit.Name
			}
		}
		result.Tests[0].Checks[i].Explain = func() string { return message }
	}
}

func report(t *testing.T, test *verdict.Test) {
	t.Helper()
	switch item := testrun.Item(test); {
	case item.State == verdict.Failed, item.State == verdict.Incomplete:
		t.Error(source.Printable(item.Result + "\n" + item.Detail))
	case test.Status == scenario.Skipped:
		t.Skip(source.Printable(test.Note))
	case test.Note != "":
		t.Log(source.Printable(test.Note))
	}
}

func warn(t *testing.T, warnings []*source.Error) {
	t.Helper()
	for _, warning := range warnings {
		t.Log("warning: " + source.Printable(warning.Error()))
	}
}
