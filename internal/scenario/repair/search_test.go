package repair_test

import (
	"sync/atomic"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/scenario/repair"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// runCounter counts runs, since each loads its document.
type runCounter struct {
	workflow.Language
	runs atomic.Int64
}

func (c *runCounter) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	c.runs.Add(1)
	return c.Language.Load(sources, name)
}

func TestALoopThatNoLongerEndsIsGivenUpSoon(t *testing.T) {
	e := example{workflow: loop, edit: []string{"{3}", "{5000}", "<Break />", ""}, script: secondTry + "golden\n"}
	dir, _ := e.edited(t, func(script string) string { return script })
	s := load(t, dir)
	counter := &runCounter{Language: s.Language}
	s.Language = counter
	outcomes := testkit.Must(repair.Suite(t.Context(), s, suite.Options{}))(t)
	if runs := counter.runs.Load(); len(outcomes) != 1 || len(outcomes[0].Reasons) == 0 || runs < 2 || runs > 12 {
		t.Errorf("want a refusal after a few runs; got %d runs and %+v", runs, outcomes)
	}
}
