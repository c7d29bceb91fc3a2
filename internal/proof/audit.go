package proof

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/workflow"
)

// An Audit is what became of some receipts together, as "verify --json" prints it.
type Audit struct {
	// Status is passed only if every receipt is whole, true and of a pass.
	Status   receipt.Status  `json:"status"`
	Receipts []*Verification `json:"receipts"`
	// Problems are those of the receipts together.
	Problems []string `json:"problems"`
	// Merged is the one proof that shards make.
	Merged *Located `json:"merged,omitempty"`
	// Differences is set by [Audit.Rerun].
	Differences []string `json:"differences,omitzero"`
	Note        string   `json:"note"`
}

// Audit gives one verdict on some checked receipts, which it merges if they are shards.
func (c *Verifier) Audit(ctx context.Context, receipts []*Verification) (_ *Audit, err error) {
	a := &Audit{Receipts: receipts, Problems: []string{}, Note: receipt.NotASignature}
	if slices.ContainsFunc(receipts, func(f *Verification) bool { return f.Proof != nil && !f.Proof.Shard.IsZero() }) {
		err = a.merge(ctx, c.Language)
	}
	a.setStatus()
	return a, err
}

// Objections lists why the receipts cannot be believed, whatever they say.
func (a *Audit) Objections() (objections []error) {
	objections = lists.Map(slices.Concat(a.Problems, a.Differences), errors.New)
	for _, f := range a.Receipts {
		for _, objection := range f.Objections() {
			objections = append(objections, errors.New(f.Name+": "+objection))
		}
	}
	return objections
}

func (a *Audit) setStatus() {
	var items []verdict.Item
	if len(a.Objections()) > 0 {
		items = append(items, verdict.Item{State: verdict.Failed})
	}
	if a.Merged != nil {
		items = append(items, a.Merged.Items()...)
	} else {
		for _, f := range a.Receipts {
			items = append(items, verdict.Item{State: f.State()})
		}
	}
	a.Status = verdict.Of(items)
}

// merge makes one proof of the receipts, or notes why they are not one.
func (a *Audit) merge(ctx context.Context, language workflow.Language) error {
	var shards []*Stored
	root := ""
	for _, f := range a.Receipts {
		if f.Proof != nil {
			shards, root = append(shards, f.Proof), cmp.Or(root, f.Root)
		} else if f.Probe != nil {
			a.Problems = append(a.Problems, f.Name+" is foreign to the shards: it is the receipt of a probe")
		}
	}
	if err := Together(shards); err != nil {
		a.Problems = append(a.Problems, strings.Split(err.Error(), "\n")...)
	}
	if len(a.Objections()) > 0 || root == "" {
		return nil
	}
	p, err := project.Open(root)
	if err != nil {
		return err
	}
	merged, err := Merge(ctx, p, language, shards)
	if err == nil {
		a.Merged = merged.Locate()
	}
	return err
}
