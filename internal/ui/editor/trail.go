package editor

import (
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/trace"
)

// A trail is the part of the diagram that a run passes through.
type trail struct {
	Steps []string `json:"steps,omitempty"` // in order, with repeats
	Edges []string `json:"edges,omitempty"`
}

// routeIndex finds a graph's routes by the names that traces give them.
type routeIndex map[string]*flow.Route

func indexRoutes(g *flow.Graph) routeIndex {
	index := routeIndex{}
	if g.Start != nil {
		index[g.Start.Path] = g.Start
	}
	for _, step := range g.Steps {
		for _, r := range step.Routes() {
			index[r.Path] = r
		}
	}
	return index
}

func (index routeIndex) trail(entries []trace.Entry) *trail {
	t := &trail{}
	for _, e := range entries {
		if e.Kind != trace.Route || e.Option("to") == "" {
			continue
		}
		edge := e.Subject
		if r := index[edge]; r != nil && e.Option("outcome") == flow.Limit {
			edge = r.AtLimit.Path
		}
		t.Steps, t.Edges = append(t.Steps, e.Option("to")), append(t.Edges, edge)
	}
	return t
}
