package proof_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/live/probe"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
)

// checkSchema validates a stored receipt against the published schema.
func checkSchema(t *testing.T, path string) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../docs/schemas/receipt.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var stored any
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		t.Fatalf("no receipt: %v", err)
	}
	if err := schema.Validate(stored); err != nil {
		t.Error(err)
	}
}

// said returns all that a reader is told of a proof.
func said(p *proof.Proof) string {
	lines := append([]string{p.Headline(), p.Expectation}, p.UntestedBoundaries...)
	for _, item := range verdict.Attention(p.Items()) {
		lines = append(lines, item.Title()+": "+item.Result, item.Detail, item.Next)
	}
	return strings.Join(lines, "\n")
}

// A situation is an edit to the passing project, and what a proof must make of it.
type situation struct {
	name   string
	edit   func(*prooftest.Project)
	status receipt.Status
	says   string
}

const holds = `"turn?.session !== 'ship' || said('codex/review').ok"`

func situations() []situation {
	const knownFault = "reply claude/author 'x'\nreply codex/review '{\"ok\":false}'\nrun review.md\nexpect -as ships 'turns.length === 3'\nknown ships 'it never ships'\n"
	replace := func(file, old, with string) func(*prooftest.Project) {
		return func(p *prooftest.Project) { p.Replace(file, old, with) }
	}
	write := func(file, text string) func(*prooftest.Project) {
		return func(p *prooftest.Project) { p.Write(file, text) }
	}
	return []situation{
		{"untouched", func(*prooftest.Project) {}, receipt.Passed, "The proof passed\n"},
		{"no tests", func(p *prooftest.Project) {
			p.Remove("testdata")
			p.Write(project.FileName, "version: 1\n")
		}, receipt.Failed, "nothing is shown"},
		{"nothing can fail", func(p *prooftest.Project) {
			p.Remove("testdata")
			p.Write(prooftest.Document, "Only prose.\n")
			p.Write("a.test.md", "<Test name=\"t\"><Assert expr={true} /></Test>\n")
			p.Write(project.FileName, "version: 1\n")
		}, receipt.Incomplete, "nothing shows that the tests can"},
		{"changed prompt", replace(prooftest.Document, "Ship it.", "Ship it now."), receipt.Failed, "test approved: failed golden"},
		{"unreached branch", func(p *prooftest.Project) { p.Remove(prooftest.Rejected) }, receipt.Failed, "what no test reaches: "},
		{"stale golden", write("testdata/golden/gone.golden", "rehearse trace 1\n"), receipt.Failed, "no scenario uses this golden"},
		{"missed mutant", func(p *prooftest.Project) { p.Remove("testdata/scripts/no-boolean.txtar") }, receipt.Failed, ": missed"},
		{"skipped scenario", write("testdata/scripts/later.txtar", "skip 'not yet'\n! run review.md\n"), receipt.Incomplete, "the skipped scenario later"},
		{"violated invariant", replace(project.FileName, holds, `"count('claude') < 2"`), receipt.Failed, "ships-if-ok: violated"},
		{"vacuous invariant", replace(project.FileName, holds, `"!entered('Nowhere') || false"`), receipt.Failed, "vacuous"},
		{"incomplete search", replace(project.FileName, holds, `"!reply('claude/author')?.includes('xyz') || reply('claude/author').includes('xy')"`), receipt.Incomplete, "the search cannot follow"},
		{"control of an incomplete search", func(p *prooftest.Project) {
			p.Replace(project.FileName, holds, `"!reply('claude/author')?.includes('xyz') || reply('claude/author').includes('xy')"`)
			p.Replace(project.FileName, "{scenario: rejected, check: turns}", "{check: ships-if-ok}")
		}, receipt.Incomplete, "always-ship: undecided"},
		{"absence of what is not there", replace(prooftest.Rejected, "golden", `expect '!entered("Deploy")'`+"\ngolden"), receipt.Failed, `has a component or step "Deploy"`},
		{"printed error", write("a.test.md", "<File path=\"absent\" />\n<Test name=\"t\"><Assert expr={true} /></Test>\n"), receipt.Failed, "an error was printed"},
		{"surviving control", replace(project.FileName, `with: "{true}"`, `with: "{verdict.ok === true}"`), receipt.Failed, "always-ship: survived"},
		{"claim of no such scenario", replace(project.FileName, "[approved, rejected]", "[approved, rejectd]"), receipt.Failed, `did you mean "rejected"`},
		{"unproven claim", replace(project.FileName, "claims:", "claims:\n  - {id: hope, says: It works.}"), receipt.Incomplete, "Add a scenario that shows the claim"},
		{"known fault", write("testdata/scripts/bug.txtar", knownFault), receipt.Passed, "passed, with 1 known fault reproduced"},
		{"known fault that is gone", write("testdata/scripts/bug.txtar", strings.Replace(knownFault, "=== 3", "=== 2", 1)), receipt.Failed, "known"},
		{"authority off", func(p *prooftest.Project) { p.Configure("authority: false") }, "", "the authority check, which is turned off"},
		{"declared boundary", func(p *prooftest.Project) { p.Configure("untested: [the real deploy]") }, receipt.Passed, "the real deploy"},
		{"the original's path in a prompt", func(p *prooftest.Project) { p.Replace(prooftest.Document, "Write it.", "Write in "+p.Root) }, receipt.Failed, "authority"},
		{"missing fixture", func(p *prooftest.Project) { p.Configure("fixtures: [data]") }, receipt.Failed, "there is no fixture data"},
		{"stand-in", func(p *prooftest.Project) {
			p.Configure("components: [fakes]")
			p.Write("fakes/Deploy.md", "Deployed.\n")
			p.Write("a.test.md", "<Test name=\"t\"><Deploy as=\"d\" /><Assert expr={d.includes(\"Deployed\")} /></Test>\n")
		}, receipt.Passed, "stand-ins: fakes/Deploy.md"},
	}
}

