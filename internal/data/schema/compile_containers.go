package schema

import (
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/value"
)

func (c *compiler) array(n *node, s *scope) {
	positions, isTuple := s.get("items").(*value.Array)
	for i, schema := range value.ItemsAt(s.get("items")) {
		n.tuple = append(n.tuple, c.property(s, strconv.Itoa(i), schema, true))
	}
	switch {
	case isTuple:
		n.items = c.extra(s, "additionalItems")
		c.checkTuple(s, len(positions.Items))
		c.members(s, "items", n.tuple)
	case s.has("additionalItems"):
		c.objectTo(`"additionalItems" is ignored when "items" is not an array of schemas`)
	}
	if !isTuple && c.says(s, "items") {
		n.items = c.inner(s, s.at("items"))
	}
	if n.hasContains = s.has("contains"); c.says(s, "contains") {
		n.contains = c.inner(s, s.at("contains").tentatively())
	}
	if n.unique = s.get("uniqueItems") == true; n.unique {
		if kinds := kindsNamed(c.typeNames(value.ObjectAt(s.get("items")))); kinds&(kindArray|kindObject) == 0 {
			n.uniqueAmong = kinds
		}
	}
}

func (c *compiler) object(n *node, s *scope) {
	n.declared = value.ObjectAt(s.get("properties"))
	for name, schema := range n.declared.All() {
		if name != "__proto__" {
			n.properties = append(n.properties, c.property(s, name, schema, false))
		}
	}
	n.required = asNames(s.get("required"))
	n.requiresDeclared = len(n.properties) == n.declared.Len() && !slices.ContainsFunc(n.required, func(name string) bool { return !has(n.declared, name) })
	c.checkRequired(s, n)
	if c.says(s, "propertyNames") {
		s.defined = map[string]bool{}
		names := s.at("propertyNames").tentatively()
		names.types, names.variable = []string{"string"}, "key0"
		n.propertyNames = c.node(names)
	}
	patterns := value.ObjectAt(s.get("patternProperties"))
	closed := c.says(s, "additionalProperties")
	if closed {
		for source := range patterns.All() {
			c.pattern(source)
		}
		n.additional = c.extra(s, "additionalProperties")
	}
	c.dependencies(n, s)
	for _, p := range n.properties {
		s.defined[p.name] = true
	}
	c.members(s, "properties", n.properties)
	c.patternProperties(n, s, closed)
}

// property reads a member's default; members compiles its schema later.
func (c *compiler) property(s *scope, name string, schema value.Value, positional bool) property {
	p := property{name: name}
	fallback, ok := value.ObjectAt(schema).Get("default")
	switch {
	case ok && !s.tentative:
		p.fallback, p.hasDefault, c.defaults = fallback, true, true
	case ok && c.level == strictDefaults:
		c.objectTo("default is ignored for: %s%s", s.variable, accessor(name, positional))
	}
	return p
}

// accessor spells the access to a member as JavaScript code.
func accessor(name string, positional bool) string {
	if positional {
		return "[" + name + "]"
	}
	if isIdentifier(name) {
		return "." + name
	}
	return "[" + value.JSON(name) + "]"
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if !isAlphanumeric(r) && r != '_' && r != '$' || i == 0 && '0' <= r && r <= '9' {
			return false
		}
	}
	return name != ""
}

func (c *compiler) members(s *scope, keyword string, members []property) {
	named := keyword == "properties"
	if named { // Ajv looks for unknown keywords in all of them first
		for _, schema := range value.ObjectAt(s.get(keyword)).All() {
			c.vacuous(schema)
		}
	}
	for i := range members {
		p := &members[i]
		if sub := s.at(keyword, p.name); !c.vacuous(sub.schema) {
			if p.schema = c.inner(s, sub); named {
				s.defined[p.name] = true
			}
		}
	}
}

// extra compiles additionalItems or additionalProperties.
func (c *compiler) extra(s *scope, keyword string) *node {
	switch {
	case s.get(keyword) == false:
		return c.node(s.at(keyword))
	case c.says(s, keyword):
		return c.inner(s, s.at(keyword))
	}
	return nil
}

// dependencies puts those that name properties before those that give a schema.
func (c *compiler) dependencies(n *node, s *scope) {
	all := value.ObjectAt(s.get("dependencies")).Without("__proto__")
	for name, v := range all.All() {
		if kindOf(v) == kindArray {
			n.dependencies = append(n.dependencies, dependency{name: name, needs: asNames(v)})
		}
	}
	for name, v := range all.All() {
		if kindOf(v) != kindArray {
			n.dependencies = append(n.dependencies, dependency{name: name, schema: c.node(s.at("dependencies", name))})
		}
	}
}

func (c *compiler) patternProperties(n *node, s *scope, closed bool) {
	patterns, checked := value.ObjectAt(s.get("patternProperties")).Without("__proto__"), false
	for _, schema := range patterns.All() {
		checked = !c.vacuous(schema) || checked
	}
	if !checked && !closed {
		return
	}
	for source, schema := range patterns.All() {
		field := patterned{pattern: c.pattern(source)}
		if c.err != nil {
			return
		}
		if checked {
			c.checkOverlap(n, field.pattern)
		}
		if !c.vacuous(schema) {
			field.schema = c.inner(s, s.at("patternProperties", source))
		}
		n.patternedFields = append(n.patternedFields, field)
	}
}
