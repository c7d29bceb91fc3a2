package explore

import (
	"context"

	"github.com/rehearse/rehearse/internal/workflow"
)

// routesPerRun bounds the routes that are tried for an example or for a point of a tour.
const routesPerRun = 12

// tour returns whole paths that between them reach every point that a run was
// found to reach.
func (a *atlas) tour(ctx context.Context) []*Path {
	covered := map[workflow.Point]bool{}
	paths := a.visitAll(ctx, covered)
	if len(a.gaps) > 0 {
		for next := range a.sequels(ctx) {
			paths = append(paths, next.visitAll(ctx, covered)...)
		}
	}
	return paths
}

// visitAll returns a path for each point that is not covered yet.
func (a *atlas) visitAll(ctx context.Context, covered map[workflow.Point]bool) (paths []*Path) {
	for id, point := range a.points() {
		if covered[point] || point.Kind == workflow.NodePoint {
			continue
		}
		routes := a.wholeRoutes(func(e *edge) bool { return a.marks(e).points.has(id) }, routesPerRun)
		a.hunt(ctx, a.leads(ctx, routes, noRule), func(_ *lead, path *Path) bool {
			run := path.Replay(ctx)
			if run.cutShort || !run.reached[point] {
				return false
			}
			for point := range run.reached {
				covered[point] = true
			}
			paths = append(paths, run.Path)
			return true
		})
	}
	return paths
}

// example returns a shortest path that ends at a node, or nil.
func (a *atlas) example(ctx context.Context, end *node) (example *Path) {
	routes := a.routes(a.edges(func(e *edge) bool { return e.to == end }), routesPerRun)
	a.hunt(ctx, a.leads(ctx, toTheEnd(routes), noRule), func(l *lead, path *Path) bool {
		if run := path.Replay(ctx); l.unmet == nil && !run.cutShort && run.endsAs(end.end) {
			example = run.Path
		}
		return example != nil
	})
	return example
}
