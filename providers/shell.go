package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/base/procgroup"
)

// ErrTimedOut is wrapped by the error of a command that ran out of time.
var ErrTimedOut = errors.New("timed out")

// ErrUnsafe is wrapped by the [*Halt] of a command whose Unsafe is set.
var ErrUnsafe = errors.New("the command was not started")

var errTooMuchOutput = fmt.Errorf("printed more than %w", ErrLimit)

const (
	// daemonGrace is how long a daemon has between SIGTERM and SIGKILL.
	daemonGrace = 2 * time.Second
	// drainGrace bounds the wait for a pipe that a process outside the group holds.
	drainGrace = time.Second
)

// A LocalShell runs commands on this machine. Each gets a process group of its
// own, which is killed when the command exits, times out or is cancelled.
type LocalShell struct {
	Dir string   // the working directory
	Env []string // the whole environment; nothing is inherited
}

// Run implements [Shell]. A cancelled context gives a [*Halt].
func (s LocalShell) Run(ctx context.Context, command Command) (Result, error) {
	p, err := s.start(ctx, command, true)
	if err != nil {
		return Result{}, err
	}
	var timeout <-chan time.Time
	if command.Timeout > 0 {
		timeout = time.After(command.Timeout)
	}
	select {
	case <-p.group.Done():
	case <-p.overflow:
	case <-timeout:
		err = fmt.Errorf("%w after %s", ErrTimedOut, command.Timeout)
	case <-ctx.Done():
		err = &Halt{Err: ctx.Err()}
	}
	p.stop(0)

	result := Result{Stdout: p.stdout.kept.String(), Stderr: p.stderr.kept.String()}
	if err == nil && (p.stdout.cut || p.stderr.cut) {
		err = errTooMuchOutput
	}
	if err != nil {
		return result, err
	}
	if err = p.group.Wait(); errors.Is(err, exec.ErrWaitDelay) { // it left some of its input unread
		err = nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		result.ExitCode, err = exit.ExitCode(), nil
	}
	return result, err
}

// Start implements [Shell]. The command also stops when the context ends. stop
// fails if the command had already failed by itself.
func (s LocalShell) Start(ctx context.Context, command Command) (stop func() error, err error) {
	p, err := s.start(ctx, command, false)
	if err != nil {
		return nil, err
	}
	end := sync.OnceValue(func() (err error) {
		select {
		case <-p.group.Done():
			err = p.group.Wait()
		default:
		}
		p.stop(daemonGrace)
		return err
	})
	release := context.AfterFunc(ctx, func() { _ = end() })
	return func() error {
		release()
		return end()
	}, nil
}

// A process is a started command and the readers of its output.
type process struct {
	group          *procgroup.Group
	stdout, stderr output
	overflow       chan struct{}
	readers        sync.WaitGroup
	echoing        sync.Mutex // a command's two writers may be one
}

type output struct {
	pipe *os.File
	kept strings.Builder
	cut  bool
}

func (s LocalShell) start(ctx context.Context, command Command, keep bool) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, &Halt{Err: err}
	}
	if command.Unsafe != nil {
		return nil, &Halt{Err: fmt.Errorf("%w: %w", ErrUnsafe, command.Unsafe)}
	}
	if len(command.Args) == 0 {
		return nil, errors.New("the command is empty")
	}
	if err := checkLength(command.Args); err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: s.LookPath(command.Args[0]), Args: command.Args, Dir: cmp.Or(command.Dir, s.Dir)}
	if cmd.Path == "" {
		return nil, fmt.Errorf("cannot start %q: %w", command.Args[0], exec.ErrNotFound)
	}
	cmd.Env = append(append([]string{}, s.Env...), "PWD="+cmd.Dir)

	p := &process{overflow: make(chan struct{}, 2)}
	stdout, err := p.read(&p.stdout, command.Stdout, keep)
	if err != nil {
		return nil, err
	}
	defer closeQuietly(stdout)
	stderr, err := p.read(&p.stderr, command.Stderr, keep)
	if err != nil {
		return nil, err
	}
	defer closeQuietly(stderr)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if command.Stdin != "" {
		cmd.Stdin, cmd.WaitDelay = strings.NewReader(command.Stdin), drainGrace
	}
	if p.group, err = procgroup.Start(cmd); err != nil {
		return nil, fmt.Errorf("cannot start %q: %w", command.Args[0], cause(err))
	}
	return p, nil
}

// LookPath finds a program on the shell's own PATH, or returns "".
func (s LocalShell) LookPath(program string) string {
	if filepath.Base(program) != program {
		return program
	}
	search := ""
	for _, entry := range s.Env {
		if name, v, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			search = v
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// read returns the writing end of a pipe that drains into out and copyTo.
func (p *process) read(out *output, copyTo io.Writer, keep bool) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out.pipe = r
	p.readers.Go(func() {
		defer closeQuietly(r)
		chunk := make([]byte, 32<<10)
		for {
			n, err := r.Read(chunk)
			if keep && out.kept.Len()+n > MaxText {
				out.cut = true
				p.overflow <- struct{}{}
				return
			}
			if keep {
				out.kept.Write(chunk[:n])
			}
			p.echoing.Lock()
			echo(copyTo, string(chunk[:n]))
			p.echoing.Unlock()
			if err != nil {
				return
			}
		}
	})
	return w, nil
}

// stop ends the group and waits for the last of its output.
func (p *process) stop(grace time.Duration) {
	p.group.Stop(grace)
	abandon := time.AfterFunc(drainGrace, func() {
		closeQuietly(p.stdout.pipe)
		closeQuietly(p.stderr.pipe)
	})
	defer abandon.Stop()
	p.readers.Wait()
}

// closeQuietly closes something that holds no unwritten data.
func closeQuietly(c io.Closer) { _ = c.Close() }
