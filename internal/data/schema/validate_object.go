package schema

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// inherited stands for a function that every JavaScript object has.
type inherited struct{}

// lookup reads a property as Ajv does, with o[name]. So a name such as
// "constructor" is never missing, and holds something of no JSON type.
func lookup(o *value.Object, name string) (value.Value, bool) {
	if v, ok := o.Get(name); ok {
		return v, v != value.Undefined{}
	}
	if value.Inherited(name) {
		return inherited{}, true
	}
	return nil, false
}

func present(o *value.Object, name string) bool {
	_, ok := lookup(o, name)
	return ok
}

func (r *run) checkObject(n *node, o *value.Object) bool {
	r.fillProperties(n, o)
	valid := r.checkBounds(n, kindObject, float64(o.Len()))
	asDeclared := n.declaresExactly(o) // as most are, which settles two keywords in one pass
	if !asDeclared || !n.requiresDeclared {
		valid = r.checkRequired(n, o) && valid
	}
	if n.propertyNames != nil && r.goesOn(valid) {
		valid = r.checkNames(n, o) && valid
	}
	if n.additional != nil && !asDeclared && r.goesOn(valid) {
		valid = r.checkAdditional(n, o) && valid
	}
	for _, d := range n.dependencies {
		if present(o, d.name) && r.goesOn(valid) {
			valid = r.checkDependency(n, d, o) && valid
		}
	}
	if asDeclared && !r.thorough {
		valid = valid && r.checkInOrder(n.properties, o)
	} else {
		valid = r.checkProperties(n.properties, o, valid)
	}
	for _, p := range n.patternedFields {
		valid = r.goesOn(valid) && r.checkPatterned(p, o) && valid
	}
	return valid
}

// checkProperties checks the declared properties, given the verdict so far.
func (r *run) checkProperties(declared []property, o *value.Object, valid bool) bool {
	for _, p := range declared {
		if v, ok := lookup(o, p.name); ok && r.goesOn(valid) {
			valid = r.descend(p.schema, step{p.name, -1}, v) && valid
		}
	}
	return valid
}

// checkInOrder gives the verdict on an object that has just the declared
// properties, in their order, and so needs to look none of them up.
func (r *run) checkInOrder(declared []property, o *value.Object) bool {
	i := 0
	for _, v := range o.All() {
		if !r.check(declared[i].schema, v) {
			return false
		}
		i++
	}
	return true
}

func (r *run) fillProperties(n *node, o *value.Object) {
	for i := range n.properties {
		if p := &n.properties[i]; p.hasDefault && !present(o, p.name) {
			if r.defaulted = true; r.filling {
				o.Set(p.name, value.Clone(p.fallback))
			}
		}
	}
}

// declaresExactly reports whether an object has the node's properties, in order, and no others.
func (n *node) declaresExactly(o *value.Object) bool {
	if o.Len() != len(n.properties) {
		return false
	}
	i := 0
	for name, v := range o.All() {
		if _, undefined := v.(value.Undefined); undefined || name != n.properties[i].name {
			return false
		}
		i++
	}
	return true
}

func (r *run) checkRequired(n *node, o *value.Object) bool {
	valid := true
	for _, name := range n.required {
		if present(o, name) {
			continue
		}
		if valid = false; r.wantsIssue() {
			r.report(n, "required", "must have required property '"+name+"'", "missingProperty", name)
		}
	}
	return valid
}

func (r *run) checkNames(n *node, o *value.Object) bool {
	valid := true
	for name := range o.All() {
		if r.check(n.propertyNames, name) {
			continue
		}
		if valid = false; r.wantsIssue() {
			r.report(n, "propertyNames", "property name must be valid", "propertyName", name)
		}
	}
	return valid
}

func (r *run) checkAdditional(n *node, o *value.Object) bool {
	valid := true
	for name, v := range o.All() {
		switch {
		case !r.goesOn(valid):
			return false
		case r.isDescribed(n, name):
		case !n.additional.never:
			valid = r.descend(n.additional, step{name, -1}, v) && valid
		default:
			if valid = false; r.wantsIssue() {
				r.report(n, "additionalProperties", "must NOT have additional properties", "additionalProperty", name)
			}
		}
	}
	return valid
}

// isDescribed reports whether properties or patternProperties covers a name.
func (r *run) isDescribed(n *node, name string) bool {
	if has(n.declared, name) && name != "__proto__" {
		return true
	}
	return slices.ContainsFunc(n.patternedFields, func(p patterned) bool { return r.matches(p.pattern, name) })
}

func (r *run) checkDependency(n *node, d dependency, o *value.Object) bool {
	valid := r.check(d.schema, o)
	for _, name := range d.needs {
		if present(o, name) {
			continue
		}
		if valid = false; r.wantsIssue() {
			noun, needs := "properties", strings.Join(d.needs, ", ")
			if len(d.needs) == 1 {
				noun = "property"
			}
			r.report(n, "dependencies", "must have "+noun+" "+needs+" when property "+d.name+" is present",
				"property", d.name, "missingProperty", name, "depsCount", float64(len(d.needs)), "deps", needs)
		}
	}
	return valid
}

func (r *run) checkPatterned(p patterned, o *value.Object) bool {
	valid := true
	for name, v := range o.All() {
		if p.schema != nil && r.goesOn(valid) && r.matches(p.pattern, name) {
			valid = r.descend(p.schema, step{name, -1}, v) && valid
		}
	}
	return valid
}
