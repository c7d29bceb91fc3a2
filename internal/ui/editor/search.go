package editor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// The search follows typing, so it gives up far sooner than rehearse explore.
const (
	searchTransitions = 100_000
	searchTime        = 3 * time.Second
	maxSetbacks       = 30
)

// found is what a graph makes possible.
type found struct {
	Complete bool     `json:"complete"`
	Summary  string   `json:"summary"`
	Gaps     []string `json:"gaps,omitempty"`
	// Ends are the ways to finish, and Setbacks the ways to fail or be left waiting, the nearest first.
	Ends        []outcomeView `json:"ends,omitempty"`
	Setbacks    []outcomeView `json:"setbacks,omitempty"`
	AllSetbacks int           `json:"allSetbacks"`
	// Unreachable and Untaken are claimed only by a complete search.
	Unreachable []string      `json:"unreachable,omitempty"`
	Untaken     []string      `json:"untaken,omitempty"`
	Invariants  []verdictView `json:"invariants,omitempty"`
}

// maxExamples bounds the outcomes for which a run is worked out.
const maxExamples = 200

type outcomeView struct {
	Status trace.Status `json:"status"`
	Words  string       `json:"words"`
	Trail  *trail       `json:"trail"`
}

type verdictView struct {
	Name   string         `json:"name"`
	Holds  string         `json:"holds"`
	Status explore.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	Trail  *trail         `json:"trail,omitempty"` // the shortest run that breaks it
}

// search ends as soon as the page drops the request, which it does at the next edit.
func (s *Server) search(r *http.Request, w work) (*found, error) {
	file, err := w.file(s.config.Document)
	if err != nil {
		return nil, err
	}
	searcher, jobs, err := s.searches(file)
	if err != nil {
		return nil, err
	}
	g, f := s.parse(file), &found{}
	routes := indexRoutes(g)
	for i, job := range jobs {
		finding, err := searcher.Search(r.Context(), job)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			f.summarize(g, finding.Result)
			f.addOutcomes(r.Context(), g, routes, finding.Outcomes)
			f.addMissed(g, finding.Result)
		}
		f.addVerdicts(routes, finding.Verdicts)
	}
	for i, verdict := range f.Invariants {
		f.Invariants[i].Reason = s.forPage(verdict.Reason)
	}
	return f, nil
}

// searches returns the search of the graph as it is, followed by any that the
// project's invariants need besides.
func (s *Server) searches(file *source.File) (*invariants.Searcher, []*invariants.Job, error) {
	p, err := project.Open(s.config.Root)
	if err != nil {
		return nil, nil, err
	}
	jobs, err := invariants.WithClaims(p, &invariants.Job{Document: file.Name, Dir: p.Root})
	return &invariants.Searcher{
		// A language remembers all that it parses, so each draft gets its own.
		Project: p, Language: lang.New(), Sources: workflow.Sources{FS: p.Tree.With(file.Name, file.Text), Grants: p.Grants},
		Options: explore.Options{Budget: s.budget, Examples: maxExamples},
	}, jobs, err
}

func (f *found) summarize(g *flow.Graph, result *explore.Result) {
	f.Complete = result.Complete()
	f.Summary = fmt.Sprintf("Agent turns in a run: %d to %d.", result.FewestTurns, result.MostTurns)
	if !f.Complete {
		f.Summary = "Not every path could be tried here, so ends and broken invariants may be missing below. rehearse explore searches for longer."
	}
	for _, gap := range result.Gaps {
		if text := placeOf(g, gap.Pos) + ": " + gap.Reason; !slices.Contains(f.Gaps, text) {
			f.Gaps = append(f.Gaps, text)
		}
	}
}

// placeOf names the step that is written at a position, since the page shows no lines.
func placeOf(g *flow.Graph, pos source.Pos) string {
	for _, step := range slices.Backward(g.Steps) {
		if step.Pos.File == pos.File && step.Pos.Line <= pos.Line {
			return step.Name
		}
	}
	return "Workflow"
}

