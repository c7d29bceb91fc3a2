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
	"github.com/rehearse/rehearse/internal/search/sample"
)

// nearby is the number of responses up to which paths are searched length by
// length. That costs little, while a whole search costs the same however short
// the path that it finds.
const nearby = 6

// closeGaps searches for a path that shows each mutant, the shortest first, unless
// one of the drafts already does. It returns the drafts with those that it adds.
// Unless they must be the shortest, long paths are first sought in the survey, and
// then among the valid responses, which is far quicker and reads better.
func (s *searcher) closeGaps(ctx context.Context, mutants []*Mutant, drafts []*draft, shortest bool, progress func(done, total int)) ([]*draft, error) {
	c := &gapCloser{searcher: s, mutants: mutants, drafts: drafts, progress: progress}
	var goals []searchGoal
	for horizon := 1; horizon <= nearby; horizon++ {
		goals = append(goals, searchGoal{witness: true, horizon: horizon})
	}
	if !shortest {
		goals = append(goals, searchGoal{witness: true, surveyed: true}, searchGoal{witness: true, level: sample.Valid})
	}
	for _, q := range append(goals, searchGoal{witness: true}) {
		if err := c.pass(ctx, q); err != nil {
			return nil, err
		}
	}
	return c.drafts, nil
}

// A gapCloser is the state of [searcher.closeGaps].
type gapCloser struct {
	*searcher
	mutants  []*Mutant
	drafts   []*draft
	progress func(done, total int)
}

func (c *gapCloser) shown(m *Mutant) bool {
	return slices.ContainsFunc(c.drafts, func(d *draft) bool { return d.shows.has(m) })
}

func (c *gapCloser) withoutScenario(mutants []*Mutant) []*Mutant {
	return slices.DeleteFunc(slices.Clone(mutants), c.shown)
}

// pass searches once for each mutant left. Several mutants are searched at
// once, but what is found is taken in order, and dropped if an earlier path makes
// it needless. So the result does not depend on the number of workers.
func (c *gapCloser) pass(ctx context.Context, q searchGoal) error {
	for pending := c.withoutScenario(c.mutants); len(pending) > 0; {
		wave := make([]finding, min(len(pending), c.lab.workers))
		err := c.lab.Each(ctx, len(wave), nil, func(i int) { wave[i] = c.compare(ctx, pending[i], q) })
		if err != nil {
			return err
		}
		for i, f := range wave {
			if !c.shown(pending[i]) && (f.differs || !q.narrow()) {
				c.adopt(ctx, pending[i], f)
			}
		}
		if pending = c.withoutScenario(pending[len(wave):]); c.progress != nil {
			c.progress(len(c.mutants)-len(c.withoutScenario(c.mutants)), len(c.mutants))
		}
	}
	return ctx.Err()
}

// adopt records a mutant's finding, and drafts its witness.
func (c *gapCloser) adopt(ctx context.Context, m *Mutant, f finding) {
	if m.recordFinding(f); !f.differs {
		return
	}
	if f.witness == nil {
		m.Note += "; the search ran out before it found a whole run that shows it"
		return
	}
	if n := len(f.witness.Responses); c.mostResponses > 0 && n > c.mostResponses {
		m.Note = fmt.Sprintf("it takes a run of %d responses to show it, which \"rehearse mutate --suggest\" can write", n)
		return
	}
	d, err := c.lab.newDraft(ctx, f.start, f.witness)
	if err == nil {
		err = c.lab.tryDrafts(ctx, c.withoutScenario(c.mutants), d)
	}
	switch {
	case err != nil:
		m.Note += "; a path shows it, but " + err.Error()
	case !d.shows.has(m):
		m.Note += "; a path shows it, but its scenario does not"
	default:
		c.drafts = append(c.drafts, d)
	}
}

// suggest returns scenarios that pass on the original, and between them fail on
// every mutant that a path can show.
func (s *searcher) suggest(ctx context.Context, missed []*Mutant, progress func(done, total int)) ([]*Scenario, error) {
	drafts, err := s.closeGaps(ctx, missed, nil, true, progress)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(len(a.path.Responses), len(b.path.Responses)) })
	catches := map[*draft][]*Mutant{}
	for _, d := range drafts {
		if err := s.lab.tryDrafts(ctx, missed, d); err != nil {
			return nil, err
		}
		shown := lists.Filter(missed, func(m *Mutant) bool { return d.shows.has(m) })
		catches[d], err = d.pin(ctx, shown)
		for _, m := range shown {
			if m.recordFinding(finding{differs: true}); !slices.Contains(catches[d], m) {
				m.Note += "; a path shows it, but " + cmp.Or(err, errors.New("its scenario passes on the mutant too")).Error()
			}
		}
		missed = lists.Filter(missed, func(m *Mutant) bool { return !slices.Contains(catches[d], m) })
	}
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return len(catches[d]) == 0 })
	var scenarios []*Scenario
	for i, name := range names(drafts, true, namesInUse(s.lab.Suite)) {
		d := drafts[i]
		d.recording.Comment = d.summary() + "\n\nIt records today's behaviour, and was written to catch:\n" + listing(catches[d])
		scenarios = append(scenarios, &Scenario{Name: name, Text: d.recording.Format()})
		for _, m := range catches[d] {
			m.Suggestion = name
		}
	}
	return scenarios, ctx.Err()
}

func listing(mutants []*Mutant) string {
	const most = 6
	var lines []string
	for _, m := range mutants[:min(len(mutants), most)] {
		lines = append(lines, fmt.Sprintf("- %s in %s: %s", m.Operator, stem(m.File), words.Excerpt(m.Change(), 90)))
	}
	if len(mutants) > most {
		lines = append(lines, fmt.Sprintf("- and %d more", len(mutants)-most))
	}
	return strings.Join(lines, "\n")
}
