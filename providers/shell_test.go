//go:build unix

package providers_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/providers"
)

func localShell(t *testing.T) providers.LocalShell {
	return providers.LocalShell{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "GIVEN=yes"}}
}

func sh(script string) providers.Command {
	return providers.Command{Args: []string{"sh", "-c", script}}
}

func TestAnExitIsAResultAndAnythingElseAnError(t *testing.T) {
	shell := localShell(t)
	got, err := shell.Run(t.Context(), sh(`echo "$GIVEN ${HOME:-none}"; echo bad >&2; exit 3`))
	if want := (providers.Result{ExitCode: 3, Stdout: "yes none\n", Stderr: "bad\n"}); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for script, want := range map[string]string{"kill -9 $$": "signal: killed", "yes": "more than the limit"} {
		if _, err := shell.Run(t.Context(), sh(script)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	if _, err := shell.Run(t.Context(), providers.Command{Args: []string{"no-such-program"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

// Each command's child holds a named pipe open, which ends only when it has died.
func TestNoChildOutlivesItsCommand(t *testing.T) {
	const child = "exec 3>alive; sleep 600 & echo up >&3; "
	for name, run := range map[string]func(ctx context.Context, shell providers.LocalShell, up <-chan struct{}) bool{
		"exit": func(ctx context.Context, shell providers.LocalShell, _ <-chan struct{}) bool {
			_, err := shell.Run(ctx, sh(child))
			return err == nil
		},
		"timeout": func(ctx context.Context, shell providers.LocalShell, _ <-chan struct{}) bool {
			command := sh(child + "wait")
			command.Timeout = time.Second
			_, err := shell.Run(ctx, command)
			return errors.Is(err, providers.ErrTimedOut)
		},
		"cancel": func(ctx context.Context, shell providers.LocalShell, up <-chan struct{}) bool {
			ctx, cancel := context.WithCancel(ctx)
			go func() { <-up; cancel() }()
			_, err := shell.Run(ctx, sh(child+"wait"))
			_, halted := errors.AsType[*providers.Halt](err)
			return halted
		},
		"daemon that ignores SIGTERM": func(ctx context.Context, shell providers.LocalShell, up <-chan struct{}) bool {
			stop, err := shell.Start(ctx, sh("trap '' TERM; "+child+"wait"))
			<-up
			return err == nil && stop() == nil
		},
		"daemon that heeds SIGTERM": func(ctx context.Context, shell providers.LocalShell, up <-chan struct{}) bool {
			var said strings.Builder
			command := sh("trap 'echo bye; exit' TERM; " + child + "wait")
			command.Stdout = &said
			stop, err := shell.Start(ctx, command)
			<-up
			return err == nil && stop() == nil && said.String() == "bye\n"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, up, gone := localShell(t), make(chan struct{}), make(chan struct{})
			pipe := filepath.Join(shell.Dir, "alive")
			testkit.Check(t, syscall.Mkfifo(pipe, 0o600))
			go func() {
				defer close(gone)
				if f, err := os.Open(pipe); err == nil {
					_, _ = bufio.NewReader(f).ReadString('\n')
					close(up)
					_, _ = io.Copy(io.Discard, f)
					_ = f.Close()
				}
			}()
			if !run(t.Context(), shell, up) {
				t.Error("the command did not end as it should")
			}
			select {
			case <-gone:
			case <-time.After(30 * time.Second):
				t.Error("the child is still alive")
			}
		})
	}
}
