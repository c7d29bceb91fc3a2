package flow

import (
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

func (p *parser) newRoute(at Place, from *Step, label string) *Route {
	p.routesRead++
	return &Route{Place: at, From: from, Label: label, index: p.routesRead}
}

// route reads a step's name or a repeat. It returns nil where nothing is written.
func (p *parser) route(at Place, from *Step, label string) *Route {
	if at.blank() {
		return nil
	}
	r := p.newRoute(at, from, label)
	if at.node.Kind != yamltree.Map {
		r.To = p.target(at)
		return r
	}
	p.options(at, "a repeat", repeatOptions())
	r.Repeat, r.counter = true, p.counters
	p.counters++
	r.To, r.Max, r.AtLimit = p.target(at.get("returnTo")), p.bound(at.get("max")), p.target(at.get("atLimit"))
	r.Per = p.target(at.get("per"))
	return r
}

func (p *parser) target(at Place) Target {
	if at.node != nil && at.node.Kind == yamltree.List {
		p.errorf(at, ruleBadValue, "expected one step, found a list: %s; name the first here, and lead from each to the next", noParallel)
		return Target{Place: at}
	}
	return Target{Place: at, Name: p.word(at)}
}

func (p *parser) condition(at Place, depth int) *Condition {
	c := &Condition{Place: at}
	for _, group := range []Group{Any, All} {
		if at.node.Get(string(group)) != nil {
			c.Group = group
		}
	}
	if c.Group == "" {
		p.term(c)
		return c
	}
	if len(at.node.Fields) > 1 {
		p.errorf(at, ruleUnknownKey, "a group holds %q and nothing else; move the other keys into its list", c.Group)
	}
	if depth == maxDepth {
		p.errorf(at, ruleTooLarge, "groups are nested past the depth limit of %d; split the rule", maxDepth)
		return c
	}
	members := at.get(string(c.Group))
	if members.blank() {
		p.errorf(members, ruleBadValue, "this is empty; add at least one condition")
	}
	p.nonEmpty(members, yamltree.List, "condition")
	for _, member := range p.list(members) {
		c.Members = append(c.Members, p.condition(member, depth+1))
	}
	return c
}

func (p *parser) term(c *Condition) {
	if !p.options(c.Place, "a condition", termOptions()) {
		return
	}
	c.FieldName = p.text(c.get("field"))
	c.Op = Op(read(p, c.part("op"), func(r *yamltree.Reader, n *yamltree.Node) string {
		return r.OneOf(n, lists.Map(operators(), func(op Op) string { return string(op) })...)
	}))
	if n := c.node.Get("value"); n != nil {
		c.Value = n.Value()
	}
}

func (p *parser) countTerms(when *Condition) {
	terms := 0
	when.walk(func(c *Condition) {
		if c.Group == "" {
			terms++
		}
	})
	if terms > MaxTerms {
		p.errorf(when.Place, ruleTooLarge, "the rule has %d terms, and the limit is %d; split it into several rules", terms, MaxTerms)
	}
}
