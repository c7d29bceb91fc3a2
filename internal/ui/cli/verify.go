package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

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
	v, err := a.audit(ctx, names, flags)
	if err != nil {
		return a.publishIfCutShort("verify", &flags.ci, err)
	}
	if flags.json {
		err = a.printJSON(v)
	} else {
		a.printVerification(v)
	}
	return cmp.Or(err, a.publishVerification(v, &flags.ci), statusError(v.Status))
}

// audit checks the receipts, merges them if they are shards, and reruns them if asked.
func (a *app) audit(ctx context.Context, names []string, flags *verifyFlags) (*proof.Audit, error) {
	checker := &proof.Verifier{Language: lang.New(), Start: a.env.Dir}
	receipts, err := a.checkReceipts(checker, names, flags.dir)
	if err != nil {
		return nil, usage(err)
	}
	v, err := checker.Audit(ctx, receipts)
	switch {
	case err != nil:
	case v.Merged != nil:
		err = report.Write(v.Merged.Proof)
	case flags.ci.any() && len(v.Objections()) == 0 && (len(receipts) > 1 || receipts[0].Proof == nil):
		err = usagef("the CI formats show one proof; give its receipt alone, or those of its shards")
	}
	if err != nil || !flags.rerun {
		return v, err
	}
	return v, v.Rerun(ctx, a.env.Environ, func(ctx context.Context, p *project.Project, options proof.Options) (*proof.Proof, error) {
		return a.runProof(ctx, p, options, flags.json)
	})
}

func (a *app) checkReceipts(checker *proof.Verifier, names []string, dir string) (receipts []*proof.Verification, err error) {
	if dir != "" {
		if _, err := os.Stat(a.abs(dir)); err != nil {
			return nil, fmt.Errorf("--dir: there is no folder %s", dir)
		}
		checker.Dir = a.abs(dir)
	}
	for _, name := range names {
		if isFolder(a.abs(name)) {
			name = filepath.Join(name, receipt.FileName)
		}
		if _, err := os.Stat(a.abs(name)); err != nil {
			return nil, fmt.Errorf("%s: no such file", name)
		}
		receipts = append(receipts, checker.Check(a.abs(name), name))
	}
	return receipts, nil
}
