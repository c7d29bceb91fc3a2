package proof_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/report"
)

func proveShard(t *testing.T, p *prooftest.Project, index, count int) *proof.Stored {
	t.Helper()
	r := p.Prove(t.Context(), func(o *proof.Options) { o.Shard = shard.Shard{Index: index, Count: count} })
	checkSchema(t, r.Path(receipt.FileName))
	stored, err := proof.Load(r.Path(receipt.FileName), r.Shard.String())
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// shown returns a proof's receipt and its report.
func shown(t *testing.T, p *proof.Proof) string {
	t.Helper()
	data, err := json.MarshalIndent(p.Receipt, "", " ")
	if err != nil || report.Write(p) != nil {
		t.Fatal("the proof cannot be shown", err)
	}
	page, err := os.ReadFile(p.Path(proof.ReportFile))
	if err != nil {
		t.Fatal(err)
	}
	return string(data) + string(page)
}

func TestShardsTogetherEqualTheWhole(t *testing.T) {
	for i, s := range situations() {
		if s.name == "missing fixture" {
			continue // its proof never begins
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p := prooftest.New(t)
			s.edit(p)
			var shards []*proof.Stored
			for count := []int{7, 1, 2, 3}[i%4]; len(shards) < count; {
				shards = append(shards, proveShard(t, p, count-len(shards), count))
			}
			if err := proof.Together(shards); err != nil {
				t.Fatal(err)
			}
			merged, err := proof.Merge(t.Context(), p.Open(), lang.New(), shards)
			if err != nil {
				t.Fatal(err)
			}
			whole := p.Prove(t.Context())
			whole.Time = merged.Time
			if diff := cmp.Diff(shown(t, whole), shown(t, merged)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestShardsMustBeAllOfOneProof(t *testing.T) {
	p := prooftest.New(t)
	first, second, third := proveShard(t, p, 1, 2), proveShard(t, p, 2, 2), proveShard(t, p, 2, 3)
	changed := func(edit func(*proof.Receipt)) *proof.Stored {
		r := *second.Receipt
		edit(&r)
		return &proof.Stored{Proof: proof.Proof{Receipt: &r}, Name: "other"}
	}
	for want, shards := range map[string][]*proof.Stored{
		"shard 2/2 is missing":       {first},
		"shard 1/2 is repeated":      {first, second, first},
		"one of 3 shards, not of 2":  {first, third},
		"a whole proof":              {first, second, changed(func(r *proof.Receipt) { r.Shard = shard.Shard{} })},
		"it is of other sources":     {first, changed(func(r *proof.Receipt) { r.SourceHashes = map[string]string{} })},
		"it was made by rehearse v0": {first, changed(func(r *proof.Receipt) { r.ToolVersion = "v0" })},
		"it is of the commit":        {first, changed(func(r *proof.Receipt) { r.Commit = "abc" })},
		"another --min-score":        {first, changed(func(r *proof.Receipt) { r.MinScore = 1 })},
		"shard 2/2 was interrupted":  {first, changed(func(r *proof.Receipt) { r.Status = receipt.Interrupted })},
	} {
		if err := proof.Together(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMergeReadsNothingOutsideTheShardsFolders(t *testing.T) {
	p := prooftest.New(t)
	p.Write("private.txt", "a private text")
	only := proveShard(t, p, 1, 1)
	only.Tests[0].Runs[0].Trace = "../../../private.txt"
	merged, err := proof.Merge(t.Context(), p.Open(), lang.New(), []*proof.Stored{only})
	if err != nil {
		t.Fatal(err)
	}
	if text := shown(t, merged); strings.Contains(text, "a private text") || !strings.Contains(text, "The trace cannot be shown") {
		t.Error("the report does not say that it lacks the trace")
	}
}