func TestAProofIsGreenOnlyIfItProvesSomething(t *testing.T) {
	for _, s := range situations() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p := prooftest.New(t)
			s.edit(p)
			result := p.Prove(t.Context())
			if s.status != "" && result.Status != s.status || !strings.Contains(said(result), s.says) {
				t.Errorf("%s, and says:\n%s\nwant %s, and %q", result.Status, said(result), s.status, s.says)
			}
			for _, item := range verdict.Attention(result.Items()) {
				if item.Next == "" {
					t.Errorf("%s has no next step", item.Title())
				}
			}
			checkSchema(t, result.Path(receipt.FileName))
			if _, err := proof.Load(result.Path(receipt.FileName), ""); err != nil {
				t.Errorf("it refuses its own receipt: %v", err)
			}
		})
	}
}

func TestMinScoreAllowsMissedMutantsAndSaysSo(t *testing.T) {
	p := prooftest.New(t)
	p.Remove("testdata/scripts/no-boolean.txtar")
	if r := p.Prove(t.Context(), func(o *proof.Options) { o.MinScore = 50 }); r.Headline() != "The proof passed, with 1 mutant missed" {
		t.Error(said(r))
	}
	if r := p.Prove(t.Context(), func(o *proof.Options) { o.MinScore = 99.9 }); r.Status != receipt.Failed {
		t.Error(said(r))
	}
}

func TestAModelCallFailsTheProof(t *testing.T) {
	r := prooftest.New(t).Prove(t.Context())
	if r.ModelCalls != 0 || r.ScriptedTurns != 15 {
		t.Errorf("%d model calls and %d scripted turns", r.ModelCalls, r.ScriptedTurns)
	}
	if r.ModelCalls = 1; !strings.Contains(said(r), "1 prompt reached a live agent") {
		t.Error(said(r))
	}
}

func TestNoTokenReachesTheFolder(t *testing.T) {
	testkit.NeedProgram(t, "bash")
	const token = "planted-token-7f3a"
	p := prooftest.New(t)
	for _, name := range []string{".env", "flows/.env", "testdata/shared/.env.local", "testdata/shared/secrets/key.txt", "notes.txt"} {
		p.Write(name, "TOKEN="+token)
	}
	// Both fail, so that what their commands print is in the receipt.
	p.Write("env.test.md", "<Test name=\"env\"><Let as=\"seen\">\n\n```bash exec\nenv | tee env.txt; cat .env flows/.env; true\n```\n\n</Let><AssertEquals actual={seen} expected=\"\" /></Test>\n")
	p.Write("testdata/scripts/env.txtar", "exec env\n! stdout PATH\n! run review.md\n")
	r := p.Prove(t.Context(), func(o *proof.Options) {
		o.Environ = append(o.Environ, "API_KEY="+token, "XMD_PROPS_REQUEST="+token, "HOME=/home/"+token)
	})
	if found := prooftest.Search(t, r.Folder, token); len(found) > 0 {
		t.Errorf("the token is in %q", found)
	}
	if len(prooftest.Search(t, r.Copy.Root, "HOME="+r.Path("home"))) != 1 {
		t.Errorf("the command did not run in the copy, with a home of its own:\n%s", said(r))
	}
	if !strings.Contains(said(r), "flows/.env (an environment file)") || !r.SourceInputsUnchanged {
		t.Error(said(r))
	}
}

