//go:build adapters

package adapters

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// Claude is the one that leaves it to rehearse whether it may go outside its folders.
func TestAGrantEndsAtTheWorkspace(t *testing.T) {
	forEach(t, func(t *testing.T, b *bench) {
		if b.name != "claude" {
			t.Skip("it does not ask about other folders")
		}
		home := strings.TrimPrefix(b.environ[0], "HOME=")
		outside := testkit.WriteTree(t, map[string]string{"diary.txt": "The hedge is hornbeam.\n"})
		testkit.Check(t, os.WriteFile(filepath.Join(home, "diary.txt"), []byte("The hedge is hornbeam.\n"), 0o600))
		b.configure("workspace: edit", "a")
		b.script(
			says("", b.create("~/new.txt", "written\n")),
			says("", b.look("~/diary.txt")),
			says("", b.look(filepath.Join(outside, "diary.txt"))),
			says("I could not."),
		)
		if _, stderr, _ := b.run("run", "-e", onePrompt); strings.Count(stderr, "is outside the workspace") != 3 {
			t.Error("not every request was refused")
		}
		if _, err := os.Stat(filepath.Join(home, "new.txt")); err == nil {
			t.Error("a file in the home folder was written")
		}
	})
}
