package proof

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

const missingGuard = "a guard that this system could not give programs, "

// recordGuards notes which guards held in every run of a program, and lists the rest as untested.
func (r *Receipt) recordGuards(tests *suite.Report) {
	var guards []workflow.Guard
	for _, result := range tests.Results {
		if result.Scenario != nil {
			for _, run := range result.Scenario.Runs {
				guards = append(guards, run.Outcome.Guards...)
			}
		}
	}
	for _, s := range r.Searches {
		if s.Reruns != nil {
			guards = append(guards, s.Reruns.Guards...)
		}
	}
	if len(guards) == 0 {
		return
	}
	guards = lists.Unique(guards)
	for _, g := range guards {
		if !g.Held {
			r.UntestedBoundaries = append(r.UntestedBoundaries, missingGuard+g.Name+": "+g.Otherwise)
		} else if !slices.ContainsFunc(guards, func(other workflow.Guard) bool { return other.Name == g.Name && !other.Held }) {
			r.ProgramGuards = append(r.ProgramGuards, g.Name)
		}
	}
	r.UntestedBoundaries = append(r.UntestedBoundaries, "what programs use besides their sources: links, compilers and allowed commands are not hashed")
}

// mergeGuards takes in a shard, which may have run on a system with fewer guards.
func (r *Receipt) mergeGuards(shard *Receipt) {
	r.ProgramGuards = slices.DeleteFunc(r.ProgramGuards, func(name string) bool { return !slices.Contains(shard.ProgramGuards, name) })
	r.UntestedBoundaries = union(r.UntestedBoundaries, lists.Filter(shard.UntestedBoundaries, func(b string) bool { return strings.HasPrefix(b, missingGuard) }))
}
