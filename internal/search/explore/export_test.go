package explore

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/search/sample"
)

// EveryPath lists the paths through the merged graph.
func EveryPath(ctx context.Context, subject Subject, level sample.Level) (paths []*Path) {
	s := newSearch(Options{Classes: level}, sample.Alike, subject)
	if s.run(ctx) != nil {
		return nil
	}
	var walk func(n *node, links []link)
	walk = func(n *node, links []link) {
		if n.end != nil {
			paths = append(paths, s.pathOf(links))
		}
		for i, e := range n.edges {
			walk(e.to, append(slices.Clip(links), link{node: n, edge: i}))
		}
	}
	walk(s.root.to, nil)
	return paths
}
