package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/proof"
)

// A session runs commands in the small project.
type session struct {
	*prooftest.Project
	t *testing.T
}

func newSession(t *testing.T) session {
	t.Parallel()
	return session{prooftest.New(t), t}
}

// run demands a status of a command line, and that it prints some texts.
func (s session) run(line string, status int, texts ...string) (stdout string) {
	s.t.Helper()
	var out, errs strings.Builder
	got := Main(s.t.Context(), Env{Args: strings.Fields(line), Stdout: &out, Stderr: &errs, Dir: s.Root, Environ: []string{"PATH=" + os.Getenv("PATH")}})
	all := filepath.ToSlash(out.String() + errs.String())
	if got != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(all, text) }) {
		s.t.Errorf("%s: status %d, and:\n%s\nwant %d, and %q", line, got, all, status, texts)
	}
	return out.String()
}

func (s session) decode(line string, status int, into any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.run(line+" --json", status)), into); err != nil {
		s.t.Fatal(err)
	}
}

// receipt runs a command, and returns the name of the receipt that it leaves.
func (s session) receipt(line string, status int) string {
	s.t.Helper()
	var printed struct{ Receipt string }
	s.decode(line, status, &printed)
	return s.Open().Tree.Name(printed.Receipt)
}

func (s session) holds(file string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.Read(file), text) {
			s.t.Errorf("%s lacks %q:\n%s", file, text, s.Read(file))
		}
	}
}

func TestProvePrintsTenLines(t *testing.T) {
	s := newSession(t)
	if out := s.run("prove", exitOK, "proving in .local/workflow-tests/", "1 of 1 proven", "The proof passed (9 inputs, 0 model calls)."); strings.Count(out, "\n") > 9 {
		t.Error(out)
	}
	s.run("prove nowhere", exitUsage, "no such file")
	s.run("prove --shard 3/2", exitUsage, "i/n")
	s.run("prove --min-score 101", exitUsage, "percentage")
	s.run("prove --base nowhere", exitUsage, "cannot find the revision")
	s.Write("testdata/scripts/later.txtar", "skip 'not yet'\n! run review.md\n")
	s.run("verify "+s.receipt("prove", exitUnfinished), exitUnfinished, "incomplete")
}

func TestProveSaysWhenItCannotWrite(t *testing.T) {
	s := newSession(t)
	s.run("prove --junit rehearse.yaml/junit.xml", exitFailed, "cannot write rehearse.yaml/junit.xml", "The proof passed")
	s.Remove(".local")
	s.Write(".local", "")
	s.run("prove", exitFailed, "cannot create a folder for the receipt")
}

func TestVerifyNamesEachChange(t *testing.T) {
	s := newSession(t)
	receipt := s.receipt("prove", exitOK)
	s.Write("unrelated.txt", "")
	s.Write("flows/.env", "") // a rerun lists it as not copied
	s.run("verify --rerun "+filepath.Dir(receipt), exitOK, "9 inputs unchanged", "every result is the same", "not a signature")
	s.Write("elsewhere/r.json", s.Read(receipt))
	s.run("verify elsewhere/r.json --junit j.xml", exitOK, "Verified.")
	s.holds("j.xml", `failures="0"`, "approved")

	s.Replace(prooftest.Document, "Ship it.", "Ship.")
	s.Remove(prooftest.Rejected)
	s.Write("flows/New.md", "")
	s.run("verify --junit j.xml "+receipt, exitFailed, "changed flows/review.md", "removed "+prooftest.Rejected, "added flows/New.md", "Not verified")
	s.holds("j.xml", `failures="3"`)
	s.Write("rehearse.yaml", "nonsense")
	s.run("verify "+receipt, exitFailed, "changed rehearse.yaml")
	s.run("verify absent.json", exitUsage, "no such file")
}

