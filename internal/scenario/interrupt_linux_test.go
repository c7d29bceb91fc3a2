package scenario

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
)

func TestAnInterruptEndsAScriptsCommands(t *testing.T) {
	p := testProject(t)
	// The command and its child ignore polite signals, and hold the pipe for as long as they live.
	const command = `sh -c 'trap "" INT TERM QUIT; exec 3>"$0"; sleep 600 & echo >&3; wait' $PIPE`
	for name, lines := range map[string]string{
		"exec":       "exec " + command,
		"negated":    "! exec " + command,
		"background": "exec " + command + " &\nwait",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fifo, temp := filepath.Join(t.TempDir(), "alive"), t.TempDir()
			testkit.Check(t, syscall.Mkfifo(fifo, 0o600))
			s, err := parse(p, "env "+quote("PIPE="+fifo)+"\nrun parts.md\nturns\n"+lines+"\nmkdir $PIPE.later")
			testkit.Check(t, err)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			result := make(chan *Result, 1)
			go func() { result <- s.Run(ctx, Options{Language: lang.New(), TempDir: temp}) }()

			alive := testkit.Must(os.Open(fifo))(t)
			defer func() { _ = alive.Close() }()
			testkit.Must(alive.Read(make([]byte, 1)))(t)
			interrupt()
			testkit.Check(t, alive.SetReadDeadline(time.Now().Add(2*time.Minute)))
			if _, err := io.ReadAll(alive); err != nil {
				t.Fatal("the command outlived the interrupt:", err)
			}
			if statuses, messages := verdicts(<-result); !strings.HasPrefix(statuses, "failed") || !strings.Contains(messages, "interrupted") {
				t.Errorf("got %s:\n%s", statuses, messages)
			}
			if _, err := os.Stat(fifo + ".later"); err == nil {
				t.Error("the script went on")
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("it left %v behind", left)
			}
		})
	}
}

func TestAnInterruptDoesNotWaitForACommandThatItCannotFind(t *testing.T) {
	t.Parallel()
	fifo := filepath.Join(t.TempDir(), "input")
	testkit.Check(t, syscall.Mkfifo(fifo, 0o600))
	s, err := parse(testProject(t), "run parts.md\nturns\nexec env -i cat "+quote(fifo))
	testkit.Check(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	result := make(chan *Result, 1)
	go func() { result <- s.Run(ctx, Options{Language: lang.New()}) }()

	input := testkit.Must(os.OpenFile(fifo, os.O_WRONLY, 0))(t)
	defer func() { _ = input.Close() }() // which ends the command
	interrupt()
	select {
	case r := <-result:
		if statuses, messages := verdicts(r); !strings.Contains(messages, "interrupted") {
			t.Errorf("got %s:\n%s", statuses, messages)
		}
	case <-time.After(2 * time.Minute):
		t.Error("it waits for the command")
	}
}
