package acp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/base/procgroup"
	"github.com/rehearse/rehearse/providers"
)

// A process is an agent's process group and our ends of its streams.
type process struct {
	group          *procgroup.Group
	stdin, stdout  *os.File
	stderr         *os.File
	complaints     tail
	complaintsRead chan struct{}
}

func startProcess(command, environ []string, folder string) (*process, error) {
	if len(command) == 0 {
		return nil, errors.New("its command is empty")
	}
	cmd := &exec.Cmd{Path: providers.LocalShell{Env: environ}.LookPath(command[0]), Args: command, Dir: folder, Env: environ}
	if cmd.Path == "" {
		return nil, fmt.Errorf("%s is not on the PATH; install it, or correct the agent's command", command[0])
	}
	p := &process{complaintsRead: make(chan struct{})}
	stdin, toStdin, err1 := os.Pipe()
	fromStdout, stdout, err2 := os.Pipe()
	fromStderr, stderr, err3 := os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	p.stdin, p.stdout, p.stderr = toStdin, fromStdout, fromStderr
	err := errors.Join(err1, err2, err3)
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
		p.group, err = procgroup.Start(cmd)
	}
	if err != nil {
		closeAll(p.stdin, p.stdout, p.stderr)
		return nil, err
	}
	go func() {
		_, _ = io.Copy(&p.complaints, p.stderr)
		close(p.complaintsRead)
	}()
	return p, nil
}

// exitError says how a process that no longer answers has ended.
func (p *process) exitError(patience time.Duration) error {
	how := "closed its output"
	if wait(p.group.Done(), patience) {
		how = "exited"
		if err := p.group.Wait(); err != nil {
			how = "died (" + err.Error() + ")"
		}
		wait(p.complaintsRead, patience)
	}
	if said := p.complaints.String(); said != "" {
		return fmt.Errorf("it %s before it answered, saying: %s", how, said)
	}
	return fmt.Errorf("it %s before it answered", how)
}

// stop closes the agent's input, which asks it to exit, and then insists.
func (p *process) stop(patience time.Duration) {
	closeAll(p.stdin)
	wait(p.group.Done(), patience/4)
	p.group.Stop(patience)
	closeAll(p.stdout, p.stderr)
}

// wait reports whether done was closed in time.
func wait(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // a pipe holds nothing back
	}
}

// A tail keeps the last of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const size = 1 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-size):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
}
