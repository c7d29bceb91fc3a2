package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// strictness says which schemas are refused although they could be applied.
type strictness int

const (
	lenient strictness = iota
	strict
	strictDefaults
)

func (c *compiler) objectTo(format string, args ...any) {
	if c.level != lenient {
		c.fail(fmt.Errorf("strict mode: "+format, args...))
	}
}

func (c *compiler) objectToTypes(s *scope, problem string) {
	c.objectTo(`%s at "%s" (strictTypes)`, problem, s.unit.id+s.path)
}

func (c *compiler) checkKeywordsKnown(o *value.Object) {
	for keyword := range o.All() {
		if !isAnnotation(keyword) && !isRule(keyword) {
			c.objectTo(`unknown keyword: "%s"`, keyword)
		}
	}
}

// checkKeywordValues matters where the meta-schema does not look, as in $defs.
func (c *compiler) checkKeywordValues(o *value.Object) {
	for _, r := range &rules {
		if v, ok := o.Get(r.keyword); ok && r.takes != "" && !strings.Contains(r.takes, typeName(v)) {
			c.fail(fmt.Errorf("%s value must be %s", r.keyword, r.takes))
		}
	}
}

// typeNames returns the types that a schema allows, null by `nullable` included.
func (c *compiler) typeNames(o *value.Object) []string {
	written := value.At(o, "type")
	names := asNames(written)
	malformed := slices.ContainsFunc(names, func(name string) bool { return kindNamed[name] == 0 })
	if malformed || value.Truthy(written) && kindOf(written)&(kindString|kindArray) == 0 {
		c.fail(errors.New("type must be JSONType or JSONType[]: " + value.String(written)))
	}
	switch nullable, given := o.Get("nullable"); {
	case slices.Contains(names, "null"):
		if nullable == false {
			c.fail(errors.New("type: null contradicts nullable: false"))
		}
	case len(names) == 0:
		if given && c.level != lenient {
			c.fail(errors.New(`"nullable" cannot be used without "type"`))
		}
	case nullable == true:
		names = append(names, "null")
	}
	return names
}

// checkTypes narrows the types of s to names, and demands a type for every
// keyword that applies to only one.
func (c *compiler) checkTypes(s *scope, names []string) {
	if len(s.types) == 0 {
		s.types = names
	} else if len(names) > 0 {
		for _, name := range names {
			if !allowsType(s.types, name) {
				c.objectToTypes(s, fmt.Sprintf(`type "%s" not allowed by context "%s"`, name, strings.Join(s.types, ",")))
			}
		}
		s.types = narrowTypes(s.types, names)
	}
	if len(names) > 2 || len(names) == 2 && !slices.Contains(names, "null") {
		c.objectToTypes(s, "use allowUnionTypes to allow union type keyword")
	}
	possible := kindsNamed(s.types)
	for _, r := range &rules {
		if r.applies != 0 && r.applies&possible == 0 && s.has(r.keyword) {
			c.objectToTypes(s, fmt.Sprintf(`missing type "%s" for keyword "%s"`, strings.Join(namesOf(r.applies), ","), r.keyword))
		}
	}
}

func allowsType(types []string, name string) bool { return kindNamed[name]&^kindsNamed(types) == 0 }

func narrowTypes(types, with []string) []string {
	var narrowed []string
	for _, name := range types {
		if allowsType(with, name) {
			narrowed = append(narrowed, name)
		} else if name == "number" && slices.Contains(with, "integer") {
			narrowed = append(narrowed, "integer")
		}
	}
	return narrowed
}

// namesOf is the inverse of kindsNamed.
func namesOf(kinds kind) []string {
	var names []string
	for _, name := range []string{"number", "integer", "string", "boolean", "object", "array", "null"} {
		if k := kindNamed[name]; k&^kinds == 0 {
			names, kinds = append(names, name), kinds&^k
		}
	}
	return names
}

func (c *compiler) checkRequired(s *scope, n *node) {
	for _, name := range n.required {
		if _, declared := lookup(n.declared, name); !s.defined[name] && (!declared || n.declared == nil) {
			c.objectTo(`required property "%s" is not defined at "%s" (strictRequired)`, name, s.unit.id+s.path)
		}
	}
}

func (c *compiler) checkTuple(s *scope, length int) {
	size := float64(length)
	if s.get("minItems") != size || s.get("maxItems") != size && s.get("additionalItems") != false {
		c.objectTo(`"items" is %d-tuple, but minItems or maxItems/additionalItems are not specified or different at path "%s"`, length, s.path)
	}
}

func (c *compiler) checkOverlap(n *node, p *pattern) {
	for name := range n.declared.All() {
		if c.err != nil || c.level == lenient {
			return
		}
		matched, err := p.match(name)
		if c.fail(err); matched {
			c.objectTo("property %s matches pattern %s (use allowMatchingProperties)", name, p.source)
		}
	}
}
