//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// turnRows compares the twenty-turn run, in process, with the floor's and LangGraph's.
func (b *bench) turnRows(ctx context.Context) ([]row, error) {
	program, err := b.compile(ctx, "bench.test", "./internal/dev/bench", "test", "-c")
	if err = errors.Join(err, install(ctx, peerDir)); err != nil {
		return nil, err
	}
	var paced, plain turnTimes
	var peer []time.Duration
	if _, err := b.measure(ctx, b.runs, b.twentyTurns(program, &paced), b.twentyTurns(program, &plain, "GOGC=100"), b.langGraph(&peer)); err != nil {
		return nil, err
	}
	twenty := paced.row("Twenty turns, in process")
	twenty.beside += "; " + versus("LangGraph", median(peer), twenty.cost.CPU)
	return []row{twenty, plain.row("The same, `GOGC=100`")}, nil
}

// turnTimes holds what a run cost each side, each time that it was measured.
type turnTimes struct{ engine, floor []time.Duration }

func (b *bench) twentyTurns(program string, times *turnTimes, env ...string) job {
	return job{
		dir: filepath.Join(b.root, "internal", "dev", "bench"), env: env,
		args: []string{program, "-test.run=FloorDoesTheSameJob", "-test.bench=TwentyTurns", "-test.benchtime=100x"},
		check: func(out []byte) error {
			return errors.Join(addMetric(&times.engine, out, "engine-cpu-ns/run"), addMetric(&times.floor, out, "floor-cpu-ns/run"))
		},
	}
}

func (t turnTimes) row(work string) row {
	engine := median(t.engine)
	return row{work, cost{CPU: engine}, versus("plain Go", median(t.floor), engine)}
}

// addMetric appends a metric from the output of a Go benchmark.
func addMetric(times *[]time.Duration, out []byte, unit string) error {
	found := regexp.MustCompile(`(\S+) ` + regexp.QuoteMeta(unit)).FindSubmatch(out)
	if found == nil {
		return fmt.Errorf("no %s in %q", unit, out)
	}
	nanoseconds, err := strconv.ParseFloat(string(found[1]), 64)
	*times = append(*times, time.Duration(nanoseconds))
	return err
}
