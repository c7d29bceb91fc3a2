//go:build linux

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	aimockDir  = "bench/peer-aimock"
	clientsDir = "internal/dev/clients/testdata"
)

// triageOutput is what each program prints once it has had all its replies.
const triageOutput = "Two late orders; urgent: true\nBoth have shipped.\nrefused\ncut\nfailed 403\n"

// programRows compares a scenario with its program alone, and with the same under
// aimock, for a program that is slow to start and for one that is quick. It
// also searches each.
func (b *bench) programRows(ctx context.Context) (rows []row, err error) {
	if err := install(ctx, aimockDir, clientsDir); err != nil {
		return nil, err
	}
	dir, err := b.clientProject(ctx)
	if err != nil {
		return nil, err
	}
	aimock := []string{"node", filepath.Join(b.root, aimockDir, "scenario.js")}
	for _, p := range []struct {
		title, client string
		command       []string
	}{
		{"LangGraph", "langgraph-js", []string{"node", "langgraph.mjs"}},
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
		rerun, err := b.rerunRow(ctx, dir, p.client, p.title)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{"`test`, program on " + p.title, costs[0], versus("alone", alone, ours) + "; " + versus("aimock", peer, ours)}, rerun)
	}
	return rows, nil
}

// clientProject copies the programs of internal/dev/clients. The one in Go is built
// here and linked, so that its build counts on neither side.
func (b *bench) clientProject(ctx context.Context) (string, error) {
	dir := filepath.Join(b.scratch, "clients")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(b.root, clientsDir))); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-C", filepath.Join(dir, "go"), "-trimpath", "-gcflags=github.com/...=-N -l -dwarf=false", "-ldflags=-s", "-o", "../triage", "./anthropic")
	if err := prepare(cmd); err != nil {
		return "", err
	}
	file := filepath.Join(dir, "anthropic-go.program.yaml")
	program, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	program = regexp.MustCompile(`(?m)^(build|sources): .*\n`).ReplaceAll(program, nil)
	return dir, os.WriteFile(file, append(program, "links: [triage]\n"...), 0o666)
}
