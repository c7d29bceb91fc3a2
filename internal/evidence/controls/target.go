package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A target is what holds a control's check: a unit of the suite, or an invariant.
type target interface {
	// String names the target, unlike any other.
	String() string
	// baseline says why the check is no good even with no edit, or returns nil.
	baseline(ctx context.Context, check string) error
	// underEdit returns Caught and what the check said if it fails for the edit's
	// sake, and otherwise another verdict and the reason for it.
	underEdit(ctx context.Context, edited *source.Tree, check string) (Verdict, string)
	// rerun says why the target does not pass with no edit, or returns nil.
	rerun(ctx context.Context) error
}

// findTarget finds the check that a control names.
func (r *Runner) findTarget(claim *project.Claim, control *project.Control) (t target, check string, err error) {
	fails := control.Fails
	check = fails.Check
	if fails.Scenario == "" {
		t, err = r.targetOfCheck(claim, control, check)
		return t, check, err
	}
	u, err := r.suite.Find(fails.Scenario)
	if err != nil {
		return nil, check, err
	}
	check = cmp.Or(check, u.Test)
	found := unitTarget{r, u}
	switch checks := found.checks(); {
	case slices.Contains(checks, check), len(checks) == 0: // with none, its baseline says why
		return found, check, nil
	case check == suite.CheckSweep:
		t, err = r.targetOfCheck(claim, control, check)
		return t, check, err
	case check == "":
		return nil, check, fmt.Errorf("name the check that must fail; %s has %s", found, strings.Join(checks, ", "))
	default:
		advice := source.Suggest("%q", check, checks, "it has "+strings.Join(checks, ", "))
		return nil, check, fmt.Errorf("%s has no check %q; %s", found, check, advice)
	}
}

// targetOfCheck finds a check that needs no scenario: the claim's sweep, an
// invariant or a <Test>.
func (r *Runner) targetOfCheck(claim *project.Claim, control *project.Control, check string) (target, error) {
	if check == suite.CheckSweep {
		if u := r.suite.Sweep(claim.ID); u != nil {
			return unitTarget{r, u}, nil
		}
		return nil, fmt.Errorf("the claim %s has no sweep; list its terms under forbid", claim.ID)
	}
	names := []string{suite.CheckSweep}
	for _, invariant := range r.suite.Project.Invariants() {
		switch names = append(names, invariant.Name); {
		case invariant.Name != check:
		case workflow.FormatOf(invariant.Doc) == workflow.Program:
			return &boundedTarget{invariantTarget: invariantTarget{r, check}, control: control.Name}, nil
		default:
			return invariantTarget{r, check}, nil
		}
	}
	if u, err := r.suite.Find(check); err == nil && u.Test == check {
		return unitTarget{r, u}, nil
	}
	if nearest := source.Nearest(check, names); nearest != "" {
		return nil, fmt.Errorf("there is no invariant or <Test> %q; did you mean %q?", check, nearest)
	}
	return nil, fmt.Errorf("no invariant and no single <Test> is named %q; name the scenario or file that holds the check", check)
}

// A unitTarget is a scenario, a sweep, a document of tests or one <Test>.
type unitTarget struct {
	runner *Runner
	unit   *suite.Unit
}

func (t unitTarget) String() string {
	if t.unit.Test != "" {
		return t.unit.Name + "#" + t.unit.Test
	}
	return t.unit.Name
}

// untouched returns the unit's result in the baseline.
func (t unitTarget) untouched() *suite.Result { return t.runner.Baseline().Of(t.unit) }

// checks lists the unit's checks. One that does not load has none.
func (t unitTarget) checks() []string {
	switch u := t.unit; {
	case u.Test != "":
		return []string{u.Test}
	case u.Scenario != nil:
		return u.Scenario.Checks()
	case u.Kind == suite.Scenario, !t.untouched().Passed():
		return nil
	}
	return lists.Map(t.untouched().Checks(), func(c scenario.Check) string { return c.Name })
}

func (t unitTarget) baseline(ctx context.Context, check string) error {
	result := t.untouched()
	if t.unit.Test != "" { // by itself, as it will run under the edit
		result = t.run(ctx, t.runner.suite.Project.Tree)
	}
	if err := whyNotPassed(result); err != nil {
		return fmt.Errorf("%s does not pass even without the edit; repair it first:\n%w", t, err)
	}
	if c := result.Check(check); c == nil || c.Status != scenario.Passed {
		return fmt.Errorf("the check %q of %s does not pass even without the edit; name one that does", check, t)
	}
	return nil
}

func (t unitTarget) run(ctx context.Context, tree *source.Tree) *suite.Result {
	options := t.runner.lab.Options
	options.FS = tree
	return t.runner.lab.RunUnit(ctx, t.unit, options)
}

func (t unitTarget) underEdit(ctx context.Context, edited *source.Tree, check string) (Verdict, string) {
	result := t.run(ctx, edited)
	if f := brokenDocument(result); f != nil {
		return Invalid, onlyBreaks(f)
	}
	if err := firstCrash(t.untouched().Scenario, result.Scenario, check); err != nil {
		return Invalid, onlyBreaksProgram(err)
	}
	c := result.Check(check)
	switch {
	case c != nil && c.Status == scenario.Failed:
		return Caught, c.Message()
	case c != nil && c.Status == scenario.Errored:
		return Invalid, fmt.Sprintf("the check %q cannot be judged under the edit, which proves nothing; make it false instead:\n%s", check, suite.Describe(c))
	}
	others := lists.Unique(lists.Map(result.Failures(), func(c scenario.Check) string { return c.Name }))
	if len(others) == 0 {
		return Survived, fmt.Sprintf("%s still passes under the edit; make the check %q see the fault", t, check)
	}
	return Survived, fmt.Sprintf("the check %q of %s does not fail under the edit. Others do, but they do not count: %s", check, t, strings.Join(others, ", "))
}

func (t unitTarget) rerun(ctx context.Context) error {
	return whyNotPassed(t.run(ctx, t.runner.suite.Project.Tree))
}

// whyNotPassed says why a unit did not pass, or returns nil.
func whyNotPassed(result *suite.Result) error {
	if result.Passed() {
		return nil
	}
	if failures := result.Failures(); len(failures) > 0 {
		return errors.New(suite.Describe(&failures[0]))
	}
	return fmt.Errorf("it did not run in full: %s", cmp.Or(result.Tests[0].Note, "no test was reached"))
}

// brokenDocument returns a failure which shows that a unit's documents made no sense,
// as opposed to doing the wrong thing. Any check at all may fail on such a run.
func brokenDocument(result *suite.Result) *workflow.Failure {
	for _, o := range result.Outcomes() {
		failures := append([]*workflow.Failure{o.Failure}, o.Printed...)
		for _, test := range o.Tests {
			failures = append(failures, test.Failure)
		}
		if i := slices.IndexFunc(failures, breaksDocument); i >= 0 {
			return failures[i]
		}
	}
	return nil
}

func breaksDocument(f *workflow.Failure) bool {
	return f != nil && (f.Cause == workflow.Broken || f.Cause == workflow.Unbound)
}

func onlyBreaks(err error) string {
	return fmt.Sprintf("the edit only breaks the document, which proves nothing; make one that still runs:\n%v", err)
}
