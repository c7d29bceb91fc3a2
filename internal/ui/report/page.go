package report

import (
	"fmt"
	"html/template"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/trace"
)

// These keep the page small, however large the project.
const (
	maxListed   = 6  // problems on the first screen
	maxProblems = 60 // problems shown in full
	// textBudget bounds the bytes of prompts and replies. Failures and changes get
	// them first. Once it is spent, diagrams show who speaks but not what is said.
	textBudget = 2 << 20
)

// A page is all that the template shows.
type page struct {
	*proof.Proof
	Style    template.CSS
	Tone     string
	Note     string
	Problems []problem
	// Listed are the problems of the first screen. Unlisted and Unshown count those
	// left off it, and off the page.
	Listed            []problem
	Unlisted, Unshown int
	Changes           []change
	Scenarios         []test
	Invariants        []search
	Documents         []document
	Drawings          []drawing

	budget  int
	anchors map[[2]string]string
}

// A problem is an item that needs attention, with what shows it.
type problem struct {
	verdict.Item
	ID string
	// Source is the anchor of its line in a document, if the page has that line.
	Source   string
	Shows    string
	Failures []verdict.Failure
	Runs     []run
	// Scenario is a counterexample's, as text and as a file of the folder.
	Scenario, ScenarioFile string
}

// A run is a trace, beside the one that was expected if the two differ.
type run struct {
	Actual, Expected *sequence
	Changes          []trace.Change
	MoreChanges      int
}

type change struct {
	proof.Golden
	Name string
	run
}

type test struct {
	verdict.Test
	ID    string
	State verdict.State
	Runs  []run
	// Problem is the anchor of the problem that shows it, if there is one.
	Problem string
}

type search struct {
	verdict.Search
	Rows []invariant
}

type invariant struct {
	verdict.Invariant
	Item verdict.Item
}

func newPage(p *proof.Proof) *page {
	v := &page{Proof: p, Style: styles(), Tone: tone(p.Status), Note: receipt.NotASignature, budget: textBudget, anchors: map[[2]string]string{}}
	if p.Status == receipt.Passed && len(p.Caveats()) > 0 {
		v.Tone = "warn"
	}
	v.addDocuments()
	v.addProblems()
	v.addChanges()
	v.addTests()
	for _, s := range p.Searches {
		rows := lists.Map(s.Invariants, func(i verdict.Invariant) invariant { return invariant{i, s.Item(&i)} })
		v.Invariants = append(v.Invariants, search{s, rows})
	}
	return v
}

// anchor returns the id of a named thing. It is a number, since names can hold anything.
func (v *page) anchor(kind, name string) string {
	key := [2]string{kind, name}
	if v.anchors[key] == "" {
		v.anchors[key] = fmt.Sprintf("%s-%d", kind, len(v.anchors)+1)
	}
	return v.anchors[key]
}

// known returns the id that a thing has been given, or "".
func (v *page) known(kind, name string) string { return v.anchors[[2]string{kind, name}] }

// TestAnchor returns the id of a claim's test, or "" if the page does not have it.
func (v *page) TestAnchor(t matrix.Test) string {
	_, inner, _ := strings.Cut(t.Name, "#")
	for _, name := range []string{t.File + "#" + t.Name, t.File + "#" + inner, t.File} {
		if id := v.known("test", name); id != "" {
			return id
		}
	}
	return ""
}

// InvariantAnchor returns the id of a claim's invariant, or "" if it was not searched.
func (v *page) InvariantAnchor(name string) string {
	for _, s := range v.Searches {
		if slices.ContainsFunc(s.Invariants, func(i verdict.Invariant) bool { return i.Name == name }) {
			return v.anchor("invariant", name)
		}
	}
	return ""
}

func (v *page) addProblems() {
	items := verdict.Attention(v.Items())
	for i, item := range items[:min(len(items), maxProblems)] {
		p := problem{Item: item, ID: fmt.Sprint("problem-", i+1), Source: v.lineAnchor(item.Pos.File, item.Pos.Line)}
		switch item.Group {
		case verdict.TestGroup:
			if at := slices.IndexFunc(v.Tests, func(t verdict.Test) bool { return t.Status != scenario.Passed && t.Item() == item }); at >= 0 {
				t := &v.Tests[at]
				p.Shows, p.Failures, p.Runs = t.Shows, t.Failures, v.runs(t, true)
				v.anchors[[2]string{"problem", testKey(t)}] = p.ID
			}
		case verdict.InvariantGroup:
			v.addCounterexample(&p)
		}
		v.Problems = append(v.Problems, p)
	}
	v.Listed = v.Problems[:min(len(v.Problems), maxListed)]
	v.Unlisted, v.Unshown = len(items)-len(v.Listed), len(items)-len(v.Problems)
}

func (v *page) addCounterexample(p *problem) {
	for _, s := range v.Searches {
		for _, i := range s.Invariants {
			if i.Scenario != "" && s.Item(&i) == p.Item {
				text, _ := v.Read(i.Scenario) // the diagram says if the folder lacks it
				p.Scenario, p.ScenarioFile, p.Shows = clip(string(text)), i.Scenario, i.Holds
				p.Runs = []run{{Actual: v.draw(v.stored("The shortest run that breaks it", i.Trace), nil)}}
			}
		}
	}
}

// runs draws a test's traces, if asked beside the goldens from which they differ.
func (v *page) runs(t *verdict.Test, compare bool) (runs []run) {
	for _, r := range t.Runs {
		actual := v.stored(r.Document, r.Trace)
		if !compare || r.Differs == "" || v.Copy == nil {
			runs = append(runs, run{Actual: v.draw(actual, nil)})
			continue
		}
		actual.title = "Actual"
		runs = append(runs, v.compare(v.golden("Expected", r.Differs), actual))
	}
	return runs
}

func (v *page) addChanges() {
	if v.Base == nil || v.Copy == nil {
		return
	}
	for _, g := range v.Base.Goldens {
		c := change{Golden: g, Name: strings.TrimSuffix(path.Base(g.Path), path.Ext(g.Path))}
		switch before := "At " + v.Base.Ref; g.Kind {
		case receipt.Added:
			c.Actual = v.draw(v.golden("Now", g.Path), nil)
		case receipt.Removed:
			c.Actual = v.draw(v.stored(before, g.Before), nil)
		default:
			c.run = v.compare(v.stored(before, g.Before), v.golden("Now", g.Path))
		}
		v.Changes = append(v.Changes, c)
	}
}

func testKey(t *verdict.Test) string {
	if t.Kind == suite.Scenario {
		return t.File
	}
	return t.File + "#" + t.Name
}

func (v *page) addTests() {
	for i := range v.Tests {
		t := test{Test: v.Tests[i], State: v.Tests[i].Item().State}
		key := testKey(&t.Test)
		if v.known("test", key) == "" { // two tests of a suite may share a name
			t.ID = v.anchor("test", key)
		}
		t.Problem = v.known("problem", key)
		t.Runs = v.runs(&t.Test, t.Problem == "")
		v.Scenarios = append(v.Scenarios, t)
	}
}
