package eval

import "github.com/rehearse/rehearse/internal/data/sym"

// output is the text that all the open elements have rendered so far. An
// element that needs its own part finds it by its mark.
type output struct {
	sketch *sketch // what came before out; only the search has any
	out    sym.Builder
	// latest is the last piece that began an element's text, and where. It need not be copied out again.
	latest     sym.Value
	from, to   sym.Offset
	errors     []*failure // those that are printed in out
	rendered   int        // known bytes in all, dropped ones included
	overflowed bool
}

// A mark is how much had been rendered when an element began.
type mark struct {
	sketch *sketch
	text   sym.Offset
	errors int
	// captures is set if the element may take its text for itself.
	captures bool
}

// fits accounts for so many more bytes, unless they are too many.
func (o *output) fits(size int) bool {
	if o.sketch.length()+o.out.End().Bytes+size > maxText {
		o.overflowed = true
		return false
	}
	o.rendered += size
	return true
}

// say writes the workflow's own words.
func (o *output) say(words string) {
	if words != "" && o.fits(len(words)) {
		o.out.WriteString(words)
	}
}

func (m *machine) write(text sym.Value) {
	from := m.out.End()
	if !m.fits(textSize(text)) || m.path != nil && !m.fewEnoughPieces(text) {
		return
	}
	if m.out.Write(text); from == m.top().mark.text && m.out.End() != from && text.Kind() == sym.PlainKind {
		m.latest, m.from, m.to = text, from, m.out.End()
	}
}

func (m *machine) writeError(e *failure, at place) {
	if !at.discard {
		m.errors = append(m.errors, e)
		m.write(sym.Concat(sym.Of("<!-- ERROR: "), e.text(), sym.Of(" -->")))
	}
}

// collect makes an element capture its text wherever it stands.
func (f *frame) collect() { f.mark.captures, f.place.discard = true, false }

// own returns what an element has rendered.
func (o *output) own(f *frame) sym.Value {
	if f.mark.text == o.from && o.out.End() == o.to && o.from != o.to { // as when a reply is all that a <Parse> holds
		return o.latest
	}
	return o.out.Slice(f.mark.text, o.out.End())
}

// take is own, and drops the text.
func (o *output) take(f *frame) sym.Value {
	text := o.own(f)
	o.drop(f)
	return text
}

func (o *output) drop(f *frame) {
	o.sketch = f.mark.sketch
	o.truncate(f.mark.text)
	o.forgetErrors(f)
}

func (o *output) truncate(to sym.Offset) {
	o.out.Truncate(to)
	o.to = o.from
}

// keep gives up an element's claim to what it has rendered.
func (o *output) keep(f *frame) {
	f.mark.sketch, f.mark.text, f.mark.errors = o.sketch, o.out.End(), len(o.errors)
}

// forgetErrors turns the errors that an element has printed into plain text.
func (o *output) forgetErrors(f *frame) { o.errors = o.errors[:f.mark.errors] }

// shown returns the text that is sure to be the run's own, and not part of a
// prompt or a binding that is still being built.
func (m *machine) shown() sym.Value {
	end := m.out.End()
	for i := len(m.frames) - 1; i >= 0; i-- {
		f := &m.frames[i]
		if f.mark.captures && (i > 0 && m.frames[i-1].place.discard || f.node.as != "" || f.kind.consumes()) {
			end = f.mark.text
		}
	}
	return m.out.Slice(sym.Offset{}, end)
}
