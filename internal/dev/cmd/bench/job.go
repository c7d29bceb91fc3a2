//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A job is a command to measure.
type job struct {
	dir  string
	env  []string // beside the common environment
	args []string
	// unmetered, if set, is a command that runs the rest. Its own cost does not count.
	unmetered []string
	exit      int // the status with which it must end
	// before, if set, prepares each run.
	before func() error
	// check fails unless the command's output shows that it did the whole job.
	check func(stdout []byte) error
}

// measure runs the jobs in turn, so that a change in the machine's load falls on
// all alike, and returns the median cost of each.
func (b *bench) measure(ctx context.Context, runs int, jobs ...job) ([]cost, error) {
	samples := make([][]cost, len(jobs))
	for range runs {
		for i, j := range jobs {
			c, err := b.once(ctx, j)
			if err != nil {
				return nil, fmt.Errorf("%.200s: %w", strings.Join(j.args, " "), err)
			}
			samples[i] = append(samples[i], c)
		}
	}
	return lists.Map(samples, medianCost), nil
}

func medianCost(samples []cost) cost {
	return cost{
		CPU:  median(lists.Map(samples, func(c cost) time.Duration { return c.CPU })),
		Peak: median(lists.Map(samples, func(c cost) int64 { return c.Peak })),
		Own:  median(lists.Map(samples, func(c cost) time.Duration { return c.Own })),
	}
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func (b *bench) once(ctx context.Context, j job) (c cost, err error) {
	self, err := os.Executable()
	if err == nil && j.before != nil {
		err = j.before()
	}
	if err != nil {
		return c, err
	}
	file := filepath.Join(b.scratch, "cost.json")
	var stdout, stderr bytes.Buffer
	args := slices.Concat(j.unmetered, []string{self, meterArg, file}, j.args)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir, append(b.environ(), j.env...), &stdout, &stderr
	var seen reading
	if err = cmd.Run(); err == nil {
		err = readJSON(file, &seen)
	}
	if err = cmp.Or(err, demand(seen.Exit == j.exit, "exit status %d, want %d", seen.Exit, j.exit)); err != nil {
		return c, fmt.Errorf("it failed: %w\n%.2000s\n%.2000s", err, &stdout, &stderr)
	}
	if err := j.check(stdout.Bytes()); err != nil {
		return c, fmt.Errorf("it did not do the whole job: %w", err)
	}
	return seen.Cost, nil
}

// environ is the same for both sides. It holds none of the user's keys or
// settings, and turns off all that could report to a vendor.
func (b *bench) environ() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.scratch, "TMPDIR=" + b.scratch, "CI=true", "NO_COLOR=1", "DO_NOT_TRACK=1",
		"LANGSMITH_TRACING=false", "LANGSMITH_TRACING_V2=false", "LANGCHAIN_TRACING_V2=false", "OTEL_SDK_DISABLED=true",
	}
}

func readJSON(file string, v any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// onJSON makes a job's check of a function of its decoded output.
func onJSON[T any](check func(T) error) func([]byte) error {
	return func(stdout []byte) error {
		var decoded T
		if err := json.Unmarshal(stdout, &decoded); err != nil {
			return err
		}
		return check(decoded)
	}
}

// demand returns an error unless ok.
func demand(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// command returns the job of running rehearse with --json.
func (b *bench) command(dir string, check func([]byte) error, args ...string) job {
	return job{dir: dir, args: slices.Concat([]string{b.rehearse}, args, []string{"--json"}), check: check}
}

// tests returns the job of "rehearse test", in which so many tests must pass.
func (b *bench) tests(dir string, want int, args ...string) job {
	return b.command(dir, onJSON(func(r struct{ Passed int }) error {
		return demand(r.Passed == want && want > 0, "%d tests passed, want %d", r.Passed, want)
	}), append([]string{"test"}, args...)...)
}
