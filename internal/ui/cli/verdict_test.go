package cli

import (
	"testing"

	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/project"
)

func TestAReceiptIsRatedByTheRuleThatMadeIt(t *testing.T) {
	s := newSession(t)
	s.Replace(project.FileName, "claims:", "claims:\n  - {id: hope, says: It works.}")
	name := s.receipt("prove", exitUnfinished)
	s.Replace(name, `"status": "incomplete"`, `"status": "passed"`)
	s.run("verify "+name, exitFailed, `its results say "incomplete"`)
	s.Replace(name, `"require_proven": true,`, "")
	s.run("verify "+name, exitOK, "passed, with 1 claim unproven")
	s.run("verify --rerun "+name, exitFailed, "the verdict: was passed, is now incomplete")
}

func TestAnUnknownInvariantLeavesEveryCommandIncomplete(t *testing.T) {
	s := newSession(t)
	s.Replace(project.FileName, `turn?.session !== 'ship' || said('codex/review').ok`, `!reply('claude/author')?.includes('xyz') || reply('claude/author').includes('xy')`)
	for _, line := range []string{"mutate --controls", "explore " + prooftest.Document, "prove"} {
		s.run(line, exitUnfinished, "the search cannot follow")
	}
}

func TestPlacesSurviveInAReceipt(t *testing.T) {
	for name, test := range map[string]struct {
		edit func(session)
		want string
	}{
		"a scenario that does not load": {
			func(s session) { s.Write("testdata/scripts/bad.txtar", "\nrn review.md\n") },
			"::error file=testdata/scripts/bad.txtar,line=2,",
		},
		"a control": {
			func(s session) { s.Replace(project.FileName, `"{true}"`, `"{verdict.ok === true}"`) },
			"::error file=rehearse.yaml,line=13,",
		},
		"an invariant that cannot be read": {
			func(s session) { s.Replace(project.FileName, "said('codex/review').ok", "") },
			"::error file=rehearse.yaml,line=11,",
		},
		"a missing scenario": {
			func(s session) { s.Replace(project.FileName, "[approved, rejected]", "[approved, rejectd]") },
			"::error file=rehearse.yaml,line=6,",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			test.edit(s)
			s.run("verify --annotations "+s.receipt("prove", exitFailed), exitFailed, test.want)
		})
	}
}
