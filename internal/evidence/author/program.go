package author

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A ProgramPlan is the files that would put a program under test.
type ProgramPlan struct {
	Plan
	workflow.Findings
	Document string
	// Names are those of its scenarios.
	Names []string
	// Replaced lists the files of an earlier plan that give way to this one.
	Replaced []string
	// Unrecorded says why some runs are in no scenario.
	Unrecorded []string
	// Failure is that of the plainest run, if every scenario ends in one.
	Failure *workflow.Failure
	// Runs counts those of the search, and Complete says that its bound has no more.
	Runs     int
	Complete bool
	// Rule is an invariant to start from.
	Rule Rule
}

// ProgramOptions are those of [NewProgram]. All may be left out.
type ProgramOptions struct {
	Options
	// Draft becomes the program file. Without one, the project has that already.
	Draft workflow.Draft
	// Redo replaces what an earlier plan wrote for the program, if nobody has edited it.
	Redo bool
}

// A NoRunError says that no run of a program could become a scenario.
type NoRunError struct {
	Reason string
	workflow.Findings
}

func (e *NoRunError) Error() string {
	return strings.Join(append([]string{e.Reason}, e.Notes...), "\n")
}

// HomeOf returns the project for a draft, and its name there: the one that it
// lies in, or else a new one that holds all that the program needs.
func HomeOf(draft workflow.Draft) (*project.Project, string, error) {
	p, err := project.Find(filepath.Dir(draft.File()))
	if err == nil && !p.Configured {
		p, err = project.Open(draft.Top())
	}
	if err != nil {
		return nil, "", err
	}
	if !project.Within(p.Tree.Name(draft.Top()), ".") {
		return nil, "", fmt.Errorf("the program needs files of %s, outside the project in %s, so nothing is written; move %s up there, or bring them into the project",
			draft.Top(), p.Root, project.FileName)
	}
	name := p.Tree.Name(draft.File())
	if !p.Configured {
		p.Workflows = []string{path.Dir(name)}
	}
	return p, name, nil
}

// NewProgram plans the scenarios of a program, by running it.
func NewProgram(ctx context.Context, p *project.Project, language workflow.Language, document string, options ProgramOptions) (*ProgramPlan, error) {
	plan := &ProgramPlan{Plan: Plan{Project: p}, Document: document}
	existing, err := suite.Load(p, language)
	if err != nil {
		return nil, err
	}
	if err := plan.makeRoom(existing, options); err != nil {
		return nil, err
	}
	s := &survey{project: p, language: language, document: document, options: options}
	result, err := s.search(ctx)
	if err != nil {
		return nil, err
	}
	plan.Runs, plan.Complete = result.Reruns.Runs, result.Reruns.Finished
	runs := recordable(result.Reruns.Behaviours)
	if !slices.ContainsFunc(runs, reachesAgent) {
		return nil, s.noRun(whyNoRun(result))
	}
	recorded, unrecorded, err := s.record(ctx, distinct(runs, s.findings().Ordinary))
	if err != nil {
		return nil, err
	}
	if len(recorded) == 0 {
		return nil, s.noRun("no run of the program can be repeated, so nothing is written\n" + unrecorded[0])
	}
	plan.Findings, plan.Unrecorded = s.findings(), lists.Unique(append(stoppedEarly(result), unrecorded...))
	if !slices.ContainsFunc(recorded, func(r *recording) bool { return r.run.Outcome.Failure == nil || r.Open }) {
		plan.Failure = recorded[0].run.Outcome.Failure
	}
	plan.Rule = ruleFor(runs, plan.Ordinary)
	if err := plan.addDocuments(s); err != nil {
		return nil, err
	}
	plan.addScenarios(recorded, existing)
	return plan, nil
}

// addDocuments adds the project file and the program file, where they are to be written.
func (plan *ProgramPlan) addDocuments(s *survey) error {
	p := s.withDraft()
	underTest, err := p.Documents(s.language)
	if err != nil {
		return err
	}
	if p.Configured {
		if !slices.Contains(underTest, plan.Document) {
			plan.LeftOut = plan.Document
		}
	} else {
		plan.Excluded = notesAmong(underTest, plan.Document)
		p.Exclude = plan.Excluded
		contents, _ := s.language.Inspect(p.Tree, plan.Document) // it has just run
		example := lists.Find(append(contents.Sources, plan.Document), func(name string) bool {
			return !slices.Contains([]string{".json", ".mod", ".sum"}, path.Ext(name))
		})
		plan.Files = append(plan.Files, File{project.FileName, projectFile(p, example)})
	}
	if draft := s.options.Draft; draft != nil {
		plan.Files = slices.Insert(plan.Files, 0, File{plan.Document, stamped([]byte(draft.Text()))})
	}
	return nil
}

