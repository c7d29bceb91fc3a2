//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// A search is a run of "rehearse explore", and what it must find.
type search struct {
	work, dir string
	args      []string
	mostTurns int // where it is known
}

// searchRows measures the searches of the planning documents.
func (b *bench) searchRows(ctx context.Context) ([]row, error) {
	const rounds = 50
	long, err := b.planningProject(rounds, nil)
	if err != nil {
		return nil, err
	}
	searches := append(planningSearches("", b.root), search{
		work: fmt.Sprintf("Planning.md, %d rounds", rounds), dir: long.dir, args: []string{"Planning.md"}, mostTurns: mostTurnsARound * rounds,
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

// mostTurnsARound counts a round's four turns, and two corrections of each of two replies.
const mostTurnsARound = 8

func planningSearches(whose, dir string, flags ...string) []search {
	return []search{
		{work: whose + "Planning.md", dir: dir, args: append([]string{"Planning.md"}, flags...), mostTurns: mostTurnsARound * usualRounds},
		{work: whose + "start.md", dir: dir, args: append([]string{"start.md"}, flags...)},
	}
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
		return demand(e.Complete && (s.mostTurns == 0 || e.MostTurns == s.mostTurns), "it found %+v", e)
	}), append([]string{"explore"}, s.args...)...))
	if err != nil {
		return row{}, err
	}
	paths := found.Paths
	if len(paths) > 9 {
		paths = fmt.Sprintf("over 10^%d", len(paths)-1)
	}
	return row{"`explore`, " + s.work, costs[0], paths + " paths"}, nil
}
