package invariants_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
)

const release = `---
required: [name]
props:
  name: {type: string}
---
<File path="notes.txt" as="notes" /><File path="written.txt">{notes}</File>

` + "```sh exec as=\"built\"\ntouch ran.txt\n```" + `
<Prompt agent="judge" as="reply" throwOnError>{props.name}: {notes}</Prompt>
<Parse as="v" schema={{type: "object", required: ["score"], properties: {score: {type: "integer"}}}}>{reply}</Parse>
<If condition={v.score >= 5 && built.stderr !== ""}><Prompt agent="shipper" as="link">Ship.</Prompt></If>
<Output>Done.</Output>
`

func open(t *testing.T) (*project.Project, []*invariants.Job) {
	t.Helper()
	p, err := project.Open(testkit.WriteTree(t, map[string]string{
		"release.md":                   release,
		"testdata/scripts/small.txtar": "! run release.md name=x\n-- notes.txt --\nSmall.\n",
		"testdata/scripts/full.txtar":  "! run release.md name=x\n-- notes.txt --\nFull.\n-- other.txt --\n",
		"rehearse.yaml": `version: 1
claims:
  - id: gate
    says: Only good work ships.
    scenarios: [full]
    invariants:
      - {name: good, doc: release.md, holds: "count('shipper') === 0 || said('judge').score >= 8"}
      - {name: named, doc: release.md, props: {name: other}, holds: "count('judge') < 2"}
      - {name: briefed, doc: release.md, holds: "turn?.agent !== 'judge' || turn.prompt.includes('Full.')"}
`,
	}))
	if err != nil {
		t.Fatal(err)
	}
	jobs, err := invariants.Jobs(p)
	if err != nil {
		t.Fatal(err)
	}
	return p, jobs
}

func TestInvariantsThatStartAlikeShareASearch(t *testing.T) {
	_, jobs := open(t)
	if len(jobs) != 2 || len(jobs[0].Invariants) != 2 || jobs[1].Invariants[0].Name != "named" || jobs[0].Fixture.Name != "full" {
		t.Errorf("got %d jobs, the first %+v; want two, from the fullest fixture", len(jobs), jobs[0])
	}
}

func TestACounterexampleFailsNowAndPassesOnceFixed(t *testing.T) {
	p, jobs := open(t)
	f, err := (&invariants.Searcher{Project: p, Language: lang.New()}).Search(t.Context(), jobs[0])
	if err != nil {
		t.Fatal(err)
	}
	if !f.Complete() || f.Verdict("good").Status != explore.Violated || f.Verdict("briefed").Status != explore.Holds || !slices.Equal(f.UnknownProps, []string{"name"}) {
		t.Fatalf("gaps %v, verdicts %+v, invented %v", f.Gaps, f.Verdicts, f.Pinned)
	}
	s, err := scenario.Parse(p, &source.File{Name: "found.txtar", Text: string(f.Scenarios["good"])})
	if err != nil {
		t.Fatal(err)
	}
	for bar, fails := range map[string]bool{">= 5": true, ">= 8": false} {
		sources := p.Sources()
		sources.FS = p.Tree.With("release.md", strings.Replace(release, ">= 5", bar, 1))
		if check := s.Run(t.Context(), scenario.Options{Language: lang.New(), Sources: sources}).Check("good"); check.Status.Bad() != fails {
			t.Errorf("with the bar %s: %+v\n%s", bar, check, f.Scenarios["good"])
		}
	}
	if left, _ := fs.Glob(os.DirFS(p.Root), "*.txt"); len(left) > 0 {
		t.Errorf("the search left %v in the project", left)
	}
}
