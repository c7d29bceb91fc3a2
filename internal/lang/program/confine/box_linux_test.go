package confine

import (
	"os/exec"
	"slices"
	"testing"
	"time"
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

// A large order sets the keeper's collector going just as it is about to start the program.
func TestAKeeperStartsAProgramWhileItCollectsGarbage(t *testing.T) {
	defer Release()
	shell, _ := exec.LookPath("sh")
	for i := range 60 {
		b, err := Open()
		if err != nil {
			t.Fatal(err)
		}
		err = b.Start(Spec{Path: shell, Args: []string{"sh", "-c", ""}, Dir: "/", Commands: Commands{Names: slices.Repeat([]string{"sh"}, 20_000+500*i)}})
		for hung := time.After(time.Minute); err == nil && !b.State().Exited && b.State().Broken == ""; {
			select {
			case <-b.Changed:
			case <-hung:
				t.Fatalf("run %d hangs: %v", i, b.keeper.Kill())
			}
		}
		if b.Close(); err != nil || b.State().Broken != "" {
			t.Fatal(err, b.State())
		}
	}
}
