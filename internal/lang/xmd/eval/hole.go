package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// fill returns the text of a hole. It takes no decision, whatever is unknown.
func (m *machine) fill(n *node, hole *syntax.Hole, verbatim string, at *place) (sym.Value, *failure) {
	var v sym.Value
	if hole.Early && hole.Name == "meta" {
		v = sym.Of(m.frames[at.owner].doc.meta)
	} else if b := m.lookup(at.scope, hole.Name, hole.Path); b != nil {
		v = b.value
	} else {
		return sym.Of(verbatim), nil
	}
	v, rest := m.follow(v, hole.Path)
	if _, isText := v.KnownText(); !isText || len(rest) > 0 {
		shown, e := m.current(n, v)
		if e != nil {
			return v, e
		}
		v = m.show(shown, rest, hole.Early, verbatim)
	}
	if hidesBrace(v) {
		return v, n.overBudget("%s holds the character U+E000, which xmd would turn into a brace; remove it from the value", verbatim)
	}
	return v, nil
}

func hidesBrace(text sym.Value) bool {
	if known, ok := text.KnownText(); ok {
		return strings.IndexByte(known, hiddenBrace[0]) >= 0 && strings.Contains(known, hiddenBrace)
	}
	return text.Kind() == sym.ConcatKind && slices.ContainsFunc(text.Parts(), hidesBrace)
}

const holders = sym.Object | sym.Array

// follow takes a path's steps for as long as they are sure to go on, and returns
// those that are left. Only an object or a list has fields.
func (m *machine) follow(v sym.Value, path []string) (_ sym.Value, rest []string) {
	for i, key := range path {
		holder := m.realm.Current(v)
		known, _ := holder.Known()
		if _, isObject := known.(*value.Object); isObject {
			v = sym.Field(holder, key)
			continue
		}
		if field, ok := m.realm.HiddenField(holder, key); ok {
			v = field
			continue
		}
		if !m.path.Types(holder).Within(holders) || m.hidesField(holder, path[i:]) {
			return v, path[i:]
		}
		v = m.path.Own(holder, key)
	}
	return v, nil
}

// hidesField reports whether a path into an unknown value may lead through a part of
// a match that only JavaScript can see.
func (m *machine) hidesField(v sym.Value, path []string) bool {
	return v.IsUnknown() && len(path) > 0 && expr.OfAMatch(path[0]) && !v.IsQuote() && m.path.Types(v)&(sym.Array|sym.Other) != 0 && m.realm.MayHide(v)
}

// show returns the text of a hole, given what [machine.follow] has found.
func (m *machine) show(v sym.Value, rest []string, early bool, verbatim string) sym.Value {
	_, known := v.Known()
	switch types := m.path.Types(v); {
	case len(rest) > 0 && (known || types.Within(sym.Primitive)):
		if early {
			return sym.Of("")
		}
		return sym.Of(verbatim)
	case len(rest) > 0:
		op := sym.Format(fmt.Sprint("hole ", early, rest, verbatim), func(v value.Value) string {
			var ordinary machine
			found, rest := ordinary.follow(sym.Of(v), rest)
			return sym.Sketch(ordinary.show(found, rest, early, verbatim))
		})
		// A hole that leads nowhere stays as the author wrote it, and is then no quote.
		op.Quotes, op.What = early, verbatim+", where a part of the path may be absent"
		if slices.ContainsFunc(rest, expr.OfAMatch) && !v.IsQuote() && m.realm.MayHide(v) {
			op.Quotes, op.Apply = false, nil // it would be given a copy of the match
			return m.path.Apply(op, v, m.path.Fresh(verbatim+", a part of a match", sym.String))
		}
		return m.path.Apply(op, v)
	case early && types&(sym.Nullish|sym.Array) != 0:
		return m.path.Apply(earlyTextOp, v)
	}
	return m.path.Text(v)
}

var earlyTextOp = sym.Format("text of an early hole", func(v value.Value) string {
	if list, ok := v.(*value.Array); ok {
		return list.Join(", ")
	}
	if value.Nullish(v) {
		return ""
	}
	return value.String(v)
})
