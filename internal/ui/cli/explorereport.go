package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// An exploreReport is what "explore" prints.
type exploreReport struct {
	verdict.Exploration
	classes string
	files   map[string]string // where each counterexample was written
}

func (a *app) printExploration(r *exploreReport) {
	f := r.Exploration[0].Finding
	if f.Reruns != nil {
		printRuns(a.stdout, f)
	} else {
		printPaths(a.stdout, f)
	}
	printOutcomes(a.stdout, "Outcomes", f.Outcomes, false)
	printOutcomes(a.stdout, "Paths that end in an error", f.Outcomes, true)
	if len(f.Untaken) > 0 {
		fmt.Fprintln(a.stdout, "\nBranches that no path takes")
		for _, point := range f.Untaken {
			fmt.Fprintf(a.stdout, "  %s: %s\n", point.Pos, point.Label)
		}
	}
	if f.Reruns != nil {
		printNames(a.stdout, "Tools that no run calls", f.Reruns.UncalledTools)
		printNames(a.stdout, "Commands that no run starts", f.Reruns.UnrunCommands)
	}
	if gaps := r.Gaps(); len(gaps) > 0 {
		fmt.Fprintln(a.stdout, "\nWhere the search is incomplete")
		for _, gap := range gaps {
			fmt.Fprintf(a.stdout, "  %s: %s\n", gap.Pos, strings.ReplaceAll(gap.Reason, "\n", "\n    "))
		}
	}
	if len(r.Verdicts()) > 0 {
		fmt.Fprintln(a.stdout, "\nInvariants")
	}
	for _, v := range r.Verdicts() {
		a.printInvariant(v, r.files[v.Name])
	}
	printAssumptions(a.stdout, "Assumed", f)
	for _, other := range r.Exploration[1:] {
		names := lists.Map(other.Finding.Job.Invariants, func(i explore.Invariant) string { return i.Name })
		printAssumptions(a.stdout, "Assumed in a separate search, for "+words.List(names, "and"), other.Finding)
	}
}

func printPaths(out io.Writer, f *invariants.Finding) {
	extent, paths := "complete", words.Large(f.Paths)+" paths"
	if paths == "1 paths" {
		paths = "1 path"
	}
	turns := words.Count(f.MostTurns, "turn")
	if f.FewestTurns != f.MostTurns {
		turns = fmt.Sprintf("%d to %d turns", f.FewestTurns, f.MostTurns)
	}
	if !f.Complete() {
		extent, paths = "incomplete", "at least "+paths
	} else if f.UpperBound {
		paths = "at most " + paths
	}
	if f.Paths.Sign() == 0 {
		fmt.Fprintf(out, "%s: %s, no path followed to its end in %s\n", f.Job.Document, extent, words.Count(f.States, "state"))
	} else {
		fmt.Fprintf(out, "%s: %s, %s through %s, %s a run\n", f.Job.Document, extent, paths, words.Count(f.States, "state"), turns)
	}
}

func printRuns(out io.Writer, f *invariants.Finding) {
	extent := "all " + words.Count(f.Reruns.Runs, "run") + " within the bound of " + f.Reruns.Bound.String()
	switch {
	case !f.Reruns.Finished && len(f.Gaps) == 0:
		extent = "stopped at a counterexample after " + words.Count(f.Reruns.Runs, "run")
	case !f.Complete():
		extent = "incomplete after " + words.Count(f.Reruns.Runs, "run")
	case !f.Reruns.Shard.IsZero():
		extent = "shard " + f.Reruns.Shard.String() + ", " + strings.TrimPrefix(extent, "all ")
	}
	fmt.Fprintf(out, "%s: %s\n", f.Job.Document, extent)
}

func printNames(out io.Writer, title string, names []string) {
	if len(names) > 0 {
		fmt.Fprintf(out, "\n%s\n  %s\n", title, words.Excerpt(strings.Join(names, ", "), 1000))
	}
}

func printAssumptions(out io.Writer, title string, f *invariants.Finding) {
	if len(f.Assumptions)+len(f.Placeholders) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", title)
	for _, assumption := range f.Assumptions {
		fmt.Fprintf(out, "  %s\n", words.Excerpt(assumption, 300))
	}
	if len(f.Placeholders) > 0 {
		fmt.Fprintln(out, "  "+placeholderNote(f.Placeholders))
	}
}

// placeholderNote says that some files' own text was not used.
func placeholderNote(names []string) string {
	return "a placeholder stands for " + words.Excerpt(words.List(names, "and"), 300) + ", which may be private; to use a file's text, list it under fixtures"
}

func printOutcomes(out io.Writer, title string, outcomes []explore.Outcome, failed bool) {
	const most = 20
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o explore.Outcome) bool { return (o.Status == trace.Failed) != failed })
	if len(outcomes) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", title)
	width := 0
	for _, o := range outcomes {
		width = max(width, len([]rune(words.Large(o.Paths))))
	}
	for _, o := range outcomes[:min(len(outcomes), most)] {
		summary := words.Excerpt(o.Summary, 160)
		if o.Failure != nil {
			summary = o.Failure.Pos.String() + ": " + summary
		}
		if !failed {
			summary = strings.TrimSpace(string(o.Status) + "  " + summary)
		}
		fmt.Fprintf(out, "  %*s  %s\n", width, words.Large(o.Paths), summary)
	}
	if len(outcomes) > most {
		fmt.Fprintf(out, "  and %d more, which --json lists\n", len(outcomes)-most)
	}
}

