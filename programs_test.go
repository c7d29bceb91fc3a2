package rehearse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
)

// The program is a module and a project of its own, so that its SDK is no dependency of ours.
const tidyBranches = "workflows/tidy-branches"

// programSection runs all of the program's evidence, and returns its part of the evidence matrix.
func programSection(t *testing.T) string {
	t.Helper()
	m := evidenceOf(t, tidyBranches)
	names := func(names []string) string { return strings.Join(lists.Map(names, words.MarkdownText), ", ") }
	var rows, bounds []string
	for _, c := range m.Claims {
		invariants := lists.Map(c.Invariants, func(i matrix.Invariant) string { return i.Name })
		if c.Sweep != nil {
			invariants = append(invariants, "a sweep")
		}
		for _, i := range c.Invariants {
			bounds = append(bounds, i.Bound.String())
		}
		scenarios := lists.Map(c.Scenarios, func(t matrix.Test) string { return t.Name })
		controls := lists.Map(c.Controls, func(c matrix.Control) string { return c.Name })
		rows = append(rows, words.MarkdownRow(words.MarkdownText(c.Says), names(scenarios), names(invariants), names(controls), string(c.Status)))
	}
	return fmt.Sprintf(`
## The program tidy-branches

[Its own project file](../%s/rehearse.yaml) has the rules and the edits. A claim is bounded if all its evidence passes and
no run within %s breaks its invariants. Not tested: %s.

%s%s`, tidyBranches, words.List(slices.Compact(bounds), "or"), matrix.CodeMutants,
		words.MarkdownHeader("Claim", "Scenarios", "Invariants and sweeps", "Controls held", "Status"), strings.Join(rows, ""))
}
