package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
)

// listMutants prints each mutant as a diff, and tries none.
func (a *app) listMutants(runner *controls.Runner, asJSON bool) error {
	list, err := runner.List()
	if err != nil {
		return err
	}
	if asJSON {
		type listed struct {
			*mutants.Mutant
			Diff string `json:"diff"`
		}
		all := lists.Map(list, func(m *mutants.Mutant) listed { return listed{m, m.Diff()} })
		return a.printJSON(map[string]any{"mutants": all})
	}
	for _, m := range list {
		a.stdout.paint(bold, source.Printable(m.Name())+"\n")
		for line := range strings.Lines(source.Printable(m.Diff())) {
			a.stdout.paint(map[byte]colour{'-': red, '+': green, '@': dim}[line[0]], line)
		}
		fmt.Fprintln(a.stdout)
	}
	fmt.Fprintln(a.stdout, words.Count(len(list), "mutant"))
	return nil
}

// writeSuggestions saves the suggested scenarios, and has each mutant name the
// file that catches it.
func (a *app) writeSuggestions(s *mutateSummary, dir string) error {
	files := map[string]string{}
	for _, suggestion := range s.Suggestions {
		path, err := a.saveScenario(dir, suggestion.Name, suggestion.Text)
		if err != nil {
			return fmt.Errorf("--suggest: %w", err)
		}
		files[suggestion.Name], s.Suggested = path, append(s.Suggested, path)
	}
	for _, m := range s.Mutants {
		m.Suggestion = files[m.Suggestion]
	}
	return nil
}

// printMutants prints the mutants that are not caught, or all if verbose, and the totals.
func (a *app) printMutants(s *mutateSummary, flags *mutateFlags) {
	if len(s.Controls) > 0 {
		fmt.Fprintln(a.stdout)
	}
	listed := false
	for _, m := range s.Mutants {
		if flags.verbose || m.Outcome != mutants.Caught && m.Outcome != mutants.Unviable {
			a.printMutant(m)
			listed = true
		}
	}
	if listed {
		fmt.Fprintln(a.stdout)
	}
	for _, stale := range s.Stale {
		a.stdout.paint(yellow, stale+"\n")
	}
	if len(s.Placeholders) > 0 {
		a.stdout.paint(yellow, placeholderNote(s.Placeholders)+"\n")
	}
	for _, file := range s.Suggested {
		fmt.Fprintf(a.stdout, "wrote %s\n", file)
	}
	switch {
	case len(s.Suggested) > 0:
		fmt.Fprintf(a.stdout, "These record today's behaviour. Read them, and keep the right ones in %s.\n\n", s.scripts)
	case s.Missed > 0 && flags.suggest == "":
		fmt.Fprintf(a.stdout, "\"rehearse mutate --suggest %s\" writes the scenarios that are missing.\n", s.scripts)
	}
}

func (a *app) printMutant(m *mutants.Mutant) {
	c := map[mutants.Outcome]colour{mutants.Caught: green, mutants.Missed: red}[m.Outcome]
	a.stdout.paint(cmp.Or(c, yellow), fmt.Sprintf("%-11s", m.Outcome))
	fmt.Fprintln(a.stdout, source.Printable(m.Name()))
	lines := []string{m.Change(), m.Why()}
	switch {
	case m.GoldenOnly:
		lines[1] = "only by a golden, as in " + m.CaughtBy[0].Test
	case m.Outcome == mutants.Caught:
		decisive := lists.Filter(m.CaughtBy, m.Decisive)
		lines[1] = "by " + strings.Join(lists.Map(decisive, mutants.Catch.String), ", ")
	case m.Suggestion != "":
		lines = append(lines, "caught by the suggested "+m.Suggestion)
	}
	a.printIndented(strings.Join(lines, "\n"))
}

func (a *app) printScore(s *mutants.Report, state verdict.State, minScore float64) {
	text := fmt.Sprintf("%s: %d caught", words.Count(len(s.Mutants), "mutant"), s.Caught)
	if s.GoldenOnly > 0 {
		text += fmt.Sprintf(" (%d by a golden alone)", s.GoldenOnly)
	}
	text += fmt.Sprintf(", %d missed, %d equivalent, %d unviable, %d timeout", s.Missed, s.Equivalent, s.Unviable, s.Timeout)
	if s.Ignored > 0 {
		text += fmt.Sprintf(", %d ignored", s.Ignored)
	}
	if s.Score != nil {
		// Rounded down, so that only a full score reads as one.
		text += fmt.Sprintf("; score %.1f%%", math.Floor(*s.Score*10)/10)
	}
	c := green
	if state == verdict.Failed {
		if c = red; minScore < 100 {
			text += fmt.Sprintf(", below the %g%% of --min-score", minScore)
		}
	}
	a.stdout.paint(c, text+"\n")
}
