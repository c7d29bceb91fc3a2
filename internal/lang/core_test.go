package lang_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/ui/report"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// coreOnly is a front end with no optional part. Its workflows have none either.
type coreOnly struct {
	needs workflow.Needs
	ran   func(context.Context, workflow.Input)
}

type coreWorkflow struct {
	workflow.Workflow
	coreOnly
}

func (c coreOnly) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	w, err := xmd.New().Load(sources, name)
	if err != nil {
		return nil, err
	}
	return coreWorkflow{w, c}, nil
}

func (w coreWorkflow) Needs() workflow.Needs { return w.needs }

func (w coreWorkflow) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	if w.ran != nil {
		w.ran(ctx, input)
	}
	outcome := w.Workflow.Run(ctx, input)
	outcome.Vars = nil
	return outcome
}

func (c coreOnly) language() workflow.Language { return lang.FrontEnds{workflow.Markdown: c} }

func smallProject(t *testing.T) *project.Project {
	return testkit.Must(project.Open(testkit.WriteTree(t, map[string]string{
		"rehearse.yaml":             "version: 1\n",
		"w.md":                      "Commentary.\n<Prompt agent=\"a\">Review it.</Prompt>\n",
		"testdata/scripts/ok.txtar": "reply a Fine.\nrun w.md\nexpect 'said(\"a\") === \"Fine.\"'\n",
	})))(t)
}

func TestCoreIsEnoughForScenariosAndGetsWhatItNeeds(t *testing.T) {
	for _, needs := range []workflow.Needs{{}, {Folder: true}} {
		var onDisk bool
		frontEnd := coreOnly{needs, func(_ context.Context, input workflow.Input) {
			_, onDisk = input.Seam.Host.Files.(providers.DiskFiles)
		}}
		s := testkit.Must(suite.Load(smallProject(t), frontEnd.language()))(t)
		if passed := testkit.Must(s.Run(t.Context(), suite.Options{}))(t).Count(scenario.Passed); passed != 1 {
			t.Errorf("%+v: %d scenarios passed, want 1", needs, passed)
		}
		if onDisk != needs.Folder {
			t.Errorf("%+v: on disk %t", needs, onDisk)
		}
	}
}

func TestCoreIsEnoughForAReport(t *testing.T) {
	options := proof.Options{Language: coreOnly{}.language(), Environ: os.Environ()}
	result := testkit.Must(proof.Prove(t.Context(), smallProject(t), options))(t)
	if err := report.Write(result); err != nil {
		t.Fatal(err)
	}
	if page := testkit.Must(os.ReadFile(result.Path(proof.ReportFile)))(t); !strings.Contains(string(page), "testdata/scripts/ok.txtar") {
		t.Errorf("the report lacks the scenario; %s", result.Headline())
	}
}

func TestMissingPartsHaveSafeDefaults(t *testing.T) {
	language, sources := coreOnly{}.language(), smallProject(t).Sources()
	if problems := language.Lint(sources, "w.md"); len(problems) != 0 {
		t.Errorf("lint of a sound document: %v", problems)
	}
	if problems := language.Lint(sources, "absent.md"); len(problems) != 1 || problems[0].Severity != workflow.SeverityError {
		t.Errorf("lint of a document that does not load: %v", problems)
	}
	passages := testkit.Must(language.Passages(sources.FS, []string{"w.md"}))(t)
	if len(passages) != 1 || passages[0].End-passages[0].Start != len(passages[0].File.Text) {
		t.Errorf("a sweep must see the whole file, not %v", passages)
	}
	w := testkit.Must(language.Load(sources, "w.md"))(t)
	if _, err := explore.Search(t.Context(), explore.Subject{Workflow: w}, explore.Options{}); !errors.Is(err, explore.ErrNotForkable) {
		t.Errorf("the search gave %v", err)
	}
}
