package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"sync/atomic"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A lockstep shows the SDK a client's next line only once the last request has
// its response. The SDK alone handles requests concurrently and drops those in
// flight when input ends, so a script would answer in no fixed order, and
// requests piped from a file would get no answer.
type lockstep struct {
	lines    *bufio.Scanner
	unread   []byte
	waiting  bool
	answered chan struct{}
	out      io.Writer
	lost     atomic.Pointer[error] // of the first write that failed
}

func newLockstep(in io.Reader, out io.Writer) *lockstep {
	l := &lockstep{lines: bufio.NewScanner(in), answered: make(chan struct{}, 1), out: out}
	l.lines.Buffer(nil, maxLine)
	return l
}

func (l *lockstep) Read(p []byte) (int, error) {
	for len(l.unread) == 0 {
		if l.waiting {
			<-l.answered
		}
		// A further request would use up a reply that nobody gets.
		if l.lost.Load() != nil || !l.lines.Scan() {
			return 0, io.EOF
		}
		l.take(l.lines.Bytes())
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// take keeps a line if it is a request. A scripted turn has ended before its
// cancellation is read, and the agent makes no request that a response could be for.
func (l *lockstep) take(line []byte) {
	var m message
	err := json.Unmarshal(line, &m)
	l.waiting = err == nil && m.Method != "" && m.ID != nil && string(m.ID) != "null"
	switch {
	case l.waiting:
		l.unread = append(bytes.Clone(line), '\n')
	case err != nil && len(bytes.TrimSpace(line)) > 0:
		_ = l.send([]byte(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}` + "\n"))
	}
}

// Write takes one whole message, as the SDK writes them.
func (l *lockstep) Write(line []byte) (int, error) {
	err := l.send(line)
	if m := (message{}); json.Unmarshal(line, &m) == nil && m.Method == "" {
		l.answered <- struct{}{}
	}
	if err != nil {
		return 0, err
	}
	return len(line), nil
}

func (l *lockstep) send(line []byte) error {
	_, err := l.out.Write(source.PrintableJSON(line))
	if err != nil {
		l.lost.CompareAndSwap(nil, &err)
	}
	return err
}

// err says why the input ended early, if it did.
func (l *lockstep) err() error {
	if lost := l.lost.Load(); lost != nil {
		return *lost
	}
	return l.lines.Err()
}
