//go:build !linux

package confine

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/base/procgroup"
)

type platform struct {
	group   *procgroup.Group
	input   *os.File
	outputs []*os.File
	readers sync.WaitGroup
}

// Open returns a box in which nothing runs yet.
func Open() (*Box, error) {
	tcp, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	b := newBox()
	b.Listener = listener{tcp, b.Inbox}
	return b, nil
}

// Release does nothing: no process outlasts a box.
func Release() {}

// Start starts the program.
func (b *Box) Start(spec Spec) error {
	cmd := &exec.Cmd{Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir}
	var theirs [3]*os.File
	for i, output := range []*Output{nil, b.Stdout, b.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		if output == nil {
			theirs[i], b.input = r, w
		} else {
			theirs[i], b.outputs = w, append(b.outputs, r)
			b.gather(&b.readers, output, r)
		}
		defer func() { _ = theirs[i].Close() }()
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	group, err := procgroup.Start(cmd)
	if err != nil {
		return err
	}
	b.group = group
	b.update(func(s *State) { s.Started = true })
	go func() {
		_ = group.Wait() // the state tells
		b.update(func(s *State) {
			if s.Exited, s.ExitCode = true, cmd.ProcessState.ExitCode(); s.ExitCode < 0 {
				s.Signal = cmd.ProcessState.String()[len("signal: "):]
			}
		})
	}()
	return nil
}

// Type gives the program a line of input.
func (b *Box) Type(line string) error {
	if _, err := b.input.WriteString(line + "\n"); errors.Is(err, os.ErrClosed) {
		return errors.New("the program's input has been ended")
	}
	return nil // a program need not read it
}

// EndInput has the program read the end of its input.
func (b *Box) EndInput() error {
	_ = b.input.Close() // it may be closed already
	return nil
}

// Close ends the program's process group, and waits for the rest of its output.
func (b *Box) Close() {
	if b.group != nil {
		b.group.Stop(0)
	}
	read := make(chan struct{})
	go func() { b.readers.Wait(); close(read) }()
	select {
	case <-read:
	case <-time.After(time.Second): // a process that left the group holds the pipe
	}
	_ = b.Listener.Close()
	for _, file := range append(b.outputs, b.input) {
		go func() { _ = file.Close() }() // on Windows, that waits for the read
	}
}

// Reading tells whether the program waits for input.
func (b *Box) Reading(time.Duration) Reading { return MaybeReading }

// Running names the program's processes, as far as the system tells.
func (b *Box) Running() []string { return nil }

func (b *Box) usage() map[thread]usage      { return nil }
func (b *Box) asleep(map[thread]usage) bool { return true }

func hasUnread(any) bool { return false }

func (s *source) receive(take func() error) error {
	s.setWaiting(true)
	defer s.setWaiting(false)
	return take()
}

type listener struct {
	*net.TCPListener
	in *Inbox
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return connection{conn, reader{l.in.add(conn), conn}}, nil
}
