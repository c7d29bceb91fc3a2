// Package relay is the process that stands in for a command. It sends its
// arguments and input to the run, and prints the result that comes back.
//
// Any executable that can run a program is a relay when it is started with [Flag],
// a test binary too.
package relay

import (
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync/atomic"
	"syscall"
)

// Flag is followed by the run's address, the command's name and its arguments.
const Flag = "-rehearse-relay"

// Route is the path of the HTTP request with which a relay opens its connection.
// A [Start] follows it, and then [Input] up to the end.
const Route = "/.rehearse/command"

// A Start is a command that has been started.
type Start struct {
	Args []string // with the name
	Dir  string
	// Piped is set if the input comes from a pipe, whose writer can be expected to close it.
	Piped bool
}

// An Input is a part of a command's input, or its end.
type Input struct {
	Text []byte
	End  bool
}

// A Result is how a command ends.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	Files          map[string]string // to be written first
	// LeaveInput puts the input back for its next reader. Nobody knows whether the
	// real command reads it, and in a "while read" loop it holds the rounds to come.
	LeaveInput bool
}

// cannotRun is the status that a shell gives a command which it cannot execute.
const cannotRun = 126

func init() {
	if len(os.Args) > 3 && os.Args[1] == Flag {
		code, err := run(os.Args[2], os.Args[3:])
		if err != nil {
			code = cannotRun
			fmt.Fprintf(os.Stderr, "rehearse, in place of %s: %v\n", os.Args[3], err)
		}
		syscall.Exit(code) // os.Exit would write a test binary's coverage
	}
}

func run(address string, args []string) (exitCode int, err error) {
	conn, err := net.Dial("tcp4", address)
	if err != nil {
		return 0, err
	}
	kind := fs.ModeDevice
	if info, err := os.Stdin.Stat(); err == nil {
		kind = info.Mode().Type()
	}
	start := Start{Args: args, Piped: kind&fs.ModeNamedPipe != 0}
	start.Dir, _ = os.Getwd() // a command can do without
	_, _ = io.WriteString(conn, "POST "+Route+" HTTP/1.1\r\nHost: rehearse\r\n\r\n")
	input := &sender{encoder: gob.NewEncoder(conn)}
	if err := input.encoder.Encode(start); err != nil {
		return 0, err
	}
	go func() {
		if kind&fs.ModeDevice == 0 { // a terminal holds the answers to the program's questions
			_, _ = io.Copy(input, os.Stdin)
		}
		input.ended.Store(true)
		_ = input.encoder.Encode(Input{End: true})
	}()

	var result Result
	if err := gob.NewDecoder(conn).Decode(&result); err != nil {
		return 0, err
	}
	if result.LeaveInput {
		input.putBack(kind)
	}
	for name, text := range result.Files {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			return 0, err
		}
	}
	_, _ = os.Stderr.WriteString(result.Stderr) // whoever started the command need not listen
	_, _ = os.Stdout.WriteString(result.Stdout)
	return result.ExitCode, nil
}

// A sender passes the input on, and remembers it.
type sender struct {
	encoder *gob.Encoder
	sent    []byte
	ended   atomic.Bool
}

func (s *sender) Write(text []byte) (int, error) {
	s.sent = append(s.sent, text...)
	return len(text), s.encoder.Encode(Input{Text: text})
}

func (s *sender) putBack(kind fs.FileMode) {
	switch {
	case !s.ended.Load() || len(s.sent) == 0: // before the end, this process would read it again
	case kind.IsRegular():
		_, _ = os.Stdin.Seek(-int64(len(s.sent)), io.SeekCurrent)
	case kind&fs.ModeNamedPipe != 0:
		refillPipe(s.sent)
	}
}
