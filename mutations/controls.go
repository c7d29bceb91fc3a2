package mutations

import "context"

// A Control is the result of a negative control: a fault that the project file
// declares, with the check that must catch it.
type Control struct {
	Name  string
	Claim string
	// Scenario holds the check. It is empty for a sweep or an invariant.
	Scenario string
	Check    string
	Verdict  Verdict
	// Message says where and why the control does not hold.
	Message string
	// Failure is what the named check said under the edit.
	Failure string
}

// A Verdict is what a control showed.
type Verdict string

// The verdicts. Only Holds is evidence.
const (
	// Holds means that the scenario passed, the named check failed under the
	// edit, and the scenario passed again.
	Holds Verdict = "holds"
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

// Controls runs the controls of the project that holds dir, and returns their
// results in the order of the project file. An error means that the project
// cannot be read or that the context ended; a control that does not hold is a result.
func Controls(ctx context.Context, dir string, options Options) ([]Control, error) {
	r, err := open(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	tried, err := r.Controls(ctx)
	if err != nil {
		return nil, err
	}
	controls := make([]Control, len(tried))
	for i, c := range tried {
		controls[i] = Control{
			Name: c.Name, Claim: c.Claim, Scenario: c.Scenario, Check: c.Check,
			Verdict: Verdict(c.Verdict), Message: c.Message, Failure: c.Failure,
		}
	}
	return controls, nil
}
