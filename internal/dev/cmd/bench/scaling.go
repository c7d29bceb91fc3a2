//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A dimension is one command, and one way in which its input grows.
type dimension struct {
	name  string
	work  string // a format that takes the size
	size  int
	write func(size int) (project, error)
	// job returns the command to measure, once it has prepared the project for it.
	job func(context.Context, project) (job, error)
}

func (b *bench) dimensions() []dimension {
	return []dimension{
		{"mutate-steps", "`mutate`, graph of %d steps", 200, b.longGraph, b.mutateJob},
		{"prove-steps", "`prove`, graph of %d steps", 200, b.longGraph, b.proveJob},
		{"init-prompts", "`init`, %d prompts", 200, b.promptChain, b.initJob},
		{"mutate-fields", "`mutate`, %d reply fields", 80, b.wideReply, b.mutateJob},
		{"explore-steps", "`explore`, graph of %d steps", 2000, b.longGraph, b.exploreJob},
		{"explore-prompts", "`explore`, %d prompts", 2000, b.promptChain, b.exploreJob},
		{"prove-scenarios", "`prove`, %d scenarios", 1000, b.manyScenarios, b.proveJob},
		{"test-sections", "`test`, %d sections", 10_000, b.longDocument, b.testJob},
		{"test-turns", "`test`, %d turns", 10_000, b.longRun, b.testJob},
		{"test-replies", "`test`, twenty %d kB replies", 250, b.longReplies, b.testJob},
	}
}

// scalingSections has a section of one row for each dimension.
func (b *bench) scalingSections() []section {
	return lists.Map(b.dimensions(), func(d dimension) section {
		return section{"scaling/" + d.name, func(ctx context.Context) ([]row, error) { return b.scalingRow(ctx, d) }}
	})
}

// scalingRow measures a command beside the same on a tenth of its input.
func (b *bench) scalingRow(ctx context.Context, d dimension) ([]row, error) {
	var jobs []job
	for _, size := range []int{d.size, d.size / 10} {
		p, err := d.write(size)
		if err != nil {
			return nil, err
		}
		j, err := d.job(ctx, p)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	costs, err := b.measure(ctx, b.runs, jobs...)
	if err != nil {
		return nil, err
	}
	return []row{{fmt.Sprintf(d.work, d.size), costs[0], "tenth: " + costs[1].String()}}, nil
}

func (b *bench) writeGoldens(ctx context.Context, p project) error {
	_, err := b.measure(ctx, 1, b.tests(p.dir, p.scenarios, "--update"))
	return err
}

func (b *bench) testJob(ctx context.Context, p project) (job, error) {
	return b.tests(p.dir, p.scenarios), b.writeGoldens(ctx, p)
}

// The scenarios of a generated project all take one path, so mutate and prove
// miss some mutants, and exit with this.
const exitMissed = 1

func (b *bench) mutateJob(ctx context.Context, p project) (job, error) {
	all, err := b.countMutants(ctx, p.dir)
	j := b.command(p.dir, onJSON(func(t tally) error { return t.check(all) }), "mutate")
	j.exit = exitMissed
	return j, errors.Join(err, b.writeGoldens(ctx, p))
}

func (b *bench) proveJob(ctx context.Context, p project) (job, error) {
	all, err := b.countMutants(ctx, p.dir)
	j := b.command(p.dir, onJSON(func(shown proof) error {
		return errors.Join(shown.check(p.scenarios, all), shown.discard())
	}), "prove")
	j.exit = exitMissed
	return j, errors.Join(err, b.writeGoldens(ctx, p))
}

// initJob starts each run from a project without tests.
func (b *bench) initJob(_ context.Context, p project) (job, error) {
	j := b.command(p.dir, onJSON(func(r struct {
		Complete                   bool
		Scenarios, Mutants, Missed int
	}) error {
		return demand(r.Complete && r.Scenarios > 0 && r.Mutants > 0 && r.Missed == 0, "it reports %+v", r)
	}), "init", p.document)
	j.before = func() error { return os.RemoveAll(filepath.Join(p.dir, "testdata")) }
	return j, nil
}

func (b *bench) exploreJob(_ context.Context, p project) (job, error) {
	return b.command(p.dir, onJSON(func(e exploration) error {
		return demand(e.Complete && e.MostTurns == p.mostTurns, "it found %+v", e)
	}), "explore", p.document), nil
}
