package author

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/rerun"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A survey only has to meet the program's agents, commands and endings, and someone
// is waiting for it.
const (
	surveyRuns = 80
	surveyTime = 15 * time.Second
	// maxLessons bounds how often a search starts again because the draft has learned.
	maxLessons = 20
)

// A survey runs a program to see what it does.
type survey struct {
	project  *project.Project
	language workflow.Language
	document string
	options  ProgramOptions
	lessons  int
}

// withDraft returns the project as it would be with the draft's present text.
func (s *survey) withDraft() *project.Project {
	p := *s.project
	if draft := s.options.Draft; draft != nil {
		p.Tree = p.Tree.With(s.document, draft.Text())
	}
	return &p
}

func (s *survey) findings() workflow.Findings {
	if s.options.Draft == nil {
		return workflow.Findings{}
	}
	return s.options.Draft.Findings()
}

func (s *survey) noRun(reason string) error { return &NoRunError{reason, s.findings()} }

// search returns the runs of one from which the draft had no more to learn.
func (s *survey) search(ctx context.Context) (*explore.Result, error) {
	// The plainest run teaches most, and has no time limit, since it may start with a build.
	result, took, err := s.searchWithin(ctx, explore.Budget{Runs: 1})
	if err != nil || result.States == 0 { // it asked for nothing, so there is no other run
		return result, err
	}
	// A slow program, or a busy machine, still gets a few dozen runs.
	result, _, err = s.searchWithin(ctx, explore.Budget{Runs: surveyRuns, Time: min(max(surveyTime, 8*took), 10*surveyTime)})
	return result, err
}

// searchWithin starts again whenever the draft has learned. It also returns the time of the last start.
func (s *survey) searchWithin(ctx context.Context, budget explore.Budget) (*explore.Result, time.Duration, error) {
	learned := func() bool { return s.options.Draft != nil && s.lessons < maxLessons && s.options.Draft.Learn() }
	load := s.language.Load
	if s.options.Draft != nil {
		load = s.options.Draft.Load
	}
	for ; ; s.lessons++ {
		w, err := load(s.project.Sources(), s.document)
		if err != nil {
			return nil, 0, err
		}
		round, cancel := context.WithCancel(ctx)
		progress := func(done, total int) {
			if learned() {
				cancel()
			} else if s.options.Progress != nil {
				s.options.Progress(done, min(total, surveyRuns))
			}
		}
		began := time.Now()
		result, err := rerun.Search(round, explore.Subject{Workflow: w, Props: s.options.Props},
			explore.Options{Tour: true, Budget: budget, Replies: invariants.Replies(s.project), Progress: progress})
		if cancel(); ctx.Err() != nil || !learned() {
			return result, time.Since(began), err
		}
	}
}

// A recording is a run of the search on its way to becoming a scenario.
type recording struct {
	*scenario.Recording
	facts []fact
	// run is its scenario's, and again the trace of a second one.
	run   scenario.Run
	again *trace.Trace
	// fault says why it does not pass.
	fault string
}

// record turns runs into scenarios that have passed with their goldens, and says why any has not.
func (s *survey) record(ctx context.Context, runs []*explore.Run) (passed []*recording, faults []string, err error) {
	const mostAttempts = 4
	all := lists.Map(runs, func(run *explore.Run) *recording {
		r := &recording{Recording: invariants.Record(run, s.document), facts: factsOf(run)}
		r.Comment, r.Golden, r.Open = summary(r.facts, run), true, !endsByItself(run)
		return r
	})
	for attempt, masked := 1, true; masked; attempt++ {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		p := s.withDraft()
		for _, r := range all {
			group.Go(func() error { return r.try(ctx, p, s.language) })
		}
		if err := group.Wait(); err != nil {
			return nil, nil, err
		}
		masked = false
		for _, r := range all {
			if r.fault != "" && r.again != nil && s.options.Draft != nil && attempt < mostAttempts {
				masked = s.options.Draft.Mask(r.run.Trace, r.again) || masked
			}
		}
	}
	for _, r := range all {
		if r.fault != "" {
			faults = append(faults, r.fault)
		}
	}
	return slices.DeleteFunc(all, func(r *recording) bool { return r.fault != "" }), faults, nil
}

// try runs a recording's scenario once for its golden, and once more against that.
func (r *recording) try(ctx context.Context, p *project.Project, language workflow.Language) error {
	const name = "draft"
	run := func(recording scenario.Recording, golden *trace.Trace) (*scenario.Result, error) {
		parsed, err := scenario.Parse(p, &source.File{Name: name + project.ScenarioSuffix, Text: string(recording.Format())})
		if err != nil {
			return nil, err
		}
		result := parsed.Run(ctx, scenario.Options{Language: language, Goldens: map[string]*trace.Trace{parsed.Name: golden}})
		if r.fault = ""; !result.Passed() {
			r.fault = result.Failures()[0].Message()
		}
		return result, context.Cause(ctx)
	}
	// Requests that are made at once now go by the finished file's order, so the turns may differ.
	r.again = nil
	first, err := run(*r.Recording, r.Trace)
	if err != nil || len(first.Runs) == 0 {
		return err
	}
	r.run = first.Runs[0]
	if f := r.run.Outcome.Failure; r.run.Misfit || f != nil && f.Cause != workflow.Raised && !r.Open {
		return nil
	}
	r.Trace = r.run.Trace
	second, err := run(*r.Recording, r.Trace)
	if err == nil && len(second.Runs) > 0 {
		if r.again = second.Runs[0].Trace; !trace.Equal(r.Trace, r.again) {
			r.fault = "two runs with the same responses differ; list what varies under mask, or fix it with an argument:\n" + trace.Diff(r.Trace, r.again)
		}
	}
	return err
}
