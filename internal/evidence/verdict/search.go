package verdict

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// A Search is what was found on the paths of one document.
type Search struct {
	Document string `json:"document"`
	Props    string `json:"props"` // as JSON
	// Invented names the props that the search had to give a value, Read the files that
	// some path read, and Assumed all that its verdicts take for granted.
	Assumed    []string    `json:"assumed,omitempty"`
	Invented   []string    `json:"invented,omitempty"`
	Read       []string    `json:"read,omitempty"`
	Complete   bool        `json:"complete"`
	Gaps       []string    `json:"gaps,omitempty"`
	Paths      string      `json:"paths"`                 // in decimal
	UpperBound bool        `json:"upper_bound,omitempty"` // some of the paths may be taken by no run
	States     int         `json:"states"`
	Error      string      `json:"error,omitempty"`
	ErrorAt    source.Pos  `json:"error_at,omitzero"`
	Invariants []Invariant `json:"invariants"`
	// Decides names the invariants that it was for. After an error they have no verdict.
	Decides []string `json:"decides,omitempty"`
	// Reruns is set for a program, whose Paths counts runs. Shards is the number of parts
	// that were merged, if there were several.
	Reruns *explore.Reruns `json:"reruns,omitempty"`
	Shards int             `json:"shards,omitempty"`

	// Finding is nil if the search could not start, or was read from a receipt.
	Finding *invariants.Finding `json:"-"`
}

// An Invariant is a search's verdict on one.
type Invariant struct {
	Name   string         `json:"name"`
	Holds  string         `json:"holds,omitempty"` // empty for authority
	Line   int            `json:"line,omitempty"`  // in the project file
	Status explore.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	// Scenario and Trace name the counterexample's files in the proof's folder.
	Scenario string `json:"scenario,omitempty"`
	Trace    string `json:"trace,omitempty"`
	// LeftToLiveRuns is as in [explore.Verdict].
	LeftToLiveRuns bool `json:"left_to_live_runs,omitempty"`
}

// SearchOf returns what the search for one of a project's jobs found, or why it failed.
func SearchOf(p *project.Project, job *invariants.Job, f *invariants.Finding, failure error) Search {
	s := Search{Document: job.Document, Props: "{}", Paths: "0", Invariants: []Invariant{}, Finding: f}
	for _, invariant := range job.Invariants {
		s.Decides = append(s.Decides, invariant.Name)
	}
	if failure != nil {
		s.Error, s.ErrorAt = failure.Error(), placeOf(failure)
		return s
	}
	s.Props, s.Invented, s.Read = value.JSON(f.Props), f.Pinned, f.Read
	s.Assumed, s.UpperBound, s.Reruns = f.Assumptions, f.UpperBound, f.Reruns
	s.Complete, s.Paths, s.States = f.Complete(), f.Paths.String(), f.States
	for _, gap := range f.Gaps {
		s.Gaps = append(s.Gaps, source.Errorf(gap.Pos, "%s", gap.Reason).Error())
	}
	if broken := f.Broken(); broken != nil {
		s.Error, s.ErrorAt = broken.Error(), broken.Pos
		return s
	}
	for _, v := range f.Verdicts {
		invariant := Invariant{Name: v.Name, Status: v.Status, Reason: v.Reason, LeftToLiveRuns: v.LeftToLiveRuns}
		if v.Check != nil {
			invariant.Holds, invariant.Line = v.Check.String(), declaredOn(p, v.Name)
		}
		s.Invariants = append(s.Invariants, invariant)
	}
	return s
}

// Searches runs the searches that a runner's claims need, or a shard's share of them. Those of
// programs come last, and are not dealt out: the runner makes its part of each.
func Searches(ctx context.Context, runner *controls.Runner, share shard.Shard) []Search {
	p, searches := runner.Suite().Project, []Search{}
	jobs, err := runner.Searches()
	if err != nil && share.Has(0) { // no invariant is searched while one cannot be read
		s := SearchOf(p, &invariants.Job{Document: project.FileName}, nil, err)
		for _, invariant := range p.Invariants() {
			s.Decides = append(s.Decides, invariant.Name)
		}
		return []Search{s}
	}
	ofProgram := func(job *invariants.Job) bool { return isProgram(job.Document) }
	for i, job := range slices.Concat(slices.DeleteFunc(slices.Clone(jobs), ofProgram), lists.Filter(jobs, ofProgram)) {
		if ofProgram(job) && err == nil || !ofProgram(job) && share.Has(i) {
			finding, err := runner.Search(ctx, job.Invariants[0].Name)
			searches = append(searches, SearchOf(p, job, finding, err))
		}
	}
	return searches
}

