package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/report"
)

type verifyFlags struct {
	dir         string
	rerun, json bool
	ci          ciFlags
}

// A verification is what "verify --json" prints.
type verification struct {
	// Status is passed only if every receipt is whole, true and of a pass.
	Status   receipt.Status        `json:"status"`
	Receipts []*proof.Verification `json:"receipts"`
	// Problems are those of the receipts together.
	Problems []string `json:"problems"`
	// Merged is the one proof that shards make.
	Merged *locatedReceipt `json:"merged,omitempty"`
	// Differences is set by --rerun.
	Differences []string `json:"differences,omitzero"`
	Note        string   `json:"note"`

	merged *proof.Proof
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify RECEIPT...",
		Short: "Check that receipts are whole, and still true of the sources",
		Long: `Check that receipts are whole, and still true of the sources.

It names each input changed, added or removed since, and fails on the receipt of a
failed proof. The receipts of all shards of a proof give one verdict and report.
A RECEIPT is a receipt.json of prove or probe, or the folder that holds one.

` + receipt.NotASignature + `
Use --rerun on a receipt that you do not trust.`,
		Example: `  rehearse verify .local/workflow-tests/20260102-150405-k3x9ab
  rehearse verify --rerun receipt.json
  rehearse verify shards/*/receipt.json --junit junit.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), a.expand(args), &flags) },
	}
	cmd.Flags().BoolVar(&flags.rerun, "rerun", false, "repeat the proof, and compare the results")
	cmd.Flags().StringVar(&flags.dir, "dir", "", "compare with the project in this `folder`, wherever the receipts lie")
	flags.ci.declare(cmd)
	flags.ci.declareStryker(cmd)
	jsonFlag(cmd, &flags.json)
	return cmd
}

func (a *app) verify(ctx context.Context, names []string, flags *verifyFlags) error {
	v, err := a.examine(ctx, names, flags)
	if err != nil {
		return errors.Join(err, a.publishErrors("verify", &flags.ci, err.Error()))
	}
	if v.conclude(); flags.json {
		err = a.printJSON(v)
	} else {
		a.printVerification(v)
	}
	return cmp.Or(err, a.publishVerification(v, &flags.ci), statusError(v.Status))
}

// examine checks the receipts, merges them if they are shards, and reruns them if asked.
func (a *app) examine(ctx context.Context, names []string, flags *verifyFlags) (*verification, error) {
	v, err := a.checkReceipts(names, flags.dir)
	if err != nil {
		return nil, usage(err)
	}
	sharded := slices.ContainsFunc(v.Receipts, func(f *proof.Verification) bool { return f.Proof != nil && !f.Proof.Shard.IsZero() })
	if flags.ci.any() && !sharded && v.sound() && (len(v.Receipts) > 1 || v.Receipts[0].Proof == nil) {
		return nil, usagef("the CI formats show one proof; give its receipt alone, or those of its shards")
	}
	if sharded {
		err = v.merge(ctx)
	}
	if err == nil && flags.rerun && v.sound() {
		err = a.rerun(ctx, v, flags.json)
	}
	return v, err
}

func (a *app) checkReceipts(names []string, dir string) (*verification, error) {
	checker := proof.Verifier{Language: lang.New(), Start: a.env.Dir}
	if dir != "" {
		if _, err := os.Stat(a.abs(dir)); err != nil {
			return nil, fmt.Errorf("--dir: there is no folder %s", dir)
		}
		checker.Dir = a.abs(dir)
	}
	v := &verification{Problems: []string{}, Note: receipt.NotASignature}
	for _, name := range names {
		if info, err := os.Stat(a.abs(name)); err == nil && info.IsDir() {
			name = filepath.Join(name, receipt.FileName)
		}
		if _, err := os.Stat(a.abs(name)); err != nil {
			return nil, fmt.Errorf("%s: no such file", name)
		}
		v.Receipts = append(v.Receipts, checker.Check(a.abs(name), name))
	}
	return v, nil
}

func (v *verification) sound() bool {
	return len(v.Problems) == 0 && !slices.ContainsFunc(v.Receipts, func(f *proof.Verification) bool { return !f.Sound() })
}

// merge makes one proof of the receipts, or notes why they are not one.
func (v *verification) merge(ctx context.Context) error {
	var shards []*proof.Stored
	root := ""
	for _, f := range v.Receipts {
		if f.Proof != nil {
			shards, root = append(shards, f.Proof), cmp.Or(root, f.Root)
		} else if f.Probe != nil {
			v.Problems = append(v.Problems, f.Name+" is foreign to the shards: it is the receipt of a probe")
		}
	}
	if err := proof.Together(shards); err != nil {
		v.Problems = append(v.Problems, strings.Split(err.Error(), "\n")...)
	}
	if !v.sound() || root == "" {
		return nil
	}
	p, err := project.Open(root)
	if err != nil {
		return err
	}
	if v.merged, err = proof.Merge(ctx, p, lang.New(), shards); err != nil {
		return err
	}
	v.Merged = located(v.merged)
	return report.Write(v.merged)
}

// rerun repeats what each receipt records, or the one proof that the shards make.
func (a *app) rerun(ctx context.Context, v *verification, quiet bool) (err error) {
	v.Differences = []string{}
	for _, f := range v.Receipts {
		var differences []string
		switch {
		case f.Root == "":
		case f.Probe != nil:
			differences, err = proof.RerunProbe(ctx, f, a.env.Environ)
		case v.merged != nil:
			v.Differences, err = a.rerunProof(ctx, f.Root, v.merged.Receipt, quiet)
			return err
		default:
			differences, err = a.rerunProof(ctx, f.Root, f.Proof.Receipt, quiet)
		}
		if v.Differences = append(v.Differences, differences...); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) rerunProof(ctx context.Context, root string, then *proof.Receipt, quiet bool) ([]string, error) {
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	now, err := a.runProof(ctx, p, proof.Options{MinScore: then.MinScore}, quiet)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return proof.Differences(then, now.Receipt), nil
}

func (v *verification) conclude() {
	switch v.Status = receipt.Passed; {
	case !v.sound() || len(v.Differences) > 0:
		v.Status = receipt.Failed
	case v.merged != nil:
		v.Status = v.merged.Status
	default:
		for _, f := range v.Receipts {
			if f.Status == receipt.Incomplete && v.Status == receipt.Passed {
				v.Status = receipt.Incomplete
			} else if f.Status != receipt.Passed && f.Status != receipt.Incomplete {
				v.Status = receipt.Failed
			}
		}
	}
}

// objections lists why the receipts cannot be believed, whatever they say.
func (v *verification) objections() []string {
	objections := slices.Concat(v.Problems, v.Differences)
	for _, f := range v.Receipts {
		for _, problem := range f.Problems {
			objections = append(objections, f.Name+": "+problem)
		}
		for _, change := range f.Changes {
			objections = append(objections, f.Name+": "+change.String())
		}
	}
	return objections
}
