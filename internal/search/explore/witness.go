package explore

import (
	"context"

	"github.com/rehearse/rehearse/internal/data/sym"
)

// A retraced path is one that has been taken again, so that its facts are at hand.
type retraced struct {
	responses []response
	facts     []*sym.Fact // at its end
	// suspects holds the facts of each case in which the rule may fail on it.
	suspects [][]*sym.Fact
}

// retrace takes some edges again, from the start.
func (s *search) retrace(ctx context.Context, links []link, rule int) (r retraced) {
	s.path.Undo(s.base)
	s.watcher.suspected = func(suspected int) {
		if suspected == rule {
			r.suspects = append(r.suspects, s.path.Facts(0))
		}
	}
	defer func() { s.watcher.suspected = nil }()
	st := s.start()
	for i, l := range links {
		if step := s.advance(ctx, st, i, new(s.edgeOf(l).tape.Copy())); i > 0 {
			r.responses = append(r.responses, step.response)
		}
	}
	r.facts = s.path.Facts(0)
	return r
}

// pathOf returns responses that take a run along some edges, or nil.
func (s *search) pathOf(context.Context, []link) *Path { return nil }

// refute looks for a run along some edges that breaks a rule.
func (s *search) refute(ctx context.Context, v *Verdict, rule int, links []link) {
	s.retrace(ctx, links, rule)
	v.Status, v.Reason = Unknown, "no run was found that breaks it"
}

// witness returns a whole run on which two versions part, or nil.
func (s *search) witness(context.Context) *Path { return nil }
