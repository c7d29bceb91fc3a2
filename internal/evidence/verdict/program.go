package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
)

func isProgram(document string) bool { return workflow.FormatOf(document) == workflow.Program }

// ProgramsUnderTest lists those among the documents of a suite's project.
func ProgramsUnderTest(s *suite.Suite) []string {
	documents, _ := s.Project.Documents(s.Language) // DocumentsUnderTest has the error
	return lists.Filter(documents, isProgram)
}

// OfProgram reports whether the search is a program's. Every shard has a part of such a one.
func (s *Search) OfProgram() bool { return isProgram(s.Document) }

// Partial reports whether the search is only one shard's part.
func (s *Search) Partial() bool { return s.Reruns != nil && s.Reruns.Shard.Count > 1 }

// bounded fills in the item of an invariant that no run has broken.
func (s *Search) bounded(item *Item) {
	if s.Reruns == nil { // only a receipt that was edited lacks it
		item.State, item.Result = Incomplete, "unknown: the search gives no bound"
		return
	}
	item.State, item.Bound = Passed, s.Reruns.Bound
	item.Result = fmt.Sprintf("bounded: no run within %s breaks it", item.Bound)
	if s.Partial() {
		item.Result += " in shard " + s.Reruns.Shard.String()
	}
}

// boundedInvariants returns the items of the claims' invariants that are bounded.
func (r *Results) boundedInvariants() (items []Item) {
	for _, s := range r.Searches {
		for _, i := range s.Invariants {
			if item := s.Item(&i); item.Bounded() && i.Holds != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// CountBounded returns the number of the claims' invariants that are bounded.
func (r *Results) CountBounded() int { return len(r.boundedInvariants()) }

// mentionBounds counts the items that passed only within each bound.
func (l *Line) mentionBounds(items []Item) {
	bounds := lists.Map(lists.Filter(items, Item.Bounded), func(i Item) workflow.Bound { return i.Bound })
	for _, bound := range lists.Unique(bounds) {
		l.mention(lists.Count(bounds, func(b workflow.Bound) bool { return b == bound }), "bounded to "+bound.String())
	}
}

// MergeProgramSearches returns the searches of programs from those of all the shards, in order.
func MergeProgramSearches(shards [][]Search) (merged []Search) {
	parts := map[string][]*Search{} // by what they decide, with nil for a shard that has none
	var order []string
	for i, searches := range shards {
		for _, s := range searches {
			if key := fmt.Sprintf("%q %q", s.Document, s.Decides); s.OfProgram() {
				if parts[key] == nil {
					parts[key], order = make([]*Search, len(shards)), append(order, key)
				}
				if s.Reruns == nil || s.Reruns.Shard == (shard.Shard{Index: i + 1, Count: len(shards)}) {
					parts[key][i] = &s
				}
			}
		}
	}
	for _, key := range order {
		if slices.ContainsFunc(parts[key], func(s *Search) bool { return s != nil }) {
			merged = append(merged, mergeParts(parts[key]))
		}
	}
	return merged
}

// mergeParts joins the parts of one search. Each has decided by itself whether a rule
// is vacuous, so an invariant's verdict is the worst of theirs.
func mergeParts(parts []*Search) Search {
	if failed := lists.Find(parts, func(s *Search) bool { return s != nil && (s.Error != "" || s.Reruns == nil) }); failed != nil {
		return *failed
	}
	first := lists.Find(parts, func(s *Search) bool { return s != nil })
	whole := *first
	whole.Invariants, whole.Gaps, whole.States = []Invariant{}, nil, 0
	whole.Reruns = &explore.Reruns{Bound: first.Reruns.Bound, Finished: true, UncalledTools: first.Reruns.UncalledTools, UnrunCommands: first.Reruns.UnrunCommands}
	for i, part := range parts {
		if part == nil {
			part = &Search{Reruns: new(explore.Reruns), Gaps: []string{fmt.Sprintf("shard %d/%d has no part of this search", i+1, len(parts))}}
		}
		whole.add(part)
	}
	for i := range whole.Invariants {
		if v := &whole.Invariants[i]; v.Status == explore.Bounded && !whole.Complete {
			v.Status = explore.Unknown
		}
	}
	// A search that ends at its counterexamples says nothing of the authority rule.
	whole.Invariants = slices.DeleteFunc(whole.Invariants, func(i Invariant) bool {
		return i.Holds == "" && i.Status == explore.Unknown && len(whole.Gaps) == 0
	})
	whole.Paths = strconv.Itoa(whole.Reruns.Runs)
	if len(parts) > 1 {
		whole.Shards = len(parts)
	}
	return whole
}

func (s *Search) add(part *Search) {
	common := func(names, others []string) []string {
		return lists.Filter(names, func(name string) bool { return slices.Contains(others, name) })
	}
	r, more := s.Reruns, part.Reruns
	r.Runs, r.Stopped, r.Starts, r.Finished = r.Runs+more.Runs, r.Stopped+more.Stopped, r.Starts+more.Starts, r.Finished && more.Finished
	r.UncalledTools, r.UnrunCommands = common(r.UncalledTools, more.UncalledTools), common(r.UnrunCommands, more.UnrunCommands)
	s.Complete, s.States = s.Complete && part.Complete, max(s.States, part.States)
	s.Gaps, s.Assumed = lists.Unique(slices.Concat(s.Gaps, part.Gaps)), lists.Unique(slices.Concat(s.Assumed, part.Assumed))

	order := []explore.Status{explore.Violated, explore.Threw, explore.Vacuous, explore.Unknown, explore.Bounded}
	for _, v := range part.Invariants {
		i := slices.IndexFunc(s.Invariants, func(known Invariant) bool { return known.Name == v.Name && known.Holds == v.Holds })
		if i < 0 {
			s.Invariants = append(s.Invariants, v)
		} else if cmp.Less(slices.Index(order, v.Status), slices.Index(order, s.Invariants[i].Status)) {
			s.Invariants[i] = v
		}
	}
}

// runs words the extent of a program's search.
func (s *Search) runs() string {
	text := words.Count(s.Reruns.Runs, "run")
	if s.Shards > 0 {
		text += fmt.Sprintf(" in %d shards, which repeat some", s.Shards)
	}
	return text
}
