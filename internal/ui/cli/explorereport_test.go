package cli

import (
	"strings"
	"testing"
)

func TestExploreWordsASinglePath(t *testing.T) {
	for document, want := range map[string]string{
		"<Output>Hello.</Output>":           "w.md: complete, 1 path through 0 states, 0 turns a run\n",
		"<Prompt throwOnError>Hi.</Prompt>": "w.md: complete, 2 paths through 1 state, 1 turn a run\n",
	} {
		dir := t.TempDir()
		folder(dir).write(t, "w.md", document)
		var out strings.Builder
		Main(t.Context(), Env{Args: []string{"explore", "w.md"}, Stdout: &out, Stderr: &out, Dir: dir})
		if !strings.HasPrefix(out.String(), want) {
			t.Errorf("%s: got\n%swant first %s", document, &out, want)
		}
	}
}
