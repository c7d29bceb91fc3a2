package verdict

import (
	"slices"

	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// What to do next, for the kinds of item that have one cure.
const (
	afterError        = "Fix this first, since it may hide other results."
	afterWarning      = "Fix the cause, or make sure that the pass still shows what you want."
	afterLint         = `Fix that line, and check it with "rehearse lint".`
	afterProgramGap   = `Mend what ended the search or its runs, or lower the program's bound. "rehearse explore DOC" lists every gap.`
	afterStaleIgnore  = "Remove the entry from " + project.FileName + "."
	afterMissedMutant = `"rehearse mutate --suggest DIR" writes scenarios that catch missed mutants. If one does no harm, list it under ignore in ` + project.FileName + "."
)

var afterControl = map[controls.Verdict]string{
	controls.Survived:     "Tighten the check until this edit fails it, or name under fails a check that does.",
	controls.Invalid:      "Correct the control in " + project.FileName + ": its edit must apply and leave a workflow that runs, and its check must exist.",
	controls.RedBaseline:  "Make its check pass with no edit first.",
	controls.NotRecovered: "Find what differs from one run of the scenario to the next, such as a real command, and script it.",
	controls.Undecided:    "Simplify what keeps its invariant unknown, or name under fails a scenario's check.",
}

var afterInvariant = map[explore.Status]string{
	explore.Violated: "Fix the workflow so that this run cannot happen, or correct the rule if the run is right.",
	explore.Threw:    "Correct the expression so that it is true or false at every moment; ?. guards a value that may be absent.",
	explore.Vacuous:  "Correct the names in the expression, or give the props under which a run gets there.",
	explore.Unknown:  `Simplify what the search cannot follow, or show this with scenarios. "rehearse explore DOC" lists every gap.`,
}

// next says what to do about a test, or returns "" if it passed.
func (t *Test) next() string {
	if len(t.Failures) == 0 {
		return map[scenario.Status]string{
			scenario.Reproduced: "Fix the workflow, and then remove the scenario's known line.",
			scenario.Skipped:    "Remove the scenario's skip line, or the scenario.",
			scenario.Unknown:    afterInvariant[explore.Unknown],
		}[t.Status]
	}
	switch {
	case t.Kind == suite.Orphan:
		return "Delete the file, or add golden to the scenario that it was for."
	case t.Kind == suite.Sweep:
		return "Take the term out of the workflow, or correct the claim's forbid in " + project.FileName + "."
	case t.Kind == suite.Invariant:
		return "Fix the workflow, or correct the invariant in " + project.FileName + "."
	case t.Kind == suite.Document:
		return "Fix the workflow or the test. In a proof a suite sees only the copy: list any other file that it reads under fixtures in " + project.FileName + "."
	case !slices.ContainsFunc(t.Failures, func(f Failure) bool { return f.Check != scenario.CheckGolden }):
		return `If the change is meant, accept it with "rehearse test --update". If not, fix the workflow.`
	}
	return `Fix the workflow, or else the scenario: "rehearse test --repair" brings its responses, turns and goldens up to date.`
}

// afterClaim says what a claim that is not proven lacks.
func afterClaim(c *matrix.Claim) string {
	const (
		addScenario = "Add a scenario that shows the claim, and name it under the claim's scenarios in " + project.FileName + "."
		addControl  = "Add a control under the claim's controls in " + project.FileName + ": an edit that breaks the claim, and the check that must then fail."
	)
	switch {
	case len(c.Scenarios) == 0 && len(c.Controls) == 0:
		return addScenario + "\n" + addControl
	case len(c.Scenarios) == 0:
		return addScenario
	case len(c.Controls) == 0:
		return addControl
	}
	return "Fix the evidence that is named here, or its name in " + project.FileName + "."
}
