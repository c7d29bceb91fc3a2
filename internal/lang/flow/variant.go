package flow

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A variant is the front end of one mutant, whose graph the cache never sees.
type variant struct {
	*Language
	graph *Graph
}

func (v variant) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	if name == v.graph.File.Name {
		return v.graph.prepare(sources)
	}
	return v.Language.Load(sources, name)
}

// reloader returns the [workflow.Mutation.Reload] of some edits to a graph.
func (l *Language) reloader(g *Graph, edits []workflow.Edit) func(fs.FS, *source.File) workflow.FrontEnd {
	return func(files fs.FS, file *source.File) workflow.FrontEnd {
		var edited *Graph
		start, end := edits[0].Start, edits[len(edits)-1].End
		if s := lists.Find(g.Steps, func(s *Step) bool { return s.node.Start <= start && end <= s.node.End }); s != nil {
			edited = g.withStepFrom(files, file, s)
		}
		if edited == nil {
			edited = Parse(files, file)
		}
		return variant{l, edited}
	}
}

// withStepFrom returns the graph of a file that differs from g's only inside one
// step. It parses that step alone and shares the others, whose routes and fields
// still point at the old one: see [Graph.current]. The graph is only fit to be run.
//
// It returns nil if the edit bears on another step, or if there is an error to report.
func (g *Graph) withStepFrom(files fs.FS, file *source.File, old *Step) *Graph {
	node := reparse(file, old.node, len(file.Text)-len(g.File.Text))
	if node == nil {
		return nil
	}
	s := &Step{Place: Place{Pos: old.Pos, Path: old.Path, node: node}, Name: old.Name, index: old.index, renewal: old.renewal, restarts: old.restarts}
	p := &parser{files: files, afterFailure: map[*Step]bitset{}, Graph: new(*g)}
	p.Steps, p.Problems = slices.Clone(g.Steps), nil
	p.Steps[s.index] = s
	if p.step(s, kinds()); p.Err() != nil || !g.looksAlike(old, s) {
		return nil
	}
	for _, r := range s.Routes() {
		p.resolveRoute(r)
	}
	if p.resolveReads(s); p.Err() != nil {
		return nil
	}
	s.markPoints()
	if slices.EqualFunc(old.Routes(), s.Routes(), leadAlike) {
		p.lintReads(s)
	} else {
		p.order = newOrder(p.Graph)
		p.lintRoutes()
	}
	if p.Err() != nil {
		return nil
	}
	return p.Graph
}

// current returns the step that stands in the graph where s did when it was parsed.
func (g *Graph) current(s *Step) *Step {
	if s == nil {
		return nil
	}
	return g.Steps[s.index]
}

// reparse reads a map again that has grown by some bytes, or returns nil if it
// cannot be read apart from the rest of its file.
func reparse(file *source.File, old *yamltree.Node, grown int) *yamltree.Node {
	start, end := old.Start, old.End+grown
	if !old.Flow {
		// Indentation counts, and so do the line breaks after a block of text.
		start = len(strings.TrimRight(file.Text[:start], " "))
		rest := file.Text[end:]
		end += strings.LastIndexByte(rest[:len(rest)-len(strings.TrimLeft(rest, " \t\n"))], '\n') + 1
	}
	if old.Anchors || !old.Flow && !strings.HasSuffix(file.Text[:start], "\n") {
		return nil
	}
	node, _ := yamltree.ParsePart(file, start, end) // as with an alias, the whole may yet parse
	return node
}

// looksAlike reports whether two versions of a step are the same to the other steps:
// they offer the same fields, and restart or renew nothing that the others count.
func (g *Graph) looksAlike(old, s *Step) bool {
	sameField := func(a, b *Field) bool { return a.Name == b.Name }
	sameSession := old.Agent == s.Agent && old.Session == s.Session && old.FreshSession == s.FreshSession
	return old.Kind == s.Kind && slices.EqualFunc(old.Fields, s.Fields, sameField) &&
		(old.Report == nil) == (s.Report == nil) && (s.Report == nil || old.Report.JSON() == s.Report.JSON()) &&
		(sameSession || g.renewals == 0 && !s.FreshSession) &&
		!slices.ContainsFunc(slices.Concat(old.Routes(), s.Routes()), func(r *Route) bool { return r.Per.Name != "" })
}

func leadAlike(a, b *Route) bool {
	return a.Label == b.Label && a.Repeat == b.Repeat && a.To.Step == b.To.Step && a.AtLimit.Step == b.AtLimit.Step
}
