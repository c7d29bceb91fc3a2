package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/value"
)

var errNotSchema = errors.New("schema must be object or boolean")

// A compiler turns schemas into nodes. It visits keywords in the order in which
// Ajv does, because what strict mode objects to depends on what came before.
type compiler struct {
	document *document
	level    strictness
	known    map[*value.Object]*node // compiled earlier, and reused as they are
	nodes    map[*value.Object]*node
	units    map[*value.Object]*node
	patterns map[string]*pattern
	size     int
	defaults bool
	err      error // the first; once it is set, compiling winds down
}

// A unit is what Ajv makes a function of: the root, or a referenced schema that
// has references of its own. The paths of its issues start afresh at "#".
type unit struct {
	id        string
	variables int // how many names for data Ajv has used; one message quotes them
}

// A scope is a schema together with what the schemas around it have said.
type scope struct {
	target
	unit      *unit
	path      string
	variable  string
	types     []string        // those that the value may still have
	defined   map[string]bool // the properties that `required` may name
	tentative bool            // it may fail without the whole failing, so it fills no defaults
}

func (s *scope) get(keyword string) value.Value { return value.At(s.schema, keyword) }
func (s *scope) has(keyword string) bool        { return has(value.ObjectAt(s.schema), keyword) }

// at returns the scope of the sub-schema under a keyword and an optional key.
func (s *scope) at(keyword string, key ...string) *scope {
	sub := *s
	sub.schema = s.get(keyword)
	sub.pointer += "/" + keyword
	sub.path += "/" + keyword
	for _, key := range key {
		sub.schema, _ = child(sub.schema, key)
		sub.pointer += "/" + value.EscapeToken(key)
		sub.path += "/" + encodeComponent(value.EscapeToken(key))
	}
	return &sub
}

func (s *scope) tentatively() *scope {
	s.tentative = true
	return s
}

func newCompiler(d *document, level strictness) *compiler {
	return &compiler{
		document: d, level: level,
		nodes: map[*value.Object]*node{}, units: map[*value.Object]*node{}, patterns: map[string]*pattern{},
	}
}

func (c *compiler) compile(v value.Value) (*node, error) {
	root := c.unit(target{v, ""})
	if c.err == nil {
		c.refuseCycles()
	}
	return root, c.err
}

func (c *compiler) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *compiler) unit(t target) *node {
	o := value.ObjectAt(t.schema)
	if n, ok := c.units[o]; ok {
		return n
	}
	s := &scope{target: t, unit: &unit{id: c.document.baseOf(o)}, path: "#", variable: "data", defined: map[string]bool{}}
	if o == nil || c.known[o] != nil || c.vacuous(o) {
		return c.node(s)
	}
	if c.level == strictDefaults && s.has("default") {
		c.objectTo("default is ignored in the schema root")
	}
	n := &node{unit: true}
	c.units[o] = n // before its keywords, which may lead back to it
	c.fill(n, s)
	return n
}

// vacuous reports whether a schema says nothing at all.
func (c *compiler) vacuous(v value.Value) bool {
	if !isSchema(v) {
		c.fail(errNotSchema)
	}
	c.checkKeywordsKnown(value.ObjectAt(v))
	return v != false && countRules(value.ObjectAt(v)) == 0
}

func (c *compiler) node(s *scope) *node {
	if n := c.known[value.ObjectAt(s.schema)]; n != nil {
		return n
	}
	if c.err != nil || c.vacuous(s.schema) {
		return nil
	}
	if s.schema == false {
		return &node{path: s.path, pointer: s.pointer, never: true}
	}
	if value.Truthy(s.get("$async")) {
		c.fail(errors.New("async schema in sync schema"))
	}
	n := &node{}
	c.fill(n, s)
	return n
}

// inner compiles sub, which applies to a part of the value that s applies to.
func (c *compiler) inner(s, sub *scope) *node {
	sub.variable = "data" + strconv.Itoa(s.unit.variables)
	s.unit.variables++
	s.defined = map[string]bool{} // Ajv forgets them for the outer schema too
	sub.types, sub.defined = nil, s.defined
	return c.node(sub)
}

func (c *compiler) fill(n *node, s *scope) {
	if c.size++; c.size > maxSize {
		c.fail(errTooLarge)
	}
	n.source, n.path, n.pointer = value.ObjectAt(s.schema), s.path, s.pointer
	n.groups = groupsOf(n.source)
	c.nodes[n.source] = n
	c.types(n, s)
	if c.checkKeywordValues(n.source); c.err != nil {
		return
	}
	c.general(n, s)
	c.conditional(n, s)
	c.scalars(n, s)
	if n.groups&kindArray != 0 {
		c.array(n, s)
	}
	if n.groups&kindObject != 0 {
		c.object(n, s)
	}
	n.typeOnly = n.source.Len() == 1 && s.has("type")
}

func (c *compiler) types(n *node, s *scope) {
	names := c.typeNames(n.source)
	n.kinds, n.typeName = kindsNamed(names), s.get("type")
	if listed := value.ItemsAt(n.typeName); listed != nil && len(listed) < len(names) {
		n.typeName = value.NewArray(append(listed[:len(listed):len(listed)], "null")...)
	}
	if len(names) == 1 && n.kinds != kindInteger && n.kinds&n.groups != 0 {
		n.typeGroup = n.kinds
	}
	c.checkTypes(s, names)
}

