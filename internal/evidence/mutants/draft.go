package mutants

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Scenario is a generated scenario file.
type Scenario struct {
	Name string
	Text []byte
	// Golden is the trace that its golden line needs in a file of its own, or nil.
	Golden []byte
}

// A draft is a path of the search on its way to becoming a scenario.
type draft struct {
	lab       *Lab
	start     *start
	path      *explore.Path
	replay    *explore.Run
	recording *scenario.Recording
	parsed    *scenario.Scenario

	// What it does on the original.
	run   scenario.Run
	trail cover.Trail
	// shows holds those among the tried mutants whose run is different.
	tried, shows mutantSet
}

// newDraft writes a path as a scenario, and sees that it passes.
func (l *Lab) newDraft(ctx context.Context, st *start, path *explore.Path) (*draft, error) {
	d := &draft{lab: l, start: st, path: path, replay: path.Replay(ctx)}
	d.recording = invariants.Record(d.replay, st.document)
	d.recording.StopAfter, d.recording.DefaultAgent, d.recording.Project = st.stopAfter, st.defaultAgent, l.Suite.Project
	return d, d.check(ctx)
}

// check reads the recording back as it would be saved, and runs it on the original.
func (d *draft) check(ctx context.Context) (err error) {
	p := d.lab.Suite.Project
	if d.parsed, err = scenario.Parse(p, &source.File{Name: "draft" + project.ScenarioSuffix, Text: string(d.recording.Format())}); err != nil {
		return err
	}
	sources := p.Sources()
	sources.Contracts = &d.lab.contracts
	result := d.parsed.Run(ctx, d.options(sources, &d.trail))
	if failures := result.Failures(); len(failures) > 0 {
		return fmt.Errorf("its scenario fails on the original: %s", failures[0].Message())
	}
	d.run = result.Runs[0]
	return nil
}

func (d *draft) options(sources workflow.Sources, observer workflow.Observer) scenario.Options {
	options := scenario.Options{Language: d.lab.Suite.Language, Sources: sources, Observer: observer}
	if d.run.Trace != nil {
		options.MaxSteps, options.Goldens = budget(d.run.Outcome.Steps), map[string]*trace.Trace{d.parsed.Name: d.run.Trace}
	}
	return options
}

func (d *draft) runOn(ctx context.Context, m *Mutant) *scenario.Result {
	edited := d.lab.edit(m)
	options := d.options(edited.sources, nil)
	options.Language = edited
	return d.parsed.Run(ctx, options)
}

// tryDrafts finds out which of some mutants each draft's run tells from the
// original. The drafts have one start. It goes mutant by mutant, so that each is
// loaded only once.
func (l *Lab) tryDrafts(ctx context.Context, mutants []*Mutant, drafts ...*draft) error {
	runs := explore.NewRunSet(lists.Map(drafts, func(d *draft) *explore.Run { return d.replay })...)
	steps := slices.Max(lists.Map(drafts, func(d *draft) int { return d.replay.Outcome.Steps }))
	untried, differing := make([][]int, len(mutants)), make([][]int, len(mutants))
	err := l.Each(ctx, len(mutants), nil, func(i int) {
		m := mutants[i]
		for j, d := range drafts {
			if !d.tried.has(m) && d.trail.Meets(&m.mutation) {
				untried[i] = append(untried[i], j)
			}
		}
		if differing[i] = untried[i]; untried[i] == nil {
			return
		}
		if w, err := l.edit(m).from(drafts[0].start); err == nil { // else every scenario fails on it
			differing[i] = runs.Differing(ctx, w, budget(steps), untried[i])
		}
	})
	for i, m := range mutants {
		for _, j := range untried[i] {
			drafts[j].tried.add(m)
		}
		for _, j := range differing[i] {
			drafts[j].shows.add(m)
		}
	}
	return err
}

// A mutantSet holds mutants by their index.
type mutantSet struct{ bits big.Int }

func (s *mutantSet) has(m *Mutant) bool { return s.bits.Bit(m.Index) == 1 }
func (s *mutantSet) add(m *Mutant)      { s.bits.SetBit(&s.bits, m.Index, 1) }

// addFocusedCheck adds a check that fails on a mutant which the draft shows, if
// the vocabulary can say what differs. A prompt's wording is left to the golden.
func (d *draft) addFocusedCheck(ctx context.Context, m *Mutant) {
	if m.Operator == workflow.Reword {
		return
	}
	result := d.runOn(ctx, m)
	if !result.Passed() {
		return
	}
	if expect, ok := distinguishing(d.run.Trace, result.Runs[0].Trace); ok {
		before := d.recording.Expects
		d.recording.Expects = append(slices.Clip(before), expect)
		if parsed := d.parsed; d.check(ctx) != nil || d.runOn(ctx, m).Passed() {
			d.recording.Expects, d.parsed = before, parsed
		}
	}
}

// pin gives the draft checks for the mutants that it shows, and a golden of its
// own for all that those leave open. It returns the mutants on which it then fails.
func (d *draft) pin(ctx context.Context, shown []*Mutant) ([]*Mutant, error) {
	for _, m := range shown {
		d.addFocusedCheck(ctx, m)
	}
	d.recording.Expected = d.run.Trace
	if err := d.check(ctx); err != nil {
		return nil, err
	}
	return lists.Filter(shown, func(m *Mutant) bool { return !d.runOn(ctx, m).Passed() }), nil
}

// finishes reports whether the run gets to its end with no error.
func (d *draft) finishes() bool {
	return d.run.Outcome.Status == trace.Done && len(d.run.Outcome.Printed) == 0
}

// namesInUse returns the names of the project's scenarios and goldens, in lower
// case, since some file systems take no notice of it.
func namesInUse(s *suite.Suite) map[string]bool {
	names := map[string]bool{}
	for _, u := range s.Units {
		names[strings.ToLower(u.Name)] = true
	}
	goldens, _ := s.Project.Goldens() // a folder that cannot be read fails the writing
	for _, file := range goldens {
		names[strings.ToLower(stem(file))] = true
	}
	return names
}
