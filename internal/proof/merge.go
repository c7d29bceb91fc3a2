package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Stored is a proof that has been read back from its receipt.
type Stored struct {
	Proof
	// Name is how the user named the receipt.
	Name string
}

// Load reads the receipt of a proof. It refuses one that is not whole, or whose
// status is not what its results deserve.
func Load(path, name string) (*Stored, error) {
	r := new(Receipt)
	if err := receipt.Read(path, r); err != nil {
		return nil, err
	}
	if !r.Shard.IsZero() && !r.Shard.Valid() {
		return nil, fmt.Errorf("it is not a whole receipt: there is no shard %s", r.Shard)
	}
	if m := r.Mutation; m != nil {
		if slices.Contains(m.Mutants, nil) {
			return nil, errors.New("it is not a whole receipt: a mutant is null")
		}
		if tally := mutants.Tally(m.Mutants); tally.Caught != m.Caught || tally.Missed != m.Missed || !reflect.DeepEqual(tally.Score, m.Score) {
			return nil, errors.New("it is not a whole receipt: its counts are not those of its mutants")
		}
	}
	if deserved := verdict.Of(r.Items()); r.Status != receipt.Interrupted && r.Status != deserved {
		return nil, fmt.Errorf("it is not a whole receipt: it says %q, but its results say %q", r.Status, deserved)
	}
	return &Stored{Proof{Receipt: r, Folder: filepath.Dir(path)}, name}, nil
}