func TestSourcesThatChangeFailTheProof(t *testing.T) {
	p, once := prooftest.New(t), new(sync.Once)
	r := p.Prove(t.Context(), func(o *proof.Options) {
		o.Progress = func(string, int, int) {
			once.Do(func() {
				p.Replace(prooftest.Document, "Ship it.", "Sink it.")
				p.Write("flows/New.md", "")
			})
		}
	})
	if r.Status != receipt.Failed || r.SourceInputsUnchanged || !strings.Contains(said(r), "added flows/New.md\nchanged flows/review.md") {
		t.Error(said(r))
	}
	if slices.ContainsFunc(r.Tests, func(t verdict.Test) bool { return len(t.Failures) > 0 }) {
		t.Error("the tests saw the edit, so they did not run in the copy")
	}
}

func TestAnInterruptedProofSaysSo(t *testing.T) {
	for _, at := range []string{"tests", "controls", "mutants"} {
		ctx, cancel := context.WithCancel(t.Context())
		var folder string
		r := prooftest.New(t).Prove(ctx, func(o *proof.Options) {
			o.Began = func(dir string) { folder = dir }
			o.Progress = func(stage string, _, _ int) {
				// This is what a process that is killed now leaves.
				if early, err := proof.Load(folder+"/"+receipt.FileName, ""); err != nil || early.Status != receipt.Interrupted {
					t.Errorf("during the %s: %v", stage, err)
				}
				if stage == at {
					cancel()
				}
			}
		})
		if cancel(); r.Status != receipt.Interrupted || r.Items()[0].State != verdict.Failed {
			t.Errorf("stopped at the %s: %s", at, said(r))
		}
		checkSchema(t, r.Path(receipt.FileName))
	}
}

func TestTwoProofsAtOnceDoNotMeet(t *testing.T) {
	p := prooftest.New(t)
	var proofs [2]*proof.Proof
	var both sync.WaitGroup
	for i := range proofs {
		both.Go(func() { proofs[i] = p.Prove(t.Context()) })
	}
	if both.Wait(); proofs[0].Folder == proofs[1].Folder || proofs[0].Status != receipt.Passed || proofs[1].Status != receipt.Passed {
		t.Error(said(proofs[0]), said(proofs[1]))
	}
}

func TestBaseListsTheGoldensThatDiffer(t *testing.T) {
	p := prooftest.New(t)
	p.Write("testdata/golden/old.golden", p.Read("testdata/golden/rejected.golden"))
	p.Commit()
	p.Remove("testdata/golden/old.golden")
	p.Replace(prooftest.Document, "Ship it.", "Ship it now.")
	p.Write("testdata/scripts/new.txtar", p.Read(prooftest.Rejected))
	p.Update()
	p.Write("testdata/golden/rejected.golden", strings.ReplaceAll(p.Read("testdata/golden/rejected.golden"), "\n", "\r\n"))
	base, err := since.Read(t.Context(), p.Open(), "HEAD", os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	r := p.Prove(t.Context(), func(o *proof.Options) { o.Base = base })
	if got := r.Base.Summary(); got != "2 changes since HEAD" || len(r.Base.Goldens) != 3 || r.Status != receipt.Passed {
		t.Error(got, said(r))
	}
	if before, err := r.Trace(r.Base.Goldens[0].Before); err != nil || before.Turns()[2].Request != "Ship it." {
		t.Errorf("the folder lacks the old golden: %v", err)
	}
	checkSchema(t, r.Path(receipt.FileName))
}

func TestAProbesReceiptMeetsTheSchema(t *testing.T) {
	r, err := probe.Run(t.Context(), probe.Options{Root: t.TempDir(), Expect: probe.Isolated})
	if err != nil {
		t.Fatal(err)
	}
	checkSchema(t, r.Path)
}
