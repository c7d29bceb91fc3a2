package confine

import (
	"os/exec"
	"testing"
)

// Most containers, and some distributions, give no namespaces.
func TestAProgramRunsWithoutNamespaces(t *testing.T) {
	b, err := open(false)
	if err != nil {
		t.Fatal(err)
	}
	shell, _ := exec.LookPath("sh")
	inside, outside := t.TempDir(), t.TempDir()
	script := "echo > here && echo inside; echo > " + outside + "/there && echo outside; exit 3"
	err = b.Start(Spec{Path: shell, Args: []string{"sh", "-c", script}, Dir: inside, Writable: []string{inside}, Commands: Commands{Names: []string{"sh"}}})
	for err == nil && !b.State().Exited && b.State().Broken == "" {
		<-b.Changed
	}
	b.Close()
	state, want := b.State(), "inside\noutside\n"
	if state.Guards.Writes {
		want = "inside\n"
	}
	if got := b.Stdout.From(0); err != nil || state.ExitCode != 3 || state.Guards.Network || got != want {
		t.Errorf("got %v, %+v and %q, want %q", err, state, got, want)
	}
}
