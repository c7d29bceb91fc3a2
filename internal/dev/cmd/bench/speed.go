//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// memoryLimit is the most that a proof or a search may hold.
const memoryLimit = 200 * megabyte

// turnRows compares the twenty-turn run, in process, with the floor's and LangGraph's.
func (b *bench) turnRows(ctx context.Context) ([]row, error) {
	var paced, plain turnTimes
	var peer []time.Duration
	if _, err := b.measure(ctx, b.runs, b.twentyTurns(&paced), b.twentyTurns(&plain, "GOGC=100"), b.langGraph(&peer)); err != nil {
		return nil, err
	}
	langGraph := median(peer)
	rows := paced.rows("Twenty-turn run, in process", langGraph)
	return append(rows, plain.rows("The same with `GOGC=100`, as under `go test`", langGraph)...), nil
}

// turnTimes holds what a run cost each side, each time that it was measured.
type turnTimes struct{ engine, floor []time.Duration }

func (b *bench) twentyTurns(times *turnTimes, env ...string) job {
	return job{
		dir: filepath.Join(b.root, "internal", "dev", "bench"), env: env,
		args: []string{b.inProcess, "-test.run=FloorDoesTheSameJob", "-test.bench=TwentyTurns", "-test.benchtime=100x"},
		check: func(out []byte) error {
			return errors.Join(addMetric(&times.engine, out, "engine-cpu-ns/run"), addMetric(&times.floor, out, "floor-cpu-ns/run"))
		},
	}
}

