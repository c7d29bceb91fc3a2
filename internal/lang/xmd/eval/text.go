package eval

import (
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// hiddenBrace stands for "\{" between the two passes, as it does upstream. So
// the character itself comes out as a brace, and a value that has it is refused.
const hiddenBrace = "\uE000"

// A text is authored text, healed and split at its holes.
type text struct {
	pieces []piece
	// fragile is set if an early hole could complete a later one, as in
	// {table.{props.key}}, whatever it inserts.
	fragile bool
}

// A piece is literal text, and the hole after it unless it is the last.
type piece struct {
	authored, literal string // before and after "\{" is read
	hole              syntax.Hole
	verbatim          string
}

// compileText puts off the work until the text is first rendered, which
// commentary never is.
func compileText(authored string) func() *text {
	return sync.OnceValue(func() *text {
		healed, t, at := heal.Heal(authored), &text{}, 0
		for hole := range syntax.Holes(healed) {
			before := healed[at:hole.Start]
			t.pieces = append(t.pieces, piece{before, unescape(before), hole, healed[hole.Start:hole.End]})
			t.fragile = t.fragile || hole.Early && endsInOpenHole(before)
			at = hole.End
		}
		t.pieces = append(t.pieces, piece{authored: healed[at:], literal: unescape(healed[at:])})
		return t
	})
}

func endsInOpenHole(s string) bool {
	brace := strings.LastIndexByte(s, '{')
	return brace >= 0 && syntax.IsIdentifier("_"+strings.ReplaceAll(s[brace+1:], ".", ""))
}

func unescape(s string) string { return unhide(strings.ReplaceAll(s, `\{`, "{")) }

func unhide(s string) string {
	if strings.IndexByte(s, hiddenBrace[0]) < 0 {
		return s
	}
	return strings.ReplaceAll(s, hiddenBrace, "{")
}

// render fills both sorts of hole in one pass. That is the same as upstream's
// two, unless an early hole inserts something that the second pass would read.
func (m *machine) render(n *node, at *place) *failure {
	t, start := n.text(), m.out.End()
	if t.fragile {
		return m.renderTwice(n, at)
	}
	for i := range t.pieces {
		p := &t.pieces[i]
		if m.say(p.literal); p.verbatim == "" {
			break
		}
		filled, e := m.fill(n, &p.hole, p.verbatim, at)
		if e != nil {
			return e
		}
		if p.hole.Early && m.mayOpenHole(filled) {
			m.truncate(start)
			return m.renderTwice(n, at)
		}
		m.write(filled)
	}
	return nil
}

func (m *machine) renderTwice(n *node, at *place) *failure {
	start := m.out.End()
	for _, p := range n.text().pieces {
		if m.say(strings.ReplaceAll(p.authored, `\{`, hiddenBrace)); !p.hole.Early {
			m.say(p.verbatim)
			continue
		}
		filled, e := m.fill(n, &p.hole, p.verbatim, at)
		if e != nil {
			return e
		}
		m.write(filled)
	}
	first := m.out.Slice(start, m.out.End())
	m.truncate(start)
	if _, known := first.Known(); known {
		return m.interpolate(n, first, at)
	}
	return m.interpolateUnknown(n, first, at)
}

// interpolate renders known text through the second pass alone.
func (m *machine) interpolate(n *node, text sym.Value, at *place) *failure {
	source, rest := sym.Sketch(text), cursor{pieces: slices.Clone(sym.Pieces(text))}
	for hole := range syntax.BindingHoles(source) {
		verbatim := source[hole.Start:hole.End]
		filled, e := m.fill(n, &hole, verbatim, at)
		if e != nil || m.overflowed {
			return e
		}
		m.writeUnescaped(rest.upTo(hole.Start))
		written := rest.upTo(hole.End)
		if known, _ := filled.KnownText(); known == verbatim && filled.Source() == 0 {
			filled = written
		} else if sym.Pieces(written)[0].Source() != 0 && m.input.Splicing != nil {
			if err := m.input.Splicing(verbatim); err != nil {
				return n.errorf("%v", err).with(final)
			}
		}
		m.write(filled)
	}
	m.writeUnescaped(rest.upTo(len(source)))
	return nil
}

// writeUnescaped is unescape for a known text whose pieces keep their sources.
func (m *machine) writeUnescaped(text sym.Value) {
	source, rest := sym.Sketch(text), cursor{pieces: slices.Clone(sym.Pieces(text))}
	for rest.at < len(source) {
		start := rest.at
		piece := rest.upTo(start + textSize(rest.pieces[0]))
		words := unescape(source[start:rest.at])
		if strings.HasPrefix(source[rest.at:], "{") {
			words = strings.TrimSuffix(words, `\`)
		}
		m.write(piece.With(words))
	}
}
