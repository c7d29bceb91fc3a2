//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/dev/faults"
)

// searchProgram returns the job of searching a program, which must give a rule the
// verdict want. It notes how often the program was started.
func (b *bench) searchProgram(dir, file, rule, want string, starts *int) job {
	return b.command(dir, onJSON(func(r struct {
		Starts     int
		Invariants []struct{ Status string }
	}) error {
		*starts = r.Starts
		return demand(r.Starts > 0 && len(r.Invariants) > 0 && r.Invariants[0].Status == want, "it found %+v, want %s", r, want)
	}), "explore", file, "--invariant", rule)
}

// faultRows measures what it takes to find each of [faults.All].
func (b *bench) faultRows(ctx context.Context) ([]row, error) {
	cache, err := exec.CommandContext(ctx, "go", "env", "GOCACHE").Output()
	if err != nil {
		return nil, err
	}
	jobs, starts := make([]job, len(faults.All)), make([]int, len(faults.All))
	for i, f := range faults.All {
		dir := filepath.Join(b.scratch, "faults", f.Name)
		if err := f.Write(dir); err != nil {
			return nil, err
		}
		jobs[i] = b.searchProgram(dir, faults.ProgramFile, f.Rule, "violated", &starts[i])
		jobs[i].exit, jobs[i].env = 1, []string{"GOCACHE=" + strings.TrimSpace(string(cache))}
	}
	costs, err := b.measure(ctx, b.runs, jobs...)
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("`explore`, finding a fault: median of %d programs", len(jobs))
	return []row{{work, medianCost(costs), fmt.Sprintf("%d runs; the most is %d", median(starts), slices.Max(starts))}}, nil
}

// rerunRow measures what a search adds to each run of a program of [bench.clientProject].
// It is a mean of dozens of runs, so one search is enough.
func (b *bench) rerunRow(ctx context.Context, dir, client, title string) (row, error) {
	program, err := os.ReadFile(filepath.Join(dir, client+".program.yaml"))
	if err != nil {
		return row{}, err
	}
	text := string(program) + "bound: {changes: 1, turns: 8}\n"
	// What a build leaves is put in each run's copy, and that must count.
	text = strings.Replace(text, "command: [./triage]", "build: [cp, triage, built]\ncommand: [./built]", 1)
	file := "searched-" + client + ".program.yaml"
	if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
		return row{}, err
	}
	var starts int
	j := b.searchProgram(dir, file, "count('reviewer') <= 3", "bounded", &starts)
	j.env = []string{splitVariable + "=1"}
	costs, err := b.measure(ctx, 1, j)
	if err != nil {
		return row{}, err
	}
	ours, theirs := costs[0].Own/time.Duration(starts), (costs[0].CPU-costs[0].Own)/time.Duration(starts)
	return row{"`explore`, added to a run on " + title, cost{CPU: ours}, versus("the program", theirs, ours)}, nil
}
