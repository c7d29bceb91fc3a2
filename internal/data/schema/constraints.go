package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Constraint is one demand that a schema makes and could do without.
type Constraint struct {
	Pointer     string // where it is written in the schema; see [Schema.Without]
	Description string // the demand in words, such as "review must be present"
	// Implied says that an enum or const beside it demands as much, so that no
	// value can show whether it is there.
	Implied bool
}

// Constraints lists what can be removed to loosen the schema: each required
// name, each type below the root, each `additionalProperties: false`, and each
// enum, const, bound and pattern. It leaves out unused definitions, and what
// stands under `not` or `if`, where a removal does not loosen.
func (s *Schema) Constraints() []Constraint {
	l := lister{seen: map[string]bool{}}
	l.visit(s.root, "")
	return l.found
}

type lister struct {
	seen  map[string]bool // pointers, since a definition may be reached twice
	found []Constraint
}

// visit lists the constraints of n, which applies to the part called subject.
func (l *lister) visit(n *node, subject string) {
	if n == nil || n.never || l.seen[n.pointer] {
		return
	}
	l.seen[n.pointer] = true
	l.listShape(n, subject)
	l.listValues(n, subject)
	for _, sub := range n.inPlace() {
		if sub != n.not && sub != n.when {
			l.visit(sub, subject)
		}
	}
	for _, p := range n.properties {
		l.visit(p.schema, dotted(subject, p.name))
	}
	for _, p := range n.patternedFields {
		l.visit(p.schema, dotted(subject, "/"+p.pattern.source+"/"))
	}
	for _, p := range n.tuple {
		l.visit(p.schema, subject+"["+p.name+"]")
	}
	l.visit(n.additional, dotted(subject, "*"))
	l.visit(n.propertyNames, dotted(subject, "(key)"))
	l.visit(n.items, subject+"[]")
	l.visit(n.contains, subject+"[some]")
}

func dotted(subject, name string) string {
	if subject == "" {
		return name
	}
	return subject + "." + name
}

// add records the constraint at a path below n, and returns it to be amended.
func (l *lister) add(n *node, path, subject, demand string) *Constraint {
	l.found = append(l.found, Constraint{Pointer: n.pointer + "/" + path, Description: cmp.Or(subject, "the value") + " " + demand})
	return &l.found[len(l.found)-1]
}

func (l *lister) listShape(n *node, subject string) {
	if n.kinds != 0 && subject != "" {
		choices := value.ItemsAt(n.source, "enum")
		if n.hasConst {
			choices = []value.Value{n.constant}
		}
		mistyped := func(v value.Value) bool { return kindOf(v)&n.kinds == 0 }
		c := l.add(n, "type", subject, "must be "+strings.Join(namesOf(n.kinds), " or "))
		c.Implied = choices != nil && !slices.ContainsFunc(choices, mistyped)
	}
	for i, name := range n.required {
		l.add(n, "required/"+strconv.Itoa(i), dotted(subject, name), "must be present")
	}
	if n.additional != nil && n.additional.never {
		l.add(n, "additionalProperties", subject, "must have no other properties")
	}
	if n.tuple != nil && n.items != nil && n.items.never {
		l.add(n, "additionalItems", subject, "must have no further items")
	}
}

func (l *lister) listValues(n *node, subject string) {
	if n.hasConst {
		l.add(n, "const", subject, "must be "+value.JSON(n.constant))
	}
	if n.enum != nil {
		l.add(n, "enum", subject, "must be one of "+value.JSON(n.enum))
	}
	for _, b := range n.bounds {
		if b.unit == "" || b.upper() || b.limit > 0 {
			l.add(n, b.keyword, subject, strings.Replace(b.message(), "NOT", "not", 1))
		}
	}
	if n.multipleOf != nil {
		l.add(n, "multipleOf", subject, "must be a multiple of "+value.Number(*n.multipleOf))
	}
	if n.pattern != nil {
		l.add(n, "pattern", subject, "must match /"+n.pattern.source+"/")
	}
	if n.unique {
		l.add(n, "uniqueItems", subject, "must have no duplicate items")
	}
}

// Without returns the schema less what a JSON Pointer names. Strict mode does
// not apply to the result, which may well have `properties` and no `type`.
func (s *Schema) Without(pointer string) (*Schema, error) {
	path, ok := strings.CutPrefix(pointer, "/")
	var rest value.Value
	if ok {
		rest, ok = remove(s.Value(), strings.Split(path, "/"))
	}
	if !ok {
		return nil, fmt.Errorf("the schema has nothing at %q", pointer)
	}
	return build(rest, lenient)
}

// remove copies the containers along a path, and leaves out what is at its end.
func remove(v value.Value, path []string) (value.Value, bool) {
	key, last := value.UnescapeToken(path[0]), len(path) == 1
	inner, ok := child(v, key)
	if ok && !last {
		inner, ok = remove(inner, path[1:])
	}
	if !ok {
		return nil, false
	}
	if o := value.ObjectAt(v); o != nil {
		if last {
			return o.Without(key), true
		}
		o = o.Clone()
		o.Set(key, inner)
		return o, true
	}
	i, _ := strconv.Atoi(key)
	items := slices.Clone(value.ItemsAt(v))
	if items[i] = inner; last {
		items = slices.Delete(items, i, i+1)
	}
	return value.NewArray(items...), true
}
