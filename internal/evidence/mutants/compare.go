package mutants

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
)

// A searcher compares mutants with the original on every path. It is safe for
// concurrent use.
type searcher struct {
	lab   *Lab
	known []*start
	// entered reports whether a scenario gets into a document.
	entered func(document string) bool
	// mostResponses, if positive, is the length of the longest run that is drafted.
	mostResponses int

	mu    sync.Mutex
	plans map[string]*plan // by document
	// surveys holds, for each start's key, a comparison of the original with itself.
	surveys map[string]func() *explore.Comparison
}

// A plan is everything from which one document's mutants are searched.
type plan struct {
	// starts are the known ones that can get to the document, and the document itself
	// if no scenario does.
	starts []*start
	// own has the document as a root. It may reach an edit that no caller does,
	// which is enough for a scenario but not for equivalence.
	own []*start
}

func newSearcher(l *Lab, known []*start, entered func(document string) bool) *searcher {
	return &searcher{
		lab: l, known: known, entered: entered,
		plans: map[string]*plan{}, surveys: map[string]func() *explore.Comparison{},
	}
}

func (s *searcher) planFor(document string) *plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.plans[document]; p != nil {
		return p
	}
	starts := slices.DeleteFunc(slices.Clone(s.known), func(st *start) bool { return !slices.Contains(st.workflow.Documents(), document) })
	p := new(plan)
	if own, _, err := s.lab.ownStart(document, nil); err == nil && !s.entered(document) {
		starts = append(starts, own)
	} else if err == nil && !slices.ContainsFunc(starts, func(st *start) bool { return st.document == document }) {
		p.own = []*start{own}
	}
	// A run that ends at a missing file is the shortest, but says little, so it comes last.
	slices.SortStableFunc(starts, func(a, b *start) int { return compareBools(a.lacksFiles, b.lacksFiles) })
	p.starts, s.plans[document] = distinct(starts), p
	return p
}

// A finding is what the search made of one mutant.
type finding struct {
	differs bool
	start   *start        // from which it differs
	witness *explore.Path // if one was asked for, and found
	reached bool
	// open says why a search that found no difference proves nothing, or is empty.
	open string
}

// A searchGoal says what a comparison is for.
type searchGoal struct {
	// witness asks for the shortest whole run that shows a difference.
	witness bool
	// horizon, if positive, is the most responses that such a run may have. Failing
	// to find one then says nothing of the mutant.
	horizon int
	// level, if set, narrows the responses, with the same consequence.
	level sample.Level
}

func (q searchGoal) narrow() bool { return q.horizon > 0 || q.level != "" }

// compare looks for a path on which a mutant differs.
func (s *searcher) compare(ctx context.Context, m *Mutant, q searchGoal) finding {
	p := s.planFor(m.File)
	f := s.compareEach(ctx, p.starts, m, q)
	if q.witness && !q.narrow() && !f.reached {
		if alone := s.compareEach(ctx, p.own, m, q); alone.differs {
			return alone
		}
	}
	return f
}

// compareEach searches from each start in turn, until one shows a difference.
func (s *searcher) compareEach(ctx context.Context, starts []*start, m *Mutant, q searchGoal) (f finding) {
	for _, st := range starts {
		if !m.Reached && s.outOfReach(ctx, st, m) {
			continue
		}
		c, err := s.compareFrom(ctx, st, m, q)
		switch {
		case err != nil:
			f.open = cmp.Or(f.open, err.Error())
		case c.Differs && (!q.narrow() || c.Witness != nil):
			return finding{differs: true, start: st, witness: c.Witness, reached: true}
		default:
			if f.reached = f.reached || slices.ContainsFunc(c.Reached, m.mutation.ReachedBy); len(c.Gaps) > 0 {
				f.open = cmp.Or(f.open, source.Errorf(c.Gaps[0].Pos, "%s", c.Gaps[0].Reason).Error())
			}
		}
		if f.open != "" && !q.witness {
			break // it is missed, whatever the other starts show
		}
	}
	return f
}

// outOfReach reports whether it is sure that no path from a start gets to a
// mutant. One search of the original then spares a comparison for each of them.
func (s *searcher) outOfReach(ctx context.Context, st *start, m *Mutant) bool {
	const mostTransitions = 50_000 // it is only a short cut, and must stay one
	key := st.key()
	s.mu.Lock()
	survey := s.surveys[key]
	if survey == nil {
		survey = sync.OnceValue(func() *explore.Comparison {
			subject, err := st.subject(ctx, s.lab.files)
			if err != nil {
				return nil // the mutant's comparison will report whatever goes wrong here
			}
			c, _ := explore.Compare(ctx, subject, subject.Workflow, explore.Options{Budget: explore.Budget{Transitions: mostTransitions}}, false)
			return c
		})
		s.surveys[key] = survey
	}
	s.mu.Unlock()
	result := survey()
	return result != nil && !result.Differs && len(result.Gaps) == 0 && !slices.ContainsFunc(result.Reached, m.mutation.ReachedBy)
}

func (s *searcher) compareFrom(ctx context.Context, st *start, m *Mutant, q searchGoal) (*explore.Comparison, error) {
	p := s.lab.Suite.Project
	sources := s.lab.sources(m)
	sources.Search = st.search
	edited, err := s.lab.Suite.Language.Load(sources, st.document)
	if err != nil {
		return nil, err
	}
	subject, err := st.subject(ctx, s.lab.files)
	if err != nil {
		return nil, err
	}
	options := explore.Options{Classes: q.level, Replies: invariants.Replies(p), Budget: explore.Budget{Horizon: q.horizon}}
	return explore.Compare(ctx, subject, edited, options, q.witness)
}

// recordFinding gives a missed mutant the outcome that a finding allows.
func (m *Mutant) recordFinding(f finding) {
	switch m.Outcome = Missed; {
	case f.differs && m.Reached:
		m.Note = "tests reach it, but none notices the difference"
	case f.differs:
		m.Note = "no test reaches it"
	case f.open != "":
		m.Note = "the search found no difference, but is incomplete: " + f.open
	case !f.reached:
		m.Note = "no path of the search reaches it"
	default:
		m.Outcome, m.Note = Equivalent, "no path gives another trace, result or error"
	}
}
