package suite

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

// Describe words a check that failed: its place, its name and its message.
func Describe(c *scenario.Check) string {
	message := strings.TrimRight(c.Message(), "\n")
	if c.Pos.File == "" {
		return message // it names its own places
	}
	return fmt.Sprintf("%s: %s: %s", c.Pos, c.Name, strings.ReplaceAll(message, "\n", "\n    "))
}

// Changes returns each distinct change from the goldens of some results, once.
func Changes(results []*Result) []changes.Change {
	if !slices.ContainsFunc(results, (*Result).Differs) {
		return nil
	}
	list := changes.NewList()
	for _, r := range results {
		for _, c := range r.Checks() {
			// Those that pass show which names are still in use.
			if c.Traces != nil && c.Status != scenario.Reproduced {
				list.Compare(*c.Traces)
			}
		}
	}
	return list.Changes()
}

// Differs reports whether some trace is not its golden's.
func (r *Result) Differs() bool {
	return slices.ContainsFunc(r.Checks(), func(c scenario.Check) bool { return c.DiffersFromGolden() })
}

// FollowsGolden reports whether a check says no more than the changes from its scenario's golden do.
func (r *Result) FollowsGolden(c *scenario.Check) bool {
	// A run that fails by itself says where, which its golden does not.
	mechanical := c.Name == scenario.CheckScript || c.Name == scenario.CheckTurns || r.StoppedByScript(c)
	return c.DiffersFromGolden() || mechanical && r.Differs()
}

// StoppedByScript reports whether a check is that of a run for which the script had no response.
func (r *Result) StoppedByScript(c *scenario.Check) bool {
	return c.Name == scenario.CheckRun && r.Scenario != nil && r.Check(scenario.CheckScript).Status.Bad()
}

// Whole reports whether the suite has all of its project's tests.
func (s *Suite) Whole() bool { return s.whole }

// Missing names the evidence that the project file promises and the suite lacks.
func (s *Suite) Missing() (missing []error) {
	p := s.Project
	if !s.whole {
		return nil
	}
	if _, err := os.Stat(p.Tree.Path(p.Scripts)); err != nil && p.Scripts != project.DefaultScripts {
		missing = append(missing, source.Errorf(source.Pos{File: project.FileName}, "there is no folder %q, so no scenario ran", p.Scripts))
	}
	for _, claim := range p.Claims {
		for _, name := range claim.Scenarios {
			if _, err := s.Find(name.Value); err != nil {
				missing = append(missing, source.Errorf(name.Pos, "claim %s: %v", claim.ID, err))
			}
		}
	}
	return missing
}

// Warnings say, each with its place, where a pass may show less than it seems to.
func (r *Result) Warnings() []*source.Error {
	if r.Scenario == nil {
		return nil
	}
	return r.Scenario.Warnings
}

// Err says why the unit cannot be loaded, or returns nil.
func (u *Unit) Err() error { return u.err }

// note says why a scenario was skipped or which faults it reproduced, or returns "".
func note(s *scenario.Scenario, ran *scenario.Result) string {
	switch ran.Status() {
	case scenario.Skipped:
		return ran.Skipped
	case scenario.Reproduced:
		var faults []string
		for _, name := range s.Checks() {
			if reason, known := s.Known[name]; known {
				faults = append(faults, fmt.Sprintf("%s (%s)", reason, name))
			}
		}
		return "reproduced a known fault: " + strings.Join(faults, "; ")
	}
	return ""
}
