//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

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
