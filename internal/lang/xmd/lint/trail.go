package lint

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A trail follows two runs side by side after a loop: one that used up its
// rounds, and one that left by a certain <Break>. It ends at a condition that
// may part them. An effect that it reaches happens in both, so nothing gates it.
type trail struct {
	loop *syntax.Element
	exit int   // which <Break>
	both facts // what is known to be the same in the two runs
	// differ holds the names whose values may differ between them.
	differ map[string]bool
}

// These keep the cost linear. The latest loops are the ones followed, each until
// too many names depend on it.
const (
	maxTrails    = 16
	maxDiffering = 200
)

func (tr trail) same(other trail) bool { return tr.loop == other.loop && tr.exit == other.exit }

// advance changes each trail, and keeps those that go on.
func advance(live []trail, step func(trail) (trail, bool)) []trail {
	var kept []trail
	for _, tr := range live {
		if next, goesOn := step(tr); goesOn && len(next.differ) <= maxDiffering {
			kept = append(kept, next)
		}
	}
	return kept
}

// merge joins the trails that come by several ways.
func merge(ways ...[]trail) []trail {
	var all []trail
	for _, tr := range slices.Concat(ways...) {
		if len(tr.differ) > maxDiffering {
			continue
		}
		i := slices.IndexFunc(all, tr.same)
		if i < 0 {
			all = append(all[max(0, len(all)+1-maxTrails):], tr)
			continue
		}
		all[i].both, all[i].differ = all[i].both.sharedWith(tr.both), maps.Clone(all[i].differ)
		maps.Copy(all[i].differ, tr.differ)
	}
	return all
}

func (tr trail) readsAny(program *expr.Program) bool {
	return program != nil && slices.ContainsFunc(program.Names(), func(n *expr.Node) bool { return tr.differ[n.Op] })
}

// reads reports whether a node, or anything in it, reads a name that may differ.
func (tr trail) reads(node syntax.Node) bool {
	for inner := range syntax.Walk([]syntax.Node{node}) {
		var found bool
		switch inner := inner.(type) {
		case *syntax.Text:
			found = slices.ContainsFunc(inner.Holes(), func(h syntax.Hole) bool { return tr.differ[h.Name] })
		case *syntax.Element:
			found = slices.ContainsFunc(inner.Attrs, func(a *syntax.Attr) bool { return tr.readsAny(static.Program(a)) })
		case *syntax.Block:
			found = tr.readsAny(static.Script(inner))
		}
		if found {
			return true
		}
	}
	return false
}

// binding returns the trail once a node has bound its names.
func (tr trail) binding(node syntax.Node, differs bool) trail {
	for _, name := range static.Binds(node) {
		var learned facts
		if e, ok := node.(*syntax.Element); ok && e.Name == "Let" {
			learned = carry(tr.both, e.Attr("value"), name)
		}
		tr.both = tr.both.forgetting(name).with(learned)
		if differs && !tr.differ[name] {
			tr.differ = maps.Clone(tr.differ)
			tr.differ[name] = true
		}
	}
	return tr
}

// bindingAll returns the trail after an element that the two runs may pass
// through in different ways.
func (tr trail) bindingAll(e *syntax.Element) trail {
	differ := map[string]bool{}
	maps.Copy(differ, tr.differ)
	for node := range syntax.Walk([]syntax.Node{e}) {
		for _, name := range static.Binds(node) {
			tr.both, differ[name] = tr.both.forgetting(name), true
		}
	}
	tr.differ = differ
	return tr
}

// carry returns what is known of an attribute's value, as facts about a path.
func carry(known facts, a *syntax.Attr, to string) facts {
	if program := static.Program(a); program != nil {
		return known.carried(program.Root, to)
	}
	return nil
}
