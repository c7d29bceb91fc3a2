package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func TestOneEditFailsTheTestsWithinAScreen(t *testing.T) {
	const planning, checkpoint = "adversarial-planning/Planning.md", "adversarial-planning/UserCheckpoint.md"
	for _, edit := range []struct{ file, old, with, want string }{
		{checkpoint, "ask them.", "decide.", "[-ask them-]{+decide+}"},
		{planning, "<Agent name={props.planner}>", "<Prompt>Check it.</Prompt><Agent name={props.planner}>", "a turn of claude/implementor is added"},
		{"ship-change/ship-change.flow.yaml", "agent: coder", "agent: builder", "the agent coder is renamed builder"},
		{checkpoint, `"required": ["requiresUser",`, `"required": ["risk", "requiresUser",`, `[{+"risk", +}"requiresUser"`},
		{planning, "max={5}", "max={3}", "Planning.md:80: the loop ends sooner"},
	} {
		dir := testkit.WriteTree(t, map[string]string{"rehearse.yaml": "version: 1\nworkflows: [workflows/adversarial-planning, workflows/ship-change]\n"})
		for _, folder := range []string{"workflows", "testdata"} {
			testkit.Check(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join("../../..", folder))))
		}
		testkit.Check(t, replaceInFile(filepath.Join(dir, "workflows", edit.file), edit.old, edit.with))
		var out strings.Builder
		status := Main(t.Context(), Env{Args: []string{"test", "testdata/scripts"}, Stdout: &out, Stderr: &out, Dir: dir})
		if text := out.String(); status != exitFailed || strings.Count(text, "\n") > 40 || strings.Count(text, edit.want) != 1 {
			t.Errorf("%s: status %d, want %q once in 40 lines:\n%s", edit.with, status, edit.want, text)
		}
	}
}
