package invariants_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/trace"
)

func TestAnEmptyReplyShowsInACounterexample(t *testing.T) {
	run := &explore.Run{Path: new(explore.Path), Entries: []trace.Entry{{Kind: trace.Turn, Agent: "writer"}}}
	if got := invariants.Responses(run); !strings.Contains(got, "writer  (an empty reply)") {
		t.Error(got)
	}
}
