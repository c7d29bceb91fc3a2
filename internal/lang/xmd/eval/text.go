package eval

import (
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// hiddenBrace stands for "\{" between the two passes, as it does upstream. So
// the character itself comes out as a brace, wherever it came from.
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
	t, start := n.text(), len(m.out)
	if t.fragile {
		return m.renderTwice(n, at)
	}
	for i := range t.pieces {
		p := &t.pieces[i]
		m.write(p.literal, nil)
		if p.verbatim == "" {
			break
		}
		filled, e := m.fill(n, &p.hole, p.verbatim, at)
		if e != nil {
			return e
		}
		if p.hole.Early && (strings.IndexByte(filled.text, '{') >= 0 || strings.HasSuffix(filled.text, `\`)) {
			m.out = m.out[:start]
			return m.renderTwice(n, at)
		}
		m.write(unhide(filled.text), filled.taint)
	}
	return nil
}

func (m *machine) renderTwice(n *node, at *place) *failure {
	start := len(m.out)
	for _, p := range n.text().pieces {
		m.write(strings.ReplaceAll(p.authored, `\{`, hiddenBrace), nil)
		filled := operandText{text: p.verbatim}
		if p.hole.Early {
			var e *failure
			if filled, e = m.fill(n, &p.hole, p.verbatim, at); e != nil {
				return e
			}
		}
		m.write(filled.text, filled.taint)
	}
	first := string(m.out[start:])
	m.out = m.out[:start]
	return m.interpolate(n, first, at)
}

// interpolate renders text through the second pass alone.
func (m *machine) interpolate(n *node, source string, at *place) *failure {
	done := 0
	for hole := range syntax.BindingHoles(source) {
		filled, e := m.fill(n, &hole, source[hole.Start:hole.End], at)
		if e != nil || m.overflowed {
			return e
		}
		m.write(unescape(source[done:hole.Start]), nil)
		m.write(unhide(filled.text), filled.taint)
		done = hole.End
	}
	m.write(unescape(source[done:]), nil)
	return nil
}

// fill returns the text of a hole.
func (m *machine) fill(n *node, hole *syntax.Hole, verbatim string, at *place) (operandText, *failure) {
	var v operand
	if hole.Early && hole.Name == "meta" {
		v.value = m.frames[at.owner].doc.meta
	} else if b := m.lookup(at.scope, hole.Name, hole.Path); b != nil {
		v = b.operand
	} else {
		return operandText{text: verbatim}, nil
	}
	v, reached := m.follow(v, hole.Path)
	if s, ok := v.value.(string); ok && reached {
		return operandText{s, v.taint}, nil
	}
	shown, e := m.current(n, v.value)
	list, isList := shown.(*value.Array)
	filled := operandText{taint: v.taint}
	switch {
	case e != nil, hole.Early && (!reached || value.Nullish(shown)):
	case !reached:
		filled.text = verbatim
	case hole.Early && isList:
		filled.text = list.Join(", ")
	default:
		filled.text = value.String(shown)
	}
	return filled, e
}

// follow takes a path's steps. Only the last may lead to nothing, which is then
// undefined, and only an object or a list has fields.
func (m *machine) follow(v operand, path []string) (operand, bool) {
	for _, key := range path {
		holder := m.realm.Current(v.value)
		if foreign, ok := holder.(value.Foreign); ok {
			holder = foreign.Data()
		}
		switch holder := holder.(type) {
		case *value.Object:
			field, ok := holder.Get(key)
			if !ok {
				field = value.Undefined{}
			}
			v = operand{field, v.taint.Field(key)}
		case *value.Array:
			v = listField(holder, v.taint, key)
		default:
			return v, false
		}
	}
	return v, true
}

func listField(list *value.Array, taint *origin.Taint, key string) operand {
	if key == "length" {
		return operand{float64(len(list.Items)), taint.Field(key)}
	}
	i, ok := value.ArrayIndex(key)
	if !ok || i >= int64(len(list.Items)) {
		return operand{value.Undefined{}, taint.Field("length")}
	}
	return operand{list.Items[i], taint.Index(int(i))}
}
