// Package relay is the process that stands in for a command. It sends its
// arguments and input to the run, and prints the result that comes back.
//
// Any executable that can run a program is a relay when it is started with [Flag],
// a test binary too.
//
// A relay starts for every command, and does its work while Go initialises it. That
// comes early, and at half the cost, only while this package needs nothing later
// than os. So it does without fmt, net and the encoding packages.
package relay

import (
	"io"
	"io/fs"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
)

// Flag is followed by the run's port, the command's name and its arguments.
const Flag = "-rehearse-relay"

// Route is the path of the HTTP request with which a relay opens its connection.
// A [Start] follows it, and then its input in parts.
const Route = "/.rehearse/command"

// cannotRun is the status that a shell gives a command which it cannot execute.
const cannotRun = 126

func init() {
	if len(os.Args) > 3 && os.Args[1] == Flag {
		code, err := run(os.Args[2], os.Args[3:])
		if err != nil {
			code = cannotRun
			_, _ = os.Stderr.WriteString("rehearse, in place of " + os.Args[3] + ": " + err.Error() + "\n")
		}
		syscall.Exit(code) // os.Exit would write a test binary's coverage
	}
}

func run(port string, args []string) (exitCode int, err error) {
	number, err := strconv.Atoi(port)
	if err != nil {
		return 0, err
	}
	conn, err := dial(number)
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
	input := &sender{conn: conn}
	if err := start.send(conn); err != nil {
		return 0, err
	}
	go func() {
		if kind&fs.ModeDevice == 0 { // a terminal holds the answers to the program's questions
			_, _ = io.Copy(input, os.Stdin)
		}
		input.ended.Store(true)
		_ = send(conn, "")
	}()

	result, err := receiveResult(conn)
	if err != nil {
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
	conn  io.Writer
	sent  []byte
	ended atomic.Bool
}

func (s *sender) Write(text []byte) (int, error) {
	s.sent = append(s.sent, text...)
	return len(text), send(s.conn, string(text))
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
