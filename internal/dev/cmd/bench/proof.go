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

	"github.com/rehearse/rehearse/internal/base/lists"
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
	mutants, err := b.countMutants(ctx, b.root)
	if err = errors.Join(err, install(ctx, peerDir)); err != nil {
		return nil, err
	}
	var shown proof
	prove := b.command(b.root, onJSON(func(p proof) error {
		shown = p
		return errors.Join(p.check(len(scenarios), mutants), p.checkPassed(), p.discard())
	}), "prove")

	costs, err := b.measure(ctx, b.runs, test, prove, b.vitest())
	if err != nil {
		return nil, err
	}
	tested, proved, peer := costs[0], costs[1], costs[2]
	return []row{
		{fmt.Sprintf("`test`, %d planning scenarios", len(planning)), tested, versus(fmt.Sprintf("vitest, %d tests", peerTests), peer.CPU, tested.CPU)},
		{"`prove`, this repository", proved, shown.String()},
	}, nil
}

// A proof is the part of a receipt that says how much was done.
type proof struct {
	Status, Receipt string
	Tests           []struct{ Status string }
	Controls        []struct{ Failed, Recovered bool }
	Searches        []struct{ Complete bool }
	Mutation        tally
}

func (p proof) String() string {
	return fmt.Sprintf("%d tests, %d controls, %d searches, %d mutants", len(p.Tests), len(p.Controls), len(p.Searches), p.Mutation.decided())
}

// check fails unless every test passed and every mutant was tried.
func (p proof) check(scenarios, mutants int) error {
	passed := lists.Count(p.Tests, func(t struct{ Status string }) bool { return t.Status == "passed" })
	return errors.Join(
		demand(passed == len(p.Tests) && passed >= scenarios, "%d of %d tests passed, and there are %d scenarios", passed, len(p.Tests), scenarios),
		p.Mutation.check(mutants))
}

// checkPassed fails unless the proof passed, with every kind of evidence.
func (p proof) checkPassed() error {
	errs := []error{
		demand(p.Status == "passed", "its status is %q", p.Status),
		demand(len(p.Controls) > 0 && len(p.Searches) > 0, "it ran %v", p),
	}
	for i, c := range p.Controls {
		errs = append(errs, demand(c.Failed && c.Recovered, "control %d does not hold", i+1))
	}
	for i, s := range p.Searches {
		errs = append(errs, demand(s.Complete, "search %d is incomplete", i+1))
	}
	return errors.Join(errs...)
}

// discard removes the folder that the proof left in the project.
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
