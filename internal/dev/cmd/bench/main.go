//go:build linux

// Command bench measures rehearse beside a hand-written floor, LangGraph and
// aimock, and prints the table of docs/performance.md. Run it by "make bench".
//
// It fails if any measured command fails or does less than its whole job. A
// missed target is a row of the table, and no failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// A bench is one run of the benchmark.
type bench struct {
	root        string // of the repository
	scratch     string
	runs        int
	strykerRuns int
	corpus      string // upstream's public documents, or ""

	// The programs that are measured.
	rehearse, inProcess string
}

// A section is some rows that are measured together.
type section struct {
	name    string
	measure func(context.Context) ([]row, error)
}

func main() {
	var err error
	if len(os.Args) > 1 && os.Args[1] == meterArg {
		err = meter(os.Args[2], os.Args[3:])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "take the median of this many runs of each command")
	flag.IntVar(&b.strykerRuns, "stryker-runs", 1, "the same for Stryker, which is slow; 0 leaves it unmeasured")
	flag.StringVar(&b.corpus, "xmd", "", "also search upstream's public documents, which are in this `folder`")
	only := regexp.MustCompile("")
	flag.TextVar(only, "only", only, "measure the sections that match this `regexp`: turns, project, mutants, search, scaling, programs")
	if flag.Parse(); b.runs < 1 || b.strykerRuns < 0 || flag.NArg() > 0 {
		return errors.New("-runs must be 1 or more and -stryker-runs 0 or more, and there are no arguments")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	if b.root, err = os.Getwd(); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "rehearse-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.build(ctx); err != nil {
		return err
	}
	rows, err := b.measureSections(ctx, only)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n%s\n", table(rows), b.conditions(ctx))
	return err
}

// build compiles what is measured, with the settings of a release.
func (b *bench) build(ctx context.Context) error {
	b.rehearse, b.inProcess = filepath.Join(b.scratch, "rehearse"), filepath.Join(b.scratch, "bench.test")
	for _, args := range [][]string{
		{"build", "-trimpath", "-o", b.rehearse, "./cmd/rehearse"},
		{"test", "-trimpath", "-c", "-o", b.inProcess, "./internal/dev/bench"},
	} {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	return nil
}

func (b *bench) measureSections(ctx context.Context, only *regexp.Regexp) ([]row, error) {
	var rows []row
	for _, s := range []section{
		{"turns", b.turnRows}, {"project", b.projectRows}, {"mutants", b.mutantRows}, {"search", b.searchRows}, {"scaling", b.scalingRows},
		{"programs", b.programRows},
	} {
		if !only.MatchString(s.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", s.name)
		more, err := s.measure(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		rows = append(rows, more...)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("no section matches %q", only)
	}
	return rows, nil
}

// conditions says where the figures come from. What cannot be found out is "unknown".
func (b *bench) conditions(ctx context.Context) string {
	find := func(pattern string, text []byte) string {
		if found := regexp.MustCompile(pattern).FindSubmatch(text); found != nil {
			return strings.TrimSpace(string(found[1]))
		}
		return "unknown"
	}
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	load, _ := os.ReadFile("/proc/loadavg")
	node, _ := exec.CommandContext(ctx, "node", "--version").Output()
	return fmt.Sprintf("%s. %d cores of %s, load average %s at the end. %s, Node %s. Runs of each command: %d; of Stryker: %d.",
		time.Now().UTC().Format(time.DateOnly), runtime.NumCPU(), find(`model name\s*:(.*)`, cpus), find(`^(\S+)`, load),
		strings.Replace(runtime.Version(), "go", "Go ", 1), find(`v(.*)`, node), b.runs, b.strykerRuns)
}
