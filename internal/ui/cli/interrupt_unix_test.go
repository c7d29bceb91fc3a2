//go:build unix

package cli

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestInterruptStopsOnlyOurOwnChildren(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	doc, started := filepath.Join(t.TempDir(), "w.md"), filepath.Join(dir, "started")
	if err := errors.Join(os.WriteFile(doc, []byte("<Prompt>Hello.</Prompt>"), 0o600), syscall.Mkfifo(started, 0o600)); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	// The agent ignores SIGTERM and has a child. Both hold the pipe for as long as they live.
	run := exec.CommandContext(t.Context(), "rehearse", "run", doc, "--id", "r", "--state-root", dir,
		"--agent", `codex=sh -c 'trap "" TERM; exec 3>"$0"; sleep 600 & echo $$ >&3; wait' '`+started+`'`)
	run.Stderr, run.SysProcAttr = &stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: run.Process.Pid}
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(started)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	lines := bufio.NewScanner(pipe)
	lines.Scan()
	agent, _ := strconv.Atoi(lines.Text())

	_ = run.Process.Signal(os.Interrupt)
	_ = run.Wait()
	if run.ProcessState.ExitCode() != exitUnfinished || !strings.Contains(stderr.String(), "--answer retry") {
		t.Errorf("it ended with %v:\n%s", run.ProcessState, &stderr)
	}
	if lines.Scan(); !errors.Is(syscall.Kill(agent, 0), syscall.ESRCH) {
		t.Error("the agent outlived the run")
	}
	_ = bystander.Process.Signal(syscall.SIGUSR1)
	if _ = bystander.Wait(); bystander.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGUSR1 {
		t.Errorf("a process in the same group was stopped: %v", bystander.ProcessState)
	}
}
