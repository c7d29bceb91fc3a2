package proof

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof/isolate"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// namesShown is how many of a long list of names a receipt spells out.
const namesShown = 8

// boundaries says what a project's tests leave untested, however they turn out.
// Every shard finds the same.
func boundaries(s *suite.Suite, tests *suite.Report, skipped []isolate.Skip) (list []string) {
	p := s.Project
	add := func(format string, names []string) {
		if len(names) > 0 {
			list = append(list, fmt.Sprintf(format, words.Few(names, namesShown)))
		}
	}
	list = append(list, p.Untested...)
	list = append(list, "live agents: every reply is scripted, so nothing here shows what a model says or does")
	add("mutants of %s: "+matrix.CodeMutants, verdict.ProgramsUnderTest(s))
	add("configured agents, which were not started: %s", slices.Sorted(maps.Keys(p.Agents)))
	if granted := grants(s); len(granted) > 0 { // all of them, since each is a right that somebody gave
		list = append(list, "what agents do with the workspace, which is granted to "+words.List(granted, "and"))
	}
	add("documents that the project file excludes: %s", p.Exclude)
	add("the components behind stand-ins: %s", standIns(s))
	scripted, real := commands(tests)
	add("scripted commands, which never ran: %s", scripted)
	add("what real commands do, model calls included: they may run in %s", real)
	if !p.Authority {
		list = append(list, "the authority check, which is turned off: a host path or a directory may reach an agent")
	}
	return append(list, notCopied(skipped)...)
}

// grants lists the agents and conversations that get the workspace, each with its access.
func grants(s *suite.Suite) (granted []string) {
	add := func(grants workflow.Grants) {
		for name, access := range grants {
			granted = append(granted, fmt.Sprintf("%s (%s)", name, access))
		}
	}
	add(s.Project.Grants)
	names, _ := s.Project.Documents(s.Language) // the proof reports what does not load
	for _, name := range names {
		w, _ := s.Language.Load(s.Project.Sources(), name)
		if granting, ok := w.(workflow.Granting); ok {
			add(granting.Grants())
		}
	}
	slices.Sort(granted)
	return slices.Compact(granted)
}

func notCopied(skipped []isolate.Skip) []string {
	if len(skipped) == 0 {
		return nil
	}
	paths := lists.Map(skipped, func(s isolate.Skip) string { return fmt.Sprintf("%s (%s)", s.Path, s.Reason) })
	return []string{"what was not copied: " + words.Few(paths, namesShown)}
}

// standIns lists the files of the component folders that have been loaded.
func standIns(s *suite.Suite) []string {
	p := s.Project
	return slices.DeleteFunc(p.Tree.Opened(), func(name string) bool {
		return !project.IsDocument(name) || !project.WithinAny(name, p.Components)
	})
}

// commands lists the command lines that scripts answered, and the tests that can run real ones.
func commands(tests *suite.Report) (scripted, real []string) {
	for _, result := range tests.Results {
		if result.Unit.NeedsDisk() {
			real = append(real, result.Unit.Name)
		}
		if result.Scenario == nil || !result.Unit.Scenario.ScriptsCommands() {
			continue
		}
		for _, run := range result.Scenario.Runs {
			for _, e := range run.Trace.Entries {
				if e.Kind == trace.Command && !e.Unanswered {
					scripted = append(scripted, words.Excerpt(e.Request, 60))
				}
			}
		}
	}
	slices.Sort(scripted)
	return slices.Compact(scripted), real
}

// openBoundaries says what the results themselves leave untested.
func (r *Receipt) openBoundaries() (list []string) {
	var unreached []string
	for _, p := range r.Coverage {
		if p.Tests == 0 {
			unreached = append(unreached, fmt.Sprintf("%s (%s:%d)", p.Label, p.File, p.Line))
		}
	}
	if len(unreached) > 0 {
		list = append(list, "what no test reaches: "+words.Few(unreached, namesShown))
	}
	for _, s := range r.Searches {
		if s.Reruns != nil {
			list = union(list, []string{fmt.Sprintf("runs past the bound: the search of %s stops at %s", s.Document, s.Reruns.Bound)})
		}
		if len(s.Gaps) > 0 {
			list = append(list, fmt.Sprintf("the search of %s is incomplete: %s", s.Document, strings.Join(s.Gaps, "; ")))
		}
		if len(s.Invented) > 0 {
			list = append(list, fmt.Sprintf("other props: the search of %s kept to one value of %s", s.Document, words.Few(s.Invented, namesShown)))
		}
		for _, invariant := range s.Invariants {
			if invariant.LeftToLiveRuns {
				list = append(list, fmt.Sprintf("the authority rule in %s: %s", s.Document, invariant.Reason))
			}
		}
	}
	for _, t := range r.Tests {
		if t.Status == scenario.Skipped {
			list = append(list, fmt.Sprintf("the skipped scenario %s: %s", t.Name, t.Note))
		}
	}
	if m := r.Mutation; m != nil {
		var ignored []string
		for _, mutant := range m.Mutants {
			if mutant.Outcome == mutants.Ignored {
				ignored = append(ignored, fmt.Sprintf("%s (%s)", mutant.Name(), mutant.Note))
			}
		}
		if len(ignored) > 0 {
			list = append(list, "missed mutants that the project file excuses: "+words.Few(ignored, namesShown))
		}
		if m.Missed > 0 && r.MinScore < 100 {
			list = append(list, fmt.Sprintf("%s that no test notices, under --min-score %g", words.Count(m.Missed, "mutant"), r.MinScore))
		}
	}
	return list
}
