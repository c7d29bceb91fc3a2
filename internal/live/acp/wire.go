package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

// maxLine is a little under the longest message that the SDK reads.
const maxLine = 10<<20 - 2

// A wire reads an agent's output before the SDK does. The SDK skips junk in
// silence, and handles chunks on another goroutine than responses, so it cannot
// say on which side of a turn's end a chunk came. The wire can: it takes the
// chunks out, in order, and passes the rest on.
type wire struct {
	toAgent io.Writer
	broken  chan struct{} // closed at the first breach of the protocol

	mu       sync.Mutex
	err      error
	awaited  json.RawMessage   // the id of the SDK's one request in flight
	synced   chan struct{}     // set while a sync waits for its response
	session  sdk.SessionId     // empty until the first turn, so that replayed history is passed over
	turn     int               // counts from 1
	open     bool              // whether that turn's response is still to come
	refused  *sdk.RequestError // the latest response, if it was an error
	lastLine time.Time

	listening   bool // whether text still joins the turn, as it does for a while after the response
	heard       transcript
	isNotice    func(id, text string) bool // may be nil
	began       map[string]int             // the turn in which each message began
	lateUnnamed bool
	warnings    []string
}

func newWire(toAgent io.Writer) *wire {
	return &wire{toAgent: toAgent, broken: make(chan struct{}), began: map[string]int{}}
}

// A message is as much of a JSON-RPC message as the wire looks at.
type message struct {
	JSONRPC string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id"`
	Method  string            `json:"method"`
	Params  json.RawMessage   `json:"params"`
	Error   *sdk.RequestError `json:"error"`
}

// Write sends one whole message, as the SDK writes them.
func (w *wire) Write(line []byte) (int, error) {
	if m := (message{}); json.Unmarshal(line, &m) == nil && m.Method != "" && m.ID != nil {
		w.mu.Lock()
		w.awaited = m.ID
		w.mu.Unlock()
	}
	return w.toAgent.Write(line)
}

// filter copies the agent's output to the SDK until either ends or the protocol is breached.
func (w *wire) filter(toSDK io.Writer, fromAgent io.Reader) {
	lines := bufio.NewScanner(fromAgent)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		pass, err := w.take(lines.Bytes())
		if err != nil {
			w.fail(err)
			return
		}
		if pass {
			if _, err := fmt.Fprintf(toSDK, "%s\n", lines.Bytes()); err != nil {
				return
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		w.fail(errors.New("it wrote a line longer than the limit of 10 MiB"))
	}
}

// take reads one line, and reports whether the SDK needs it.
func (w *wire) take(line []byte) (bool, error) {
	if len(bytes.TrimSpace(line)) == 0 {
		return false, nil
	}
	var m message
	if err := json.Unmarshal(line, &m); err != nil || m.JSONRPC != "2.0" || m.Method == "" && m.ID == nil {
		return false, notAMessage(line)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastLine = time.Now()
	switch {
	case m.Method == "" && w.synced != nil && string(m.ID) == syncID:
		close(w.synced)
		w.synced = nil
		return false, nil
	case m.Method == "" && !bytes.Equal(m.ID, w.awaited):
		return false, fmt.Errorf("it sent a response that no request waits for: %.200q", line)
	case m.Method == "":
		w.awaited, w.open, w.refused = nil, false, m.Error
	case m.Method == sdk.ClientMethodSessionUpdate:
		return false, w.update(line, m.Params)
	}
	return m.ID != nil, nil
}

func notAMessage(line []byte) error {
	return fmt.Errorf("it wrote something that is not ACP to its standard output: %.200q", line)
}

func (w *wire) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = err
	close(w.broken)
}

// breach returns the breach of the protocol, if there has been one.
func (w *wire) breach() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// refusal returns the error in the latest response, once.
func (w *wire) refusal() (refused *sdk.RequestError) {
	w.mu.Lock()
	defer w.mu.Unlock()
	refused, w.refused = w.refused, nil
	return refused
}

// spokeSince reports whether the agent has written anything since a time.
func (w *wire) spokeSince(t time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lastLine.After(t)
}
