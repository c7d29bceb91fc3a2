package controls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
)

// A Control is the result of a negative control: a fault that the project file
// declares, with the check that must catch it.
type Control struct {
	Name  string `json:"name"`
	Claim string `json:"claim"`
	// Scenario holds the check. It is empty for a sweep or an invariant.
	Scenario string `json:"scenario,omitempty"`
	Check    string `json:"check"`
	// Failed says that the named check failed under the edit, and for its sake.
	Failed bool `json:"failed"`
	// Recovered says that the scenario passed again once the edit was gone.
	Recovered bool    `json:"recovered"`
	Verdict   Verdict `json:"verdict"`
	// Message says where and why the control does not hold.
	Message string     `json:"message,omitempty"`
	At      source.Pos `json:"at,omitzero"`
	// Failure is what the named check said under the edit.
	Failure string `json:"failure,omitempty"`
}

// A Verdict is what a control showed.
type Verdict string

// The verdicts. Only Caught is evidence.
const (
	// Caught means that the scenario passed, the named check failed under the
	// edit, and the scenario passed again.
	Caught Verdict = "holds" // as receipts spell it
	// Survived means that the named check did not fail under the edit.
	Survived Verdict = "survived"
	// Invalid means that the control could show nothing: it names no check, its
	// edit does not apply or only breaks the document, or its check throws.
	Invalid Verdict = "invalid"
	// RedBaseline means that the scenario does not pass even untouched.
	RedBaseline Verdict = "red baseline"
	// NotRecovered means that the scenario went on failing without the edit.
	NotRecovered Verdict = "not recovered"
	// Undecided means that the named invariant is neither proved nor broken,
	// untouched or under the edit.
	Undecided Verdict = "undecided"
)

// A trial is one control on its way to a verdict.
type trial struct {
	Control
	claim    *project.Claim
	declared *project.Control
	target   target
}

// Controls runs the controls that the options keep, and returns their results
// in the order of the project file. It fails only if the context ends.
func (r *Runner) Controls(ctx context.Context) ([]Control, error) {
	trials := r.trials()
	if err := r.lab.Each(ctx, len(trials), r.options.Progress, func(i int) { r.try(ctx, trials[i]) }); err != nil {
		return nil, err
	}
	if err := r.confirmRecovery(ctx, trials); err != nil {
		return nil, err
	}
	return lists.Map(trials, func(t *trial) Control { return t.Control }), nil
}

func (r *Runner) trials() (trials []*trial) {
	index := 0
	for i := range r.suite.Project.Claims {
		claim := &r.suite.Project.Claims[i]
		for j := range claim.Controls {
			if c := &claim.Controls[j]; r.keeps(index, claim, c) {
				result := Control{Name: c.Name, Claim: claim.ID, Scenario: c.Fails.Scenario, Check: c.Fails.Check}
				trials = append(trials, &trial{Control: result, claim: claim, declared: c})
			}
			index++
		}
	}
	return trials
}

func (r *Runner) keeps(index int, claim *project.Claim, c *project.Control) bool {
	o := &r.options
	return (o.Match == nil || o.Match.MatchString(c.Name) || o.Match.MatchString(claim.ID)) &&
		(o.File == nil || slices.ContainsFunc(c.Edits, func(e project.Edit) bool { return r.keepsFile(e.File) })) &&
		(o.Shard == nil || o.Shard(index))
}

// try takes a control as far as the failure of its check.
func (r *Runner) try(ctx context.Context, t *trial) {
	var err error
	if t.target, t.Check, err = r.findTarget(t.claim, t.declared); err != nil {
		t.reject(Invalid, t.declared.Fails.Pos, "%v", err)
		return
	}
	edited, fault := r.applyEdits(t.declared.Edits)
	if fault != nil {
		t.reject(Invalid, fault.Pos, "%s", fault.Msg)
		return
	}
	if err := t.target.baseline(ctx, t.Check); err != nil {
		verdict := RedBaseline
		if errors.Is(err, errUnknown) {
			verdict = Undecided
		}
		t.reject(verdict, t.declared.Fails.Pos, "%v", err)
		return
	}
	if err := r.compile(ctx, edited, t.declared.Edits); err != nil {
		t.reject(Invalid, t.declared.Pos, "%s", onlyBreaksProgram(err))
		return
	}
	switch verdict, text := t.target.underEdit(ctx, edited, t.Check); verdict {
	case Caught:
		t.Failed, t.Failure = true, text
	case Survived:
		t.reject(verdict, t.declared.Pos, "%s%s", text, r.unlistedHint(t.declared.Edits))
	default:
		t.reject(verdict, t.declared.Pos, "%s", text)
	}
}

// confirmRecovery runs each target that saw a fault once more, after every edit has
// been tried and taken away.
func (r *Runner) confirmRecovery(ctx context.Context, trials []*trial) error {
	var names []string
	failed := map[string][]*trial{}
	for _, t := range trials {
		if t.Failed {
			name := t.target.String()
			if failed[name] = append(failed[name], t); len(failed[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	return r.lab.Each(ctx, len(names), nil, func(i int) {
		group := failed[names[i]]
		err := group[0].target.rerun(ctx)
		for _, t := range group {
			if t.Verdict, t.Recovered = Caught, err == nil; err != nil {
				t.reject(NotRecovered, t.declared.Pos, "%s does not pass again without the edit, so it may fail for another reason:\n%v", names[i], err)
			}
		}
	})
}

func (t *trial) reject(verdict Verdict, pos source.Pos, format string, args ...any) {
	message := strings.ReplaceAll(strings.TrimRight(fmt.Sprintf(format, args...), "\n"), "\n", "\n    ")
	t.Verdict, t.At, t.Message = verdict, pos, source.Errorf(pos, "%s", message).Error()
}
