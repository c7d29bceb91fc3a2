package explore_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func digest(r *explore.Result) (lines []string) {
	lines = append(lines, fmt.Sprint(r.Paths, r.FewestTurns, r.MostTurns, r.Gaps, r.Untaken))
	for _, o := range r.Outcomes {
		lines = append(lines, fmt.Sprint(o.Paths, o.Status, o.Summary))
	}
	for _, v := range r.Verdicts {
		line := fmt.Sprint(v.Check, v.Status)
		if v.Counterexample != nil {
			line += fmt.Sprint(len(v.Counterexample.Path.Responses))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// mostPaths keeps the search without merging quick. Past it, fewer classes are tried.
const mostPaths = 400

// disagreement searches one generated workflow with and without merging.
func disagreement(t *testing.T, seed uint64, wrap func(workflow.Workflow) workflow.Workflow) (with, without *explore.Result, diff string) {
	level, effects := sample.Repair, 3
	if seed%10 == 9 {
		level, effects = sample.All, 1
	}
	invariants := []string{"count('a') < 2 || said('a')?.ok", "!entered('Part') || !after('person', 'a') || answer.ok",
		"!done || returned('Part')?.flag !== true", "!output.includes('1 true')"}[seed%4:][:1]
	subject, text := generated(t, seed, effects)
	wrapped := subject
	wrapped.Workflow = wrap(subject.Workflow)
	with = search(t, wrapped, explore.Options{Classes: level}, invariants...)
	if with.Paths.Cmp(big.NewInt(mostPaths)) > 0 {
		level = sample.Valid
		with = search(t, wrapped, explore.Options{Classes: level}, invariants...)
	}
	without = search(t, subject, explore.Options{Classes: level, NoMerge: true}, invariants...)
	if a, b := digest(without), digest(with); !slices.Equal(a, b) {
		diff = cmp.Diff(a, b) + text
	} else if !with.Complete() || with.Broken() != nil {
		t.Fatalf("seed %d: gaps %v, broken %v\n%s", seed, with.Gaps, with.Broken(), text)
	}
	return with, without, diff
}

func TestMergingChangesNothing(t *testing.T) {
	t.Parallel()
	merged, unmerged, violated := 0, 0, 0
	for seed := range uint64(150) {
		with, without, diff := disagreement(t, seed, func(w workflow.Workflow) workflow.Workflow { return w })
		if diff != "" {
			t.Fatalf("seed %d (-unmerged +merged)\n%s", seed, diff)
		}
		merged, unmerged = merged+with.States, unmerged+without.States
		if with.Verdicts[0].Status == explore.Violated {
			violated++
		}
	}
	if merged*10 > unmerged*9 || violated < 10 {
		t.Errorf("the workflows test too little: %d states merged to %d, and %d had a violation", unmerged, merged, violated)
	}
}

// A forgetful workflow does not tell the search when it reads one variable.
type forgetful struct {
	workflow.Forkable
	workflow.Liveness
	name string
}

func (f forgetful) Start(input workflow.Input) workflow.Machine {
	if f.Liveness = input.Liveness; input.Liveness != nil {
		input.Liveness = f
	}
	return f.Forkable.Start(input)
}

func (f forgetful) Read(scope int, name string, path []string) {
	if name != f.name {
		f.Liveness.Read(scope, name, path)
	}
}

func TestTheGeneratorSoonNoticesUnsoundMerging(t *testing.T) {
	t.Parallel()
	const soon = 40
	for _, name := range []string{"v", "w", "k", "flag", "tried"} {
		seed := uint64(0)
		for ; seed < soon; seed++ {
			if _, _, diff := disagreement(t, seed, func(w workflow.Workflow) workflow.Workflow {
				return forgetful{Forkable: w.(workflow.Forkable), name: name}
			}); diff != "" {
				break
			}
		}
		if seed == soon {
			t.Errorf("merging without regard to %s goes unnoticed for %d seeds", name, soon)
		}
	}
}

// A concrete is the host and the observer of an ordinary run.
type concrete struct {
	*providers.Script
	workflow.PointsOnly
	respond func(question bool) (string, error)
	points  []workflow.Point
}

func scripted(responses []sample.Class) func(bool) (string, error) {
	return func(bool) (string, error) {
		if len(responses) == 0 {
			return "", providers.Suspend("the path is too short")
		}
		response := responses[0]
		if responses = responses[1:]; response.Kind == sample.Failure {
			return "", errors.New("failed")
		}
		return response.Text, nil
	}
}

func run(t *testing.T, subject explore.Subject, respond func(bool) (string, error)) *concrete {
	c := &concrete{Script: &providers.Script{}, respond: respond}
	seam := &providers.Recorder{Host: providers.Host{Agents: c, Person: c, Files: subject.Files.Clone()}}
	subject.Workflow.(workflow.Forkable).Start(workflow.Input{Seam: seam, Props: subject.Props, Observer: c}).Run(t.Context())
	return c
}

func (c *concrete) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	text, err := c.respond(false)
	return providers.Reply{Text: text}, err
}

func (c *concrete) Ask(context.Context, providers.Question) (providers.Answer, error) {
	text, err := c.respond(true)
	return providers.Answer{JSON: text}, err
}

func (c *concrete) Reach(point *workflow.Point) { c.points = append(c.points, *point) }
