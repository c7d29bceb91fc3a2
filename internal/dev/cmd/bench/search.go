//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"
)

// A search is a run of "rehearse explore", and what it must find.
type search struct {
	work, dir string
	args      []string
	paths     string // where their number is known
	mostTurns int    // likewise
	limit     time.Duration
}

// searchRows measures the searches of the planning documents.
func (b *bench) searchRows(ctx context.Context) ([]row, error) {
	const rounds = 50
	long, err := b.planningProject(rounds, nil)
	if err != nil {
		return nil, err
	}
	searches := append(planningSearches("", b.root), search{
		work: fmt.Sprintf("Planning.md with `max` at %d", rounds), dir: long, args: []string{"Planning.md"},
		mostTurns: 8 * rounds, // a round's four turns, and two corrections of each of two replies
		limit:     10 * time.Second,
	})
	if b.corpus != "" {
		searches = append(searches, planningSearches("upstream's ",
			filepath.Join(b.corpus, "workflows", "adversarial-implementation"), "--component-dir", "../../standins")...)
	}
	var rows []row
	for _, s := range searches {
		r, err := b.searchRow(ctx, s)
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

func planningSearches(whose, dir string, flags ...string) []search {
	searches := []search{
		{work: "Planning.md, `--classes valid`", args: []string{"Planning.md", "--classes", "valid"}, paths: "156"},
		{work: "Planning.md, `--classes repair`", args: []string{"Planning.md", "--classes", "repair"}, paths: "6669061"},
		{work: "Planning.md", args: []string{"Planning.md"}, mostTurns: 40},
		{work: "start.md", args: []string{"start.md"}},
	}
	for i := range searches {
		s := &searches[i]
		s.work, s.dir, s.args, s.limit = whose+s.work, dir, append(s.args, flags...), time.Second
	}
	return searches
}

// An exploration is what a search found.
type exploration struct {
	Complete  bool
	Paths     string
	MostTurns int
}

func (b *bench) searchRow(ctx context.Context, s search) (row, error) {
	var found exploration
	costs, err := b.measure(ctx, b.runs, b.command(s.dir, onJSON(func(e exploration) error {
		found = e
		return demand(e.Complete && (s.paths == "" || e.Paths == s.paths) && (s.mostTurns == 0 || e.MostTurns == s.mostTurns), "it found %+v", e)
	}), append([]string{"explore"}, s.args...)...))
	if err != nil {
		return row{}, err
	}
	paths, c := found.Paths, costs[0]
	if len(paths) > 9 {
		paths = fmt.Sprintf("over 10^%d", len(paths)-1)
	}
	return row{
		work:   fmt.Sprintf("Search of %s: %s paths", s.work, paths),
		ours:   duration(c.CPU) + ", " + size(c.Peak),
		target: fmt.Sprintf("under %g s and %s", s.limit.Seconds(), size(memoryLimit)),
	}.withResult(c.CPU < s.limit && c.Peak < memoryLimit), nil
}
