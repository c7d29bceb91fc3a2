//go:build unix

package proof_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/ui/ci"
)

// programProject has a program that is built from a source and a link, and ships on one of some answers.
func programProject(t *testing.T, shipsOn string) string {
	t.Helper()
	root := testkit.WriteTree(t, map[string]string{
		"ship.program.yaml": `version: 1
build: [sh, -c, "cat node_modules/ask.sh src/ship.sh > out/ship.sh"]
command: [sh, out/ship.sh]
sources: [src, out]
links: [node_modules]
commands: [ship]
asks: '\(yes/no\) $'
bound: {changes: 1, turns: 3}
`,
		"node_modules/ask.sh":       "printf 'Ship? (yes/no) '; read -r answer\n",
		"src/ship.sh":               `case "$answer" in ` + shipsOn + ") ship;; esac\n",
		"testdata/scripts/no.txtar": "answer no\nresult -spare\nrun ship.program.yaml\nexpect -as kept 'commands.length === 0'\n",
		"rehearse.yaml": `version: 1
claims:
  - id: gate
    says: Nothing ships without a yes.
    scenarios: ["no"]
    invariants: [{name: approved, doc: ship.program.yaml, holds: "!command || questions.at(-1).answer === 'yes'"}]
    controls: [{name: any-answer, file: src/ship.sh, replace: in yes, with: "in *", fails: {check: approved}}]
`,
	})
	testkit.Check(t, os.Mkdir(filepath.Join(root, "out"), 0o777))
	return root
}

func proveProgram(t *testing.T, root string, part shard.Shard) *proof.Stored {
	t.Helper()
	options := proof.Options{Language: lang.New(), Environ: os.Environ(), MinScore: 100, Shard: part}
	p := testkit.Must(proof.Prove(t.Context(), testkit.Must(project.Open(root))(t), options))(t)
	checkSchema(t, p.Path(receipt.FileName))
	stored := testkit.Must(proof.Load(p.Path(receipt.FileName), part.String()))(t)
	stored.Copy, stored.Language = p.Copy, p.Language
	return stored
}

func proveInShards(t *testing.T, root string) (shards []*proof.Stored, merge func() *proof.Proof) {
	t.Helper()
	for i := range 3 {
		shards = append(shards, proveProgram(t, root, shard.Shard{Index: i + 1, Count: 3}))
	}
	return shards, func() *proof.Proof {
		merged := testkit.Must(proof.Merge(t.Context(), testkit.Must(project.Open(root))(t), lang.New(), shards))(t)
		checkSchema(t, merged.Path(receipt.FileName))
		return merged
	}
}

func TestAProgramIsBoundedAndNeverProved(t *testing.T) {
	t.Parallel()
	root := programProject(t, "yes")
	p := proveProgram(t, root, shard.Shard{})
	if p.Status != receipt.Passed {
		t.Fatal(said(&p.Proof))
	}
	report := strings.SplitN(shown(t, &p.Proof), "<body>", 2)[1]
	for format, text := range map[string]string{
		"report":  report,
		"receipt": said(&p.Proof),
		"matrix":  string(testkit.Must(os.ReadFile(p.Path("evidence-matrix.md")))(t)),
		"summary": string(ci.Page{Headline: p.Headline(), Lines: p.Summary(), Items: p.Items(), Receipt: p.Receipt}.Markdown()),
		"junit":   string(testkit.Must(ci.JUnit(p.Items(), filepath.ToSlash))(t)),
	} {
		if !strings.Contains(text, "1 change and 3 turns") || format != "junit" && !strings.Contains(text, "own tool") {
			t.Errorf("the %s lacks the bound, or what becomes of mutants:\n%s", format, text)
		}
		text = strings.Replace(text, "every control | 1 of 1 | proven", "", 1) // that the tests can fail has no bound
		if word := regexp.MustCompile(`.{0,40}\b(prove[dn]|hold|holds on|every path|all paths|mutant is missed)\b.{0,40}`).FindString(text); word != "" {
			t.Errorf("the %s says %q", format, word)
		}
	}

	shards, merge := proveInShards(t, root)
	if differences := proof.Differences(merge().Receipt, p.Receipt); len(differences) > 0 {
		t.Errorf("the shards differ from the whole: %q", differences)
	}
	if !slices.ContainsFunc(shards, func(s *proof.Stored) bool { return s.Searches[0].Reruns.Runs < p.Searches[0].Reruns.Runs }) {
		t.Error("every shard made the whole search")
	}
	for name, searches := range map[string][]verdict.Search{"no part": nil, "another's part": shards[0].Searches} {
		shards[1].Searches = searches
		if merged := merge(); merged.Status != receipt.Incomplete {
			t.Errorf("with %s of the search in one shard: %s", name, said(merged))
		}
	}
}

func TestOneShardsViolationFailsTheMerge(t *testing.T) {
	t.Parallel()
	shards, merge := proveInShards(t, programProject(t, `yes|""`))
	if !slices.ContainsFunc(shards, func(s *proof.Stored) bool { return s.Searches[0].Invariants[0].Status == explore.Bounded }) {
		t.Error("every shard found the fault, so the merge has nothing to decide")
	}
	merged := merge()
	found := merged.Searches[0].Invariants[0]
	if _, err := merged.Read(found.Scenario); err != nil || found.Status != explore.Violated || merged.Matrix.Claims[0].Invariants[0].Status != "failed" {
		t.Errorf("%v\n%s", err, said(merged))
	}
}
