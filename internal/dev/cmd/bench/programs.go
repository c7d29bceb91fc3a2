//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// What a scenario may add to the CPU time of its program: the larger of the two.
const (
	maxAddedPercent = 10
	maxAddedTime    = 30 * time.Millisecond
)

// triageOutput is what each program prints once it has had all its replies.
const triageOutput = "Two late orders; urgent: true\nBoth have shipped.\nrefused\ncut\nfailed 403\n"

// programRows compares a scenario with its program alone, and with the same under
// aimock, for a program that is slow to start and for one that is quick.
func (b *bench) programRows(ctx context.Context) (rows []row, err error) {
	dir, err := b.clientProject(ctx)
	if err != nil {
		return nil, err
	}
	aimock := []string{"node", filepath.Join(b.root, "bench", "peer-aimock", "scenario.js")}
	for _, p := range []struct {
		title, client string
		command       []string
	}{
		{"LangGraph JS", "langgraph-js", []string{"node", "langgraph.mjs"}},
		{"Anthropic's Go SDK", "anthropic-go", []string{"./triage"}},
	} {
		printed := func(out []byte) error { return demand(string(out) == triageOutput, "it printed %q", out) }
		costs, err := b.measure(ctx, b.runs, b.tests(dir, 1, "--run", p.client),
			job{dir: dir, unmetered: aimock, args: p.command, check: printed},
			job{dir: dir, args: slices.Concat(aimock, p.command), check: printed})
		if err != nil {
			return nil, err
		}
		ours, alone, peer := costs[0].CPU, costs[1].CPU, costs[2].CPU
		rows = append(rows, row{
			work: "A scenario of seven turns on " + p.title + ", whole command", ours: duration(ours),
			other: fmt.Sprintf("the program alone: %s; under aimock: %s", duration(alone), duration(peer)),
			ratio: figure(ratio(ours, alone)) + "×", target: fmt.Sprintf("at most %d%% or %d ms more", maxAddedPercent, maxAddedTime.Milliseconds()),
		}.withResult(ours-alone <= max(alone*maxAddedPercent/100, maxAddedTime)))
	}
	return rows, nil
}

// clientProject copies the programs of internal/dev/clients. The one in Go is built
// here and linked, so that its build counts on neither side.
func (b *bench) clientProject(ctx context.Context) (string, error) {
	dir := filepath.Join(b.scratch, "clients")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(b.root, "internal", "dev", "clients", "testdata"))); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-C", filepath.Join(dir, "go"), "-trimpath", "-gcflags=github.com/...=-N -l -dwarf=false", "-ldflags=-s", "-o", "../triage", "./anthropic")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	file := filepath.Join(dir, "anthropic-go.program.yaml")
	program, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	program = regexp.MustCompile(`(?m)^(build|sources): .*\n`).ReplaceAll(program, nil)
	return dir, os.WriteFile(file, append(program, "links: [triage]\n"...), 0o666)
}