func (t turnTimes) rows(work string, langGraph time.Duration) []row {
	engine, floor := median(t.engine), median(t.floor)
	return []row{
		row{work: work, ours: duration(engine), other: "by hand in Go: " + duration(floor)}.atMost(ratio(engine, floor), 2),
		row{work: work, ours: duration(engine), other: "LangGraph: " + duration(langGraph)}.atLeast(ratio(langGraph, engine), 50, "less"),
	}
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

// projectRows compares this repository's scenarios, and its whole proof, with the peer's tests.
func (b *bench) projectRows(ctx context.Context) ([]row, error) {
	scenarios, err := filepath.Glob("testdata/scripts/*.txtar")
	if err != nil {
		return nil, err
	}
	var planning []string
	for _, file := range scenarios {
		if name := strings.TrimSuffix(filepath.Base(file), ".txtar"); !strings.HasPrefix(name, "ship-") {
			planning = append(planning, regexp.QuoteMeta(name))
		}
	}
	test := b.tests(b.root, len(planning), "--run", "^("+strings.Join(planning, "|")+")$")
	mutants, err := b.countMutants(ctx)
	if err != nil {
		return nil, err
	}
	var shown proof
	prove := b.command(b.root, onJSON(func(p proof) error {
		shown = p
		return errors.Join(p.check(len(scenarios), mutants), p.discard())
	}), "prove")

	costs, err := b.measure(ctx, b.runs, test, prove, b.vitest())
	if err != nil {
		return nil, err
	}
	tested, proved, peer := costs[0], costs[1], costs[2]
	vitest := fmt.Sprintf("vitest, %d tests: %s", peerTests, duration(peer.CPU))
	return []row{
		row{work: fmt.Sprintf("The %d planning scenarios, whole command", len(planning)), ours: duration(tested.CPU), other: vitest}.
			atLeast(ratio(peer.CPU, tested.CPU), 20, "less"),
		row{work: "`prove` of this repository: " + shown.String(), ours: duration(proved.CPU), other: vitest}.atMost(ratio(proved.CPU, peer.CPU), 3),
		row{work: "Peak memory of that `prove`", ours: size(proved.Peak), target: "under " + size(memoryLimit)}.withResult(proved.Peak < memoryLimit),
		coresRow("that `prove`", proved),
	}, nil
}

// coresRow shows that work is spread over the cores. It means little on a busy machine.
func coresRow(work string, c cost) row {
	return row{work: "Cores used by " + work, ours: duration(c.CPU), other: "wall time: " + duration(c.Wall)}.
		atLeast(ratio(c.CPU, c.Wall), 1.5, "more")
}

// A proof is the part of a receipt that says how much was done.
type proof struct {
	Status, Receipt string
	Tests           []struct{}
	Controls        []struct{ Failed, Recovered bool }
	Searches        []struct{ Complete bool }
	Mutation        tally
}

func (p proof) String() string {
	return fmt.Sprintf("%d tests, %d controls, %d searches, %d mutants", len(p.Tests), len(p.Controls), len(p.Searches), p.Mutation.decided())
}

func (p proof) check(scenarios, mutants int) error {
	errs := []error{
		demand(p.Status == "passed", "its status is %q", p.Status),
		demand(len(p.Tests) >= scenarios && len(p.Controls) > 0 && len(p.Searches) > 0 && p.Mutation.decided() == mutants,
			"it ran %v, and there are %d scenarios and %d mutants", p, scenarios, mutants),
	}
	for i, c := range p.Controls {
		errs = append(errs, demand(c.Failed && c.Recovered, "control %d does not hold", i+1))
	}
	for i, s := range p.Searches {
		errs = append(errs, demand(s.Complete, "search %d is incomplete", i+1))
	}
	return errors.Join(errs...)
}

// discard removes the folder that the proof left in the repository.
func (p proof) discard() error {
	dir := filepath.Dir(p.Receipt)
	if filepath.Base(filepath.Dir(dir)) != "workflow-tests" {
		return fmt.Errorf("its receipt is in an unexpected place: %q", p.Receipt)
	}
	return os.RemoveAll(dir)
}

// A tally counts the outcomes of mutants.
type tally struct{ Caught, Missed, Equivalent, Unviable, Timeout, Ignored int }

// tested leaves out the unviable, most of which no test was run for.
func (t tally) tested() int  { return t.Caught + t.Missed + t.Equivalent + t.Timeout + t.Ignored }
func (t tally) decided() int { return t.tested() + t.Unviable }

func (b *bench) countMutants(ctx context.Context) (count int, err error) {
	_, err = b.measure(ctx, 1, b.command(b.root, onJSON(func(r struct{ Mutants []struct{} }) error {
		count = len(r.Mutants)
		return demand(count > 0, "it lists no mutant")
	}), "mutate", "--list"))
	return count, err
}

// mutantRows compares mutants per CPU-second with Stryker's.
func (b *bench) mutantRows(ctx context.Context) ([]row, error) {
	all, err := b.countMutants(ctx)
	if err != nil {
		return nil, err
	}
	// Every mutant's name holds a line and a column, and no control's does.
	const mutantsAlone = `:\d+:\d+ `
	var ours tally
	costs, err := b.measure(ctx, b.runs, b.command(b.root, onJSON(func(t tally) error {
		ours = t
		return demand(t.decided() == all, "it decided %d mutants of %d", t.decided(), all)
	}), "mutate", "--run", mutantsAlone))
	if err != nil {
		return nil, err
	}
	const target = 300
	rate, text := perSecond(ours.tested(), costs[0])
	r := row{work: "Mutants per CPU-second, whole command", ours: text}
	if searched := ours.Missed + ours.Equivalent; searched > 0 {
		r.work += fmt.Sprintf(", with %d searches for a difference", searched)
	}
	if b.strykerRuns == 0 {
		r.other, r.target, r.result = "Stryker: "+notMeasured, fmt.Sprintf("%d× more", target), notMeasured
		return []row{r}, nil
	}
	var theirs int
	if costs, err = b.measure(ctx, b.strykerRuns, b.stryker(&theirs)); err != nil {
		return nil, err
	}
	peerRate, text := perSecond(theirs, costs[0])
	r.other = "Stryker: " + text
	return []row{r.atLeast(rate/peerRate, target, "more")}, nil
}

func perSecond(mutants int, c cost) (rate float64, text string) {
	rate = float64(mutants) / c.CPU.Seconds()
	return rate, fmt.Sprintf("%s (%d in %s)", figure(rate), mutants, duration(c.CPU))
}
