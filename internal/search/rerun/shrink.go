package rerun

import (
	"context"
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// maxShrinks bounds the runs that are spent on making one counterexample smaller.
const maxShrinks = 8

// confirm replays the run that broke a rule, and shrinks it. It has the fewest changes
// already, but its baseline may take it round a loop or through a list for nothing.
func (s *search) confirm(ctx context.Context, r *rule) {
	replay := func(responses []*response) (*run, bool) {
		again := s.run(ctx, path{responses, scripted}, []*rule{r})
		return again, again.breaks[r].Status == r.witness.breaks[r].Status
	}
	best, same := replay(r.witness.responses())
	if !same {
		s.gap(s.file(), notRepeated(r, best))
		return
	}
	for left, shrunk := maxShrinks, true; shrunk; {
		shrunk = false
		for responses := range smaller(best.steps) {
			if left--; left < 0 {
				break
			}
			if again, same := replay(responses); same {
				best, shrunk = again, true
				break
			}
		}
	}
	r.verdict = best.breaks[r]
	r.verdict.Counterexample = s.exported(best)
}

// notRepeated says how a replay that broke nothing differs from the run that did.
func notRepeated(r *rule, again *run) string {
	for i := range min(len(r.witness.steps), len(again.steps)) + 1 {
		if err := r.witness.event(i).differs(again.event(i), again.steps[:i]); err != nil {
			return err.Error()
		}
	}
	return "the program is not deterministic: a run broke " + r.Name + ", but not when it was given the same responses again:\n" + r.witness.breaks[r].Reason
}

// smaller yields responses that may do as well as those of some steps: with shorter
// lists, and then with a stretch between two like requests left out, the longest first.
func smaller(steps []step) iter.Seq[[]*response] {
	all := lists.Map(steps, func(s step) *response { return s.response })
	return func(yield func([]*response) bool) {
		for i, s := range steps {
			for _, short := range withShorterLists(s) {
				if !yield(slices.Concat(all[:i], []*response{short}, all[i+1:])) {
					return
				}
			}
		}
		for length := len(all) - 1; length > 0; length-- {
			for from := range len(all) - length {
				if all[from].to == all[from+length].to && !yield(slices.Concat(all[:from], all[from+length:])) {
					return
				}
			}
		}
	}
}

// withShorterLists returns a structured reply with only the first item of each list, and with only the last.
func withShorterLists(s step) (shorter []*response) {
	whole, err := value.Parse(s.response.reply.Text)
	if err != nil || s.menu.schema == nil {
		return nil
	}
	for _, last := range []bool{false, true} {
		if short := oneItemEach(whole, last); !value.Equal(short, whole) && s.menu.schema.Validate(short) == nil {
			r := *s.response
			r.reply.Text = value.JSON(short)
			shorter = append(shorter, r.at(r.to))
		}
	}
	return shorter
}

func oneItemEach(v value.Value, last bool) value.Value {
	switch v := v.(type) {
	case *value.Array:
		if len(v.Items) > 0 {
			return value.NewArray(oneItemEach(v.Items[map[bool]int{true: len(v.Items) - 1}[last]], last))
		}
	case *value.Object:
		short := value.NewObject(v.Len())
		for name, field := range v.All() {
			short.Set(name, oneItemEach(field, last))
		}
		return short
	}
	return v
}

func (s *search) exported(r *run) *explore.Run {
	return &explore.Run{Path: &explore.Path{Props: s.props}, Entries: r.entries, Outcome: r.outcome}
}
