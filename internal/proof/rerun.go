package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/live/probe"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
)

// A ProveFunc is [Prove], with whatever its caller shows and writes besides.
type ProveFunc func(context.Context, *project.Project, Options) (*Proof, error)

// Rerun repeats what each receipt records, or the one proof that the shards make,
// unless they are already refused.
func (a *Audit) Rerun(ctx context.Context, environ []string, prove ProveFunc) (err error) {
	if len(a.Objections()) > 0 {
		return nil
	}
	defer a.setStatus()
	a.Differences = []string{}
	for _, f := range a.Receipts {
		var differences []string
		switch {
		case f.Root == "":
		case f.Probe != nil:
			differences, err = rerunProbe(ctx, f, environ)
		case a.Merged != nil:
			a.Differences, err = rerunProof(ctx, f.Root, a.Merged.Receipt, prove)
			return err
		default:
			differences, err = rerunProof(ctx, f.Root, f.Proof.Receipt, prove)
		}
		if a.Differences = append(a.Differences, differences...); err != nil {
			return err
		}
	}
	return nil
}

// rerunProof repeats a proof, and lists what came out differently.
func rerunProof(ctx context.Context, root string, then *Receipt, prove ProveFunc) ([]string, error) {
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	now, err := prove(ctx, p, Options{MinScore: then.MinScore})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return Differences(then, now.Receipt), nil
}

// rerunProbe repeats a probe, and lists what came out differently.
func rerunProbe(ctx context.Context, f *Verification, environ []string) ([]string, error) {
	then := f.Probe
	if len(then.Adapter) > 0 {
		return nil, errors.New("--rerun starts no command that a receipt names; run \"rehearse probe --adapter\" yourself")
	}
	now, err := probe.Run(ctx, probe.Options{Root: f.Root, Expect: then.Expectation, NoIsolate: then.NoIsolate, Environ: environ})
	if err != nil {
		return nil, err
	}
	var differences []string
	if now.Verdict != then.Verdict {
		differences = append(differences, fmt.Sprintf("the verdict: was %s, is now %s", then.Verdict, now.Verdict))
	}
	return append(differences, receipt.Differences(&then.Common, &now.Common)...), nil
}

// Differences lists the results and boundaries that differ between two runs of one proof.
func Differences(then, now *Receipt) []string {
	results := func(r *Receipt) map[string]string {
		all := map[string]string{"the verdict": string(r.Status)}
		for _, item := range r.Items() {
			if item.Group == verdict.LintGroup && then.Lint == nil {
				continue // there is nothing to compare with
			}
			key := item.Title()
			for n := 2; all[key] != ""; n++ {
				key = fmt.Sprintf("%s (%d)", item.Title(), n)
			}
			all[key] = item.Result
		}
		return all
	}
	before, after, differences := results(then), results(now), []string{}
	for _, change := range receipt.Changes(before, after) {
		name := change.Path
		differences = append(differences, fmt.Sprintf("%s: was %s, is now %s", name, cmp.Or(before[name], "absent"), cmp.Or(after[name], "absent")))
	}
	// What is not copied, such as .env, is no input, and another checkout may have other such files.
	same, here := now.Common, notCopied(now.SkippedInputs)
	same.UntestedBoundaries = slices.DeleteFunc(slices.Clone(now.UntestedBoundaries), func(b string) bool { return slices.Contains(here, b) })
	same.UntestedBoundaries = append(same.UntestedBoundaries, notCopied(then.SkippedInputs)...)
	return append(differences, receipt.Differences(&then.Common, &same)...)
}