func TestVerifyRefusesWhatIsNoPass(t *testing.T) {
	s := newSession(t)
	s.Replace(prooftest.Document, "Ship it.", "Ship.")
	receipt := s.receipt("prove", exitFailed)
	s.run("verify "+receipt, exitFailed, "the proof failed", "test approved: failed golden")
	text := s.Read(receipt)
	for want, forged := range map[string]string{
		"but its results say": strings.Replace(text, `"status": "failed"`, `"status": "passed"`, 1),
		"reads only version":  strings.Replace(text, `"version": 1`, `"version": 2`, 1),
		"unknown kind":        strings.Replace(text, `"kind": "prove"`, `"kind": "other"`, 1),
		"has no model_calls":  strings.Replace(text, `"model_calls"`, `"calls"`, 1),
		"not a whole receipt": text[:len(text)/2],
	} {
		s.Write("forged.json", forged)
		s.run("verify forged.json", exitFailed, want)
	}
}

func TestVerifyRefusesAReceiptThatLacksResults(t *testing.T) {
	s := newSession(t)
	cut := func(name string, edit func(*proof.Receipt)) string {
		var r proof.Receipt
		if err := json.Unmarshal([]byte(s.Read(name)), &r); err != nil {
			t.Fatal(err)
		}
		edit(&r)
		text, _ := json.Marshal(r)
		s.Write("cut.json", string(text))
		return "cut.json"
	}
	whole := s.receipt("prove", exitOK)
	for want, edit := range map[string]func(*proof.Receipt){
		"no result for " + prooftest.Approved: func(r *proof.Receipt) { r.Tests = r.Tests[1:] },
		"no result for reviewed/sweep":        func(r *proof.Receipt) { r.Tests = r.Tests[:len(r.Tests)-1] },
		"no result for control always-ship":   func(r *proof.Receipt) { r.Controls = r.Controls[1:] },
		"no result for invariant ships-if-ok": func(r *proof.Receipt) { r.Searches = nil },
		"no result for claim reviewed":        func(r *proof.Receipt) { r.Matrix.Claims = nil },
		"not those of its mutants":            func(r *proof.Receipt) { *r.Mutation.Score = 3 },
	} {
		s.run("verify "+cut(whole, edit), exitFailed, "refused", want)
	}
	one, two := s.receipt("prove --shard 1/2", exitOK), s.receipt("prove --shard 2/2", exitOK)
	s.run("verify "+two+" "+cut(one, func(r *proof.Receipt) { r.Controls = nil }), exitFailed, "no result for control always-ship")
}

func TestASummaryIsNoSource(t *testing.T) {
	s := newSession(t)
	s.run("verify "+s.receipt("prove --summary flows/summary.md", exitOK), exitOK, "9 inputs unchanged")
}

func TestNoEarlierPassOutlivesACommandThatCannotStart(t *testing.T) {
	s := newSession(t)
	s.Write("rehearse.yaml", "version: 1\nclaim: []\n")
	for command, cause := range map[string]string{"prove": "rehearse.yaml:2", "verify absent.json": "no such file"} {
		s.Write("j.xml", `<testsuites failures="0"/>`)
		s.run(command+" --junit j.xml", exitUsage)
		s.holds("j.xml", `failures="1"`, cause)
	}
}

func TestAnUndecidedControlIsUnfinished(t *testing.T) {
	s := newSession(t)
	s.Replace("rehearse.yaml", "said('codex/review').ok", "!reply('claude/author')?.includes('xyz') || reply('claude/author').includes('xy')")
	s.Replace("rehearse.yaml", "{scenario: rejected, check: turns}", "{check: ships-if-ok}")
	s.run("mutate --controls --summary s.md", exitUnfinished, "always-ship: undecided")
	s.holds("s.md", "mutate is incomplete")
}

func TestRerunFindsAConsistentForgery(t *testing.T) {
	s := newSession(t)
	receipt := s.receipt("prove", exitOK)
	s.Replace(receipt, `"name": "no-boolean"`, `"name": "never-written"`)
	s.run("verify "+receipt, exitOK)
	s.run("verify --rerun "+receipt, exitFailed, "test never-written: was passed, is now absent")
}

func TestRerunFindsAReceiptThatClaimsMore(t *testing.T) {
	s := newSession(t)
	for command, boundary := range map[string]string{"prove": "live agents: every", "probe": "no agent was started: which"} {
		receipt := s.receipt(command, exitOK)
		s.Replace(receipt, `"`+boundary, `"nothing much`)
		s.Replace(receipt, `"scope": "`, `"scope": "real models, and `)
		s.run("verify --rerun "+receipt, exitFailed,
			"not tested, though the receipt does not say so: "+boundary, "no longer untested: nothing much", "the scope: was real models")
	}
}

