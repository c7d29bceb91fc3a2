package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// New returns the front end for step graphs.
func New() *Language { return &Language{recent: map[content]*Graph{}} }

// cacheSize bounds, in bytes of source, each of the cache's two generations.
const cacheSize = 4 << 20

// A Language remembers graphs in two generations, so that one in use stays the
// same while controls and drafts, each read once, pass through.
type Language struct {
	mu          sync.Mutex
	recent, old map[content]*Graph
	size        int // of recent
}

// A content is what a graph is parsed from. prompts is empty for the first reading
// of a text, which tells what its prompt files are.
type content struct{ name, text, prompts string }

func (l *Language) read(sources workflow.Sources, name string) (*Graph, error) {
	file, err := source.Read(sources.FS, name)
	if err != nil {
		return nil, err
	}
	parsed := func(prompts string) *Graph {
		key := content{file.Name, file.Text, prompts}
		if g := l.keep(key, nil); g != nil {
			return g
		}
		return l.keep(key, Parse(sources.FS, file))
	}
	g := parsed("")
	if prompts := g.promptsIn(sources.FS); prompts != g.promptsRead {
		g = parsed(prompts)
	}
	return g, nil
}

// keep returns the graph that is known for key, or else remembers and returns parsed.
func (l *Language) keep(key content, parsed *Graph) *Graph {
	l.mu.Lock()
	defer l.mu.Unlock()
	if g := l.recent[key]; g != nil {
		return g
	}
	if parsed = cmp.Or(l.old[key], parsed); parsed != nil {
		if l.size > cacheSize {
			l.old, l.recent, l.size = l.recent, map[content]*Graph{}, 0
		}
		l.recent[key] = parsed
		l.size += len(key.text) + len(parsed.promptsRead)
	}
	return parsed
}

func (l *Language) load(sources workflow.Sources, name string) (*Graph, error) {
	g, err := l.read(sources, name)
	if err != nil {
		return nil, err
	}
	return g, g.Err()
}

// Load implements [workflow.FrontEnd].
func (l *Language) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	g, err := l.read(sources, name)
	if err != nil {
		return nil, err
	}
	return g.prepare(sources)
}

// prepare returns the graph as a workflow, unless it has errors.
func (g *Graph) prepare(sources workflow.Sources) (workflow.Workflow, error) {
	err := g.Err()
	if err != nil {
		return nil, err
	}
	for _, s := range g.Steps {
		if s.Report != nil {
			sources.Contracts.Note(s.Pos, s.Report)
		}
	}
	w := &loaded{Graph: g, grants: sources.Grants}
	w.granted = lists.Filter(g.Steps, func(s *Step) bool { return s.Kind == Agent && w.access(s) != providers.NoAccess })
	if loose := sources.Loosened; loose != nil && loose.Pos.File == g.File.Name {
		i := slices.IndexFunc(g.Steps, func(s *Step) bool { return s.Pos == loose.Pos && s.Report != nil })
		if i < 0 {
			return nil, source.Errorf(loose.Pos, "there is no report here to loosen")
		}
		w.loosened = g.Steps[i]
		if w.looseReport, err = w.loosened.Report.Without(loose.Pointer); err != nil {
			return nil, source.Errorf(loose.Pos, "%v", err)
		}
	}
	return w, nil
}

// Lint implements [workflow.Linter].
func (l *Language) Lint(sources workflow.Sources, name string) []workflow.Problem {
	g, err := l.read(sources, name)
	if err != nil {
		return []workflow.Problem{workflow.Unreadable(name, ruleSyntax, err)}
	}
	return slices.Clone(g.Problems)
}

// Mutations implements [workflow.Mutator].
func (l *Language) Mutations(sources workflow.Sources, name string) ([]workflow.Mutation, error) {
	g, err := l.load(sources, name)
	if err != nil {
		return nil, err
	}
	mutations := g.mutations()
	for i, m := range mutations {
		if m.Edits != nil {
			mutations[i].Reload = l.reloader(g, m.Edits)
		}
	}
	return mutations, nil
}

// A loaded graph has no errors.
type loaded struct {
	*Graph
	loosened    *Step // whose reply need only meet looseReport
	looseReport *schema.Schema
	grants      workflow.Grants // of the project file
	granted     []*Step         // those whose agents get the workspace

	answerSchemas sync.Map // compiled, by their text
}

var _ workflow.Forkable = (*loaded)(nil)

func (w *loaded) Needs() workflow.Needs { return workflow.Needs{} }

func (w *loaded) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	return workflow.Finish(ctx, w.Start(input))
}

func (w *loaded) Props() *schema.Schema { return w.props }

func (w *loaded) Documents() []string { return []string{w.File.Name} }

func (w *loaded) Points() []workflow.Point {
	points := []workflow.Point{*w.Graph.Start.point}
	for _, s := range w.Steps {
		if points = append(points, *s.point); s.correctionPoint != nil {
			points = append(points, *s.correctionPoint)
		}
		for _, r := range s.Routes() {
			if points = append(points, *r.point); r.Repeat {
				points = append(points, *r.limitPoint)
			}
		}
	}
	return points
}

// markPoints gives a step and its routes the points that a run reports.
func (s *Step) markPoints() {
	s.point = &workflow.Point{Pos: s.Pos, Kind: workflow.NodePoint, Label: fmt.Sprintf("the %s step %s", s.Kind, s.Name)}
	switch s.Kind {
	case Agent:
		s.point.Kind = workflow.PromptPoint
	case Gate:
		s.point.Kind = workflow.QuestionPoint
	}
	if s.Corrections > 0 {
		s.correctionPoint = &workflow.Point{Pos: s.get("corrections").Pos, Kind: workflow.BranchPoint, Label: "the correction of " + s.Name}
	}
	for _, r := range s.Routes() {
		r.markPoints()
	}
}

func (r *Route) markPoints() {
	r.point = &workflow.Point{Pos: r.Pos, Kind: workflow.BranchPoint, Label: "the route " + r.Path}
	if r.Repeat {
		r.limitPoint = &workflow.Point{Pos: r.AtLimit.Pos, Kind: workflow.LoopExitPoint, Label: "the limit of " + r.Path}
	}
}
