package explore

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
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
	switch end := outcome.Ending(); {
	case e.failure != nil:
		e.pos, e.summary = e.failure.Pos, strings.TrimSuffix(squeeze(words.FirstLine(e.failure.Message)), ":")
	case s.comparing(): // a comparison reports no outcomes
	case outcome.HasResult:
		v, _ := s.skeleton(end.Result)
		e.summary = value.JSON(v)
	default:
		e.summary = squeeze(s.sketch(end.Output))
	}
	n := s.endings[e.ending]
	if n == nil {
		n = &node{end: &e}
		s.endings[e.ending] = n
		s.add(n)
		if e.failure != nil && e.failure.Cause == workflow.OverBudget {
			s.noteGap(sym.Gap{Pos: e.pos, Reason: e.summary})
		}
	}
	return n
}

// sketch returns what is sure of a text on this path.
func (s *search) sketch(text sym.Value) string {
	var b strings.Builder
	for _, piece := range sym.Pieces(text) {
		if piece.MaySettle() {
			piece = s.path.Settle(piece)
		}
		b.WriteString(sym.Sketch(piece))
	}
	return b.String()
}

// squeeze returns text less its layout and its emptied bullets.
func squeeze(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool { return word == "-" }), " ")
}

// skeleton returns what is sure of a value, and whether that is anything.
func (s *search) skeleton(v sym.Value) (value.Value, bool) {
	if items, ok := v.Items(); ok {
		kept := value.NewArray()
		for _, item := range items {
			if item, ok := s.skeleton(item); ok {
				kept.Items = append(kept.Items, item)
			}
		}
		return kept, len(kept.Items) > 0
	}
	if keys, fields, ok := v.Fields(); ok {
		return s.skeletonOf(keys, fields)
	}
	switch types := s.path.Types(v); types {
	case sym.String:
		text := squeeze(s.sketch(v))
		return text, text != ""
	case sym.Object:
		keys := s.path.Domain(v).Declared()
		return s.skeletonOf(keys, lists.Map(keys, func(key string) sym.Value { return sym.Field(v, key) }))
	}
	return s.path.Domain(v).Single()
}

func (s *search) skeletonOf(keys []string, fields []sym.Value) (value.Value, bool) {
	kept := value.NewObject(len(keys))
	for i, key := range keys {
		if field, ok := s.skeleton(fields[i]); ok && field != (value.Undefined{}) {
			kept.Set(key, field)
		}
	}
	return kept, kept.Len() > 0
}
