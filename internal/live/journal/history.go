package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/trace"
)

// A History is what a journal says so far.
type History struct {
	Start            Start
	Started, Updated time.Time
	Effects          []Effect
	// Secrets are those that its records hold, in any spelling.
	Secrets []Secret
	// Retries counts the times that an unresolved effect began again.
	Retries int
	// Stop is nil while the run executes, and after a crash.
	Stop *Stop
}

// An Effect is an intent and what became of it.
type Effect struct {
	Seq int // counts from 1
	Intent
	Result   *Result // nil until it has finished
	Finished time.Time
	// Held means that the host declined to begin it, so nothing has happened.
	Held bool
	// Retried means that an earlier attempt was left unresolved.
	Retried bool
	// Lost counts those attempts.
	Lost int
}

// cutShort is the failure of an unresolved effect that a person chose not to repeat.
const cutShort = "it was cut short, and left no result"

// GivenUp reports whether a person let the run move on without the effect's result.
func (e *Effect) GivenUp() bool {
	return e.Result != nil && e.Result.Failure != nil && e.Result.Failure.Message == cutShort
}

// Unresolved reports whether the effect may or may not have taken place.
func (e *Effect) Unresolved() bool { return e.Result == nil && !e.Held && !e.harmless() }

// Entry returns the effect as a trace shows it.
func (e *Effect) Entry() trace.Entry {
	entry := trace.Entry{
		Kind: e.Kind, Agent: string(e.Agent), Session: string(e.Session),
		Subject: string(e.Subject), Request: string(e.Request), Unanswered: e.Result == nil,
	}
	for _, o := range e.Options {
		entry.Options = append(entry.Options, trace.Option{Name: o.Name, Value: string(o.Value)})
	}
	if e.Result == nil {
		return entry
	}
	entry.Response = string(e.Result.Text) + strings.Join(convert[string](e.Result.Paths), "\n")
	if e.Result.Failure != nil {
		entry.Failure = e.Result.err().Error()
	} else if e.Kind == trace.Command && entry.Option("daemon") == "" {
		entry.Options = append(entry.Options, trace.Option{Name: "exit", Value: strconv.Itoa(e.Result.Exit)})
	}
	if e.Result.Stderr != "" {
		entry.Options = append(entry.Options, trace.Option{Name: "stderr", Value: string(e.Result.Stderr)})
	}
	return entry
}

func convert[To, From ~string](from []From) []To {
	var to []To
	for _, s := range from {
		to = append(to, To(s))
	}
	return to
}

// Pending returns the effect that has no result, or nil. Only the last can be one.
func (h *History) Pending() *Effect {
	if n := len(h.Effects); n > 0 && h.Effects[n-1].Result == nil {
		return &h.Effects[n-1]
	}
	return nil
}

// ErrEmpty means that a run died before its first line was whole. It did nothing.
var ErrEmpty = errors.New("the run died before it began; start it again")

// parse reads a journal, and returns its whole lines as UTF-8.
func parse(name string, data []byte) (*History, []byte, error) {
	data = []byte(source.Text(string(data)))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	if len(data) == 0 {
		return nil, nil, ErrEmpty
	}
	h, pos := new(History), source.Pos{File: name}
	for line := range bytes.Lines(data) {
		pos.Line++
		var r record
		err := json.Unmarshal(line, &r)
		if pos.Line == 1 && r.Type == startRecord && r.Version != Version {
			return nil, nil, source.Errorf(pos, "this journal has version %d, and this rehearse reads version %d; use the rehearse that wrote it", r.Version, Version)
		}
		if err == nil {
			err = h.apply(r, pos.Line == 1)
		}
		if err != nil {
			return nil, nil, source.Errorf(pos, "the journal is damaged: %v; restore it from a copy, or start a new run", err)
		}
	}
	return h, data, nil
}

// apply adds one record. The writer and the reader both go through it, so what
// an executor believes is what a later one will read.
func (h *History) apply(r record, first bool) error {
	if first != (r.Type == startRecord) {
		return errors.New("the first record, and no other, must be the start")
	}
	if h.Stop != nil && h.Stop.Final {
		return errors.New("a record follows the end of the run")
	}
	h.Updated, h.Stop, h.Secrets = r.Time, nil, append(h.Secrets, r.Secrets...)
	pending := h.Pending()
	isPending := pending != nil && pending.Seq == r.Seq
	switch {
	case r.Type == startRecord && r.Start != nil:
		h.Start, h.Started = *r.Start, r.Time
	case r.Type == intentRecord && r.Intent != nil:
		return h.intend(r)
	case r.Type == resultRecord && r.Result != nil && isPending:
		pending.Result, pending.Finished = r.Result, r.Time
	case r.Type == heldRecord && isPending:
		pending.Held = true
	case r.Type == stopRecord && r.Stop != nil:
		h.Stop = r.Stop
	default:
		return fmt.Errorf("a record of type %q is incomplete or out of place", r.Type)
	}
	return nil
}

// intend adds an intent. One that reuses a number takes the place of that effect
// and all after it, none of which may have finished changing the world.
func (h *History) intend(r record) error {
	next := len(h.Effects) + 1
	if r.Seq < 1 || r.Seq > next || r.Seq == next && h.Pending() != nil {
		return fmt.Errorf("effect %d is out of order", r.Seq)
	}
	for _, e := range h.Effects[r.Seq-1:] {
		if e.Result != nil && e.Kind != Brake && e.Kind != trace.Route {
			return fmt.Errorf("effect %d has finished and cannot begin again", e.Seq)
		}
	}
	effect := Effect{Seq: r.Seq, Intent: *r.Intent, Retried: r.Retry}
	if r.Seq < next {
		earlier := &h.Effects[r.Seq-1]
		if effect.Lost = earlier.Lost; earlier.Unresolved() {
			effect.Lost++
			h.Retries++
		}
	}
	h.Effects = append(h.Effects[:r.Seq-1], effect)
	return nil
}

// marshal is json.Marshal without the escaping of HTML, for people who read journals.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}
