package proof

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// An Item is one result, in the same terms whatever its kind. The verdict, the
// summaries and the CI formats are all made from items.
type Item struct {
	Group Group
	Name  string
	Pos   source.Pos // of what went wrong, where that is known
	State State
	// Result is a few words, and Detail may be many lines.
	Result, Detail string
}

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
	ClaimGroup     Group = "claim"
)

// A State is what an item means for the verdict.
type State string

// The states.
const (
	Held   State = "ok"
	Moot   State = "moot" // it shows nothing, and was not meant to
	Noted  State = "note" // it fails nothing, but a reader must know of it
	Open   State = "open" // it leaves the proof incomplete
	Broken State = "FAIL"
)

// Items lists every result.
func (r *Results) Items() (items []Item) {
	for _, message := range r.Errors {
		result, detail, _ := strings.Cut(message, "\n")
		items = append(items, Item{Group: ProofGroup, Name: "error", Pos: leadingPos(message), State: Broken, Result: result, Detail: detail})
	}
	for _, message := range r.Warnings {
		result, detail, _ := strings.Cut(message, "\n")
		items = append(items, Item{Group: ProofGroup, Name: "warning", Pos: leadingPos(message), State: Noted, Result: result, Detail: detail})
	}
	// A broken invariant says more than the many tests that fail with it.
	for i := range r.Searches {
		items = append(items, r.Searches[i].items()...)
	}
	for i := range r.Tests {
		items = append(items, r.Tests[i].Item())
	}
	for _, c := range r.Controls {
		items = append(items, controlItem(&c))
	}
	return slices.Concat(items, r.mutantItems(), r.claimItems())
}

// Item returns the test's item.
func (t *Test) Item() Item {
	item := Item{Group: TestGroup, Name: t.Name, Pos: source.Pos{File: t.File, Line: t.Line}, State: Broken}
	if t.Kind == suite.Document && t.Name != t.File {
		item.Name = t.File + "#" + t.Name
	}
	switch {
	case len(t.Failures) > 0:
	case t.Status == scenario.Passed:
		item.State, item.Result = Held, "passed"
	case t.Status == scenario.Reproduced:
		item.State, item.Result = Noted, t.Note
	case t.Status == scenario.Skipped:
		item.State, item.Result = Open, "skipped: "+t.Note
	}
	var checks, details []string
	for i, f := range t.Failures {
		pos := source.Pos{File: f.File, Line: f.Line, Column: f.Column}
		if i == 0 {
			item.Pos = cmp.Or(pos, leadingPos(f.Message), item.Pos)
		}
		if !slices.Contains(checks, f.Check) && t.Kind != suite.Document { // a <Test> is its own check
			checks = append(checks, f.Check)
		}
		details = append(details, suite.Describe(&scenario.Check{Name: f.Check, Pos: pos, Explain: func() string { return f.Message }}))
	}
	if item.State == Broken {
		item.Result, item.Detail = strings.TrimSpace("failed "+strings.Join(checks, ", ")), strings.Join(details, "\n")
	}
	return item
}

func (s *Search) items() (items []Item) {
	if s.Error != "" {
		pos := cmp.Or(leadingPos(s.Error), source.Pos{File: s.Document})
		return []Item{{Group: InvariantGroup, Name: s.Document, Pos: pos, State: Broken, Result: "the search cannot run", Detail: s.Error}}
	}
	for i := range s.Invariants {
		items = append(items, s.Item(&s.Invariants[i]))
	}
	return items
}

// Item returns the item of one of the search's invariants.
func (s *Search) Item(i *Invariant) Item {
	item := Item{Group: InvariantGroup, Name: i.Name, Pos: source.Pos{File: project.FileName, Line: i.Line}, State: Broken, Result: string(i.Status), Detail: i.Reason}
	if i.Holds == "" {
		item.Name, item.Pos = i.Name+" in "+s.Document, source.Pos{File: s.Document}
	}
	switch i.Status {
	case explore.Holds:
		item.State, item.Result = Held, "holds on "+Paths(s.Paths)
	case explore.Unknown:
		item.State, item.Result, item.Detail = Open, "not violated, but the search is incomplete", strings.Join(s.Gaps, "\n")
	case explore.Vacuous:
		item.Result = "vacuous, so it proves nothing"
	case explore.Threw:
		item.Result = "throws"
	}
	return item
}

// Paths words a decimal count of paths.
func Paths(decimal string) string {
	n, ok := new(big.Int).SetString(decimal, 10)
	if !ok || decimal == "1" {
		return decimal + " path"
	}
	return words.Large(n) + " paths"
}

func controlItem(c *controls.Control) Item {
	item := Item{Group: ControlGroup, Name: c.Claim + "/" + c.Name, Pos: source.Pos{File: project.FileName}}
	if c.Verdict == controls.Holds && c.Failed && c.Recovered {
		item.State, item.Result = Held, c.Check+" failed, then recovered"
		return item
	}
	item.State, item.Result, item.Detail, item.Pos = Broken, string(c.Verdict), c.Message, cmp.Or(leadingPos(c.Message), item.Pos)
	if c.Verdict == controls.Undecided {
		item.State = Open
	}
	return item
}

func (r *Results) mutantItems() (items []Item) {
	if r.Mutation == nil {
		return nil
	}
	// A share's score says nothing of the whole, so only the merge applies a minimum.
	missed := Broken
	if score := r.Mutation.Score; r.MinScore < 100 && (!r.Shard.IsZero() || score != nil && *score >= r.MinScore) {
		missed = Noted
	}
	for _, m := range r.Mutation.Mutants {
		item := Item{Group: MutantGroup, Name: m.Name(), Pos: source.Pos{File: m.File, Line: m.Line, Column: m.Column}, State: Moot, Result: string(m.Outcome)}
		switch m.Outcome {
		case controls.Caught:
			item.State = Held
		case controls.Equivalent, controls.Unviable, controls.Timeout, controls.Ignored:
			item.Detail = m.Note
		default:
			item.State, item.Detail = missed, m.Change()+"\n"+m.Note
		}
		items = append(items, item)
	}
	for _, stale := range r.Mutation.Stale {
		items = append(items, Item{Group: MutantGroup, Name: "ignore", Pos: leadingPos(stale), State: Noted, Result: "stale", Detail: stale})
	}
	return items
}

func (r *Results) claimItems() (items []Item) {
	if r.Matrix == nil {
		return nil
	}
	for _, c := range r.Matrix.Claims {
		item := Item{Group: ClaimGroup, Name: c.ID, Pos: source.Pos{File: project.FileName}, State: Noted, Result: string(c.Status), Detail: strings.Join(c.Reasons, "\n")}
		switch {
		case c.Status == matrix.Proven:
			item.State = Held
		case c.Status == matrix.Failed:
			item.State = Broken
		case !r.Shard.IsZero():
			continue // the other shards hold the rest of its evidence
		}
		items = append(items, item)
	}
	return items
}

// leadingPos returns the place with which a message starts, if it has one.
func leadingPos(message string) source.Pos {
	parts := regexp.MustCompile(`^([^:\n]+):(\d+)(?::(\d+))?: `).FindStringSubmatch(message)
	if parts == nil {
		return source.Pos{}
	}
	line, _ := strconv.Atoi(parts[2])
	column, _ := strconv.Atoi(parts[3]) // zero if there is none
	return source.Pos{File: parts[1], Line: line, Column: column}
}
