package sample

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A usage gathers the facts on one part from every site that sees it, and those
// that it inherits from the object or list that holds it.
type usage struct {
	parts     []*part
	steered   []source.Pos
	inspected bool
}

func (u usage) field(name string) usage {
	sub := usage{steered: u.steering(), inspected: u.inspected}
	for _, p := range u.parts {
		sub.inspected = sub.inspected || p.inspected
		if f := p.fields[name]; f != nil {
			sub.parts = append(sub.parts, f)
		}
	}
	return sub
}

// counts returns the usage of each count of a list's items.
func (u usage) counts() (all []usage) {
	byTest := map[string][]*part{}
	for _, p := range u.parts {
		for test, count := range p.counts {
			byTest[test] = append(byTest[test], count)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		all = append(all, usage{parts: byTest[test]})
	}
	return all
}

// workflowFields lists the fields that the workflow itself uses.
func (u usage) workflowFields() []string {
	names := map[string]bool{}
	for _, p := range u.parts {
		for name, f := range p.fields {
			if f.byWorkflow {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (u usage) constants() (all []constant) {
	for _, p := range u.parts {
		all = append(all, p.constants...)
	}
	return all
}

func (u usage) steering() []source.Pos {
	all := slices.Clip(u.steered)
	for _, p := range u.parts {
		all = append(all, p.steers...)
	}
	return all
}

// uses lists the places that compare the part or are steered by it.
func (u usage) uses() []source.Pos {
	all := u.steering()
	for _, c := range u.constants() {
		all = append(all, c.pos)
	}
	return all
}

func (u usage) workflowUses() []source.Pos {
	u.parts = slices.DeleteFunc(slices.Clone(u.parts), func(p *part) bool { return !p.byWorkflow })
	return u.uses()
}

func (u usage) tested() bool {
	return slices.ContainsFunc(u.parts, func(p *part) bool { return p.tested })
}

// inert reports whether the part is only ever passed on, so that what it holds
// can make no difference to the path that a run takes.
func (u usage) inert() bool {
	return !u.inspected && len(u.steered) == 0 && !slices.ContainsFunc(u.parts, (*part).matters)
}

func (p *part) matters() bool {
	if p.tested || p.inspected || len(p.constants) > 0 || len(p.steers) > 0 || len(p.counts) > 0 {
		return true
	}
	for _, f := range p.fields {
		if f.matters() {
			return true
		}
	}
	return false
}

// validated adds what follows from the part being checked against other
// schemas: each demand that its own schema does not make is a comparison.
func (u usage) validated(own *value.Object) usage {
	implied := &part{}
	for _, p := range u.parts {
		for _, v := range p.validations {
			keywords, _ := v.node.(*value.Object)
			for keyword, demand := range keywords.All() {
				if same, ok := own.Get(keyword); !ok || !value.Equal(same, demand) {
					implied.imply(keyword, demand, v.pos)
				}
			}
		}
	}
	u.parts = append(slices.Clip(u.parts), implied)
	return u
}

func (p *part) imply(keyword string, demand value.Value, pos source.Pos) {
	switch keyword {
	case "const":
		p.constants = append(p.constants, constant{demand, false, pos})
	case "enum":
		for _, v := range value.ItemsAt(demand) {
			p.constants = append(p.constants, constant{v, false, pos})
		}
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		p.constants = append(p.constants, constant{demand, true, pos})
	case "type":
		if demand == "integer" { // a fraction would not pass
			p.constants = append(p.constants, constant{0.5, false, pos})
		}
	case "minLength", "maxLength", "minItems", "maxItems":
		p.field(origin.Length).imply("minimum", demand, pos)
	case "required":
		for _, name := range value.ItemsAt(demand) {
			p.field(value.String(name)).imply("const", value.Undefined{}, pos)
		}
	case "items":
		f := p.field(origin.Item)
		f.validations = append(f.validations, validation{demand, pos})
	case "properties":
		properties, _ := demand.(*value.Object)
		for name, node := range properties.All() {
			f := p.field(name)
			f.validations = append(f.validations, validation{node, pos})
		}
	default:
		if !origin.ChecksShapeOnly(keyword) {
			p.steers = append(p.steers, pos)
		}
	}
}
