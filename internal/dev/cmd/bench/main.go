//go:build linux

// Command bench measures rehearse beside a hand-written floor, LangGraph and
// aimock, and prints the table of docs/performance.md. Run it by "make bench".
//
// It fails if any measured command fails or does less than its whole job.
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
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A bench is one run of the benchmark.
type bench struct {
	root        string // of the repository
	scratch     string
	runs        int
	strykerRuns int
	corpus      string // upstream's public documents, or ""

	rehearse string // the program that is measured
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
	flag.TextVar(only, "only", only, "measure the sections whose names match this `regexp`")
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
	sections, err := b.sections(only)
	if err != nil {
		return err
	}
	if b.rehearse, err = b.compile(ctx, "rehearse", "./cmd/rehearse", "build"); err != nil {
		return err
	}
	rows, err := measureSections(ctx, sections)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n%s\n", table(rows), b.conditions(ctx))
	return err
}

// sections returns those whose names match.
func (b *bench) sections(only *regexp.Regexp) ([]section, error) {
	all := slices.Concat([]section{
		{"turns", b.turnRows}, {"project", b.projectRows}, {"mutants", b.mutantRows}, {"search", b.searchRows}, {"programs", b.programRows},
		{"faults", b.faultRows},
	}, b.scalingSections())
	names := strings.Join(lists.Map(all, func(s section) string { return s.name }), ", ")
	chosen := slices.DeleteFunc(all, func(s section) bool { return !only.MatchString(s.name) })
	return chosen, demand(len(chosen) > 0, "no section matches %q; they are %s", only, names)
}

func measureSections(ctx context.Context, sections []section) ([]row, error) {
	var rows []row
	for _, s := range sections {
		fmt.Fprintln(os.Stderr, "measuring", s.name)
		more, err := s.measure(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

// compile makes a program of a package with the settings of a release, and returns its path.
func (b *bench) compile(ctx context.Context, name, pkg string, verb ...string) (string, error) {
	program := filepath.Join(b.scratch, name)
	cmd := exec.CommandContext(ctx, "go", append(verb, "-trimpath", "-o", program, pkg)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return program, prepare(cmd)
}

// install fetches the npm packages of some folders. Each section asks for its own,
// so that those which compare with no peer need only Go.
func install(ctx context.Context, dirs ...string) error {
	return prepare(exec.CommandContext(ctx, "make", lists.Map(dirs, func(dir string) string { return dir + "/node_modules" })...))
}

// prepare runs a command whose output matters only if it fails.
func prepare(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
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
	return fmt.Sprintf("%s. %d cores of %s, load %s. %s, Node %s. Runs: %d; of Stryker: %d.",
		time.Now().UTC().Format(time.DateOnly), runtime.NumCPU(), find(`model name\s*:(.*)`, cpus), find(`^(\S+)`, load),
		strings.Replace(runtime.Version(), "go", "Go ", 1), find(`v(.*)`, node), b.runs, b.strykerRuns)
}
