// Package cover records which points of a project's workflows its tests reach.
package cover

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Trail is the points that one test's runs have passed. It is a
// [workflow.Observer], and its zero value is ready for use.
type Trail struct {
	workflow.PointsOnly

	at map[source.Pos][]*workflow.Point
}

// Reach implements [workflow.Observer].
func (t *Trail) Reach(point *workflow.Point) {
	if t.at == nil {
		t.at = map[source.Pos][]*workflow.Point{}
	}
	if known := t.at[point.Pos]; !slices.Contains(known, point) {
		t.at[point.Pos] = append(known, point)
	}
}

// Passes reports whether the trail has a point.
func (t *Trail) Passes(point workflow.Point) bool {
	return slices.ContainsFunc(t.at[point.Pos], func(p *workflow.Point) bool { return *p == point })
}

// Meets reports whether the trail gets to a mutation.
func (t *Trail) Meets(m *workflow.Mutation) bool {
	return slices.ContainsFunc(t.at[m.Reach], func(p *workflow.Point) bool { return m.ReachedBy(*p) })
}

// Enters reports whether the trail has any point of a document.
func (t *Trail) Enters(document string) bool {
	for pos := range t.at {
		if pos.File == document {
			return true
		}
	}
	return false
}

// A Recorder keeps a trail for each unit. Its zero value is ready for use, and it
// is safe for concurrent use.
type Recorder struct{ trails sync.Map }

// Observe is for [suite.Options].
func (r *Recorder) Observe(u *suite.Unit) workflow.Observer { return r.Trail(u) }

// Trail returns a unit's trail.
func (r *Recorder) Trail(u *suite.Unit) *Trail {
	trail, _ := r.trails.LoadOrStore(u, new(Trail))
	return trail.(*Trail)
}

// A Point is a branch, a loop exit, a prompt or a question, and the tests that
// reach it.
type Point struct {
	File   string             `json:"file"`
	Line   int                `json:"line"`
	Column int                `json:"column"`
	Kind   workflow.PointKind `json:"kind"`
	Label  string             `json:"label"`
	Tests  []string           `json:"tests"`
}

// Points returns the coverage of the documents under test, in order of position.
func (r *Recorder) Points(s *suite.Suite) ([]Point, error) {
	documents, err := Load(s.Project, s.Language)
	if err != nil {
		return nil, err
	}
	points := []Point{}
	for _, d := range documents {
		own := slices.DeleteFunc(workflow.Points(d.Workflow), func(p workflow.Point) bool { return p.Pos.File != d.Name || p.Kind == workflow.NodePoint })
		slices.SortStableFunc(own, func(a, b workflow.Point) int { return a.Pos.Compare(b.Pos) })
		for _, p := range own {
			point := Point{File: d.Name, Line: p.Pos.Line, Column: p.Pos.Column, Kind: p.Kind, Label: p.Label, Tests: []string{}}
			for _, u := range s.Units {
				if r.Trail(u).Passes(p) {
					point.Tests = append(point.Tests, u.Name)
				}
			}
			points = append(points, point)
		}
	}
	return points, nil
}

// A Document is one under test, loaded as a root.
type Document struct {
	Name string
	workflow.Workflow
}

// Load returns the documents under test. One that does not load is an error.
func Load(p *project.Project, language workflow.Language) ([]Document, error) {
	names, err := p.Documents(language)
	if err != nil {
		return nil, err
	}
	var documents []Document
	for _, name := range names {
		w, err := language.Load(p.Sources(), name)
		if err != nil {
			return nil, fmt.Errorf("%w\nRepair the document, or list it under exclude in %s.", err, project.FileName)
		}
		documents = append(documents, Document{name, w})
	}
	return documents, nil
}
