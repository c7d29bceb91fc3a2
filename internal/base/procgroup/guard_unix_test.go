//go:build unix

package procgroup

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

const ownerVariable = "PROCGROUP_OWNER"

// TestMain can be the owner of a group whose leader has a child. Both hold
// standard output for as long as they live.
func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", "sleep 20 & echo forked; wait")
	cmd.Stdout = os.Stdout
	group, err := Start(cmd)
	fmt.Println("started", err)
	if err == nil {
		_ = group.Wait()
	}
}

func TestAGroupEndsWithAnOwnerThatIsKilled(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	owner := exec.CommandContext(t.Context(), self)
	owner.Env = append(os.Environ(), ownerVariable+"=1")
	out, err := owner.StdoutPipe()
	if err != nil || owner.Start() != nil {
		t.Fatal("the owner did not start:", err)
	}
	defer func() { _ = owner.Wait() }()
	lines := bufio.NewScanner(out)
	for range 2 { // the owner's and the leader's
		if !lines.Scan() {
			t.Fatal("the group did not start")
		}
	}
	_ = owner.Process.Kill()
	giveUp := time.AfterFunc(10*time.Second, func() { _ = out.Close() })
	defer giveUp.Stop()
	if _, err := io.ReadAll(out); err != nil {
		t.Error("the leader's child outlived the owner")
	}
}
