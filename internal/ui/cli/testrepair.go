package cli

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
)

// printRepairs prints each thing that was done once, with the scenarios to which it was done.
func (a *app) printRepairs(repairs []testrun.Repair) {
	if len(repairs) == 0 {
		return
	}
	var actions []string
	scenarios := map[string][]string{}
	for _, r := range repairs {
		for _, action := range r.Actions {
			if scenarios[action] == nil {
				actions = append(actions, action)
			}
			scenarios[action] = append(scenarios[action], r.Name)
		}
	}
	a.stdout.paint(yellow, fmt.Sprintf("repaired %s; \"rehearse diff\" shows the change in behaviour\n", words.Count(len(repairs), "scenario")))
	for _, action := range actions {
		where := strings.Join(scenarios[action], ", ")
		if len(scenarios[action]) == len(repairs) && len(repairs) > 3 {
			where = "all of them"
		}
		a.printIndented(action + "\n  in " + where)
	}
	fmt.Fprintln(a.stdout)
}
