package sym

import (
	"slices"
	"strings"
)

// A Builder puts a text together from pieces. The zero Builder is empty. Its
// known text lies in one buffer, so a piece that owes nothing to the outside
// costs no more than in a [strings.Builder].
type Builder struct {
	bytes []byte
	spans []span
}

// A span is a piece that has a source. An unknown one takes up no bytes, and nor does
// an empty response, which is no piece of a text but still gives it its source.
type span struct {
	start, end int
	piece      Value
}

// An Offset is a place between two pieces of a [Builder].
type Offset struct{ Bytes, spans int }

// End returns the place after all that has been written.
func (b *Builder) End() Offset { return Offset{len(b.bytes), len(b.spans)} }

// WriteString adds the workflow's own words.
func (b *Builder) WriteString(text string) {
	if len(b.bytes)+len(text) > cap(b.bytes) { // append would grow a long text by a mere quarter
		b.bytes = slices.Grow(b.bytes, len(b.bytes)+len(text))
	}
	b.bytes = append(b.bytes, text...)
}

// Write adds a value, which must be a text.
func (b *Builder) Write(text Value) {
	if text.Kind() == ConcatKind {
		for _, piece := range text.term.parts {
			b.Write(piece)
		}
		if text.IsKnown() && text.Source() != sourceOf(text.term.parts) {
			b.Write(emptied(text))
		}
		return
	}
	known, _ := text.KnownText()
	start := len(b.bytes)
	if b.WriteString(known); text.IsUnknown() || text.term != nil && known != "" || text.Source()&Response != 0 {
		b.spans = append(b.spans, span{start, len(b.bytes), text})
	}
}

// Text returns all that has been written.
func (b *Builder) Text() Value { return b.Slice(Offset{}, b.End()) }

// Slice returns what was written between two places.
func (b *Builder) Slice(from, to Offset) Value {
	spans := b.spans[from.spans:to.spans]
	if len(spans) == 1 && spans[0].start == from.Bytes && spans[0].end == to.Bytes {
		return spans[0].piece
	}
	known := string(b.bytes[from.Bytes:to.Bytes])
	if len(spans) == 0 {
		return Of(known)
	}
	t, done := &term{kind: ConcatKind, parts: make([]Value, 0, 2*len(spans)+1)}, 0
	for _, s := range spans {
		if t.source |= s.piece.Source(); s.start == s.end && s.piece.IsKnown() {
			continue
		}
		if start := s.start - from.Bytes; start > done {
			t.parts = append(t.parts, Of(known[done:start]))
		}
		t.parts, done = append(t.parts, s.piece), s.end-from.Bytes
		t.unknown = t.unknown || s.piece.IsUnknown()
	}
	if done < len(known) {
		t.parts = append(t.parts, Of(known[done:]))
	}
	switch {
	case len(t.parts) == 0:
		return emptied(Value{known, t})
	case len(t.parts) == 1 && (t.unknown || t.parts[0].Source() == t.source):
		return t.parts[0]
	case t.unknown:
		return Value{term: t}
	}
	return Value{known, t}
}

// emptied returns what is left of a known text once its pieces are gone. The length of
// an empty reply, for one, is as much a quote as that of any other.
func emptied(text Value) Value { return Quote("", text.Source()&(Response|doubted)) }

// Truncate drops what was written after a place.
func (b *Builder) Truncate(to Offset) { b.bytes, b.spans = b.bytes[:to.Bytes], b.spans[:to.spans] }

// CopyTo makes other an independent copy, reusing its memory.
func (b *Builder) CopyTo(other *Builder) {
	other.bytes, other.spans = append(other.bytes[:0], b.bytes...), append(other.spans[:0], b.spans...)
}

// Concat joins values that are texts.
func Concat(texts ...Value) Value {
	size := 0
	for _, text := range texts {
		known, _ := text.KnownText()
		size += len(known)
	}
	b := Builder{bytes: make([]byte, 0, size)}
	for _, text := range texts {
		b.Write(text)
	}
	return b.Text()
}

// Pieces returns a text cut wherever its source changes. The caller must not
// change them.
func Pieces(text Value) []Value {
	if text.Kind() == ConcatKind {
		return text.term.parts
	}
	return []Value{text}
}

// Sketch returns a text with what is unknown left out, for people to read.
func Sketch(text Value) string {
	if known, ok := text.KnownText(); ok {
		return known
	}
	var b strings.Builder
	for _, piece := range Pieces(text) {
		known, _ := piece.KnownText()
		if written := Written(piece); written.Kind() == InputKind {
			known = written.Input().Sketch
		}
		b.WriteString(known)
	}
	return b.String()
}