// notesAmong returns the Markdown files beside a program, which are its notes and no
// workflows. One that lies in a folder is given by that folder.
func notesAmong(documents []string, program string) (notes []string) {
	isNote := func(name string) bool { return workflow.FormatOf(name) == workflow.Markdown }
	kept := append(slices.DeleteFunc(slices.Clone(documents), isNote), program)
	for _, name := range lists.Filter(documents, isNote) {
		for !slices.ContainsFunc(kept, func(other string) bool { return project.Within(other, path.Dir(name)) }) {
			name = path.Dir(name)
		}
		notes = append(notes, name)
	}
	return lists.Unique(notes)
}

func (plan *ProgramPlan) addScenarios(recorded []*recording, existing *suite.Suite) {
	p, inUse, prefix := plan.Project, map[string]bool{}, ""
	goldens, _ := p.Goldens() // a folder that cannot be read fails the writing
	for _, file := range slices.Concat(goldens, lists.Map(existing.Units, func(u *suite.Unit) string { return u.File })) {
		if !slices.Contains(plan.Replaced, file) {
			inUse[strings.ToLower(stemOf(file))], prefix = true, stemOf(plan.Document)
		}
	}
	plan.Names = scenarioNames(lists.Map(recorded, func(r *recording) []fact { return r.facts }), prefix, inUse)
	for i, name := range plan.Names {
		plan.Files = append(plan.Files,
			File{path.Join(p.Scripts, name+project.ScenarioSuffix), stamped(recorded[i].Format())},
			File{p.GoldenFile(name), recorded[i].run.Trace.Append(nil)})
	}
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// recordable returns the runs that end by themselves. If none of those finishes, as
// in a loop with no end, it puts the start of the first endless one before them.
func recordable(all []*explore.Run) []*explore.Run {
	runs := lists.Filter(all, endsByItself)
	endless := lists.Find(all, func(r *explore.Run) bool { return !endsByItself(r) && isBound(r.Outcome.Failure) })
	if endless == nil || slices.ContainsFunc(runs, func(r *explore.Run) bool { return r.Outcome.Failure == nil }) {
		return runs
	}
	start, turns := *endless, map[string]int{}
	end := slices.IndexFunc(start.Entries, func(e trace.Entry) bool {
		turns[e.Agent]++
		return e.Unanswered || e.Kind == trace.Turn && turns[e.Agent] > 2
	})
	start.Entries = start.Entries[:max(end, 0)]
	return slices.Insert(runs, 0, &start)
}

func endsByItself(r *explore.Run) bool {
	return r.Outcome.Failure == nil || r.Outcome.Failure.Cause == workflow.Raised
}

func reachesAgent(r *explore.Run) bool { return len(r.Trace().Turns()) > 0 }

// whyNoRun explains a search in which no run both reached an agent and ended.
func whyNoRun(result *explore.Result) string {
	runs := result.Reruns.Behaviours
	if len(runs) == 0 {
		return "no run of the program ended in time, so nothing is written"
	}
	stopped := lists.Find(runs, func(r *explore.Run) bool { return !endsByItself(r) && !isBound(r.Outcome.Failure) })
	switch first := runs[0].Outcome.Failure; {
	case stopped != nil:
		return "the program cannot be run to its end, so nothing is written\n" + explain(stopped.Outcome.Failure)
	case first != nil && isBound(first):
		return "the program kept asking questions or starting commands, and called no model, so nothing is written"
	case first != nil:
		return "the program failed before it called a model, so nothing is written\n" + explain(first)
	}
	return "the program ended without calling a model, so nothing is written\n" +
		"It must take its base URL from the environment, or run claude or codex. See that its arguments give it work to do."
}

// isBound reports whether the search itself ended a run.
func isBound(f *workflow.Failure) bool { return f.Halt != nil && !errors.Is(f, providers.ErrScript) }

// explain leaves out a failure's place, which is in a file that is not written yet.
func explain(f *workflow.Failure) string { return f.Message + f.Detail }

// stoppedEarly says why runs could not go on to their end.
func stoppedEarly(result *explore.Result) (reasons []string) {
	for _, r := range result.Reruns.Behaviours {
		if !endsByItself(r) && !isBound(r.Outcome.Failure) {
			reasons = append(reasons, r.Outcome.Failure.Message)
		}
	}
	for _, gap := range result.Gaps {
		if strings.Contains(gap.Reason, "not deterministic") {
			reasons = append(reasons, gap.Reason)
		}
	}
	return reasons
}
