//go:build linux

package main

import (
	"context"
	"fmt"
	"time"
)

// growth is how many times more work the larger project of a pair is.
const growth = 10

// A dimension is one way in which a project grows.
type dimension struct {
	work  string // a format that takes the larger size
	unit  string
	small int
	// write makes a project of a size, and returns its folder and its number of tests.
	write    func(size int) (dir string, tests int, err error)
	parallel bool
}

// scalingRows runs "rehearse test" on pairs of projects, one ten times the other.
func (b *bench) scalingRows(ctx context.Context) ([]row, error) {
	var rows []row
	for _, d := range []dimension{
		{work: "A document of %d sections", unit: "section", small: 1000, write: b.longDocument},
		{work: "A run of %d turns", unit: "turn", small: 1000, write: b.longRun},
		{work: "Twenty replies of %d kB", unit: "kB", small: 25, write: b.longReplies},
		{work: "%d scenarios", unit: "scenario", small: 100, write: b.manyScenarios, parallel: true},
	} {
		sizes := []int{d.small, growth * d.small}
		costs, err := b.measureSizes(ctx, d, sizes)
		if err != nil {
			return nil, err
		}
		rows = append(rows, d.rows(sizes, costs)...)
	}
	return rows, nil
}

func (b *bench) measureSizes(ctx context.Context, d dimension, sizes []int) ([]cost, error) {
	var jobs []job
	for _, size := range sizes {
		dir, tests, err := d.write(size)
		if err != nil {
			return nil, err
		}
		if _, err := b.measure(ctx, 1, b.tests(dir, tests, "--update")); err != nil {
			return nil, err
		}
		jobs = append(jobs, b.tests(dir, tests))
	}
	return b.measure(ctx, b.runs, jobs...)
}

func (d dimension) rows(sizes []int, costs []cost) []row {
	const small, large = 0, 1
	cpu := func(i int) string {
		return fmt.Sprintf("%s (%s a %s)", duration(costs[i].CPU), duration(costs[i].CPU/time.Duration(sizes[i])), d.unit)
	}
	peak := func(i int) string {
		return fmt.Sprintf("%s (%s a %s)", size(costs[i].Peak), size(costs[i].Peak/int64(sizes[i])), d.unit)
	}
	work := fmt.Sprintf(d.work, sizes[large])
	rows := []row{
		row{work: work + ": time", ours: cpu(large), other: "a tenth: " + cpu(small)}.atMost(ratio(costs[large].CPU, costs[small].CPU), growth),
		row{work: work + ": memory", ours: peak(large), other: "a tenth: " + peak(small)}.atMost(ratio(costs[large].Peak, costs[small].Peak), growth),
	}
	if d.parallel {
		rows = append(rows, coresRow(work, costs[large]))
	}
	return rows
}
