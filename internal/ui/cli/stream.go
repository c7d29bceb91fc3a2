package cli

import (
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A stream is standard output or standard error. It remembers its first write
// error, so commands need not check each write. On a terminal it spells out the
// control characters in all that is written, so users' text cannot drive the
// terminal; a pipe gets the exact bytes. It is safe for concurrent use.
type stream struct {
	terminal bool
	coloured bool

	mu  sync.Mutex
	out io.Writer
	err error
}

// A colour is the parameter of a terminal's SGR sequence.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

func (a *app) newStream(out io.Writer) *stream {
	terminal := isTerminal(out)
	return &stream{out: out, terminal: terminal, coloured: terminal && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"}
}

// isTerminal reports whether a reader or a writer is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (s *stream) Write(p []byte) (int, error) {
	if err := s.write("", string(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// paint writes text in a colour, where colours are wanted.
func (s *stream) paint(c colour, text string) { _ = s.write(c, text) }

func (s *stream) write(c colour, text string) error {
	if s.terminal {
		text = source.Printable(text)
	}
	if s.coloured && c != "" {
		text = "\x1b[" + string(c) + "m" + text + "\x1b[0m"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
	return s.err
}

// failure returns the first write error.
func (s *stream) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}
