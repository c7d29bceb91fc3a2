package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// groupSize bounds a group of scenarios, and the tests that are listed unasked.
const groupSize = 50

type test struct {
	verdict.Test
	ID    string
	State verdict.State
	Runs  []run
	// Problem is the anchor of the problem that shows it, if there is one.
	Problem string
}

// A group is some tests that open together.
type group struct {
	Name, Span string
	ID         string // of a suite
	Tests      []test
	Open       bool
}

// Passed counts the group's tests that did.
func (g group) Passed() int {
	return lists.Count(g.Tests, func(t test) bool { return t.State == verdict.Passed })
}

// State is the worst among the group's tests.
func (g group) State() verdict.State {
	return verdict.Worst(lists.Map(g.Tests, func(t test) verdict.Item { return verdict.Item{State: t.State} }))
}

func testKey(t *verdict.Test) string {
	if t.Kind == suite.Scenario {
		return t.File
	}
	return t.File + "#" + t.Name
}

func sweepKey(claim string) string { return project.FileName + "#" + claim + "/" + suite.CheckSweep }

// TestAnchor returns the id of a claim's scenario, test or suite, or "" if the page does not have it.
func (v *page) TestAnchor(t matrix.Test) string {
	_, inner, _ := strings.Cut(t.Name, "#")
	return cmp.Or(v.testAnchor(t.File+"#"+t.Name), v.testAnchor(t.File+"#"+inner), v.testAnchor(t.File))
}

// SweepAnchor returns the id of a claim's sweep, or "" if the page does not have it.
func (v *page) SweepAnchor(claim string) string { return v.testAnchor(sweepKey(claim)) }

func (v *page) testAnchor(key string) string {
	return cmp.Or(v.known("problem", key), v.known("test", key))
}

func (v *page) addTests() {
	cited, sweeps := v.citations()
	var unpassed, claimed, others []test
	var suites []group
	for i := range v.Tests {
		t := v.newTest(&v.Tests[i])
		t.Shows = cmp.Or(t.Shows, sweeps[testKey(&t.Test)])
		switch {
		case t.Kind == suite.Document:
			if v.known("test", t.File) == "" { // a suite's tests come together
				suites = append(suites, group{Name: t.File, ID: v.anchor("test", t.File)})
			}
			suites[len(suites)-1].Tests = append(suites[len(suites)-1].Tests, t)
		case t.State != verdict.Passed:
			unpassed = append(unpassed, t)
		case cited[t.File] || t.Kind == suite.Sweep:
			claimed = append(claimed, t)
		default:
			others = append(others, t)
		}
		switch {
		case cited[t.File]:
			v.shares.cited = append(v.shares.cited, t.Runs...)
		case t.State != verdict.Passed:
			v.shares.failed = append(v.shares.failed, t.Runs...)
		default:
			v.shares.rest = append(v.shares.rest, t.Runs...)
		}
	}
	rest := "Scenarios"
	if len(unpassed)+len(claimed) > 0 {
		rest = "Other scenarios"
	}
	v.Groups = slices.Concat(groups("Not passed", unpassed), groups("Cited by claims", claimed), suites, groups(rest, others))
	listed := 0
	for i := range v.Groups {
		listed += len(v.Groups[i].Tests)
		v.Groups[i].Open = listed <= groupSize
	}
}

// citations returns the files of the tests that claims cite, and what each sweep is for, by its key.
func (v *page) citations() (cited map[string]bool, sweeps map[string]string) {
	cited, sweeps = map[string]bool{}, map[string]string{}
	for _, c := range cmp.Or(v.Matrix, new(matrix.Matrix)).Claims {
		for _, t := range c.Scenarios {
			cited[t.File] = true
		}
		sweeps[sweepKey(c.ID)] = "Looks for what the claim forbids: " + words.List(c.Forbid, "and") + "."
	}
	return cited, sweeps
}

func (v *page) newTest(result *verdict.Test) test {
	key := testKey(result)
	t := test{Test: *result, State: result.Item().State, Problem: v.known("problem", key)}
	if v.known("test", key) == "" { // two tests of a suite may share a name
		t.ID = v.anchor("test", key)
	}
	t.Runs = v.runs(result, t.Problem == "")
	return t
}

func groups(name string, tests []test) (list []group) {
	for some := range slices.Chunk(tests, groupSize) {
		g := group{Name: name, Tests: some}
		if len(tests) > groupSize {
			g.Span = some[0].Name + " to " + some[len(some)-1].Name
		}
		list = append(list, g)
	}
	return list
}
