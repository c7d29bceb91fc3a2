package explore

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// props is the root's props as a search sees them. Each that is not given is
// unknown, even one with a default, until the run cannot go on without its value.
type props struct {
	contract *schema.Schema
	// examples has a value for each prop that needs one, and fixed names those
	// that the search keeps to.
	examples *value.Object
	fixed    []string
	pinned   []string  // those of fixed that nobody gave
	gaps     []sym.Gap // where a pinned prop does more than name an agent

	value  sym.Value
	issues []schema.Issue
	// usually has the examples and the defaults in the place of the unknown props.
	usually *sym.Assignment
}

// newProps fixes the subject's own props, unless two versions are compared: those
// must agree whatever they are given.
func newProps(subject Subject, comparing bool) props {
	p := props{contract: subject.Workflow.Props()}
	if p.examples, _ = InventProps(p.contract, subject.Props); !comparing {
		p.fixed = subject.Props.Keys()
	}
	return p
}

// declared returns the schema of each prop, and whether there can be no others.
func (p *props) declared() (properties *value.Object, closed bool) {
	root := p.contract.Resolve(p.contract.Value())
	return value.SchemaProperties(root), value.SchemaClosed(root)
}

// unknown lists the declared props that may have any value.
func (p *props) unknown() []string {
	properties, _ := p.declared()
	return slices.DeleteFunc(properties.Keys(), func(name string) bool { return slices.Contains(p.fixed, name) })
}

// begin makes the props' value on a new path.
func (p *props) begin(path *sym.Path) {
	var completed value.Value
	completed, p.issues = p.contract.Complete(p.examples)
	properties, closed := p.declared()
	if p.value = sym.Quote(completed, sym.Prop); closed && len(p.unknown()) == 0 || len(p.issues) > 0 {
		return
	}
	rest := path.Global(sym.Input{Name: propsInput, What: "the props", Source: sym.Prop, Types: sym.Object})
	p.usually = sym.Assign(func(*sym.Input) (value.Value, bool) { return completed, true })
	path.Assume(rest, path.Completed(p.contract))
	for name, property := range properties.All() {
		if _, hasDefault := value.ObjectAt(property).Get("default"); hasDefault && !value.Inherited(name) {
			path.Assume(sym.Field(rest, name), sym.OfType(sym.JSON))
		}
	}
	values := make([]sym.Value, len(p.fixed))
	for i, name := range p.fixed {
		values[i] = sym.Field(p.value, name)
	}
	p.value = sym.Overlay(rest, slices.Clone(p.fixed), values)
}

// pin gives a value to the props at a gap, and reports whether it could. The
// search must then start again. A name changes nothing but the name, so the
// verdict only prints it; any other use remains a gap.
func (p *props) pin(gap *sym.Gap) bool {
	properties, _ := p.declared()
	before := len(p.fixed)
	for _, name := range gap.Props {
		node, declared := properties.Get(name)
		if !declared || slices.Contains(p.fixed, name) {
			continue
		}
		if _, has := p.usual().Get(name); !has {
			example, ok := invent(p.contract, node, name)
			if !ok {
				continue
			}
			p.examples.Set(name, example)
		}
		p.fixed, p.pinned = append(p.fixed, name), append(p.pinned, name)
	}
	if len(p.fixed) > before && !gap.Naming {
		p.gaps = append(p.gaps, *gap)
	}
	return len(p.fixed) > before
}

// given returns the value of each fixed prop.
func (p *props) given() *value.Object {
	completed, given := p.usual(), value.NewObject(len(p.fixed))
	for _, name := range p.fixed {
		given.Set(name, value.At(completed, name))
	}
	return given
}

// usual returns the examples, with the defaults filled in.
func (p *props) usual() *value.Object { return value.ObjectAt(p.contract.FillDefaults(p.examples)) }

// ruleOutUsual reports whether what a path has assumed since a mark is false of the usual props.
func (p *props) ruleOutUsual(path *sym.Path, mark sym.Mark) bool {
	return p.usually != nil && slices.ContainsFunc(path.Facts(mark), func(f *sym.Fact) bool {
		if f.Of.Source() != sym.Prop {
			return false
		}
		v, err := p.usually.Value(f.Of)
		return err == nil && !f.Domain.Has(v)
	})
}

// choose returns the props to give a run so that the unknown ones are as solved,
// and names those that are not as usual.
func (p *props) choose(solved *value.Object) (given *value.Object, chosen []string) {
	usual, given := p.usual(), p.examples.Clone()
	for _, name := range lists.Unique(append(usual.Keys(), solved.Keys()...)) {
		was, had := usual.Get(name)
		switch v, has := solved.Get(name); {
		case slices.Contains(p.fixed, name), had == has && value.Equal(v, was):
			continue
		case has:
			given.Set(name, v)
		default:
			given = given.Without(name)
		}
		chosen = append(chosen, name)
	}
	return given, chosen
}
