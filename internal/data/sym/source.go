package sym

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Source is a set of places outside the workflow from which a value came.
// Only the flow of data counts: words that a condition picks are the workflow's own.
type Source uint8

// The sources.
const (
	Reply  Source = 1 << iota // of an agent
	Answer                    // of the person
	Output                    // of a command
	Prop
	File
	Chance // the clock, or a random number
	// doubted is no place, but travels as one does; see [Doubt].
	doubted

	Response = Reply | Answer | Output
)

// marks holds the terms that do no more than give a known value its source: one
// that is computed from it, and one that quotes it.
var marks = func() (marks [doubted << 1][2]term) {
	for source := range marks {
		marks[source] = [2]term{{source: Source(source)}, {source: Source(source), quote: true}}
	}
	return marks
}()

// Quote returns a known value that is a source's own, or a part of that.
func Quote(v value.Value, source Source) Value { return marked(v, source, true) }

// Computed returns a known value that was worked out from others.
func Computed(v value.Value, from ...Value) Value { return marked(v, sourceOf(from), false) }

func marked(v value.Value, source Source, quote bool) Value {
	switch {
	case source == 0:
		return Value{known: v}
	case quote:
		return Value{v, &marks[source][1]}
	}
	return Value{v, &marks[source][0]}
}

// With returns a known value that came from where v did, and in the same way.
func (v Value) With(known value.Value) Value { return marked(known, v.Source(), v.IsQuote()) }

// Source returns where any part of the value came from.
func (v Value) Source() Source {
	if v.term == nil {
		return 0
	}
	return v.term.source
}

// IsQuote reports whether the value is a source's own, a field of that, or one
// of those trimmed, parsed or written as text.
func (v Value) IsQuote() bool { return v.term != nil && v.term.quote }

// MaySettle reports whether a piece of text is worth looking up among a path's facts.
// To ask about a whole reply would keep apart all states that have tested it.
func (v Value) MaySettle() bool { return v.Kind() == FieldKind || v.Kind() == OpKind && v.IsQuote() }

func sourceOf(values []Value) (source Source) {
	for _, v := range values {
		source |= v.Source()
	}
	return source
}

// Wording returns a text with each response that it quotes left out. What was
// computed from a response stays in, so it is unknown if the response is.
func (p *Path) Wording(text Value) Value {
	var b Builder
	for _, piece := range Pieces(text) {
		switch {
		case piece.Source()&Response == 0:
			b.Write(piece)
		case piece.isLeftOut():
		case piece.IsKnown() && piece.IsQuote():
			b.Write(p.Fresh("the wording of text that JavaScript hands on", String))
		case piece.IsUnknown():
			b.Write(p.Apply(wordingOp(piece), piece))
		default:
			b.Write(piece)
		}
	}
	return b.Text()
}

// isLeftOut reports whether a piece is sure to be no part of a text's wording.
func (v Value) isLeftOut() bool {
	return v.IsQuote() && v.Source()&Response != 0 && v.Source()&doubted == 0
}

// Doubt returns the same value, but with no promise that an ordinary run still
// knows the responses in it for quotes. Their wording is then unknown.
func Doubt(v Value) Value { return doubt(v, map[*term]*term{}) }

func doubt(v Value, done map[*term]*term) Value {
	if v.Source()&Response == 0 {
		return v
	}
	t := done[v.term]
	if t == nil {
		t = new(*v.term)
		t.source, t.layout = t.source|doubted, nil
		t.parts = lists.Map(t.parts, func(part Value) Value { return doubt(part, done) })
		done[v.term] = t
	}
	return Value{v.known, t}
}

const wordingName = "wording"

// wordingOp stands for the wording of an unknown piece. It cannot be applied,
// since a plain value no longer says which of it is quoted.
func wordingOp(piece Value) *Op {
	op := &Op{Name: wordingName, What: "the wording of text that is computed from a response", Result: String}
	if piece.Kind() != OpKind || !piece.Op().trims {
		return op
	}
	// A trim takes pieces off the ends, so a run of the blanks between quotes is left.
	var blanks []string
	for _, inner := range Pieces(piece.Parts()[0]) {
		switch blank, known := inner.KnownText(); {
		case inner.isLeftOut():
		case !known || len(blanks) == maxBlanks:
			return op
		default:
			blanks = append(blanks, blank)
		}
	}
	runs := []value.Value{""}
	for i := range blanks {
		for j := i; j < len(blanks); j++ {
			runs = append(runs, strings.Join(blanks[i:j+1], ""))
		}
	}
	op.Name += value.JSON(value.NewArray(runs...))
	op.Bound = func(*Path, []Value) Domain { return OneOf(runs...) }
	return op
}

// maxBlanks keeps the number of their runs, which is quadratic, small.
const maxBlanks = 8
