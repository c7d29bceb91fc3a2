package report

import (
	"cmp"
	"fmt"
	"html/template"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/trace"
)

// These keep the page small, however large the project.
const (
	maxListed   = 6  // problems on the first screen
	maxProblems = 60 // problems shown in full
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
	Groups            []group
	Invariants        []search
	Documents         []document
	Drawings          []drawing

	shares  shares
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
	// Rule is an invariant's expression, and Values those of its parts where it breaks.
	Rule, Values string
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

type search struct {
	verdict.Search
	Rows []invariant
}

type invariant struct {
	verdict.Invariant
	Item verdict.Item
	ID   string
	// Problem is the anchor of the problem that shows it, if there is one.
	Problem string
}

func newPage(p *proof.Proof) *page {
	v := &page{Proof: p, Style: styles(), Tone: tone(p.Status), Note: receipt.NotASignature, anchors: map[[2]string]string{}}
	if p.Status == receipt.Passed && len(p.Caveats()) > 0 {
		v.Tone = "warn"
	}
	v.addDocuments()
	v.addProblems()
	v.addChanges()
	v.addTests()
	v.addInvariants()
	v.shares.spend()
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

// InvariantAnchor returns the id of what best shows a claim's invariant: its problem,
// or else its row. It returns "" if no search was for it.
func (v *page) InvariantAnchor(name string) string {
	return cmp.Or(v.known("invariant-problem", name), v.known("invariant", name))
}

func (v *page) addProblems() {
	items := verdict.Attention(v.Items())
	for i, item := range items[:min(len(items), maxProblems)] {
		p := problem{Item: item, ID: fmt.Sprint("problem-", i+1), Source: v.lineAnchor(item.Pos.File, item.Pos.Line)}
		switch item.Group {
		case verdict.TestGroup:
			t := item.Test
			p.Shows, p.Failures, p.Runs = t.Shows, t.Failures, v.runs(t, true)
			v.anchors[[2]string{"problem", testKey(t)}] = p.ID
		case verdict.InvariantGroup:
			v.addSearched(&p)
		}
		v.Problems, v.shares.problems = append(v.Problems, p), append(v.shares.problems, p.Runs...)
	}
	v.Listed = v.Problems[:min(len(v.Problems), maxListed)]
	v.Unlisted, v.Unshown = len(items)-len(v.Listed), len(items)-len(v.Problems)
}

// addSearched ties a problem to the invariants that it is about.
func (v *page) addSearched(p *problem) {
	for _, s := range v.Searches {
		if s.Error != "" && s.Items()[0] == p.Item {
			for _, name := range s.Decides {
				v.anchors[[2]string{"invariant-problem", name}] = p.ID
			}
		}
		for _, i := range s.Invariants {
			if s.Item(&i) != p.Item {
				continue
			}
			v.anchors[[2]string{"invariant-problem", p.Name}], p.Rule = p.ID, i.Holds
			if i.Scenario != "" {
				v.addCounterexample(p, &i)
			}
		}
	}
}

func (v *page) addCounterexample(p *problem, i *verdict.Invariant) {
	text, _ := v.Read(i.Scenario) // the diagram says if the folder lacks it
	p.Scenario, p.ScenarioFile = clip(string(text)), i.Scenario
	p.Values = strings.ReplaceAll(p.Detail, "\n", "; ")
	shortest := draw(v.stored("The shortest run that breaks it", i.Trace), nil)
	shortest.openDecisive(p.Detail)
	p.Runs = []run{{Actual: shortest}}
}

func (v *page) addInvariants() {
	for _, s := range v.Searches {
		var rows []invariant
		for _, i := range s.Invariants {
			row := invariant{Invariant: i, Item: s.Item(&i)}
			if row.Problem = v.known("invariant-problem", row.Item.Name); i.Holds != "" {
				row.ID = v.anchor("invariant", i.Name)
			}
			rows = append(rows, row)
		}
		v.Invariants = append(v.Invariants, search{s, rows})
		for _, name := range s.Decides {
			v.anchor("invariant", name) // one that was not searched has a row too
		}
	}
}

// runs draws a test's traces, if asked beside the goldens from which they differ.
func (v *page) runs(t *verdict.Test, beside bool) (runs []run) {
	for _, r := range t.Runs {
		actual := v.stored(r.Document, r.Trace)
		if !beside || r.Differs == "" || v.Copy == nil {
			runs = append(runs, run{Actual: draw(actual, nil)})
			continue
		}
		actual.title = "Actual"
		runs = append(runs, compare(v.golden("Expected", r.Differs), actual))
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
			c.Actual = draw(v.golden("Now", g.Path), nil)
		case receipt.Removed:
			c.Actual = draw(v.stored(before, g.Before), nil)
		default:
			c.run = compare(v.stored(before, g.Before), v.golden("Now", g.Path))
		}
		v.Changes, v.shares.failed = append(v.Changes, c), append(v.shares.failed, c.run)
	}
}