func declaredOn(p *project.Project, invariant string) (line int) {
	for _, declared := range p.Invariants() {
		if declared.Name == invariant {
			return declared.Pos.Line
		}
	}
	return 0
}

// Items returns an item for each invariant, or one that says why the search cannot run.
func (s *Search) Items() (items []Item) {
	if s.Error != "" {
		pos := cmp.Or(s.ErrorAt, source.Pos{File: s.Document})
		item := Item{Group: InvariantGroup, Name: s.Document, Pos: pos, State: Failed, Result: "the search cannot run", Detail: s.Error, Next: afterError}
		if len(s.Decides) > 0 {
			item.Next = "Fix this first. Until then nothing is known of " + changes.Some(s.Decides, 10) + "."
		}
		return []Item{item}
	}
	for i := range s.Invariants {
		items = append(items, s.Item(&s.Invariants[i]))
	}
	return items
}

// Item returns the item of one of the search's invariants.
func (s *Search) Item(i *Invariant) Item {
	item := Item{Group: InvariantGroup, Name: i.Name, Pos: source.Pos{File: project.FileName, Line: i.Line}, State: Failed, Result: string(i.Status), Detail: i.Reason, Next: afterInvariant[i.Status]}
	if i.Holds == "" {
		item.Name, item.Pos = i.Name+" in "+s.Document, source.Pos{File: s.Document}
	}
	switch i.Status {
	case explore.Holds:
		item.State, item.Result = Passed, s.holdsOn()
		if f := s.Finding; f != nil && len(f.Placeholders) > 0 {
			item.Result += ", with a placeholder for " + words.List(f.Placeholders, "and")
		}
	case explore.Bounded:
		s.bounded(&item)
	case explore.Unknown:
		item.State, item.Result, item.Detail = Incomplete, "unknown: neither proved nor broken", cmp.Or(i.Reason, strings.Join(s.Gaps, "\n"))
		if s.OfProgram() {
			item.Result, item.Next = "unknown: the search is incomplete", afterProgramGap
		}
		if i.LeftToLiveRuns {
			item.State, item.Result = Noted, "unknown, and left to live runs"
			item.Next = "Nothing is needed: a live run checks each such prompt before it goes out."
		}
	case explore.Violated:
		item.Detail = shortFirst(i.Reason)
	case explore.Vacuous:
		item.Result = "vacuous, so it proves nothing"
	case explore.Threw:
		item.Result = "is an error"
	}
	return item
}

// shortFirst moves the long ones among a broken rule's values to the end. A whole
// turn or reply would otherwise bury the flag or the count that decides.
func shortFirst(values string) string {
	const short = 100
	lines := strings.Split(values, "\n")
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(max(len(a), short), max(len(b), short)) })
	return strings.Join(lines, "\n")
}

func (s *Search) holdsOn() string {
	if s.UpperBound { // "holds on at most" would read as if it failed on some
		return "holds on all of at most " + paths(s.Paths)
	}
	return "holds on " + paths(s.Paths)
}

// Extent words the number of paths, which may be only a bound.
func (s *Search) Extent() string {
	switch {
	case s.Reruns != nil:
		return s.runs()
	case !s.Complete:
		return "at least " + paths(s.Paths)
	case s.UpperBound:
		return "at most " + paths(s.Paths)
	}
	return paths(s.Paths)
}

// paths words a decimal count of paths.
func paths(decimal string) string {
	n, ok := new(big.Int).SetString(decimal, 10)
	if !ok || decimal == "1" {
		return decimal + " path"
	}
	return words.Large(n) + " paths"
}
