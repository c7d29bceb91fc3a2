package mutate

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// wrongProps passes another value of the same type for each prop of a call.
func (m *mutator) wrongProps(e *syntax.Element, callee *eval.Document, at place) {
	attrs := lists.Filter(e.Attrs, func(a *syntax.Attr) bool {
		return a.Name != "as" && a.Name != "slot" && a.Form != syntax.Flag && e.Attr(a.Name) == a
	})
	given := lists.Map(attrs, func(a *syntax.Attr) reference { return reference{a.Source, m.typeOfAttr(a, at.scope)} })
	declared := typeOfSchema(callee.Props)
	for i, a := range attrs {
		if wrong, ok := wrongReference(given, i, declared.field(a.Name), at.scope); ok {
			m.add("wrong-prop", at, a.Start, m.doc.Source(a.Span), a.Name+"={"+wrong+"}", m.setting(e, a.Name, "{"+wrong+"}")...)
		}
	}
}

// wrongFields returns another value of the same type for each field of a <Return>.
func (m *mutator) wrongFields(e *syntax.Element, at place) {
	s, returns := m.script(e.Attr("value"), at), m.workflow.Root().Returns
	if s == nil || returns == nil {
		return
	}
	if s.Root.Kind == expr.Object {
		s.wrongFields(s.Root, typeOfSchema(returns))
	} else if wrong, ok := wrongReference([]reference{s.reference(s.Root)}, 0, typeOfSchema(returns), at.scope); ok {
		s.replace("wrong-field", s.Root, wrong)
	}
}

func (s *script) wrongFields(object *expr.Node, declared *valueType) {
	fields := lists.Filter(object.Kids, func(n *expr.Node) bool { return n.Kind == expr.Property })
	given := lists.Map(fields, func(field *expr.Node) reference { return s.reference(field.Kids[0]) })
	for i, field := range fields {
		v := field.Kids[0]
		if v.Kind == expr.Object {
			s.wrongFields(v, declared.field(field.Op))
		} else if wrong, ok := wrongReference(given, i, declared.field(field.Op), s.at.scope); ok {
			key := field.Op + ": "
			if start, _ := s.Parenthesized(v); start > field.Start {
				key = s.Source[field.Start:start]
			}
			s.replace("wrong-field", field, key+wrong)
		}
	}
}

func (s *script) reference(n *expr.Node) reference { return reference{s.Text(n), s.at.scope.typeOf(n)} }

// wrongReference returns what an author might have written in place of given[i]: a field
// beside it, one of the values given with it, or anything else in scope. It has
// the same type, and is not the same value under another name.
func wrongReference(given []reference, i int, declared *valueType, in *scope) (string, bool) {
	right := given[i]
	want := right.valueType
	// A literal could be any text, but the prop may take only a few.
	if want.signature() == "" || declared != nil && len(declared.choices) > 0 {
		want = declared
	}
	if want.signature() == "" {
		return "", false
	}
	all := in.references()
	owner := right.source[:strings.LastIndexByte(right.source, '.')+1]
	beside := lists.Filter(all, func(r reference) bool { return owner != "" && strings.HasPrefix(r.source, owner) })
	for _, r := range slices.Concat(after(beside, right), after(given, right), all) {
		named := slices.ContainsFunc(all, func(known reference) bool { return known.source == r.source && known.valueType == r.valueType })
		if named && r.source != right.source && r.signature() == want.signature() && !r.sameValue(right.valueType) {
			return r.source, true
		}
	}
	return "", false
}

// after returns a list from just after one reference, going round.
func after(list []reference, r reference) []reference {
	i := slices.IndexFunc(list, func(other reference) bool { return other.source == r.source }) + 1
	return slices.Concat(list[i:], list[:i])
}