// general compiles the keywords that apply to a value of any type.
func (c *compiler) general(n *node, s *scope) {
	if s.has("id") {
		c.fail(errors.New(`NOT SUPPORTED: keyword "id", use "$id" for schema ID`))
	}
	if s.has("$ref") {
		n.ref = c.reference(s)
	}
	n.constant, n.hasConst = n.source.Get("const")
	if n.enum, _ = s.get("enum").(*value.Array); n.enum != nil && len(n.enum.Items) == 0 {
		c.fail(errors.New("enum must have non-empty array"))
	}
	if n.hasNot = s.has("not"); n.hasNot {
		n.not = c.node(s.at("not").tentatively())
	}
	if !slices.ContainsFunc(value.ItemsAt(s.get("anyOf")), c.vacuous) {
		n.anyOf = c.branches(s, "anyOf")
	}
	n.oneOf = c.branches(s, "oneOf")
	n.allOf = c.branches(s, "allOf")
}

func (c *compiler) branches(s *scope, keyword string) []*node {
	if !s.has(keyword) {
		return nil
	}
	branches := []*node{}
	for i := range value.ItemsAt(s.get(keyword)) {
		sub := s.at(keyword, strconv.Itoa(i))
		sub.tentative = sub.tentative || keyword != "allOf"
		branches = append(branches, c.node(sub))
	}
	return branches
}

func (c *compiler) conditional(n *node, s *scope) {
	if !s.has("if") {
		for _, clause := range []string{"then", "else"} {
			if s.has(clause) {
				c.objectTo(`"%s" without "if" is ignored`, clause)
			}
		}
		return
	}
	if !s.has("then") && !s.has("else") {
		c.objectTo(`"if" without "then" and "else" is ignored`)
	}
	hasThen, hasElse := c.says(s, "then"), c.says(s, "else")
	if hasThen || hasElse {
		n.when = c.node(s.at("if").tentatively())
	}
	if hasThen {
		n.then = c.node(s.at("then"))
	}
	if hasElse {
		n.orElse = c.node(s.at("else"))
	}
}

// says reports whether there is a schema under keyword that checks something.
func (c *compiler) says(s *scope, keyword string) bool {
	return s.has(keyword) && !c.vacuous(s.get(keyword))
}

func (c *compiler) scalars(n *node, s *scope) {
	for i := range boundRules {
		if limit, ok := s.get(boundRules[i].keyword).(float64); ok {
			n.bounds = append(n.bounds, bound{&boundRules[i], limit})
		}
	}
	if step, ok := s.get("multipleOf").(float64); ok {
		n.multipleOf = &step
	}
	if source, ok := s.get("pattern").(string); ok {
		n.pattern = c.pattern(source)
	}
}

func (c *compiler) pattern(source string) *pattern {
	if c.patterns[source] == nil {
		p, err := compilePattern(source)
		c.patterns[source] = p
		c.fail(err)
	}
	return c.patterns[source]
}

func (c *compiler) reference(s *scope) *node {
	from := value.ObjectAt(s.schema)
	ref := value.String(s.get("$ref"))
	to, ok := c.document.follow(from)
	// Upstream does not register a schema with Ajv, which then finds the root only
	// as "#", and only if it has an $id. A recursive definition needs neither.
	if ok && to.pointer == "" && c.level != lenient {
		ok = c.document.id != "" && normalizeID(ref) == ""
	}
	if !ok {
		c.fail(fmt.Errorf("can't resolve reference %s from id %s", ref, cmp.Or(c.document.baseOf(from), "#")))
		return nil
	}
	if to = c.skipAliases(to); to.pointer == "" || c.units[value.ObjectAt(to.schema)] != nil || holdsKey(to.schema, "$ref") {
		return c.unit(to)
	}
	inlined := *s
	inlined.target, inlined.path, inlined.types = to, ref, nil
	return c.node(&inlined)
}

// skipAliases follows schemas that are nothing but a reference.
func (c *compiler) skipAliases(t target) target {
	const longestChain = 100 // what is left is compiled link by link, cycles included
	for range longestChain {
		o := value.ObjectAt(t.schema)
		if t.pointer == "" || !has(o, "$ref") || countRules(o) > 1 {
			break
		}
		next, ok := c.document.follow(o)
		if !ok || next.pointer == "" {
			break
		}
		t = next
	}
	return t
}

// refuseCycles finds references that would be followed for ever on one value.
func (c *compiler) refuseCycles() {
	finished := map[*node]bool{} // false while a node is being visited
	var visit func(n *node)
	visit = func(n *node) {
		if done, seen := finished[n]; n == nil || done {
			return
		} else if seen {
			c.fail(errors.New("a $ref leads back to its own schema without descending into the value, so validation would never end"))
			return
		}
		finished[n] = false
		for _, sub := range n.inPlace() {
			visit(sub)
		}
		finished[n] = true
	}
	for _, n := range c.units {
		visit(n)
	}
}