// addOutcomes lists outcomes that read alike once, with the shortest of their paths.
func (f *found) addOutcomes(ctx context.Context, g *flow.Graph, routes routeIndex, outcomes []explore.Outcome) {
	for _, o := range outcomes {
		if o.Example == nil {
			continue // no run was found that ends so
		}
		run := o.Example.Replay(ctx)
		view := outcomeView{Status: o.Status, Trail: routes.trail(run.Entries)}
		if o.Status == trace.Done || run.Outcome.HasResult {
			view.Words = ending(g, run.Outcome.Result)
			f.Ends = append(f.Ends, view)
		} else {
			view.Words = setback(view.Trail, o.Status, cmp.Or(run.Outcome.Failure, o.Failure))
			f.Setbacks = append(f.Setbacks, view)
		}
	}
	f.Ends, f.Setbacks = shortestOfEach(f.Ends), shortestOfEach(f.Setbacks)
	f.AllSetbacks = len(f.Setbacks)
	f.Setbacks = f.Setbacks[:min(f.AllSetbacks, maxSetbacks)]
}

// setback says where a run fails or waits. To a reader, no answer and a refused one are the same wait.
func setback(path *trail, status trace.Status, failure *workflow.Failure) string {
	if len(path.Steps) == 0 {
		return failure.Message
	}
	at := "At " + path.Steps[len(path.Steps)-1]
	if status == trace.Suspended {
		return at + ", until a person decides"
	}
	return at + ": " + failure.Message
}

func shortestOfEach(outcomes []outcomeView) []outcomeView {
	slices.SortStableFunc(outcomes, func(a, b outcomeView) int { return len(a.Trail.Steps) - len(b.Trail.Steps) })
	seen := map[string]bool{}
	return slices.DeleteFunc(outcomes, func(o outcomeView) bool {
		again := seen[o.Words]
		seen[o.Words] = true
		return again
	})
}

// ending words a graph's result.
func ending(g *flow.Graph, result value.Value) string {
	end, outcome := value.At(result, "end"), value.At(result, "outcome")
	verb := "Ends"
	if step := g.Step(value.String(end)); step != nil && step.Kind != flow.End {
		return fmt.Sprintf("Stops at %v, with no decision left to offer", end)
	} else if step != nil && step.Fails {
		verb = "Fails"
	}
	if end == outcome {
		return fmt.Sprintf("%s at %v", verb, end)
	}
	return fmt.Sprintf("%s at %v, with the outcome %v", verb, end, outcome)
}

func (f *found) addMissed(g *flow.Graph, result *explore.Result) {
	if !f.Complete {
		return
	}
	missed := map[source.Pos]bool{}
	for _, point := range slices.Concat(result.Unreached, result.Untaken) {
		missed[point.Pos] = true
	}
	for _, step := range g.Steps {
		if missed[step.Pos] {
			f.Unreachable = append(f.Unreachable, step.Name)
			continue
		}
		for _, r := range step.Routes() {
			if missed[r.Pos] {
				f.Untaken = append(f.Untaken, step.Name+": "+r.Label)
			} else if r.Repeat && missed[r.AtLimit.Pos] {
				f.Untaken = append(f.Untaken, step.Name+": "+r.Label+", at the limit")
			}
		}
	}
}

// addVerdicts names the rule of authority only where it is broken.
func (f *found) addVerdicts(routes routeIndex, verdicts []explore.Verdict) {
	for _, v := range verdicts {
		view := verdictView{Name: v.Name, Status: v.Status, Reason: v.Reason}
		if v.Counterexample != nil {
			view.Trail = routes.trail(v.Counterexample.Entries)
		}
		if v.Check != nil {
			view.Holds = v.Check.String()
		} else if view.Trail == nil || slices.ContainsFunc(f.Invariants, func(other verdictView) bool { return other.Name == v.Name }) {
			continue
		}
		f.Invariants = append(f.Invariants, view)
	}
}
