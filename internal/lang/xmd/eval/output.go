package eval

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
)

// output is the text that all the open elements have rendered so far. An
// element that needs its own part finds it by its mark.
type output struct {
	out    []byte
	latest string     // the last piece written, which need not be copied out again
	errors []*failure // those that are printed in out
	// taint covers the text since the innermost mark that captures.
	taint      *origin.Taint
	rendered   int // bytes in all, dropped ones included
	overflowed bool
}

// A mark is how much had been rendered when an element began.
type mark struct {
	text, errors int
	// captures is set if the element may take its text for itself. taint is then
	// that of the text before.
	captures bool
	taint    *origin.Taint
}

func (o *output) write(text string, taint *origin.Taint) {
	if len(o.out)+len(text) > maxText {
		o.overflowed = true
		return
	}
	if text != "" {
		o.latest = text
	}
	if len(o.out)+len(text) > cap(o.out) { // append would grow a long text by a mere quarter
		o.out = slices.Grow(o.out, len(o.out)+len(text))
	}
	o.out = append(o.out, text...)
	o.rendered += len(text)
	if taint != nil {
		o.taint = origin.Join(o.taint, taint)
	}
}

func (o *output) writeError(e *failure, at place) {
	if !at.discard {
		o.errors = append(o.errors, e)
		o.write("<!-- ERROR: "+e.text()+" -->", e.taint)
	}
}

// isolate keeps an element's text apart from the text before it.
func (o *output) isolate(f *frame) {
	f.mark.captures, f.mark.taint, o.taint = true, o.taint, nil
}

// collect is isolate for an element that needs its text wherever it stands.
func (o *output) collect(f *frame) {
	o.isolate(f)
	f.place.discard = false
}

// own returns what an isolated element has rendered.
func (o *output) own(f *frame) operandText {
	text := o.out[f.mark.text:]
	if string(text) == o.latest { // as when a reply is all that a <Parse> holds
		return operandText{o.latest, o.taint}
	}
	return operandText{string(text), o.taint}
}

// take is own, and drops the text.
func (o *output) take(f *frame) operandText {
	text := o.own(f)
	o.drop(f)
	return text
}

func (o *output) drop(f *frame) {
	o.out, o.errors = o.out[:f.mark.text], o.errors[:f.mark.errors]
	if f.mark.captures {
		o.taint = nil
	}
}

// keep gives up an isolated element's claim to what it has rendered.
func (o *output) keep(f *frame) {
	f.mark.text, f.mark.errors = len(o.out), len(o.errors)
	f.mark.taint, o.taint = origin.Join(f.mark.taint, o.taint), nil
}

// forgetErrors turns the errors that an element has printed into plain text.
func (o *output) forgetErrors(f *frame) { o.errors = o.errors[:f.mark.errors] }

func (t operandText) operand() operand { return operand{t.text, t.taint} }

// shown returns the text that is sure to be the run's own, and not part of a
// prompt or a binding that is still being built.
func (m *machine) shown() (string, *origin.Taint) {
	taint := m.taint
	end := len(m.out)
	for i := len(m.frames) - 1; i >= 0; i-- {
		f := &m.frames[i]
		if !f.mark.captures {
			continue
		}
		if i > 0 && m.frames[i-1].place.discard || f.node.as != "" || f.kind.consumes() {
			end, taint = f.mark.text, nil
		}
		taint = origin.Join(f.mark.taint, taint)
	}
	return string(m.out[:end]), taint
}
