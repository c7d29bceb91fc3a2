package explore

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// An ending is what runs with the same outcome have in common.
type ending struct {
	status   trace.Status
	pos      source.Pos
	summary  string
	diverged bool
}

type end struct {
	ending
	failure *workflow.Failure
}

// ending returns the node for a run that has ended.
func (s *search) ending(st *state, outcome *workflow.Outcome) *node {
	e := end{ending{status: outcome.Status, diverged: st.diverged}, outcome.Failure}
	if e.failure == nil && len(outcome.Printed) > 0 {
		e.status, e.failure = trace.Failed, outcome.Printed[0] // as a scenario's run sees it
	}
	if flaw := outcome.PrintedFlaw(); flaw != nil && flaw.Cause == workflow.Broken && (e.failure.Cause == workflow.Raised || e.failure.Cause == workflow.Unbound) {
		e.status, e.failure = trace.Failed, flaw
	}
	switch {
	case e.failure != nil:
		firstLine, _, _ := strings.Cut(e.failure.Message, "\n")
		e.pos, e.summary = e.failure.Pos, strings.TrimSuffix(squeeze(firstLine), ":")
	case len(s.runners) > 1: // a comparison reports no outcomes
	case outcome.HasResult:
		v, _ := skeleton(outcome.Result)
		e.summary = value.JSON(v)
	default:
		e.summary = squeeze(outcome.Output)
	}
	n := s.endings[e.ending]
	if n == nil {
		n = &node{end: &e}
		s.endings[e.ending] = n
		s.add(n)
		if e.failure != nil && e.failure.Cause == workflow.OverBudget {
			s.gaps = append(s.gaps, sample.Gap{Pos: e.pos, Reason: e.summary})
		}
	}
	return n
}

// squeeze returns text less its free text, its layout and its emptied bullets.
func squeeze(text string) string {
	words := strings.Fields(sample.Strip(text))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "-" }), " ")
}

// skeleton returns a value less its free text, and whether anything is left.
func skeleton(v value.Value) (value.Value, bool) {
	switch v := v.(type) {
	case string:
		text := squeeze(v)
		return text, text != ""
	case *value.Array:
		kept := value.NewArray()
		for _, item := range v.Items {
			if item, ok := skeleton(item); ok {
				kept.Items = append(kept.Items, item)
			}
		}
		return kept, len(kept.Items) > 0
	case *value.Object:
		kept := value.NewObject(v.Len())
		for key, field := range v.All() {
			if field, ok := skeleton(field); ok {
				kept.Set(key, field)
			}
		}
		return kept, kept.Len() > 0
	}
	return v, true
}
