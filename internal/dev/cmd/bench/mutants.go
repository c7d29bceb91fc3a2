//go:build linux

package main

import (
	"context"
	"fmt"
)

// A tally counts the outcomes of mutants.
type tally struct{ Caught, Missed, Equivalent, Unviable, Timeout, Ignored int }

// tested leaves out the unviable, most of which no test was run for.
func (t tally) tested() int { return t.Caught + t.Missed + t.Equivalent + t.Timeout + t.Ignored }

func (t tally) decided() int { return t.tested() + t.Unviable }

func (t tally) check(all int) error {
	return demand(t.decided() == all && t.Caught > 0, "it decided %d mutants of %d, and caught %d", t.decided(), all, t.Caught)
}

func (b *bench) countMutants(ctx context.Context, dir string) (count int, err error) {
	_, err = b.measure(ctx, 1, b.command(dir, onJSON(func(r struct{ Mutants []struct{} }) error {
		count = len(r.Mutants)
		return demand(count > 0, "it lists no mutant")
	}), "mutate", "--list"))
	return count, err
}

// mutantRows compares mutants per CPU-second with Stryker's.
func (b *bench) mutantRows(ctx context.Context) ([]row, error) {
	all, err := b.countMutants(ctx, b.root)
	if err != nil {
		return nil, err
	}
	// Every mutant's name holds a line and a column, and no control's does.
	const mutantsAlone = `:\d+:\d+ `
	var ours tally
	costs, err := b.measure(ctx, b.runs, b.command(b.root, onJSON(func(t tally) error {
		ours = t
		return t.check(all)
	}), "mutate", "--run", mutantsAlone))
	if err != nil {
		return nil, err
	}
	rate := float64(ours.tested()) / costs[0].CPU.Seconds()
	r := row{fmt.Sprintf("`mutate`, %d mutants", ours.tested()), costs[0], figure(rate) + " per CPU-second"}
	if b.strykerRuns == 0 {
		return []row{r}, nil
	}
	if err := install(ctx, peerDir); err != nil {
		return nil, err
	}
	var theirs int
	if costs, err = b.measure(ctx, b.strykerRuns, b.stryker(&theirs)); err != nil {
		return nil, err
	}
	peerRate := float64(theirs) / costs[0].CPU.Seconds()
	r.beside += fmt.Sprintf("; Stryker: %s (%s× the CPU)", figure(peerRate), figure(rate/peerRate))
	return []row{r}, nil
}
