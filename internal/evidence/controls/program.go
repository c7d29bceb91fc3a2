package controls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// findPrograms returns the sources of each program that is under test, or that a test runs.
func (r *Runner) findPrograms() map[string][]string {
	p, programs := r.suite.Project, map[string][]string{}
	documents, _ := p.Documents(r.suite.Language) // whoever needs them all reports that
	for _, u := range r.suite.Units {
		if u.Scenario != nil {
			documents = append(documents, u.Scenario.Documents...)
		}
	}
	for _, invariant := range p.Invariants() {
		documents = append(documents, invariant.Doc)
	}
	for _, name := range documents {
		if _, seen := programs[name]; !seen && workflow.FormatOf(name) == workflow.Program {
			contents, _ := r.suite.Language.Inspect(p.Tree, name) // its tests say why it does not load
			programs[name] = contents.Sources
		}
	}
	return programs
}

// isSource reports whether a file is among the sources of some program.
func (r *Runner) isSource(file string) bool {
	for _, sources := range r.programs() {
		if slices.Contains(sources, file) {
			return true
		}
	}
	return false
}

// keepsFile reports whether [Options.File] accepts a file, or a program of which it is a source.
func (r *Runner) keepsFile(file string) bool {
	for name, sources := range r.programs() {
		if r.options.File(name) && slices.Contains(sources, file) {
			return true
		}
	}
	return r.options.File(file)
}

// unlistedHint names an edited file that the programs do not see, to follow a message.
func (r *Runner) unlistedHint(edits []project.Edit) string {
	for _, e := range edits {
		if len(r.programs()) > 0 && workflow.FormatOf(e.File) == workflow.NoWorkflow && !r.isSource(e.File) {
			return "\nNo program lists " + e.File + " under sources, so none has seen the edit."
		}
	}
	return ""
}

// compile says why a program that some edits touch no longer builds or parses, or returns nil.
func (r *Runner) compile(ctx context.Context, edited *source.Tree, edits []project.Edit) error {
	for _, name := range slices.Sorted(maps.Keys(r.programs())) {
		if !slices.ContainsFunc(edits, func(e project.Edit) bool { return e.File == name || slices.Contains(r.programs()[name], e.File) }) {
			continue
		}
		original, _ := r.suite.Language.Load(r.suite.Project.Sources(), name) // nil if it never loaded
		w, err := r.suite.Language.Load(r.sources(edited), name)
		if compiled, ok := w.(workflow.Compiled); ok {
			err = compiled.Compile(ctx, original)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func onlyBreaksProgram(err error) string {
	return fmt.Sprintf("the edit may only break the program, which proves nothing; make one after which it runs on and does the wrong thing:\n%v", err)
}

// A boundedTarget is a claim's invariant on a program. Each run of its search is a
// process, so the control's own counterexample stands in for a second search.
type boundedTarget struct {
	invariantTarget
	control        string
	counterexample *scenario.Scenario // once the edit has been tried
}

func (t *boundedTarget) String() string {
	return fmt.Sprintf("the run on which %s breaks %s", t.control, t.invariantTarget)
}

func (t *boundedTarget) underEdit(ctx context.Context, edited *source.Tree, _ string) (Verdict, string) {
	finding, err := t.search(ctx, edited)
	verdict, text := t.judge(finding, err)
	if verdict != Caught {
		if untouched, _ := t.runner.Search(ctx, t.name); finding != nil && untouched != nil {
			if err := firstNew(complaintsOf(untouched), complaintsOf(finding)); err != nil {
				return Invalid, onlyBreaksProgram(err)
			}
		}
		return verdict, text
	}
	file := &source.File{Name: t.control + project.ScenarioSuffix, Text: string(finding.Scenarios[t.name])}
	if t.counterexample, err = scenario.Parse(t.runner.suite.Project, file); err != nil {
		return Invalid, fmt.Sprintf("the run that breaks %s cannot be replayed: %v", t.invariantTarget, err)
	}
	before, after := t.replay(ctx, t.runner.suite.Project.Tree), t.replay(ctx, edited)
	if c := after.Check(t.name); c == nil || c.Status != scenario.Failed {
		return Undecided, fmt.Sprintf("a run broke %s under the edit, but not when it was replayed", t.invariantTarget)
	}
	if err := firstCrash(before, after, t.name); err != nil {
		return Invalid, onlyBreaksProgram(err)
	}
	return Caught, text
}

// complaintsOf lists the complaints with which the runs of a search have failed.
func complaintsOf(f *invariants.Finding) (found []string) {
	for _, outcome := range f.Outcomes {
		if outcome.Failure != nil {
			found = append(found, complaints(outcome.Failure.Detail)...)
		}
	}
	return found
}

func (t *boundedTarget) replay(ctx context.Context, tree *source.Tree) *scenario.Result {
	r := t.runner
	return t.counterexample.Run(ctx, scenario.Options{Language: r.suite.Language, Sources: r.sources(tree), TempDir: r.options.TempDir})
}

func (t *boundedTarget) rerun(ctx context.Context) error {
	switch c := t.replay(ctx, t.runner.suite.Project.Tree).Check(t.name); {
	case c == nil, c.Status == scenario.NotReached:
		return errors.New("the run breaks off before its end")
	case c.Status != scenario.Passed:
		return errors.New(c.Message())
	}
	return nil
}
