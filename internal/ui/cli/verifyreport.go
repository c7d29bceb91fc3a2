package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
)

func (a *app) publishVerification(v *proof.Audit, flags *ciFlags) error {
	if !flags.any() {
		return nil
	}
	first := v.Receipts[0]
	if objections := v.Objections(); len(objections) > 0 || first.Root == "" {
		if len(objections) == 0 {
			objections = append(objections, errors.New("the proof stopped before it copied its inputs"))
		}
		return a.publishErrors("verify", flags, objections...)
	}
	if v.Merged != nil {
		return a.publishProof(v.Merged.Proof, first.Root, flags)
	}
	p, err := project.Open(first.Root)
	if err != nil {
		return err
	}
	first.Proof.Copy = p // its sources have just been found unchanged
	return a.publishProof(&first.Proof.Proof, first.Root, flags)
}

func (a *app) printVerification(v *proof.Audit) {
	for _, f := range v.Receipts {
		a.printReceipt(f, v.Merged == nil)
	}
	for _, problem := range v.Problems {
		a.printItem(verdict.Item{Group: verdict.ProofGroup, Name: "shards", State: verdict.Failed, Result: problem})
	}
	switch {
	case len(v.Differences) > 0:
		a.printItem(verdict.Item{Group: verdict.ProofGroup, Name: "rerun", State: verdict.Failed, Result: "the results differ", Detail: strings.Join(v.Differences, "\n")})
	case v.Differences != nil:
		a.printItem(verdict.Item{Group: verdict.ProofGroup, Name: "rerun", State: verdict.Passed, Result: "every result is the same"})
	}
	if fmt.Fprintln(a.stdout); v.Merged != nil {
		a.printProof(v.Merged.Proof)
		fmt.Fprintln(a.stdout)
	}
	switch v.Status {
	case receipt.Passed:
		a.stdout.paint(green, "Verified. ")
	case receipt.Incomplete:
		a.stdout.paint(yellow, "Not verified: the proof is incomplete. ")
	default:
		a.stdout.paint(red, "Not verified. ")
	}
	fmt.Fprintln(a.stdout, receipt.NotASignature)
}

// printReceipt prints one receipt, and if asked, what went wrong in its proof.
func (a *app) printReceipt(f *proof.Verification, reasons bool) {
	item := verdict.Item{Group: verdict.ProofGroup, Name: f.Name, State: f.State()}
	details := f.Objections()
	switch {
	case f.Proof != nil:
		item.Result = strings.ToLower(f.Proof.Headline())
		for _, i := range verdict.Attention(f.Proof.Items()) {
			if reasons && i.State != verdict.Noted && len(details) < len(f.Problems)+len(f.Changes)+5 {
				details = append(details, i.Title()+": "+i.Result)
			}
		}
	case f.Probe != nil:
		item.Result = fmt.Sprintf("the probe's status is %s (%s)", f.Status, f.Probe.Verdict)
	}
	switch {
	case len(f.Changes) > 0:
		item.Result += fmt.Sprintf(", but it is not true of %s now", a.place(f.Root))
	case !f.Sound():
		item.Result = "refused"
	case f.Root != "":
		item.Result += fmt.Sprintf("; %s unchanged in %s", words.Count(f.Inputs, "input"), a.place(f.Root))
	}
	item.Detail = strings.Join(details, "\n")
	a.printItem(item)
}

func (a *app) place(root string) string {
	if root == a.env.Dir {
		return "this folder"
	}
	return a.rel(root)
}
