// Package verdict decides what passed. Each result, of whatever kind, becomes an
// [Item], and [Of] gives the verdict on a list of them. Exit statuses, the
// terminal, the matrix, the report and the CI formats only render these.
package verdict

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/workflow"
)

// An Item is one result, in the same terms whatever its kind.
type Item struct {
	Group Group
	Name  string
	// Variant tells it from others of that name, such as the mutants of one place.
	Variant string
	Pos     source.Pos // of what went wrong, where that is known
	State   State
	// Result is a few words, and Detail may be many lines.
	Result, Detail string
	// Next says what to do about an item that needs attention.
	Next string

	// Bound is set if it passed only as far as that.
	Bound workflow.Bound

	Test *Test // if it is one
}

// Bounded reports whether the item has a bound.
func (i Item) Bounded() bool { return i.Bound != workflow.Bound{} }

// Title names the item among those of all groups.
func (i Item) Title() string {
	if i.Group == ProofGroup {
		return i.Name
	}
	return string(i.Group) + " " + i.Name
}

// A Group says what kind of result an item is.
type Group string

// The groups.
const (
	ProofGroup     Group = "proof"
	TestGroup      Group = "test"
	ControlGroup   Group = "control"
	InvariantGroup Group = "invariant"
	MutantGroup    Group = "mutant"
	LintGroup      Group = "lint"
	ClaimGroup     Group = "claim"
)

// A State is what an item means for the verdict.
type State string

// The states, from best to worst.
const (
	Unscored   State = "moot" // it shows nothing, and was not meant to
	Passed     State = "ok"
	Noted      State = "note" // it fails nothing, but a reader must know of it
	Incomplete State = "open" // nothing failed, but what it was to show is not shown
	Failed     State = "FAIL"
)

// Worst returns the worst state among some items, or Unscored if there are none.
func Worst(items []Item) State {
	order, worst := []State{Unscored, Passed, Noted, Incomplete, Failed}, 0
	for _, item := range items {
		worst = max(worst, slices.Index(order, item.State))
	}
	return order[worst]
}

// Of returns the verdict on some items: passed, incomplete or failed.
func Of(items []Item) receipt.Status {
	switch Worst(items) {
	case Failed:
		return receipt.Failed
	case Incomplete:
		return receipt.Incomplete
	}
	return receipt.Passed
}

// In returns the items of some groups.
func In(items []Item, groups ...Group) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(i Item) bool { return !slices.Contains(groups, i.Group) })
}

// Attention returns the items that a reader must see, the worst first. A claim
// or a control is left out where it only repeats the failure of its evidence, and
// each change from the goldens comes once.
func Attention(items []Item) (list []Item) {
	explained := Worst(In(items, ProofGroup, TestGroup, ControlGroup, InvariantGroup)) == Failed
	red := Worst(In(items, TestGroup, InvariantGroup)) == Failed
	for _, state := range []State{Failed, Incomplete, Noted} {
		for _, item := range items {
			repeats := state == Failed && (explained && item.Group == ClaimGroup || red && item.Result == string(controls.RedBaseline))
			if item.State == state && !repeats {
				list = append(list, item)
			}
		}
	}
	return withoutRepeatedChanges(list)
}
