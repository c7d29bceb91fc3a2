package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A witness is what holds a control's check: a unit of the suite, or an invariant.
type witness interface {
	// String names the witness, unlike any other.
	String() string
	// baseline says why the check is no good even with no edit, or returns nil.
	baseline(ctx context.Context, check string) error
	// underEdit returns Caught and what the check said if it fails for the edit's
	// sake, and otherwise another verdict and the reason for it.
	underEdit(ctx context.Context, edited *source.Tree, check string) (Verdict, string)
	// rerun says why the witness does not pass with no edit, or returns nil.
	rerun(ctx context.Context) error
}

// witness finds the check that a control names.
func (r *Runner) witness(claim *project.Claim, fails project.Target) (w witness, check string, err error) {
	check = fails.Check
	if fails.Scenario == "" {
		w, err = r.witnessOfCheck(claim, check)
		return w, check, err
	}
	u, err := r.suite.Find(fails.Scenario)
	if err != nil {
		return nil, check, err
	}
	check = cmp.Or(check, u.Test)
	found := unitWitness{r, u}
	switch checks := found.checks(); {
	case slices.Contains(checks, check), len(checks) == 0: // with none, its baseline says why
		return found, check, nil
	case check == suite.CheckSweep:
		w, err = r.witnessOfCheck(claim, check)
		return w, check, err
	case check == "":
		return nil, check, fmt.Errorf("name the check that must fail; %s has %s", found, strings.Join(checks, ", "))
	default:
		advice := source.Suggest("%q", check, checks, "it has "+strings.Join(checks, ", "))
		return nil, check, fmt.Errorf("%s has no check %q; %s", found, check, advice)
	}
}

// witnessOfCheck finds a check that needs no scenario: the claim's sweep, an
// invariant or a <Test>.
func (r *Runner) witnessOfCheck(claim *project.Claim, check string) (witness, error) {
	if check == suite.CheckSweep {
		if u := r.suite.Sweep(claim.ID); u != nil {
			return unitWitness{r, u}, nil
		}
		return nil, fmt.Errorf("the claim %s has no sweep; list its terms under forbid", claim.ID)
	}
	names := []string{suite.CheckSweep}
	for _, c := range r.suite.Project.Claims {
		for _, invariant := range c.Invariants {
			if names = append(names, invariant.Name); invariant.Name == check {
				return invariantWitness{r, check}, nil
			}
		}
	}
	if u, err := r.suite.Find(check); err == nil && u.Test == check {
		return unitWitness{r, u}, nil
	}
	if nearest := source.Nearest(check, names); nearest != "" {
		return nil, fmt.Errorf("there is no invariant or <Test> %q; did you mean %q?", check, nearest)
	}
	return nil, fmt.Errorf("no invariant and no single <Test> is named %q; name the scenario or file that holds the check", check)
}

// A unitWitness is a scenario, a sweep, a document of tests or one <Test>.
type unitWitness struct {
	runner *Runner
	unit   *suite.Unit
}

func (w unitWitness) String() string {
	if w.unit.Test != "" {
		return w.unit.Name + "#" + w.unit.Test
	}
	return w.unit.Name
}

// untouched returns the unit's result in the baseline.
func (w unitWitness) untouched() *suite.Result {
	for _, result := range w.runner.lab.Baseline.Results {
		if result.Unit.Name == w.unit.Name && result.Unit.File == w.unit.File {
			return result
		}
	}
	return &suite.Result{Unit: w.unit}
}

// checks lists the unit's checks. One that does not load has none.
func (w unitWitness) checks() (names []string) {
	switch u := w.unit; {
	case u.Test != "":
		return []string{u.Test}
	case u.Scenario != nil:
		return u.Scenario.Checks()
	case u.Kind == suite.Scenario, !w.untouched().Passed():
		return nil
	}
	for _, c := range w.untouched().Checks() {
		names = append(names, c.Name)
	}
	return names
}

func (w unitWitness) baseline(ctx context.Context, check string) error {
	result := w.untouched()
	if w.unit.Test != "" { // by itself, as it will run under the edit
		result = w.run(ctx, w.runner.suite.Project.Tree)
	}
	if err := whyNotPassed(result); err != nil {
		return fmt.Errorf("%s does not pass even without the edit; repair it first:\n%w", w, err)
	}
	if c := result.Check(check); c == nil || c.Status != scenario.Passed {
		return fmt.Errorf("the check %q of %s does not pass even without the edit; name one that does", check, w)
	}
	return nil
}

func (w unitWitness) run(ctx context.Context, tree *source.Tree) *suite.Result {
	options := w.runner.lab.Options
	options.FS = tree
	return w.runner.lab.RunUnit(ctx, w.unit, options)
}

func (w unitWitness) underEdit(ctx context.Context, edited *source.Tree, check string) (Verdict, string) {
	result := w.run(ctx, edited)
	if f := brokenDocument(result); f != nil {
		return Invalid, onlyBreaks(f)
	}
	c := result.Check(check)
	switch {
	case c != nil && c.Status == scenario.Failed:
		return Caught, c.Message()
	case c != nil && c.Status == scenario.Errored:
		return Invalid, fmt.Sprintf("the check %q cannot be judged under the edit, which proves nothing; make it false instead:\n%s", check, suite.Describe(c))
	}
	var others []string
	for _, other := range result.Checks() {
		if other.Status.Bad() && !slices.Contains(others, other.Name) {
			others = append(others, other.Name)
		}
	}
	if len(others) == 0 {
		return Survived, fmt.Sprintf("%s still passes under the edit; make the check %q see the fault", w, check)
	}
	return Survived, fmt.Sprintf("the check %q of %s does not fail under the edit. Others do, but they do not count: %s", check, w, strings.Join(others, ", "))
}

func (w unitWitness) rerun(ctx context.Context) error {
	return whyNotPassed(w.run(ctx, w.runner.suite.Project.Tree))
}

// whyNotPassed says why a unit did not pass, or returns nil.
func whyNotPassed(result *suite.Result) error {
	if result.Passed() {
		return nil
	}
	for _, c := range result.Checks() {
		if c.Status.Bad() {
			return errors.New(suite.Describe(&c))
		}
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
