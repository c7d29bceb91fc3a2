package lint

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// objectsAsText reports the objects, and lists of them, that are made text.
func objectsAsText(p *pass) {
	shapes := &shapes{pass: p, ofName: map[string]value.Value{}}
	for _, u := range slices.Concat(p.holeUses(), p.commandUses()) {
		if u.name != "props" && !u.scope.sees(u.name, u.offset, u.projector != nil) {
			continue
		}
		if path := strings.Join(append([]string{u.name}, u.path...), "."); showsAsObject(fieldOf(shapes.name(u.name), u.path...)) {
			p.report(u.place, u.offset, "{%s} comes out as [object Object]; write <Json value={%[1]s} />, or insert its fields", path)
		}
	}
	for _, s := range p.scripts() {
		for n := range s.Root.All() {
			for _, part := range madeText(n) {
				if !s.StartsWithLocal(part) && showsAsObject(shapes.of(part)) {
					p.report(s.place, s.start+part.Start, "%s comes out as [object Object]; use JSON.stringify(%[1]s), or its fields", s.Text(part))
				}
			}
		}
	}
}

// madeText returns the operands that a node turns into text.
func madeText(n *expr.Node) []*expr.Node {
	switch {
	case n.Kind == expr.Template, n.Kind == expr.Binary && n.Op == "+":
		return n.Kids
	case n.Kind != expr.Call:
	case n.Kids[0].Kind == expr.Member && n.Kids[0].Op == "join":
		return n.Kids[0].Kids
	case n.Kids[0].Kind == expr.Name && (n.Kids[0].Op == "String" || n.Kids[0].Op == "output"):
		return n.Kids[1:]
	}
	return nil
}

// showsAsObject reports whether a schema's values may be objects, or lists that hold some.
func showsAsObject(schema value.Value) bool {
	if schema == nil {
		return false
	}
	kind, items := value.At(schema, "type"), value.At(schema, "items")
	return kind == "object" || slices.Contains(value.ItemsAt(kind), "object") ||
		slices.ContainsFunc(slices.Concat([]value.Value{items}, value.ItemsAt(items), alternatives(schema)), showsAsObject)
}

func alternatives(schema value.Value) []value.Value {
	return slices.Concat(value.ItemsAt(schema, "anyOf"), value.ItemsAt(schema, "oneOf"), value.ItemsAt(schema, "allOf"))
}

// shapes works out schemas for names and expressions. A schema is nil where nothing is known.
type shapes struct {
	*pass
	ofName map[string]value.Value
}

func (s *shapes) name(name string) value.Value {
	if _, asked := s.ofName[name]; !asked {
		s.ofName[name] = nil // which a name that is bound from itself finds
		s.ofName[name] = s.bound(name)
	}
	return s.ofName[name]
}

func (s *shapes) bound(name string) value.Value {
	binders := s.bindings[name]
	if shape := s.bindings.Shape(s.workflow, s.doc, name); shape != nil || len(binders) != 1 {
		if value.At(shape, "properties", "errors") != true {
			return inlined(shape, shape, maxInlined)
		}
		parsed := value.At(shape, "properties", "value") // of a <SafeParse>
		return objectOf("value", inlined(parsed, parsed, maxInlined), "errors", listOf(objectOf("params", objectOf())))
	}
	switch binder := binders[0].(type) {
	case *syntax.Element:
		if binder.Name == "Each" && static.Literal(binder, "let") == name {
			return value.At(s.attribute(binder.Attr("in")), "items")
		}
		if binder.Name == "Let" {
			return s.attribute(binder.Attr("value"))
		}
	case *syntax.Block:
		program := static.Script(binder)
		if program == nil {
			return nil
		}
		for _, n := range program.Root.Kids {
			if n.Kind == expr.Declaration && n.Op == name {
				return s.of(n.Kids[0])
			}
		}
	}
	return nil
}

func (s *shapes) attribute(a *syntax.Attr) value.Value {
	if a == nil || a.Form != syntax.JSON && a.Form != syntax.Expression {
		return nil
	}
	program, err := expr.Compile(a.Source)
	if err != nil {
		return nil
	}
	return s.of(program.Root)
}

// keepItems are the methods that give some of a list's own items.
var keepItems = strings.Fields("filter slice concat sort toSorted reverse toReversed")

func (s *shapes) of(n *expr.Node) value.Value {
	switch n.Kind {
	case expr.Name:
		return s.name(n.Op)
	case expr.Member:
		return fieldOf(s.of(n.Kids[0]), n.Op)
	case expr.Index:
		return value.At(s.of(n.Kids[0]), "items")
	case expr.Optional, expr.Chain:
		return s.of(n.Kids[0])
	case expr.Array:
		for _, item := range n.Kids {
			if item.Kind == expr.Spread {
				return s.of(item.Kids[0])
			} else if shape := s.of(item); shape != nil {
				return listOf(shape)
			}
		}
	case expr.Object:
		var fields []value.Value
		for _, field := range n.Kids {
			if field.Op == "toString" {
				return nil
			}
			fields = append(fields, field.Op, s.of(field.Kids[0]))
		}
		return objectOf(fields...)
	case expr.Binary:
		if n.Op == "??" || n.Op == "||" {
			return s.of(n.Kids[0])
		}
	case expr.Call:
		switch method := n.Kids[0]; {
		case method.Kind != expr.Member:
		case slices.Contains(keepItems, method.Op):
			return s.of(method.Kids[0])
		case method.Op == "find", method.Op == "at":
			return value.At(s.of(method.Kids[0]), "items")
		case method.Op == "map" && len(n.Kids) == 2 && n.Kids[1].Result() != nil && n.Kids[1].Result().Kind == expr.Object:
			return listOf(objectOf())
		}
	}
	return nil
}

func fieldOf(schema value.Value, path ...string) value.Value {
	for _, name := range path {
		if _, isIndex := value.ArrayIndex(name); isIndex {
			schema = value.At(schema, "items")
		} else {
			schema = value.At(schema, "properties", name)
		}
	}
	return schema
}

func listOf(item value.Value) value.Value { return value.ObjectOf("type", "array", "items", item) }

func objectOf(fields ...value.Value) value.Value {
	return value.ObjectOf("type", "object", "properties", value.ObjectOf(fields...))
}

// maxInlined ends a schema that refers to itself.
const maxInlined = 2

// inlined returns a part of a schema with definitions in place of its references.
func inlined(part, root value.Value, depth int) value.Value {
	if target, local := strings.CutPrefix(value.As[string](part, "$ref"), "#/"); local && depth > 0 {
		return inlined(value.At(root, strings.Split(target, "/")...), root, depth-1)
	}
	fields, ok := part.(*value.Object)
	if !ok {
		return part
	}
	whole := value.NewObject(fields.Len())
	for key, field := range fields.All() {
		whole.Set(key, inlined(field, root, depth))
	}
	return whole
}
