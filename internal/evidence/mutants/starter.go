package mutants

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Starter is a first set of scenarios for a workflow that has none.
type Starter struct {
	Scenarios []*Scenario
	// Props are the root's. InventedProps names those that were made up, and
	// InventedFiles the files that a run reads and the project lacks.
	Props                        *value.Object
	InventedProps, InventedFiles []string
	// Placeholders lists the private files that a run reads, whose text is left out.
	Placeholders []string
	// Mutants counts those of the workflow, and Missed lists any that no scenario
	// could be written for.
	Mutants int
	Missed  []*Mutant
	// Gaps says where the search could not try everything.
	Gaps []sym.Gap
}

// Starter writes a small set of scenarios that between them take every branch of
// a workflow, and catch every mutant that can be caught. progress may be nil.
func (l *Lab) Starter(ctx context.Context, document string, props *value.Object, progress func(done, total int)) (*Starter, error) {
	root, invented, err := l.ownStart(document, props)
	if err != nil {
		return nil, err
	}
	s := &Starter{Props: root.props, InventedProps: invented}
	drafts, gaps, err := l.tour(ctx, root)
	if err != nil {
		return nil, err
	}
	if s.Gaps = gaps; !slices.ContainsFunc(drafts, (*draft).finishes) {
		return nil, cmp.Or(ctx.Err(), s.neverFinishes(document, drafts))
	}
	// The tour has run by now, and so has shown the schemas that only a run can.
	mutants, err := l.List()
	if err != nil {
		return nil, err
	}
	mutants = slices.DeleteFunc(mutants, func(m *Mutant) bool { return !slices.Contains(root.workflow.Documents(), m.File) })
	if drafts, err = l.complete(ctx, root, drafts, mutants, progress); err != nil {
		return nil, err
	}
	drafts = minimalCover(drafts, mutants, workflow.Points(root.workflow))
	s.Mutants, s.Placeholders = len(mutants), l.files.Placeholders()
	s.Missed = slices.DeleteFunc(mutants, func(m *Mutant) bool {
		return m.Outcome == Equivalent || slices.ContainsFunc(drafts, func(d *draft) bool { return d.shows.has(m) })
	})
	return s, s.write(ctx, drafts, namesInUse(l.Suite))
}

