package cli

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A coverage is what "test --cover" adds to the results.
type coverage struct {
	Reached   int           `json:"reached"`
	Total     int           `json:"total"`
	Unreached []cover.Point `json:"unreached"`

	points []cover.Point
}

// measureCoverage adds up what the groups' tests reach, project by project.
func measureCoverage(groups []*testrun.Group, recorder *cover.Recorder) (*coverage, error) {
	c := &coverage{Unreached: []cover.Point{}}
	done := map[string]bool{}
	for _, g := range groups {
		all := *g.Suite
		if done[all.Project.Root] {
			continue
		}
		done[all.Project.Root], all.Units = true, nil
		for _, other := range groups {
			if other.Suite.Project.Root == all.Project.Root {
				all.Units = append(all.Units, other.Suite.Units...)
			}
		}
		points, err := recorder.Points(&all)
		if err != nil {
			return nil, err
		}
		c.points = append(c.points, points...)
	}
	c.Unreached = append(c.Unreached, lists.Filter(c.points, func(p cover.Point) bool { return len(p.Tests) == 0 })...)
	c.Total, c.Reached = len(c.points), len(c.points)-len(c.Unreached)
	return c, nil
}

func (a *app) printCoverage(c *coverage) {
	fmt.Fprintln(a.stdout)
	for _, point := range c.Unreached {
		a.stdout.paint(yellow, source.Printable(fmt.Sprintf("%s:%d:%d: no test reaches %s\n", point.File, point.Line, point.Column, point.Label)))
	}
	reached, total := map[workflow.PointKind]int{}, map[workflow.PointKind]int{}
	for _, point := range c.points {
		total[point.Kind]++
		reached[point.Kind] += min(1, len(point.Tests))
	}
	var parts []string
	for _, kind := range []struct {
		workflow.PointKind
		name string
	}{{workflow.BranchPoint, "branches"}, {workflow.LoopExitPoint, "loop exits"}, {workflow.PromptPoint, "prompts"}, {workflow.QuestionPoint, "questions"}} {
		parts = append(parts, fmt.Sprintf("%s %d/%d", kind.name, reached[kind.PointKind], total[kind.PointKind]))
	}
	fmt.Fprintf(a.stdout, "reached: %s\n", strings.Join(parts, ", "))
}