func (a *app) printInvariant(v verdict.Explored, file string) {
	a.stdout.paint(stateColour(v.State), fmt.Sprintf("  %-8s", v.Status))
	fmt.Fprintf(a.stdout, "  %s", v.Name)
	if v.Check != nil {
		fmt.Fprintf(a.stdout, ": %s", words.Excerpt(v.Check.String(), 160))
	}
	fmt.Fprintln(a.stdout)
	const indent = "            "
	if v.Status == explore.Vacuous {
		fmt.Fprintf(a.stdout, "%sunproven: %s\n", indent, v.Reason)
	} else if v.Counterexample == nil && v.Reason != "" {
		for line := range strings.SplitSeq(v.Reason, "\n") {
			fmt.Fprintf(a.stdout, "%s%s\n", indent, words.Excerpt(line, 400))
		}
	}
	if v.Counterexample == nil {
		return
	}
	for line := range strings.Lines(invariants.Responses(v.Counterexample)) {
		fmt.Fprint(a.stdout, indent, line)
	}
	for line := range strings.SplitSeq(v.Reason, "\n") {
		fmt.Fprintf(a.stdout, "%s%s\n", indent, words.Excerpt(line, 160))
	}
	if file != "" {
		fmt.Fprintf(a.stdout, "%swritten to %s\n", indent, file)
	}
}

type placedJSON struct {
	source.Pos
	Text string `json:"message"`
}

type outcomeJSON struct {
	Status  trace.Status `json:"status"`
	Summary string       `json:"summary"`
	At      string       `json:"at,omitempty"`
	Paths   string       `json:"paths"`
}

type verdictJSON struct {
	Invariant  string         `json:"invariant"`
	Expression string         `json:"expression,omitempty"`
	Status     explore.Status `json:"status"`
	Reason     string         `json:"reason,omitempty"`
	Paths      string         `json:"paths"`
	Scenario   string         `json:"scenario,omitempty"`
}

// rerunsJSON has the fields that only a program's search has.
type rerunsJSON struct {
	Bound         workflow.Bound `json:"bound"`
	Shard         string         `json:"shard,omitempty"`
	Runs          int            `json:"runs"`
	Starts        int            `json:"starts"`
	EndedAtBound  int            `json:"endedAtBound"`
	UncalledTools []string       `json:"uncalledTools"`
	UnrunCommands []string       `json:"unrunCommands"`
}

type exploreJSON struct {
	Document     string        `json:"document"`
	Complete     bool          `json:"complete"`
	Incomplete   []placedJSON  `json:"incomplete"`
	Paths        string        `json:"paths"`
	UpperBound   bool          `json:"upperBound"`
	States       int           `json:"states"`
	FewestTurns  int           `json:"fewestTurns"`
	MostTurns    int           `json:"mostTurns"`
	Classes      string        `json:"classes"`
	Props        any           `json:"props"`
	Invented     []string      `json:"inventedProps"`
	Unknown      []string      `json:"unknownProps"`
	Files        []string      `json:"files"`
	Placeholders []string      `json:"placeholders"`
	Assumed      []string      `json:"assumed"`
	Outcomes     []outcomeJSON `json:"outcomes"`
	Untaken      []placedJSON  `json:"untaken"`
	Invariants   []verdictJSON `json:"invariants"`
	Violations   []verdictJSON `json:"violations"`
	*rerunsJSON
}

func (r *exploreReport) json() exploreJSON {
	f := r.Exploration[0].Finding
	out := exploreJSON{
		Document: f.Job.Document, Complete: len(r.Gaps()) == 0 && f.Complete(), Paths: f.Paths.String(), States: f.States,
		FewestTurns: f.FewestTurns, MostTurns: f.MostTurns, Classes: r.classes, Props: value.ToGo(f.Props),
		Invented: orEmpty(f.Pinned), Unknown: orEmpty(f.UnknownProps),
		Files: orEmpty(f.Read), Placeholders: orEmpty(f.Placeholders), Assumed: f.Assumptions, UpperBound: f.UpperBound,
		Incomplete: lists.Map(r.Gaps(), func(gap sym.Gap) placedJSON { return placedJSON{gap.Pos, gap.Reason} }),
		Untaken:    lists.Map(f.Untaken, func(point workflow.Point) placedJSON { return placedJSON{point.Pos, point.Label} }),
		Outcomes:   []outcomeJSON{}, Invariants: []verdictJSON{}, Violations: []verdictJSON{},
	}
	if runs := f.Reruns; runs != nil {
		out.rerunsJSON = &rerunsJSON{runs.Bound, runs.Shard.String(), runs.Runs, runs.Starts, runs.Stopped, orEmpty(runs.UncalledTools), orEmpty(runs.UnrunCommands)}
	}
	for _, o := range f.Outcomes {
		outcome := outcomeJSON{Status: o.Status, Summary: o.Summary, Paths: o.Paths.String()}
		if o.Failure != nil {
			outcome.At = o.Failure.Pos.String()
		}
		out.Outcomes = append(out.Outcomes, outcome)
	}
	for _, v := range r.Verdicts() {
		entry := verdictJSON{Invariant: v.Name, Status: v.Status, Reason: v.Reason, Paths: v.Finding.Paths.String(), Scenario: r.files[v.Name]}
		if v.Check != nil {
			entry.Expression = v.Check.String()
		}
		out.Invariants = append(out.Invariants, entry)
		if v.Status == explore.Violated {
			out.Violations = append(out.Violations, entry)
		}
	}
	return out
}
