package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// mayOpenHole reports whether the second pass could read something in what an
// early hole inserts.
func (m *machine) mayOpenHole(text sym.Value) bool {
	if known, ok := text.KnownText(); ok {
		return strings.IndexByte(known, '{') >= 0 || strings.HasSuffix(known, `\`)
	}
	if text.Kind() == sym.ConcatKind {
		return slices.ContainsFunc(text.Parts(), m.mayOpenHole)
	}
	d := m.path.Domain(sym.Written(text))
	if text.Kind() == sym.OpKind && text.Op().Name == earlyTextOp.Name {
		d = m.path.Domain(text.Parts()[0])
	}
	if !d.Types.Within(sym.Primitive) {
		return true
	}
	return d.Types&sym.String != 0 &&
		(d.Texts.Among == nil || slices.ContainsFunc(d.Texts.Among, func(v value.Value) bool { return m.mayOpenHole(sym.Of(v)) }))
}

// interpolateUnknown is interpolate for a text with unknown pieces. Each stretch
// in which a hole or an escape may take in such a piece becomes one opaque text.
// All the rest is rendered as it would be anyway.
func (m *machine) interpolateUnknown(n *node, text sym.Value, at *place) *failure {
	var stretch []sym.Value
	for pieces := sym.Pieces(text); ; pieces = pieces[1:] {
		end := slices.IndexFunc(pieces, sym.Value.IsUnknown)
		last := end < 0
		if last {
			end = len(pieces)
		}
		known, rest := sym.Sketch(sym.Concat(pieces[:end]...)), cursor{pieces: slices.Clone(pieces[:end])}
		pieces = pieces[end:]
		if stretch != nil {
			if !last && holeMiddle.MatchString(known) {
				stretch = append(stretch, rest.upTo(len(known)), pieces[0])
				continue
			}
			m.writeSecondPass(n, sym.Concat(append(stretch, rest.upTo(len(holeEnd.FindString(known))))...), at)
			stretch = nil
		}
		open := ""
		if !last {
			open = holeStart.FindString(known[rest.at:])
		}
		if e := m.interpolate(n, rest.upTo(len(known)-len(open)), at); e != nil || last {
			return e
		}
		if open != "" || m.mayOpenHole(pieces[0]) {
			stretch = []sym.Value{rest.upTo(len(known)), pieces[0]}
		} else {
			m.write(pieces[0])
		}
	}
}

// These match the known text that a hole or an escape may share with an unknown
// piece that follows it, surrounds it or comes before it.
var (
	holeStart  = regexp.MustCompile(`(\\?\{[\w$.]*|\\)$`)
	holeMiddle = regexp.MustCompile(`^\{?[\w$.]*$`)
	holeEnd    = regexp.MustCompile(`^(\{?[\w$.]*\}|\{)`)
)

// writeSecondPass writes what becomes of a text that may name any binding.
func (m *machine) writeSecondPass(n *node, text sym.Value, at *place) {
	w := m.workflow
	if w.bindable() == nil || m.realm.Stateful() {
		_ = m.path.Stop(n.pos, "a prop that is written as {props.…} has its own holes filled, from what JavaScript has bound; rebind it with <Let> first")
		return
	}
	names, values := m.gather(at.scope, w.bindable())
	m.write(m.path.Apply(&sym.Op{
		Name: "second pass over " + strings.Join(names, ","), Pos: n.pos, Result: sym.String,
		What:  "a prop that is written as {props.…}, and so has its own holes filled (rebind it with <Let> to stop that)",
		Hints: lists.Map(names, func(name string) value.Value { return "{" + name + "}" }),
		Apply: func(args []value.Value) (value.Value, error) {
			aside := w.aside(workflow.Input{}, w.root, names, lists.Map(args[1:], sym.Of))
			if e := aside.interpolate(n, sym.Of(args[0]), &aside.top().place); e != nil || aside.overflowed {
				return nil, sym.ErrCannotTell
			}
			return sym.Sketch(aside.out.Text()), nil
		},
	}, append([]sym.Value{text}, values...)...))
}

// A cursor cuts a known text into parts that keep their sources. It owns its pieces.
type cursor struct {
	pieces []sym.Value
	at     int
}

// upTo returns the text from the cursor to an offset, and moves there.
func (c *cursor) upTo(end int) sym.Value {
	var parts []sym.Value
	for c.at < end {
		piece := c.pieces[0]
		if known, _ := piece.KnownText(); len(known) > end-c.at {
			piece, c.pieces[0] = piece.With(known[:end-c.at]), piece.With(known[end-c.at:])
		} else {
			c.pieces = c.pieces[1:]
		}
		if c.at += textSize(piece); c.at == end && parts == nil {
			return piece
		}
		parts = append(parts, piece)
	}
	return sym.Concat(parts...)
}
