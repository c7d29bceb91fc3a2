package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/ui/diagram"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A document is one under test, with coverage and mutants on its lines.
type document struct {
	Name, ID string
	Lines    []sourceLine
	marks
}

// A drawing is a document's diagram.
type drawing struct {
	Name    string
	Called  bool // by another document
	Diagram template.HTML
}

type sourceLine struct {
	Number  int
	Text    string
	Points  []verdict.Point
	Mutants []*mutants.Mutant
	// InMissed is set on the further lines of a missed mutant's edit.
	InMissed bool
	marks
}

// marks count what is known of a line or a document.
type marks struct{ Reached, Unreached, Caught, Missed, Unscored int }

// Gaps reports whether the tests leave something there unchecked.
func (m marks) Gaps() bool { return m.Unreached+m.Missed > 0 }

func (m *marks) point(p verdict.Point) {
	if p.Tests > 0 {
		m.Reached++
	} else {
		m.Unreached++
	}
}

func (m *marks) mutant(outcome mutants.Outcome) {
	switch outcome {
	case mutants.Caught:
		m.Caught++
	case mutants.Missed:
		m.Missed++
	default:
		m.Unscored++
	}
}

func (v *page) addDocuments() {
	if v.Copy == nil {
		return
	}
	loaded, _ := cover.Load(v.Copy, v.Language) // the proof has reported one that does not load
	byName := map[string]*document{}
	v.Documents = make([]document, len(loaded))
	for i, w := range loaded {
		d := &v.Documents[i]
		d.Name, d.ID, byName[w.Name] = w.Name, v.anchor("document", w.Name), d
		if file, err := source.Read(v.Copy.Tree, w.Name); err == nil {
			for text := range strings.Lines(file.Text) {
				d.Lines = append(d.Lines, sourceLine{Number: len(d.Lines) + 1, Text: clip(strings.TrimSuffix(text, "\n"))})
			}
		}
	}
	v.addDrawings(loaded, v.mark(byName))
	// A project's folder may hold prose, with nothing to mark.
	v.Documents = slices.DeleteFunc(v.Documents, func(d document) bool { return d.marks == marks{} })
}

// mark puts points and mutants on their lines. It returns the places of the
// prompts and questions that no test reaches.
func (v *page) mark(documents map[string]*document) map[source.Pos]bool {
	unreached := map[source.Pos]bool{}
	for _, p := range v.Coverage {
		if l := documents[p.File].line(p.Line); l != nil {
			l.Points = append(l.Points, p)
			l.point(p)
			documents[p.File].point(p)
		}
		if p.Tests == 0 && (p.Kind == workflow.PromptPoint || p.Kind == workflow.QuestionPoint) {
			unreached[source.Pos{File: p.File, Line: p.Line, Column: p.Column}] = true
		}
	}
	if v.Mutation != nil {
		for _, m := range v.Mutation.Mutants {
			if l := documents[m.File].line(m.Line); l != nil {
				l.Mutants = append(l.Mutants, m)
				l.mutant(m.Outcome)
				documents[m.File].mutant(m.Outcome)
				documents[m.File].markExtent(m)
			}
		}
	}
	return unreached
}

func (d *document) markExtent(m *mutants.Mutant) {
	last := min(m.EndLine, len(d.Lines))
	if last == m.EndLine && m.EndColumn <= 1 { // the edit ends just before that line
		last--
	}
	for n := m.Line + 1; n <= last && m.Outcome == mutants.Missed; n++ {
		d.line(n).InMissed = true
	}
}

func (d *document) line(number int) *sourceLine {
	if d == nil || number < 1 || number > len(d.Lines) {
		return nil
	}
	return &d.Lines[number-1]
}

// addDrawings draws the documents that do something, roots first.
func (v *page) addDrawings(documents []cover.Document, unreached map[source.Pos]bool) {
	called := map[string]bool{}
	for _, d := range documents {
		for _, name := range d.Documents() {
			called[name] = called[name] || name != d.Name
		}
	}
	var components []drawing
	for _, d := range documents {
		outlined, ok := d.Workflow.(workflow.Outlined)
		if !ok {
			continue
		}
		outline, faded := outlined.Outline(), map[string]bool{}
		if !slices.ContainsFunc(outline.Nodes, func(n workflow.Node) bool { return n.Kind != workflow.EndNode }) {
			continue
		}
		for _, n := range outline.Nodes {
			faded[n.ID] = unreached[n.Pos]
		}
		picture := drawing{d.Name, called[d.Name], template.HTML(diagram.SVG(outline, faded))}
		if picture.Called {
			components = append(components, picture)
		} else {
			v.Drawings = append(v.Drawings, picture)
		}
	}
	v.Drawings = append(v.Drawings, components...)
}

// lineAnchor returns the id of a marked line, or else of its document, or "".
func (v *page) lineAnchor(file string, number int) string {
	for i := range v.Documents {
		if d := &v.Documents[i]; d.Name == file {
			if l := d.line(number); l != nil && l.marks != (marks{}) {
				return fmt.Sprintf("%s-%d", d.ID, number)
			}
			return d.ID
		}
	}
	return ""
}

// catcher names the check that says most of what a mutant breaks, or returns "".
func catcher(m *mutants.Mutant) string {
	if len(m.CaughtBy) == 0 {
		return ""
	}
	return m.CaughtBy[max(0, slices.IndexFunc(m.CaughtBy, m.Decisive))].String()
}
