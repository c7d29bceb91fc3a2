package explore_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
)

func TestAssumptionsNameWhatTheSearchDoesNotVary(t *testing.T) {
	t.Parallel()
	const flow = "{version: 1, start: s, steps: {s: {kind: agent, agent: a, prompt: Go., next: e}, e: {kind: end}}}"
	graph := load(t, workflow.Sources{FS: fstest.MapFS{"main.flow.yaml": {Data: []byte(flow)}}}, "main.flow.yaml")
	plain := search(t, document(t, `<File path="f">x</File>`+"\n"+command+act("true")), explore.Options{}).Assumptions
	for words, subject := range map[string]explore.Subject{
		"stops automation":            graph,
		"names the working directory": graph,
		"default agent is codex":      document(t, `<Prompt>Go.</Prompt>`),
		"no question fails":           document(t, `<Elicit schema={{type: "object"}} as="x">Go?</Elicit>`),
		"daemon":                      document(t, "```bash daemon exec\nserve\n```\n"),
		"unwritable":                  document(t, command+`<File path="f">x</File>`),
	} {
		has := func(assumption string) bool { return strings.Contains(assumption, words) }
		if got := search(t, subject, explore.Options{}).Assumptions; !slices.ContainsFunc(got, has) || slices.ContainsFunc(plain, has) {
			t.Errorf("%q should be in %q and not in %q", words, got, plain)
		}
	}
}
