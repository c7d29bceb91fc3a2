package repair

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/trace"
)

// A job is the repair of one scenario. It writes nothing.
type job struct {
	suite    *suite.Suite
	unit     *suite.Unit
	settings suite.Options
	scenario *scenario.Scenario
	saved    string // the bytes of its file

	past         *past
	known        *knowledge
	comparedWith []value.Value

	Outcome
	// repaired holds the file's new bytes, if any, and goldens what the scenario then wants in each.
	repaired string
	goldens  []*scenario.Comparison
}

func (j *job) options() scenario.Options {
	return scenario.Options{
		Language: j.suite.Language, Sources: j.suite.Project.SourcesIn(j.unit.Search),
		MaxSteps: j.settings.MaxSteps, TempDir: j.settings.TempDir, CheckNames: true,
	}
}

func (j *job) run(ctx context.Context, s *scenario.Scenario, responder scenario.Responder) *scenario.Result {
	options := j.options()
	options.Responder = responder
	return s.Run(ctx, options)
}

// failure is a reason for which the scenario is left as it is.
func (j *job) failure(line int, message string) scenario.Check {
	pos := source.Pos{File: j.scenario.File, Line: line, Column: 1}
	return suite.Failure(scenario.CheckScript, pos, scenario.Failed, message)
}

func (j *job) refuse(reason string) { j.Reasons = append(j.Reasons, j.failure(1, reason)) }

func (j *job) isInvariant(c *scenario.Check) bool {
	return j.scenario.Draft(j.saved).Lines[c.Pos.Line-1].Word == "invariant"
}

// rewritable reports whether a repair may bring a check up to date. A known fault
// is the author's word, like an expectation.
func (j *job) rewritable(c scenario.Check) bool {
	return (c.Name == scenario.CheckTurns || c.Name == scenario.CheckGolden) && j.scenario.Known[c.Name] == ""
}

// obstacles lists the failures that no repair may touch. If a run went wrong,
// what the checks after it found says nothing more.
func (j *job) obstacles(result *scenario.Result) []scenario.Check {
	for _, name := range []string{scenario.CheckScript, scenario.CheckRun} {
		if causes := lists.Filter(result.Failures(), func(c scenario.Check) bool { return c.Name == name }); len(causes) > 0 {
			return causes
		}
	}
	return lists.Filter(result.Failures(), func(c scenario.Check) bool { return !j.rewritable(c) })
}

// do works out the repair, or the reasons against one.
func (j *job) do(ctx context.Context, before *scenario.Result) {
	var err error
	if j.past, err = j.readPast(ctx); err != nil {
		if !before.Passed() {
			j.refuse(err.Error())
		}
		return
	}
	if len(j.past.runs) == 0 || len(j.past.runs) != len(before.Runs) || j.scenario.Known[scenario.CheckScript] != "" {
		j.Reasons = before.Failures() // a document does not load, or the script is meant not to fit
		return
	}
	j.known = newKnowledge()
	best := j.search(ctx)
	if before.Passed() && len(best.actions()) == 0 {
		return // an open run that gets as far as it can
	}
	if j.Reasons = best.objections; len(j.Reasons) == 0 {
		j.Reasons = j.obstacles(best.result)
	}
	if len(j.Reasons) == 0 && best.result.Skipped != "" {
		j.refuse("it skips some of its checks")
	}
	if len(j.Reasons) > 0 || ctx.Err() != nil {
		return
	}
	j.Actions = slices.Concat(best.actions(), best.endings(), best.shifted())
	j.write(ctx, best)
}

// write puts an attempt into the scenario's text. What counts is how that text
// then runs, like any other scenario.
func (j *job) write(ctx context.Context, best *attempt) {
	draft := best.rewrite()
	result := j.runDraft(ctx, draft)
	if result == nil {
		return
	}
	for i, run := range j.past.runs {
		if !run.Open && !trace.Equal(best.result.Runs[i].Trace, result.Runs[i].Trace) {
			j.refuse("the responses that it needs could not be written into it:\n" + trace.Diff(best.result.Runs[i].Trace, result.Runs[i].Trace))
			return
		}
	}
	if j.rewriteChecks(best, draft, result) {
		if result = j.runDraft(ctx, draft); result == nil {
			return
		}
	}
	for _, c := range result.Checks {
		switch {
		case c.Golden != nil && j.rewritable(c):
			j.goldens = append(j.goldens, c.Golden)
		case c.Status.Bad():
			j.refuse("once it is repaired, " + c.Name + " fails: " + c.Message())
		}
	}
	j.repaired = draft.Saved()
}

// runDraft returns nil if the draft does not run as far as the scenario did.
func (j *job) runDraft(ctx context.Context, draft *scenario.Draft) *scenario.Result {
	file, err := source.Decode(j.scenario.File, draft.Saved())
	var s *scenario.Scenario
	if err == nil {
		s, err = scenario.Parse(j.suite.Project, file)
	}
	if err != nil {
		j.refuse("once it is repaired, it does not load: " + err.Error())
		return nil
	}
	result := j.run(ctx, s, nil)
	if len(result.Runs) != len(j.past.runs) {
		j.refuse("once it is repaired, it does not get to all its runs")
		return nil
	}
	return result
}

// rewriteChecks rewrites the turns, and the goldens in the archive, that failed
// when the draft ran. It reports whether there were any.
func (j *job) rewriteChecks(best *attempt, draft *scenario.Draft, result *scenario.Result) (changed bool) {
	lines, runs := slices.Clone(draft.Lines), 0
	for _, c := range result.Checks {
		if c.Name == scenario.CheckRun {
			runs++
		}
		if !c.Status.Bad() || !j.rewritable(c) || c.Golden != nil || runs == 0 {
			continue
		}
		l, now := lines[c.Pos.Line-1], result.Runs[runs-1].Trace
		if c.Name == scenario.CheckTurns {
			best.rewriteTurns(draft, l, now.Turns())
			j.Actions, changed = append(j.Actions, "rewrote turns"), true
		} else if _, own := draft.File(l.File()); own {
			draft.SetFile(l.File(), string(now.Append(nil)))
			j.Actions, changed = append(j.Actions, rewroteGolden), true
		}
	}
	return changed
}

const rewroteGolden = "rewrote the golden"
