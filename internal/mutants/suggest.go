package mutants

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/words"
)

// closeGaps searches for a path that shows each mutant, unless one of the drafts
// already does. It returns the drafts with those that it adds.
//
// Several mutants are searched at once, but what is found is taken in order, and
// dropped if an earlier path makes it needless. So the result does not depend on
// the number of workers.
func (s *searcher) closeGaps(ctx context.Context, mutants []*Mutant, drafts []*draft, progress func(done, total int)) ([]*draft, error) {
	shown := func(m *Mutant) bool {
		if !slices.ContainsFunc(drafts, func(d *draft) bool { return d.shows[m] }) {
			return false
		}
		m.conclude(finding{differs: true})
		return true
	}
	for pending := slices.DeleteFunc(slices.Clone(mutants), shown); len(pending) > 0; {
		wave := make([]finding, min(len(pending), s.lab.workers))
		if err := s.lab.Each(ctx, len(wave), nil, func(i int) { wave[i] = s.compare(ctx, pending[i], true) }); err != nil {
			return nil, err
		}
		for i, f := range wave {
			if shown(pending[i]) {
				continue
			}
			if d := s.adopt(ctx, f, pending[i:]); d != nil {
				drafts = append(drafts, d)
			}
		}
		if pending = slices.DeleteFunc(pending[len(wave):], shown); progress != nil {
			progress(len(mutants)-len(pending), len(mutants))
		}
	}
	return drafts, ctx.Err()
}

// adopt settles the first of some mutants by a finding, and returns the draft of
// its witness, tried on them all, or nil.
func (s *searcher) adopt(ctx context.Context, f finding, mutants []*Mutant) *draft {
	m := mutants[0]
	if m.conclude(f); !f.differs {
		return nil
	}
	if f.witness == nil {
		m.Note += "; the search ran out before it found a whole run that shows it"
		return nil
	}
	d, err := s.lab.newDraft(ctx, f.start, f.witness)
	if err == nil {
		err = d.try(ctx, mutants)
	}
	switch {
	case err != nil:
		m.Note += "; a path shows it, but " + err.Error()
	case !d.shows[m]:
		m.Note += "; a path shows it, but not with readable text in its replies"
	default:
		return d
	}
	return nil
}

// suggest returns scenarios that pass on the original, and between them fail on
// every mutant that a path can show.
func (s *searcher) suggest(ctx context.Context, missed []*Mutant, progress func(done, total int)) ([]*Scenario, error) {
	drafts, err := s.closeGaps(ctx, missed, nil, progress)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(len(a.path.Responses), len(b.path.Responses)) })
	catches := map[*draft][]*Mutant{}
	for _, d := range drafts {
		if err := d.try(ctx, missed); err != nil {
			return nil, err
		}
		missed = slices.DeleteFunc(slices.Clone(missed), func(m *Mutant) bool {
			if !d.shows[m] || d.tighten(ctx, m) != nil {
				return false
			}
			catches[d] = append(catches[d], m)
			return true
		})
	}
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return len(catches[d]) == 0 })
	var scenarios []*Scenario
	for i, name := range names(drafts, true, taken(s.lab.Suite)) {
		d := drafts[i]
		d.recording.Comment = d.story() + "\n\nIt records today's behaviour, and was written to catch:\n" + listing(catches[d])
		scenarios = append(scenarios, &Scenario{Name: name, Text: d.recording.Format()})
		for _, m := range catches[d] {
			m.conclude(finding{differs: true})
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
