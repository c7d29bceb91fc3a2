package since

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

// An item is a claim, an invariant, a control, an ignore entry or another key of a project file.
type item struct {
	kind changes.Kind
	name string
	pos  source.Pos
	// claim is the identity of the claim that holds it, if one does.
	claim  string
	fields map[string]string
}

func identity(kind changes.Kind, name string) string { return string(kind) + " " + name }

func (i item) String() string {
	if i.kind == changes.Ignore {
		return "the ignore entry for " + i.name
	}
	return "the " + identity(i.kind, i.name)
}

// readItems returns the items of a project file, by identity.
func readItems(data []byte) (map[string]item, error) {
	items := map[string]item{}
	file, err := source.Decode(project.FileName, string(data))
	if err != nil {
		return items, err
	}
	root, err := yamltree.Parse(file)
	if err != nil || root == nil {
		return items, err
	}
	add := func(kind changes.Kind, name, claim string, n *yamltree.Node, except ...string) string {
		fields := map[string]string{}
		for _, f := range n.Fields {
			if !slices.Contains(except, f.Key.Text) {
				fields[f.Key.Text] = spell(f.Value)
			}
		}
		if claim != "" {
			fields["claim"] = items[claim].name
		}
		id := identity(kind, name)
		for items[id].kind != "" { // ignore entries may differ in their line alone
			id += "'"
		}
		items[id] = item{kind, name, n.Pos, claim, fields}
		return id
	}
	for _, f := range root.Fields {
		switch key := f.Key.Text; key {
		case "version":
		case "claims":
			for _, n := range f.Value.Items {
				claim := add(changes.Claim, spell(n.Get("id")), "", n, "id", "invariants", "controls")
				for _, kind := range []changes.Kind{changes.Invariant, changes.Control} {
					for _, inner := range cmp.Or(n.Get(string(kind)+"s"), new(yamltree.Node)).Items {
						add(kind, spell(inner.Get("name")), claim, inner, "name")
					}
				}
			}
		case "ignore":
			for _, n := range f.Value.Items {
				add(changes.Ignore, fmt.Sprintf("%s of %.60q in %s", spell(n.Get("operator")), spell(n.Get("original")), spell(n.Get("file"))), "", n, "operator", "file")
			}
		default:
			items[identity(changes.Setting, key)] = item{kind: changes.Setting, name: key, pos: f.Key.Pos, fields: map[string]string{"": spell(f.Value)}}
		}
	}
	return items, nil
}

// spell returns a node's value in one spelling, whatever its layout and the order of its keys.
func spell(n *yamltree.Node) string {
	inner := func(n *yamltree.Node) string {
		if n.Kind == yamltree.List || n.Kind == yamltree.Map {
			return spell(n)
		}
		return value.JSON(n.Value())
	}
	switch {
	case n == nil:
		return ""
	case n.Kind == yamltree.List:
		return "[" + strings.Join(lists.Map(n.Items, inner), ", ") + "]"
	case n.Kind == yamltree.Map:
		fields := lists.Map(n.Fields, func(f yamltree.Field) string { return f.Key.Text + ": " + inner(f.Value) })
		slices.Sort(fields)
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return n.Text
}

func (c *comparison) compareProjectFiles() error {
	data, err := c.project.Tree.ReadFile(project.FileName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	now, err := readItems(data)
	if err != nil {
		return err
	}
	for _, id := range inOrder(c.settings) {
		before := c.settings[id]
		if after, kept := now[id]; !kept {
			c.addOrRemove(id, c.settings, now, changes.Remove)
		} else if edits := editsOf(before.fields, after.fields); len(edits) > 0 {
			c.list.Add(changes.Change{Kind: after.kind, Summary: after.String() + " changed", Places: []source.Pos{after.pos}, Diff: edits})
		}
	}
	for _, id := range inOrder(now) {
		if _, old := c.settings[id]; !old {
			c.addOrRemove(id, now, c.settings, changes.Add)
		}
	}
	return nil
}

func inOrder(items map[string]item) []string {
	return slices.SortedFunc(maps.Keys(items), func(a, b string) int { return cmp.Or(items[a].pos.Compare(items[b].pos), strings.Compare(a, b)) })
}

func editsOf(before, after map[string]string) (edits []changes.Edit) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		edits = append(edits, changes.Edits(key, strings.TrimSpace(before[key]), strings.TrimSpace(after[key]))...)
	}
	return edits
}

// addOrRemove notes an item that one side has and the other lacks. A claim takes
// its invariants and controls with it.
func (c *comparison) addOrRemove(id string, side, other map[string]item, op changes.Op) {
	this := side[id]
	if _, claimStays := other[this.claim]; this.claim != "" && !claimStays {
		return
	}
	change := changes.Change{Kind: this.kind, Summary: this.String() + " is added", Places: []source.Pos{this.pos}}
	if op == changes.Remove {
		change.Summary, change.Places = this.String()+" is removed", []source.Pos{{File: project.FileName}}
	}
	line := func(label, text string) {
		change.Diff = append(change.Diff, changes.Edit{Label: label, Spans: []changes.Span{{Op: op, Text: strings.TrimSpace(text)}}})
	}
	for _, key := range slices.Sorted(maps.Keys(this.fields)) {
		line(key, this.fields[key])
	}
	for _, innerID := range inOrder(side) {
		if _, moved := other[innerID]; this.kind == changes.Claim && side[innerID].claim == id && !moved {
			inner := side[innerID]
			line(identity(inner.kind, inner.name), cmp.Or(inner.fields["holds"], "fails "+inner.fields["fails"]))
		}
	}
	c.list.Add(change)
}
