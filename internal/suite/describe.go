package suite

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/scenario"
)

// Describe words a check that failed: its place, its name and its message.
func Describe(c *scenario.Check) string {
	message := strings.TrimRight(c.Message(), "\n")
	if c.Pos.File == "" {
		return message // it names its own places
	}
	return fmt.Sprintf("%s: %s: %s", c.Pos, c.Name, strings.ReplaceAll(message, "\n", "\n    "))
}

// Note says what a pass or a skip means where that is not plain, or returns "".
func (r *Result) Note() string {
	if r.Scenario == nil {
		return ""
	}
	switch r.Scenario.Status() {
	case scenario.Skipped:
		return r.Scenario.Skipped
	case scenario.Reproduced:
		var faults []string
		for _, name := range r.Unit.Scenario.Checks() {
			if reason, known := r.Unit.Scenario.Known[name]; known {
				faults = append(faults, fmt.Sprintf("%s (%s)", reason, name))
			}
		}
		return "reproduced a known fault: " + strings.Join(faults, "; ")
	}
	return ""
}
