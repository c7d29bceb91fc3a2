package flow

import (
	"fmt"
	"strconv"

	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/words"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/yamltree"
)

// The rules whose problems block a run.
const (
	ruleSyntax           = "syntax"
	ruleVersion          = "version"
	ruleUnknownKey       = "unknown-key"
	ruleUnsupported      = "unsupported-option"
	ruleMissingKey       = "missing-key"
	ruleMissingOtherwise = "missing-otherwise"
	ruleMissingAtLimit   = "missing-at-limit"
	ruleBadValue         = "bad-value"
	ruleBadSchema        = "bad-schema"
	ruleTooLarge         = "too-large"
	ruleDanglingTarget   = "dangling-target"
	ruleUnboundedCycle   = "unbounded-cycle"
	ruleDuplicateRepeat  = "duplicate-repeat"
	ruleUnknownField     = "unknown-field"
	ruleNotUpstream      = "field-not-upstream"
	ruleWrongType        = "wrong-type"
)

// The rules that warn.
const (
	ruleMayNotHaveRun   = "field-may-not-have-run"
	ruleShadowed        = "shadowed-rule"
	ruleImpossible      = "impossible-rule"
	ruleUnreachable     = "unreachable-step"
	ruleNotARepeat      = "not-a-repeat"
	ruleNotInterpolated = "not-interpolated"
	ruleNoShell         = "no-shell"
)

// maxSuggestions keeps a file that is full of wrong names from costing the
// square of its size.
const maxSuggestions = 50

// A parser builds one graph, and notes its problems.
type parser struct {
	*Graph
	routesRead int
	suggested  int
}

func (p *parser) errorf(at Place, rule, format string, args ...any) {
	p.note(at, rule, workflow.SeverityError, fmt.Sprintf(format, args...))
}

func (p *parser) warnf(at Place, rule, format string, args ...any) {
	p.note(at, rule, workflow.SeverityWarning, fmt.Sprintf(format, args...))
}

func (p *parser) note(at Place, rule string, severity workflow.Severity, message string) {
	p.Problems = append(p.Problems, workflow.Problem{Pos: at.Pos, Path: at.Path, Rule: rule, Severity: severity, Message: message})
}

// suggest returns the advice for a wrong name: the nearest right one, else fallback.
func (p *parser) suggest(name string, candidates func() []string, fallback string) string {
	if p.suggested++; p.suggested <= maxSuggestions {
		return source.Suggest("%q", name, candidates(), fallback)
	}
	return fallback
}

// get returns the place of a key's value. One that is missing keeps its map's position.
func (at Place) get(key string) Place { return at.child(key, at.node.Get(key)) }

func (at Place) item(i int) Place { return at.child(strconv.Itoa(i), at.node.Items[i]) }

func (at Place) child(name string, n *yamltree.Node) Place {
	if at.Path != "" {
		name = at.Path + "." + name
	}
	child := Place{Pos: at.Pos, Path: name, node: n}
	if n != nil {
		child.Pos = n.Pos
	}
	return child
}

// entry returns the place of a map's entry, positioned at its key.
func (at Place) entry(f yamltree.Field) Place {
	child := at.child(f.Key.Text, f.Value)
	child.Pos = f.Key.Pos
	return child
}

// part is like get but keeps the path, since a term's problems belong to the term.
func (at Place) part(key string) Place {
	part := at.get(key)
	part.Path = at.Path
	return part
}

// blank reports whether nothing is written at a place.
func (at Place) blank() bool {
	n := at.node
	return n == nil || n.Kind == yamltree.Null || n.Kind == yamltree.String && n.Text == ""
}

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

func (p *parser) entries(at Place) []yamltree.Field { return read(p, at, (*yamltree.Reader).Fields) }

func (p *parser) list(at Place) []Place {
	places := make([]Place, len(read(p, at, (*yamltree.Reader).List)))
	for i := range places {
		places[i] = at.item(i)
	}
	return places
}

// bound reads a whole number from 1 to MaxBound, or returns 0.
func (p *parser) bound(at Place) int {
	before := len(p.Problems)
	n := read(p, at, (*yamltree.Reader).Int)
	if !at.blank() && len(p.Problems) == before && (n < 1 || n > MaxBound) {
		p.errorf(at, ruleBadValue, "expected a whole number from 1 to %d, found %d", MaxBound, n)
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
			rule := ruleMissingKey
			switch o.Name {
			case "otherwise":
				rule = ruleMissingOtherwise
			case "atLimit":
				rule = ruleMissingAtLimit
			}
			p.errorf(at.get(o.Name), rule, "%s needs %q: %s", owner, o.Name, o.Help)
		}
	}
	return true
}

func (p *parser) option(at Place, name, owner string, options []Option) {
	for _, o := range options {
		if o.Name == name {
			if o.Unsupported != "" {
				p.errorf(at, ruleUnsupported, "the option %q is not supported: %s", name, o.Unsupported)
			}
			return
		}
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
