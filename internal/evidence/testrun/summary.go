package testrun

import (
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// A Summary is what a run showed, as "test --json" prints it.
type Summary struct {
	Passed     int            `json:"passed"`
	Failed     int            `json:"failed"`
	Skipped    int            `json:"skipped"`
	Unknown    int            `json:"unknown"`    // invariants that are neither proved nor broken
	Reproduced int            `json:"reproduced"` // of those that passed
	Untested   int            `json:"untested"`   // documents that hold no test
	OK         bool           `json:"ok"`         // the verdict is that it passed
	Tests      []verdict.Test `json:"tests"`
	Updated    []string       `json:"updated"`
	Repairs    []Repair       `json:"repairs,omitempty"`
	Warnings   []string       `json:"warnings"`
	Missing    []string       `json:"missing,omitempty"` // evidence that the project file names
	Error      string         `json:"error,omitempty"`

	// Items are all the results, with files named from the run's working directory,
	// since the paths may lie in several projects.
	Items []verdict.Item `json:"-"`
}

// Summary adds up the results of a run that has been executed.
func (r *Run) Summary() *Summary {
	s := &Summary{Tests: []verdict.Test{}, Updated: []string{}, Repairs: r.Repairs, Warnings: []string{}}
	for _, g := range r.Groups {
		first := len(s.Items)
		s.add(g, source.NewTree(r.Options.Dir))
		for i := first; i < len(s.Items) && len(r.Groups) > 1; i++ { // two projects may have a test of one name
			if item := &s.Items[i]; item.Test != nil && item.Test.Kind != suite.Document {
				item.Variant = g.Name
			}
		}
	}
	all := verdict.Results{Tests: s.Tests}
	s.Reproduced, s.Skipped, s.Unknown = all.CountTests(scenario.Reproduced), all.CountTests(scenario.Skipped), all.CountTests(scenario.Unknown)
	s.Passed, s.Failed = all.CountTests(scenario.Passed)+s.Reproduced, all.CountTests(scenario.Failed)-s.Untested
	if err := r.whyEmpty(len(s.Tests), s.Skipped); err != nil {
		s.Error = err.Error()
		s.Items = append((&verdict.Results{Errors: []string{s.Error}}).Items(), s.Items...)
	}
	s.OK = verdict.Of(s.Items) == receipt.Passed
	return s
}

func (s *Summary) add(g *Group, here *source.Tree) {
	var results verdict.Results
	for _, err := range g.Suite.Missing() {
		results.AddError(err)
	}
	s.Missing = append(s.Missing, results.Errors...)
	for _, r := range g.Report.Results {
		results.AddWarnings(r.Warnings())
		results.Tests = append(results.Tests, verdict.TestsOf(r)...)
		if r.Untested() {
			s.Untested++
		}
	}
	s.Tests, s.Warnings, s.Updated = append(s.Tests, results.Tests...), append(s.Warnings, results.Warnings...), append(s.Updated, g.Report.Updated...)
	items := (&verdict.Results{Errors: results.Errors, Warnings: results.Warnings, Places: results.Places}).Items()
	for _, test := range results.Tests {
		items = append(items, Item(&test))
	}
	for _, item := range items {
		if item.Pos.File != "" {
			item.Pos.File = here.Name(g.Suite.Project.Tree.Path(item.Pos.File))
		}
		s.Items = append(s.Items, item)
	}
}

// Item returns what a test means for a run. Only a proof is incomplete for a skip.
func Item(t *verdict.Test) verdict.Item {
	item := t.Item()
	if t.Status == scenario.Skipped {
		item.State = verdict.Noted
	}
	return item
}
