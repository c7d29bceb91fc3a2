package mutants_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

const committed = `-- w.md --
<Prompt
  agent="a"
  as="r"
>Ok?</Prompt>
<If condition={
  r === "yes" &&
  r.length > 0
}>go</If>
<Agent name="b">
<Prompt>More.</Prompt>
</Agent>
<Loop max={2}>
<Prompt>Again.</Prompt>
<Break />
</Loop>
-- w.flow.yaml --
version: 1
start: one
steps:
  one:
    kind: agent
    agent: a
    prompt: First.
    next: two
    timeout: 5m
  two:
    kind: agent
    agent: a
    prompt: Second.
    next: done
  done: {kind: end}
`

func TestChangesTouchWholeElements(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := unpack(t, committed)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -q -m first"} {
		testkit.Must(exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, strings.Fields(args)...)...).Output())(t)
	}
	for _, c := range []struct {
		file, old, with string
		want, not       string // parts of a mutant's operator and change
	}{
		{"w.md", "  r === \"yes\" &&\n", "", "force-branch", "drop-prompt"},
		{"w.md", `agent="a"`, `agent="c"`, "reword Ok?", "force-branch"},
		{"w.md", `name="b"`, `name="c"`, `change-agent agent="c"`, "reword"},
		{"w.md", "Again.", "Once more.", "drop-prompt", "move-bound"},
		{"w.md", "<Break />\n", "", "move-bound", "drop-prompt"},
		{"w.flow.yaml", "    timeout: 5m\n", "", "reword First.", "reword Second."},
		{"w.flow.yaml", "Second.", "Next.", "change-agent", "reword First."},
	} {
		file := filepath.Join(dir, c.file)
		before := string(testkit.Must(os.ReadFile(file))(t))
		write := func(text string) {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write(strings.Replace(before, c.old, c.with, 1))
		lab := open(t, dir, 1)
		changes := testkit.Must(mutants.ChangedSince(t.Context(), lab.Suite.Project, lab.Suite.Language, "HEAD", os.Environ()))(t)
		var got []string
		for _, m := range testkit.Must(lab.List())(t) {
			if changes.Touch(m) {
				got = append(got, m.Operator+" "+m.Change())
			}
		}
		has := func(part string) bool {
			return slices.ContainsFunc(got, func(m string) bool { return strings.Contains(m, part) })
		}
		if !has(c.want) || has(c.not) {
			t.Errorf("%q to %q: got %q, want %q and not %q", c.old, c.with, got, c.want, c.not)
		}
		write(before)
	}
}
