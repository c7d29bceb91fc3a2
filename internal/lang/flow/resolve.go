package flow

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
)

// resolve ties each name to its step or field, and checks types.
func (p *parser) resolve() {
	for _, f := range p.propFields {
		p.fields[f.Name] = f
	}
	for _, s := range p.Steps {
		for _, f := range s.Fields {
			p.fields[f.Name] = f
		}
	}
	for _, r := range p.routes() {
		p.resolveRoute(r)
	}
	p.resolveSessions()
	for _, s := range p.Steps {
		p.resolveReads(s)
		s.markPoints()
	}
	if p.Start != nil {
		p.Start.markPoints()
	}
}

func (p *parser) resolveRoute(r *Route) {
	p.resolveTarget(&r.To)
	p.resolveTarget(&r.AtLimit)
	if p.resolveTarget(&r.Per); r.Per.Step != nil {
		r.Per.Step.restarts = append(r.Per.Step.restarts, r)
	}
}

func (p *parser) resolveReads(s *Step) {
	for _, t := range s.templates() {
		p.resolveTemplate(t)
	}
	for _, rule := range s.Rules {
		rule.When.walk(p.resolveTerm)
	}
}

func (p *parser) stepNames() []string {
	return lists.Map(p.Steps, func(s *Step) string { return s.Name })
}

func (p *parser) resolveTarget(t *Target) {
	if t.Name == "" {
		return
	}
	if t.Step = p.byName[t.Name]; t.Step == nil {
		p.errorf(t.Place, ruleDanglingTarget, "there is no step %q; %s", t.Name, p.suggest(t.Name, p.stepNames, "add it under steps"))
	}
}

func (p *parser) resolveTemplate(t *Template) {
	t.scan(p.fields, p.byName)
	for _, s := range t.slots {
		if s.name != "" && s.field == nil {
			p.unknownField(t.Place, s.name, `to keep the braces as text, write \{`+s.name+"}")
		}
	}
	for _, after := range strings.Split(t.Text, "{")[1:] {
		name, _, closed := strings.Cut(after, "}")
		if !closed {
			continue
		}
		if s := p.byName[name]; s != nil && s.Fields != nil {
			p.warnf(t.Place, ruleNotInterpolated, "{%s} stays as text; name a field, as in {%s}", name, s.Fields[0].Name)
		} else if f := p.fields[propsName+"."+name]; f != nil {
			p.warnf(t.Place, ruleNotInterpolated, "{%s} stays as text; for the prop, write {%s}", name, f.Name)
		}
	}
}

func (p *parser) unknownField(at Place, name, fallback string) {
	owner, _, _ := strings.Cut(name, ".")
	fields := p.propFields
	switch s := p.byName[owner]; {
	case s != nil && s.Kind == "":
		return // its fields are unknown until its kind is put right
	case s != nil:
		fields = s.Fields
	case owner != propsName:
		p.errorf(at, ruleUnknownField, "there is no step %q for the field %q; %s", owner, name, p.suggest(owner, p.stepNames, fallback))
		return
	}
	const shown = 10
	advice := owner + " has no fields"
	if names := fieldNames(fields[:min(len(fields), shown)]); len(fields) > shown {
		advice = "its fields include " + words.List(names, "and")
	} else if len(fields) > 0 {
		advice = "use " + words.List(names, "or")
	}
	p.errorf(at, ruleUnknownField, "the field %q is not in the contract of %s; %s", name, owner,
		p.suggest(name, func() []string { return fieldNames(fields) }, advice))
}

func fieldNames(fields []*Field) []string {
	return lists.Map(fields, func(f *Field) string { return f.Name })
}

func (p *parser) resolveTerm(c *Condition) {
	if c.FieldName == "" {
		return
	}
	if c.Field = p.fields[c.FieldName]; c.Field == nil {
		p.unknownField(c.part("field"), c.FieldName, "write a field as step.field or props.name")
		return
	}
	switch suitable := c.Field.Type.operators(); {
	case c.Op == "":
	case !slices.Contains(suitable, c.Op):
		p.errorf(c.part("op"), ruleWrongType, "the operator %s does not suit %s, which is %s; use %s", c.Op, c.FieldName, c.Field.words(), words.List(suitable, "or"))
	default:
		p.checkOperand(c)
	}
}

func (p *parser) checkOperand(c *Condition) {
	at := c.part("value")
	switch operand := c.Op.operand(); {
	case operand == NoValue && at.node != nil:
		p.errorf(at, ruleWrongType, "the operator %s takes no value; remove it", c.Op)
	case operand != NoValue && c.Value == nil:
		p.errorf(at, ruleMissingKey, `the operator %s needs a "value"; to test for null or for no value, use absent`, c.Op)
	case operand == ValueList && len(value.ItemsAt(c.Value)) == 0:
		p.errorf(at, ruleWrongType, "the operator in needs a list of one or more values, found %s", value.JSON(c.Value))
	default:
		wanted, what := c.operandType(), c.FieldName
		if c.Field.Type == List {
			what = "each element of " + what
		}
		for _, v := range c.constants() {
			if !wanted.holds(v) {
				p.errorf(at, ruleWrongType, "%s is %s, so it cannot be compared with %s", what, wanted.words(), value.JSON(v))
			}
		}
	}
}

// operandType returns a field that holds exactly the constants that suit a term.
func (c *Condition) operandType() *Field {
	switch {
	case c.Op.ordered():
		return &Field{Type: Number}
	case c.Field.Type == List:
		return c.Field.Item
	}
	return c.Field
}