// neverFinishes explains the failure of the run that had the least excuse for it.
func (s *Starter) neverFinishes(document string, drafts []*draft) error {
	best := slices.MinFunc(drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.oddResponses(), b.oddResponses()), cmp.Compare(len(b.path.Responses), len(a.path.Responses)))
	})
	lines := []string{"no path of " + document + " finishes, so nothing is written"}
	if len(s.Gaps) > 0 {
		lines[0] = "no path of " + document + " that the search could try finishes, so nothing is written"
	}
	for _, failure := range best.run.Outcome.Failures() {
		lines = append(lines, failure.Error())
	}
	if len(s.InventedProps) > 0 {
		lines = append(lines, "If an invented prop is to blame, give a real value as name=value: "+words.List(s.InventedProps, "and"))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (d *draft) oddResponses() int {
	return lists.Count(d.path.Responses, func(c sample.Class) bool { return c.Kind != sample.Ordinary })
}

// mostResponses returns the length of the longest scenario that is worth reading:
// the shortest run that finishes, each prompt and question once more, and some repeats.
func mostResponses(drafts []*draft, points []workflow.Point) int {
	const repeats = 30
	lengths := lists.Map(lists.Filter(drafts, (*draft).finishes), func(d *draft) int { return len(d.path.Responses) })
	asking := lists.Count(points, func(p workflow.Point) bool { return p.Kind == workflow.PromptPoint || p.Kind == workflow.QuestionPoint })
	return slices.Min(lengths) + asking + repeats
}

// tour drafts paths that reach every branch, the commonest ways to end, and one
// that finishes if any does.
func (l *Lab) tour(ctx context.Context, st *start) (drafts []*draft, gaps []sym.Gap, err error) {
	const mostEndings = 12
	result, err := l.search(ctx, st, explore.Options{Tour: true, Examples: mostEndings})
	if err != nil {
		return nil, nil, err
	}
	if broken := result.Broken(); broken != nil {
		return nil, nil, broken
	}
	paths := result.Tour
	for _, outcome := range result.Outcomes {
		if outcome.Example != nil {
			paths = append(paths, outcome.Example)
		}
	}
	refusal := fmt.Errorf("the search found no whole run of %s", st.document)
	for _, path := range paths {
		if d, err := l.newDraft(ctx, st, path); err != nil {
			refusal = fmt.Errorf("no run of %s can be recorded: %w", st.document, err)
		} else {
			drafts = append(drafts, d)
		}
	}
	if len(drafts) == 0 {
		return nil, nil, refusal
	}
	return drafts, result.Gaps, nil
}

// complete drops the drafts that are too long, adds others for the mutants that
// none shows, and tries each on all.
func (l *Lab) complete(ctx context.Context, root *start, drafts []*draft, mutants []*Mutant, progress func(done, total int)) ([]*draft, error) {
	most := mostResponses(drafts, workflow.Points(root.workflow))
	drafts = lists.Filter(drafts, func(d *draft) bool { return len(d.path.Responses) <= most })
	if err := l.tryDrafts(ctx, mutants, drafts...); err != nil {
		return nil, err
	}
	toured := slices.Clone(drafts)
	search := newSearcher(l, []*start{root}, func(document string) bool {
		return slices.ContainsFunc(toured, func(d *draft) bool { return d.trail.Enters(document) })
	})
	search.mostResponses = most
	var err error
	if drafts, err = search.closeGaps(ctx, mutants, drafts, false, progress); err != nil {
		return nil, err
	}
	return drafts, l.tryDrafts(ctx, mutants, drafts...)
}

// goals numbers what a draft achieves: each mutant that it shows, each point that
// it reaches, and again each that it reaches with nothing odd on the way, since
// those are the scenarios that tell a reader what the workflow is for.
func (d *draft) goals(mutants []*Mutant, points []workflow.Point) (goals []int) {
	for i, m := range mutants {
		if d.shows.has(m) {
			goals = append(goals, i)
		}
	}
	plain := d.path.Chosen == nil && d.path.ChosenFiles == nil && d.oddResponses() == 0
	for i, point := range points {
		if d.trail.Passes(point) {
			if goals = append(goals, len(mutants)+2*i); plain {
				goals = append(goals, len(mutants)+2*i+1)
			}
		}
	}
	return goals
}

// minimalCover picks drafts greedily until they achieve all that any does, and then
// drops those that later picks have made needless.
func minimalCover(drafts []*draft, mutants []*Mutant, points []workflow.Point) (chosen []*draft) {
	goals := map[*draft][]int{}
	for _, d := range drafts {
		goals[d] = d.goals(mutants, points)
	}
	met := make([]int, len(mutants)+2*len(points))
	count := func(d *draft, times int) int {
		return lists.Count(goals[d], func(goal int) bool { return met[goal] == times })
	}
	mark := func(d *draft, by int) {
		for _, goal := range goals[d] {
			met[goal] += by
		}
	}
	for {
		best := slices.MaxFunc(drafts, func(a, b *draft) int {
			return cmp.Or(cmp.Compare(count(a, 0), count(b, 0)), cmp.Compare(len(b.path.Responses), len(a.path.Responses)))
		})
		if len(chosen) > 0 && count(best, 0) == 0 {
			break
		}
		mark(best, 1)
		chosen = append(chosen, best)
	}
	first := chosen[0]
	return slices.DeleteFunc(chosen, func(d *draft) bool {
		if d == first || count(d, 1) > 0 {
			return false
		}
		mark(d, -1)
		return true
	})
}

// write turns the drafts into scenarios with goldens.
func (s *Starter) write(ctx context.Context, drafts []*draft, namesInUse map[string]bool) error {
	for i, name := range names(drafts, false, namesInUse) {
		d := drafts[i]
		d.recording.Comment, d.recording.Golden = d.summary(), true
		if expect, ok := ending(d.run.Trace); ok {
			if d.recording.Expects = append(d.recording.Expects, expect); d.check(ctx) != nil {
				d.recording.Expects = nil
			}
		}
		if err := d.check(ctx); err != nil {
			return fmt.Errorf("cannot record %s: %w", name, err)
		}
		s.Scenarios = append(s.Scenarios, &Scenario{Name: name, Text: d.recording.Format(), Golden: d.run.Trace.Append(nil)})
		for _, e := range d.run.Trace.Entries {
			if e.Kind == trace.Read && e.Response == inventedText(e.Subject) && !slices.Contains(s.InventedFiles, e.Subject) {
				s.InventedFiles = append(s.InventedFiles, e.Subject)
			}
		}
	}
	slices.SortFunc(s.Scenarios, func(a, b *Scenario) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}
