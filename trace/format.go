package trace

import (
	"io"
	"slices"
	"strconv"
	"strings"
)

// The fixed parts of the text form.
const (
	versionPrefix = "rehearse trace "
	version       = "2"
	firstVersion  = "1" // its summary has no gists, and each selection has a line of its own
	indent        = "  "
	plainMargin   = indent + "|" // the line follows as it is
	quotedMargin  = indent + ":" // the line follows as a Go string
	outcomeWord   = "outcome"
	defaultName   = "(default)"
	chosenArrow   = " -> "
	selectionGap  = " | "
	callTag       = indent + "call "
	unansweredTag = indent + "unanswered"
)

// A part is one of the texts of an entry or an outcome.
type part struct {
	label string
	text  *string
}

// labels returns what the kind calls its request and its response.
func (k Kind) labels() (request, response string) {
	switch k {
	case Turn:
		return "prompt", "reply"
	case Question:
		return "message", "answer"
	case Command:
		return "line", "stdout"
	case Read:
		return "request", "text"
	case Write:
		return "text", "response"
	case Glob:
		return "request", "matches"
	}
	return "request", "response"
}

func (e *Entry) parts() [3]part {
	request, response := e.Kind.labels()
	return [3]part{{request, &e.Request}, {response, &e.Response}, {"failure", &e.Failure}}
}

func (o *Outcome) parts() [3]part {
	return [3]part{{"result", &o.Result}, {"output", &o.Output}, {"error", &o.Error}}
}

// String returns the text form, which is what a golden file holds: a version,
// a summary with the gist of each response, every entry whole, and the outcome.
// [Parse] reads it back exactly.
//
// Text stands behind a margin, one line of the form for each of its own. After
// "|" a line is as it is. A line with trailing space or a character that does
// not print follows ":" as a Go string, so no editor can change it unnoticed.
func (t *Trace) String() string { return string(t.Append(nil)) }

// Append appends the text form to b.
func (t *Trace) Append(b []byte) []byte {
	return t.appendInParts(slices.Grow(b, t.sizeHint()), func(b []byte) []byte { return b })
}

// WriteTo writes the text form to w. It never holds much more than one entry of it.
func (t *Trace) WriteTo(w io.Writer) (written int64, err error) {
	const chunk = 2 << 10
	flush := func(b []byte) []byte {
		if err == nil {
			var n int
			n, err = w.Write(b)
			written += int64(n)
		}
		return b[:0]
	}
	flush(t.appendInParts(make([]byte, 0, 2*chunk), func(b []byte) []byte {
		if len(b) < chunk {
			return b
		}
		return flush(b)
	}))
	return written, err
}

// appendInParts appends the text form, and passes b through next after each entry.
func (t *Trace) appendInParts(b []byte, next func([]byte) []byte) []byte {
	b = append(b, versionPrefix+version+"\n\n"...)
	b = t.appendSummary(b, true)
	turn, spaced := 0, true
	for i := range t.Entries {
		e := &t.Entries[i]
		if e.Kind == Turn {
			turn++
		}
		// Entries of one line stay together.
		if e.isTall() || spaced {
			b = append(b, '\n')
		}
		b = e.append(b, turn)
		if i+1 < len(t.Entries) && e.sharesLine() && t.Entries[i+1].sharesLine() {
			b = append(b[:len(b)-1], selectionGap...)
		}
		b, spaced = next(b), e.isTall()
	}
	return t.Outcome.append(append(b, '\n'))
}

func (t *Trace) sizeHint() int {
	text := len(t.Outcome.Result) + len(t.Outcome.Output) + len(t.Outcome.Error)
	for i := range t.Entries {
		text += len(t.Entries[i].Request) + len(t.Entries[i].Response)
	}
	return text + text/5 + 96*(len(t.Entries)+1)
}

func (e *Entry) isSelection() bool { return e.Kind == Agent || e.Kind == Session }

// isTall reports whether an entry has texts, and so stands between blank lines.
func (e *Entry) isTall() bool {
	return e.Kind == Turn || e.Request != "" || e.Response != "" || e.Failure != ""
}

// sharesLine reports whether an entry is a selection with nothing below its heading.
func (e *Entry) sharesLine() bool {
	return e.isSelection() && !e.isTall() && !e.Unanswered &&
		!slices.ContainsFunc(e.Options, func(o Option) bool { return !isWord(o.Value) })
}

func (e *Entry) append(b []byte, turn int) []byte {
	b = e.appendHeading(b, turn)
	options := e.Options
	for ; len(options) > 0 && isWord(options[0].Value); options = options[1:] {
		b = append(appendWord(append(b, ' '), options[0].Name), '=')
		b = append(b, options[0].Value...)
	}
	b = append(b, '\n')
	for _, o := range options {
		b = appendText(append(appendWord(append(b, indent...), o.Name), "=\n"...), o.Value)
	}
	b = appendParts(b, e.parts())
	for _, call := range e.Calls {
		b = appendText(append(appendWord(append(b, callTag...), call.Name), '\n'), call.Arguments)
	}
	if e.Unanswered {
		b = append(b, unansweredTag+"\n"...)
	}
	return b
}

func (e *Entry) appendHeading(b []byte, turn int) []byte {
	b = append(b, e.Kind...)
	switch {
	case e.Kind == Turn:
		b = strconv.AppendInt(append(b, ' '), int64(turn), 10)
		return e.appendConversation(append(b, ' '))
	case e.Kind == Agent:
		return appendSelection(b, e.Subject, e.Agent)
	case e.Kind == Session:
		return appendSelection(b, e.Subject, e.Session)
	case e.Subject != "":
		return appendWord(append(b, ' '), e.Subject)
	}
	return b
}

func (e *Entry) appendConversation(b []byte) []byte {
	if strings.Contains(e.Agent, "/") {
		b = strconv.AppendQuote(b, e.Agent)
	} else {
		b = appendWord(b, e.Agent)
	}
	if e.Session != "" {
		b = appendWord(append(b, '/'), e.Session)
	}
	return b
}

func appendSelection(b []byte, asked, chosen string) []byte {
	if asked == "" {
		b = append(b, " "+defaultName...)
	} else {
		b = appendWord(append(b, ' '), asked)
	}
	if chosen != asked {
		b = appendWord(append(b, chosenArrow...), chosen)
	}
	return b
}

func (o *Outcome) append(b []byte) []byte {
	b = append(appendWord(append(b, outcomeWord+" "...), string(o.Status)), '\n')
	return appendParts(b, o.parts())
}

func appendParts(b []byte, parts [3]part) []byte {
	for _, p := range parts {
		if *p.text != "" {
			b = appendText(append(append(append(b, indent...), p.label...), '\n'), *p.text)
		}
	}
	return b
}
