package mutants

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
)

// ErrRed is the error of a run whose tests fail with no edit at all.
var ErrRed = errors.New("the tests fail with no edit at all, so there is no score")

// Options say how to run mutants.
type Options struct {
	// Keep, if set, chooses the mutants to run.
	Keep func(*Mutant) bool
	// Thorough runs every test against every mutant.
	Thorough bool
	// Suggest asks for scenarios that catch the missed mutants.
	Suggest bool
	// Progress, if set, hears of each mutant that is decided, one at a time.
	Progress func(done, total int)
}

// A Report is what became of a project's mutants.
type Report struct {
	Caught     int `json:"caught"`
	GoldenOnly int `json:"goldenOnly"` // of those caught
	Missed     int `json:"missed"`
	Equivalent int `json:"equivalent"`
	Unviable   int `json:"unviable"`
	Timeout    int `json:"timeout"`
	Ignored    int `json:"ignored"`
	// Score is the percentage caught of those caught or missed; nil if none is.
	Score   *float64  `json:"score"`
	Mutants []*Mutant `json:"mutants"`
	// Stale describes each ignore of the project file that excuses nothing.
	Stale []string `json:"staleIgnores"`
	// StaleAt holds the place of each, by its description.
	StaleAt map[string]source.Pos `json:"staleIgnorePlaces,omitempty"`
	// Suggestions is set if they were asked for.
	Suggestions []*Scenario `json:"-"`
	// Placeholders lists the private files that a search read as placeholders.
	Placeholders []string `json:"-"`
}

// Tally returns the report of some decided mutants: those of several shards, say.
func Tally(mutants []*Mutant) *Report {
	r := &Report{Mutants: append([]*Mutant{}, mutants...), Stale: []string{}, StaleAt: map[string]source.Pos{}}
	counts := map[Outcome]*int{
		Caught: &r.Caught, Missed: &r.Missed, Equivalent: &r.Equivalent, Unviable: &r.Unviable, Timeout: &r.Timeout, Ignored: &r.Ignored,
	}
	for _, m := range mutants {
		if count := counts[m.Outcome]; count != nil {
			*count++
		}
		if m.GoldenOnly {
			r.GoldenOnly++
		}
	}
	if scored := r.Caught + r.Missed; scored > 0 {
		r.Score = new(100 * float64(r.Caught) / float64(scored))
	}
	return r
}

// Run tries the project's mutants against its tests, and searches for a
// difference wherever they notice none.
func (l *Lab) Run(ctx context.Context, options Options) (*Report, error) {
	if l.baselineFails() {
		return nil, ErrRed
	}
	all, err := l.List()
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(m *Mutant) bool { return options.Keep != nil && !options.Keep(m) })
	if err := l.Each(ctx, len(kept), options.Progress, func(i int) { l.try(ctx, kept[i], options.Thorough) }); err != nil {
		return nil, err
	}
	stale := excuse(all, l.Suite.Project.Ignore)
	missed := slices.DeleteFunc(slices.Clone(kept), func(m *Mutant) bool { return m.Outcome != Missed })
	suggestions, err := l.searchMissed(ctx, missed, options)
	if err != nil {
		return nil, err
	}
	for _, m := range missed {
		if m.Outcome == Missed && m.unsteady != "" {
			m.Note += "; " + m.unsteady + " cannot try it, since its real commands differ from run to run: script their results"
		}
	}
	report := Tally(kept)
	report.Suggestions, report.Placeholders = suggestions, l.files.Placeholders()
	for _, ignore := range stale {
		report.Stale, report.StaleAt[ignore.Error()] = append(report.Stale, ignore.Error()), ignore.Pos
	}
	return report, nil
}

// searchMissed searches for a difference in each missed mutant.
func (l *Lab) searchMissed(ctx context.Context, missed []*Mutant, options Options) ([]*Scenario, error) {
	if len(missed) == 0 {
		return nil, nil
	}
	search := newSearcher(l, l.scenarioStarts(ctx), func(document string) bool {
		return slices.ContainsFunc(l.tests, func(t *test) bool { return t.Scenario != nil && t.trail.Enters(document) })
	})
	if options.Suggest {
		return search.suggest(ctx, missed, options.Progress)
	}
	return nil, l.Each(ctx, len(missed), options.Progress, func(i int) { missed[i].recordFinding(search.compare(ctx, missed[i], searchGoal{})) })
}

// excuse applies the ignores to the mutants that are missed, and describes those
// that excuse nothing. One whose mutants have not all been run may yet.
func excuse(mutants []*Mutant, ignores []project.Ignore) (stale []*source.Error) {
	for _, ignore := range ignores {
		reason := "no mutant matches it"
		for _, m := range mutants {
			if !m.matches(ignore) {
				continue
			}
			if m.Outcome == Missed {
				m.Outcome, m.Note = Ignored, ignore.Reason
			}
			if m.Outcome == Ignored || m.Outcome == "" {
				reason = ""
			} else if reason != "" {
				reason = "its mutant is " + string(m.Outcome)
			}
		}
		if reason != "" {
			stale = append(stale, source.Errorf(ignore.Pos, "this ignore is stale, since %s; remove it", reason))
		}
	}
	return stale
}

func (m *Mutant) matches(ignore project.Ignore) bool {
	return m.File == ignore.File && m.Operator == ignore.Operator && (ignore.Line == 0 || ignore.Line == m.Line) &&
		slices.Equal(strings.Fields(m.Original), strings.Fields(ignore.Original))
}
