package verdict

import (
	"cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/project"
)

// ControlItem returns the item of a control that has been tried.
func ControlItem(c *controls.Control) Item {
	item := Item{Group: ControlGroup, Name: c.Claim + "/" + c.Name, Pos: source.Pos{File: project.FileName}}
	if c.Verdict == controls.Caught && c.Failed && c.Recovered {
		item.State, item.Result = Passed, c.Check+" failed, then recovered"
		return item
	}
	item.State, item.Result, item.Detail, item.Pos = Failed, string(c.Verdict), c.Message, cmp.Or(c.At, item.Pos)
	item.Next = afterControl[c.Verdict]
	if c.Verdict == controls.Undecided {
		item.State = Incomplete
	}
	return item
}

func (r *Results) mutantItems() (items []Item) {
	if r.Mutation == nil {
		return nil
	}
	// A share's score says nothing of the whole, so only the merge applies a minimum.
	missed := Failed
	if score := r.Mutation.Score; r.MinScore < 100 && (!r.Shard.IsZero() || score != nil && *score >= r.MinScore) {
		missed = Noted
	}
	for _, m := range r.Mutation.Mutants {
		item := Item{Group: MutantGroup, Name: m.Name(), Variant: m.Change(), Pos: source.Pos{File: m.File, Line: m.Line, Column: m.Column}, State: Unscored, Result: string(m.Outcome)}
		switch m.Outcome {
		case mutants.Caught:
			item.State = Passed
		case mutants.Equivalent, mutants.Unviable, mutants.Timeout, mutants.Ignored:
			item.Detail = m.Note
		default:
			item.State, item.Detail, item.Next = missed, m.Change()+"\n"+m.Why(), afterMissedMutant
		}
		items = append(items, item)
	}
	for _, stale := range r.Mutation.Stale {
		items = append(items, Item{Group: MutantGroup, Name: "ignore", Variant: stale, Pos: r.Mutation.StaleAt[stale], State: Noted, Result: "stale", Detail: stale, Next: afterStaleIgnore})
	}
	return items
}
