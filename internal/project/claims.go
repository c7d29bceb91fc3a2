package project

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// A Claim is something that the author says of a workflow, with its evidence.
type Claim struct {
	Pos      source.Pos
	ID, Says string
	// Scenarios names scenarios, and <Test> elements.
	Scenarios  []Text
	Invariants []Invariant
	// Forbid lists the terms that the claim's sweep looks for.
	Forbid   []Text
	Controls []Control
}

// A Text is a string, and where it was written.
type Text struct {
	Pos   source.Pos
	Value string
}

// An Invariant must hold on every path of a document.
type Invariant struct {
	Pos   source.Pos
	Name  string
	Doc   string        // resolved
	Props *value.Object // nil if there are none
	Holds Text
}

// A Control is a deliberate fault, and the check that must catch it.
type Control struct {
	Pos   source.Pos
	Name  string
	Edits []Edit // at least one
	Fails Target
}

// An Edit replaces literal text in a document.
type Edit struct {
	Pos           source.Pos
	File          string // resolved
	Replace, With string
	Occurrence    int // from 1; zero demands exactly one match
}

// A Target names a check. Scenario is empty for a sweep or an invariant, and
// Check may be for a <Test>.
type Target struct {
	Pos             source.Pos
	Scenario, Check string
}

// Invariants returns those of all the claims, in order.
func (p *Project) Invariants() (all []Invariant) {
	for _, claim := range p.Claims {
		all = append(all, claim.Invariants...)
	}
	return all
}

func (d *decoder) claim(item *yamltree.Node) Claim {
	n := d.Map(item, "id", "says", "scenarios", "invariants", "forbid", "controls")
	return Claim{
		Pos:        item.Pos,
		ID:         d.text(d.Require(n, "id")),
		Says:       strings.TrimSpace(d.text(d.Require(n, "says"))),
		Scenarios:  each(d, n.Get("scenarios"), d.located),
		Invariants: each(d, n.Get("invariants"), d.invariant),
		Forbid:     each(d, n.Get("forbid"), d.located),
		Controls:   each(d, n.Get("controls"), d.control),
	}
}

func (d *decoder) located(n *yamltree.Node) Text {
	if n == nil {
		return Text{}
	}
	return Text{n.Pos, d.text(n)}
}

func (d *decoder) invariant(item *yamltree.Node) Invariant {
	n := d.Map(item, "name", "doc", "props", "holds")
	invariant := Invariant{
		Pos:   item.Pos,
		Name:  d.text(d.Require(n, "name")),
		Doc:   d.document(d.Require(n, "doc")),
		Holds: d.located(d.Require(n, "holds")),
	}
	if props := n.Get("props"); len(d.Fields(props)) > 0 {
		invariant.Props, _ = props.Value().(*value.Object)
	}
	return invariant
}

func (d *decoder) control(item *yamltree.Node) Control {
	n := d.Map(item, "name", "file", "replace", "occurrence", "with", "edits", "fails")
	control := Control{Pos: item.Pos, Name: d.text(d.Require(n, "name")), Fails: d.target(d.Require(n, "fails"))}
	edits := n.Get("edits")
	if edits == nil {
		control.Edits = []Edit{d.edit(n, nil)}
		return control
	}
	for _, key := range []string{"replace", "occurrence", "with"} {
		if stray := n.Get(key); stray != nil {
			d.Errorf(stray.Key(), "%s cannot stand beside edits; move it into the list", key)
		}
	}
	control.Edits = each(d, edits, func(item *yamltree.Node) Edit {
		return d.edit(d.Map(item, "file", "replace", "occurrence", "with"), n.Get("file"))
	})
	if len(control.Edits) == 0 {
		d.Errorf(edits, "the control makes no edit; list at least one")
	}
	return control
}

// edit reads an edit, whose file may be given once for a whole list.
func (d *decoder) edit(n, file *yamltree.Node) Edit {
	if n == nil {
		return Edit{}
	}
	if file == nil || n.Get("file") != nil {
		file = d.Require(n, "file")
	}
	edit := Edit{Pos: n.Pos, File: d.document(file), With: d.String(d.Require(n, "with")), Occurrence: d.positive(n.Get("occurrence"))}
	if replace := d.Require(n, "replace"); replace != nil {
		edit.Pos, edit.Replace = replace.Pos, d.String(replace)
		if replace.Kind == yamltree.String && edit.Replace == "" {
			d.Errorf(replace, "it is empty; give the text to replace")
		}
	}
	return edit
}

func (d *decoder) target(item *yamltree.Node) Target {
	n := d.Map(item, "scenario", "check")
	if n == nil {
		return Target{}
	}
	if n.Get("scenario") == nil {
		d.Require(n, "check")
	}
	return Target{Pos: n.Pos, Scenario: d.text(n.Get("scenario")), Check: d.text(n.Get("check"))}
}

// checkUnique refuses names by which results could not be told apart.
func (d *decoder) checkUnique(claims *yamltree.Node) {
	if claims == nil {
		return
	}
	type key struct{ kind, name string }
	first := map[key]source.Pos{}
	note := func(kind string, name *yamltree.Node) {
		if name == nil {
			return
		}
		if pos, seen := first[key{kind, name.Text}]; seen {
			d.Errorf(name, "the %s %q is already declared on line %d; give it another name", kind, name.Text, pos.Line)
			return
		}
		first[key{kind, name.Text}] = name.Pos
	}
	for _, claim := range claims.Items {
		note("claim", claim.Get("id"))
		for _, kind := range []string{"invariant", "control"} {
			if list := claim.Get(kind + "s"); list != nil {
				for _, item := range list.Items {
					note(kind, item.Get("name"))
				}
			}
		}
	}
}