// Together checks that some shards are all the shards of one proof, once each,
// and puts them in order.
func Together(shards []*Stored) error {
	slices.SortStableFunc(shards, func(a, b *Stored) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	first := shards[slices.IndexFunc(shards, func(s *Stored) bool { return !s.Shard.IsZero() })]
	var problems []error
	have := map[int]*Stored{}
	for _, s := range shards {
		switch reason, twin := s.foreignTo(first), have[s.Shard.Index]; {
		case reason != "":
			problems = append(problems, fmt.Errorf("%s is foreign to %s: %s", s.Name, first.Name, reason))
		case twin != nil:
			problems = append(problems, fmt.Errorf("shard %s is repeated: %s and %s", s.Shard, twin.Name, s.Name))
		default:
			if have[s.Shard.Index] = s; s.Status == receipt.Interrupted {
				problems = append(problems, fmt.Errorf("shard %s was interrupted; run it again: %s", s.Shard, s.Name))
			}
		}
	}
	for i, missing := 1, 0; i <= first.Shard.Count && missing < 10; i++ {
		if have[i] == nil {
			missing++
			problems = append(problems, fmt.Errorf("shard %d/%d is missing; give the receipts of all shards at once", i, first.Shard.Count))
		}
	}
	return errors.Join(problems...)
}

// foreignTo says why a shard belongs to another proof than first, or returns "".
func (s *Stored) foreignTo(first *Stored) string {
	baseOf := func(s *Stored) string { return cmp.Or(s.Base, new(Base)).Commit }
	switch {
	case s.Shard.IsZero():
		return "it is a whole proof, and no shard"
	case s.Shard.Count != first.Shard.Count:
		return fmt.Sprintf("it is one of %d shards, not of %d", s.Shard.Count, first.Shard.Count)
	case s.ToolVersion != first.ToolVersion:
		return fmt.Sprintf("it was made by rehearse %s, not %s", s.ToolVersion, first.ToolVersion)
	case s.Status == receipt.Interrupted || first.Status == receipt.Interrupted:
		return "" // it may have recorded nothing more
	case !maps.Equal(s.SourceHashes, first.SourceHashes):
		return "it is of other sources: " + receipt.Changes(first.SourceHashes, s.SourceHashes)[0].String()
	case s.Commit != first.Commit:
		return fmt.Sprintf("it is of the commit %q, not %q", s.Commit, first.Commit)
	case s.MinScore != first.MinScore || baseOf(s) != baseOf(first):
		return "it has another --min-score or --base"
	}
	return ""
}

// Merge makes one proof, in a fresh folder under the project's root, of shards
// that belong [Together]. It runs nothing: all results and traces are the shards'.
func Merge(ctx context.Context, p *project.Project, language workflow.Language, shards []*Stored) (*Proof, error) {
	proof, err := begin(ctx, p, language)
	if err != nil {
		return nil, err
	}
	_, err = proof.isolate(ctx, p)
	if changes := receipt.Changes(shards[0].SourceHashes, proof.SourceHashes); err == nil && len(changes) > 0 {
		err = fmt.Errorf("the sources are not those of the shards: %s", changes[0])
	}
	proof.Receipt = combine(shards)
	for _, s := range shards {
		proof.logf("merging shard %s from %s", s.Shard, s.Name)
		for _, name := range s.artifacts() {
			// A receipt may travel without its folder. The report then says what it lacks.
			if data, missing := s.Read(name); missing == nil {
				err = cmp.Or(err, proof.write(name, data))
			}
		}
	}
	if err == nil {
		err = proof.Covers(p)
	}
	proof.AddError(err)
	proof.setVerdict()
	return proof, proof.end()
}

// combine returns the receipt of the whole, less what [Receipt.setVerdict] adds.
func combine(shards []*Stored) *Receipt {
	first := shards[0].Receipt
	r := &Receipt{Common: first.Common, Project: first.Project, SkippedInputs: first.SkippedInputs, Results: verdict.NewResults(), Base: first.Base}
	r.Shard, r.MinScore, r.Coverage, r.ModelCalls = shard.Shard{}, first.MinScore, first.Coverage, 0
	r.RequireProven, r.Lint, r.Places = first.RequireProven, first.Lint, map[string]source.Pos{}
	r.UnusedFiles, r.Uncommitted, r.Programs = first.UnusedFiles, first.Uncommitted, first.Programs
	own := first.openBoundaries()
	r.UntestedBoundaries = slices.DeleteFunc(slices.Clone(first.UntestedBoundaries), func(b string) bool { return slices.Contains(own, b) })
	r.ProgramGuards = slices.Clone(first.ProgramGuards)
	var matrices []*matrix.Matrix
	for _, s := range shards {
		r.mergeGuards(s.Receipt)
		r.ModelCalls, r.ScriptedTurns = r.ModelCalls+s.ModelCalls, r.ScriptedTurns+s.ScriptedTurns
		r.SourceInputsUnchanged = r.SourceInputsUnchanged && s.SourceInputsUnchanged
		r.Errors, r.Warnings = union(r.Errors, s.Errors), union(r.Warnings, s.Warnings)
		maps.Copy(r.Places, s.Places)
		r.Tests, matrices = append(r.Tests, s.Tests...), append(matrices, s.Matrix)
	}
	sortTests(r.Tests)
	r.Controls = gather(shards, func(s *Stored) []controls.Control { return s.Controls })
	r.Searches = gather(shards, func(s *Stored) []verdict.Search {
		return lists.Filter(s.Searches, func(s verdict.Search) bool { return !s.OfProgram() })
	})
	r.Searches = append(r.Searches, verdict.MergeProgramSearches(lists.Map(shards, func(s *Stored) []verdict.Search { return s.Searches }))...)
	r.Matrix = r.MergeMatrices(matrices)
	if !slices.ContainsFunc(shards, func(s *Stored) bool { return s.Mutation == nil }) {
		r.Mutation = mutants.Tally(gather(shards, func(s *Stored) []*mutants.Mutant { return s.Mutation.Mutants }))
		for _, s := range shards {
			r.Mutation.Stale = union(r.Mutation.Stale, s.Mutation.Stale)
			maps.Copy(r.Mutation.StaleAt, s.Mutation.StaleAt)
		}
	}
	return r
}

// gather undoes the dealing of [shard.Shard.Has].
func gather[T any](shards []*Stored, share func(*Stored) []T) []T {
	return append([]T{}, lists.Interleave(lists.Map(shards, share)...)...) // never null in JSON
}

func union(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