func TestVerifyTakesTheReceiptOfAProbe(t *testing.T) {
	s := newSession(t)
	receipt := s.receipt("probe --expect collision", exitOK)
	s.run("verify --rerun "+receipt, exitOK, "reproduced", "every result is the same")
	s.Write(filepath.Dir(receipt)+"/sources/a/instructions.md", "other")
	s.run("verify "+receipt, exitFailed, "changed .local")
	failed := s.receipt("probe --no-isolate", exitFailed)
	s.run("verify "+failed, exitFailed, "not isolated")
	s.Replace(failed, `"status": "failed"`, `"status": "passed"`)
	s.run("verify "+failed, exitFailed, "its cases do not")
}

func TestVerifyMergesShards(t *testing.T) {
	s := newSession(t)
	s.Remove("testdata/scripts/no-boolean.txtar")
	one, two := s.receipt("prove --min-score 99 --shard 1/2", exitOK), s.receipt("prove --min-score 99 --shard 2/2", exitOK)
	s.run("verify "+one, exitFailed, "shard 2/2 is missing")
	s.run("verify "+one+" "+two+" "+one, exitFailed, "shard 1/2 is repeated")
	s.run("verify "+one+" "+two+" "+s.receipt("prove", exitFailed), exitFailed, "is foreign")
	s.run("verify --rerun --annotations --summary s.md --stryker out/m.json "+two+" "+one, exitFailed,
		"The proof failed", "1 missed", "every result is the same", "::error file=flows/review.md,line=3,")
	s.holds("s.md", "The proof failed", "Nothing ships without a review.", "Not tested")
	s.holds("out/m.json", "Survived")
}

func TestShardsOfTestAndMutateMakeTheWhole(t *testing.T) {
	s := newSession(t)
	for _, command := range []string{"test", "mutate"} {
		results := func(flags string) (all []string) {
			var printed struct{ Tests, Controls, Mutants []json.RawMessage }
			s.decode(command+flags, exitOK, &printed)
			for _, result := range slices.Concat(printed.Tests, printed.Controls, printed.Mutants) {
				all = append(all, string(result))
			}
			return all
		}
		whole, parts := results(""), slices.Concat(results(" --shard 1/3"), results(" --shard 2/3"), results(" --shard 3/3"))
		if slices.Sort(whole); len(whole) < 6 || !slices.Equal(whole, slices.Sorted(slices.Values(parts))) {
			t.Errorf("%s: the whole has %d results, and the shards %d", command, len(whole), len(parts))
		}
		s.run(command+" --shard 900/900", exitOK)
		s.run(command+" --shard 1/2 --run nothing-has-this-name", exitFailed, "matches")
	}
}

func TestTestAndMutateWriteCIFormats(t *testing.T) {
	s := newSession(t)
	s.run("mutate --junit j.xml --summary s.md --stryker m.json", exitOK)
	s.holds("j.xml", "reviewed/always-ship", `name="mutant"`)
	s.holds("s.md", "mutate passed", "2 of 2 held")
	s.holds("m.json", "Killed")
	s.Replace(prooftest.Document, "Ship it.", "Ship.")
	s.run("test --junit j.xml --summary s.md --annotations", exitFailed, "::error file="+prooftest.Approved+",line=7,")
	s.holds("j.xml", `failures="1"`, "Ship[- it-].")
	s.holds("s.md", "test failed", "6 of 7 passed")
}

func TestTheCIFormatsOfTestHoldItsWarnings(t *testing.T) {
	s := newSession(t)
	s.Write("inner/rehearse.yaml", "version: 1\n")
	s.Write("inner/w.md", `<Prompt agent="a">Go.</Prompt>`)
	s.Write("inner/testdata/scripts/s.txtar", "reply b unused\nrun -open w.md\n")
	s.run("test inner --junit j.xml --summary s.md --annotations", exitOK, "::notice file=inner/testdata/scripts/s.txtar,line=2,")
	s.holds("j.xml", `failures="0"`, `skipped="1"`, "the open run stopped")
	s.holds("s.md", "test passed, with 1 warning", "the open run stopped")
}
