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
	"github.com/rehearse/rehearse/internal/workflow"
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
	// overviews holds one for each start's key.
	overviews map[string]*overview
}

// An overview is what searches of the original from one start tell of all its mutants.
// Each is made when it is first needed, and is nil if it fails: the mutant's own
// comparison then reports why.
type overview struct {
	survey func() *explore.Survey
	// itself is a comparison of the original with itself.
	itself func() *explore.Comparison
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
		plans: map[string]*plan{}, overviews: map[string]*overview{},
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
	// surveyed keeps to the runs of the survey, with the same consequence. Their
	// witness is short, but may not be the shortest.
	surveyed bool
}

func (q searchGoal) narrow() bool { return q.horizon > 0 || q.level != "" || q.surveyed }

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
	edited := s.lab.edit(m)
	for _, st := range starts {
		if q.surveyed || !q.witness {
			if path, differs := s.tryInSurvey(ctx, st, edited, q.witness); differs {
				return finding{differs: true, start: st, witness: path, reached: true}
			}
		}
		if q.surveyed || !m.Reached && s.outOfReach(ctx, st, m) {
			continue
		}
		c, err := s.compareFrom(ctx, st, edited, q)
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

func (s *searcher) overviewFrom(ctx context.Context, st *start) *overview {
	key := st.key()
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.overviews[key]; o != nil {
		return o
	}
	// Both are only short cuts, and must stay so.
	within := func(transitions int) explore.Options {
		return explore.Options{Replies: invariants.Replies(s.lab.Suite.Project), Budget: explore.Budget{Transitions: transitions}}
	}
	o := &overview{
		survey: sync.OnceValue(func() (survey *explore.Survey) {
			if subject, err := st.subject(ctx, s.lab.files); err == nil {
				survey, _ = explore.NewSurvey(ctx, subject, within(5000+10*len(workflow.Points(st.workflow))))
			}
			return survey
		}),
		itself: sync.OnceValue(func() (c *explore.Comparison) {
			if subject, err := st.subject(ctx, s.lab.files); err == nil {
				c, _ = explore.Compare(ctx, subject, subject.Workflow, within(50_000), false)
			}
			return c
		}),
	}
	s.overviews[key] = o
	return o
}

// tryInSurvey reports whether a mutant differs near its edit, with a whole path if that is asked for.
func (s *searcher) tryInSurvey(ctx context.Context, st *start, e *edited, witness bool) (*explore.Path, bool) {
	survey := s.overviewFrom(ctx, st).survey()
	w, err := e.from(st)
	if err != nil || survey == nil {
		return nil, false
	}
	path := survey.Show(ctx, &e.mutant.mutation, w, witness, budget)
	return path, path != nil || !witness && survey.DiffersNearby(ctx, &e.mutant.mutation, w)
}

// outOfReach reports whether it is sure that no path from a start gets to a mutant.
func (s *searcher) outOfReach(ctx context.Context, st *start, m *Mutant) bool {
	c := s.overviewFrom(ctx, st).itself()
	return c != nil && !c.Differs && len(c.Gaps) == 0 && !slices.ContainsFunc(c.Reached, m.mutation.ReachedBy)
}

func (s *searcher) compareFrom(ctx context.Context, st *start, e *edited, q searchGoal) (*explore.Comparison, error) {
	p := s.lab.Suite.Project
	edited, err := e.from(st)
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
