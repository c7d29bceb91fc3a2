package flow

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// read takes a typed value with one of [yamltree.Reader]'s methods.
func read[T any](p *parser, at Place, method func(*yamltree.Reader, *yamltree.Node) T) (v T) {
	if at.blank() {
		return v
	}
	var r yamltree.Reader
	v = method(&r, at.node)
	for _, problem := range r.Problems {
		p.errorf(at, ruleBadValue, "%s", problem.Msg)
	}
	return v
}

func (p *parser) text(at Place) string { return read(p, at, (*yamltree.Reader).String) }

func (p *parser) flag(at Place) bool { return read(p, at, (*yamltree.Reader).Bool) }

func (p *parser) entries(at Place) []yamltree.Field { return read(p, at, (*yamltree.Reader).Fields) }

func (p *parser) list(at Place) []Place {
	places := make([]Place, len(read(p, at, (*yamltree.Reader).List)))
	for i := range places {
		places[i] = at.item(i)
	}
	return places
}

// bound reads a whole number from 1 to maxBound, or returns 0.
func (p *parser) bound(at Place) int { return p.whole(at, 1, maxBound) }

func (p *parser) whole(at Place, least, most int) int {
	before := len(p.Problems)
	n := read(p, at, (*yamltree.Reader).Int)
	if !at.blank() && len(p.Problems) == before && (n < least || n > most) {
		p.errorf(at, ruleBadValue, "expected a whole number from %d to %d, found %d", least, most, n)
		return 0
	}
	return n
}

// nonEmpty complains of a list or a map that is written but holds nothing.
func (p *parser) nonEmpty(at Place, kind yamltree.Kind, what string) {
	if n := at.node; n != nil && n.Kind == kind && len(n.Items)+len(n.Fields) == 0 {
		p.errorf(at, ruleBadValue, "this is empty; add at least one %s", what)
	}
}

// options checks the keys of a map, and reports whether it is one.
func (p *parser) options(at Place, owner string, options []Option) bool {
	if !at.blank() && at.node.Kind != yamltree.Map {
		p.errorf(at, ruleBadValue, "expected %s with the keys %s, found %s", owner, words.List(supported(options), "and"), at.node.Kind)
		return false
	}
	for _, f := range p.entries(at) {
		p.option(at.entry(f), f.Key.Text, owner, options)
	}
	for _, o := range options {
		if o.Required && at.get(o.Name).blank() {
			ownRule := map[string]string{"otherwise": ruleMissingOtherwise, "atLimit": ruleMissingAtLimit}[o.Name]
			p.errorf(at.get(o.Name), cmp.Or(ownRule, ruleMissingKey), "%s needs %q: %s", owner, o.Name, o.Help)
		}
	}
	return true
}

func (p *parser) option(at Place, name, owner string, options []Option) {
	if i := slices.IndexFunc(options, func(o Option) bool { return o.Name == name }); i >= 0 {
		if why := options[i].Unsupported; why != "" {
			p.errorf(at, ruleUnsupported, "the option %q is not supported: %s", name, why)
		}
		return
	}
	known := supported(options)
	p.errorf(at, ruleUnknownKey, "%s has no key %q; %s", owner, name,
		p.suggest(name, func() []string { return known }, "its keys are "+words.List(known, "and")))
}

func supported(options []Option) []string {
	var names []string
	for _, o := range options {
		if o.Unsupported == "" {
			names = append(names, o.Name)
		}
	}
	return names
}
