//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

const (
	peerDir   = "bench/peer-langgraph"
	peerTests = 8
)

func (b *bench) peerPath(name string) string {
	return filepath.Join(b.root, peerDir, name)
}

// langGraph returns the job of the peer's twenty-turn run, which adds the CPU
// time of one run to times.
func (b *bench) langGraph(times *[]time.Duration) job {
	return job{dir: b.peerPath("."), args: []string{"node", "bench.js"}, check: onJSON(func(r struct{ Nanoseconds float64 }) error {
		*times = append(*times, time.Duration(r.Nanoseconds))
		return demand(r.Nanoseconds > 0, "it reported no time")
	})}
}

// vitest returns the job of the peer's tests. As rehearse keeps nothing between
// runs, Vite's cache is deleted before each.
func (b *bench) vitest() job {
	return job{
		dir:    b.peerPath("."),
		args:   []string{b.peerPath("node_modules/.bin/vitest"), "run", "--reporter=json", "--outputFile=" + b.peerPath("reports/vitest.json")},
		before: b.clearPeer,
		check: func([]byte) error {
			var r struct{ NumPassedTests int }
			if err := readJSON(b.peerPath("reports/vitest.json"), &r); err != nil {
				return err
			}
			return demand(r.NumPassedTests == peerTests, "%d tests passed, want %d", r.NumPassedTests, peerTests)
		},
	}
}

// stryker returns the job of the peer's mutation run, which sets mutants to their number.
func (b *bench) stryker(mutants *int) job {
	return job{
		dir:    b.peerPath("."),
		args:   []string{b.peerPath("node_modules/.bin/stryker"), "run"},
		before: b.clearPeer,
		check: func([]byte) error {
			var r struct {
				Files map[string]struct{ Mutants []struct{ Status string } }
			}
			if err := readJSON(b.peerPath("reports/mutation/mutation.json"), &r); err != nil {
				return err
			}
			all, count := r.Files["workflow.js"].Mutants, map[string]int{}
			for _, m := range all {
				count[m.Status]++
			}
			*mutants = count["Killed"] + count["Survived"] + count["Timeout"]
			return demand(*mutants == len(all) && count["Killed"] > 0, "not every mutant was tested: %v", count)
		},
	}
}

func (b *bench) clearPeer() error {
	return errors.Join(os.RemoveAll(b.peerPath("node_modules/.vite")), os.RemoveAll(b.peerPath("reports")))
}
