package sample

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A part is what runs have done with one part of a response.
type part struct {
	constants   []constant
	steers      []source.Pos
	validations []validation
	tested      bool
	inspected   bool
	// byWorkflow is set if the workflow uses the part, and not only an invariant.
	byWorkflow bool
	fields     map[string]*part
	// counts holds, for each test put to a list's items, the number that pass.
	counts map[string]*part
}

type constant struct {
	value   value.Value
	ordered bool
	pos     source.Pos
}

type validation struct {
	node value.Value
	pos  source.Pos
}

// maxConstants stops a comparison with an ever-growing counter from teaching
// the catalog something new for ever.
const maxConstants = 256

// Learner returns the [origin.Facts] through which a catalog learns. Facts from
// invariants add values to try, but never fields that no schema declares: a
// misspelt field must stay one that never occurs.
func (c *Catalog) Learner(invariants bool) origin.Facts {
	return &learner{catalog: c, byWorkflow: !invariants, known: map[origin.Ref]*part{}}
}

type learner struct {
	catalog    *Catalog
	byWorkflow bool
	known      map[origin.Ref]*part
}

func (l *learner) part(ref origin.Ref) *part {
	if p := l.known[ref]; p != nil {
		return p
	}
	list, test, count := ref.Selection()
	p := l.catalog.parts[ref.Site]
	if p == nil {
		p = &part{}
		l.catalog.parts[ref.Site] = p
	}
	for _, step := range strings.Split(list.Path, "/")[1:] {
		p = p.field(value.UnescapeToken(step))
		p.byWorkflow = p.byWorkflow || l.byWorkflow
	}
	if count {
		p = child(&p.counts, test)
	}
	l.known[ref] = p
	l.learn(ref.Site)
	return p
}

func (p *part) field(name string) *part { return child(&p.fields, name) }

func child(parts *map[string]*part, name string) *part {
	if *parts == nil {
		*parts = map[string]*part{}
	}
	if (*parts)[name] == nil {
		(*parts)[name] = &part{}
	}
	return (*parts)[name]
}

func (l *learner) learn(site uint64) {
	if !slices.Contains(l.catalog.learnt, site) {
		l.catalog.learnt = append(l.catalog.learnt, site)
	}
}

func (l *learner) Parsed(turn uint64, parse origin.Site, s *schema.Schema) {
	known := l.catalog.contracts[turn]
	if !slices.ContainsFunc(known, func(c contract) bool { return c.site == parse.ID && c.schema.JSON() == s.JSON() }) {
		l.catalog.contracts[turn] = append(known, contract{parse.ID, s})
		l.learn(turn)
	}
}

func (l *learner) Compared(ref origin.Ref, v value.Value, ordered bool, pos source.Pos) {
	p := l.part(ref)
	if slices.ContainsFunc(p.constants, func(c constant) bool { return c.ordered == ordered && value.Same(c.value, v) }) {
		return
	}
	if len(p.constants) == maxConstants {
		l.Steers(ref, pos)
		return
	}
	p.constants = append(p.constants, constant{v, ordered, pos})
	l.learn(ref.Site)
}

func (l *learner) Tested(ref origin.Ref) {
	if p := l.part(ref); !p.tested {
		p.tested = true
		l.learn(ref.Site)
	}
}

func (l *learner) Inspected(ref origin.Ref) {
	if p := l.part(ref); !p.inspected {
		p.inspected = true
		l.learn(ref.Site)
	}
}

func (l *learner) Steers(ref origin.Ref, pos source.Pos) {
	if p := l.part(ref); !slices.Contains(p.steers, pos) {
		p.steers = append(p.steers, pos)
		l.learn(ref.Site)
	}
}

func (l *learner) Validated(ref origin.Ref, node value.Value, pos source.Pos) {
	if _, constrains := node.(*value.Object); !constrains {
		return
	}
	p := l.part(ref)
	if !slices.ContainsFunc(p.validations, func(v validation) bool { return v.node == node }) {
		p.validations = append(p.validations, validation{node, pos})
		l.learn(ref.Site)
	}
}
