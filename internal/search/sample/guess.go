package sample

import (
	"fmt"
	"math"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// alternatives returns other values for a part of an input, the plainest first.
func (c *climber) alternatives(w *wish, current value.Value, h *hints) []value.Value {
	c.parts = maxParts
	g := guesser{&c.builder, h}
	all := g.others(current, w.contract(), w.place, maxGuesses)
	if text, ok := current.(string); ok && w.parsed != nil {
		if parsed, err := value.Parse(text); err == nil {
			inside := lists.Map(g.others(parsed, w.parsed.contract(), w.place, maxGuesses/2), func(v value.Value) value.Value { return value.JSON(v) })
			all = lists.Interleave(append(inside, value.Indented(parsed)), all)
		}
	}
	if w.holder != nil {
		all = slices.Insert(all, min(len(all), 8), absent)
	}
	return all
}

// maxGuesses bounds the alternatives to one value.
const maxGuesses = 600

// A guesser makes values that differ from a given one in some small way.
type guesser struct {
	*builder
	*hints
}

// others returns up to n values near one, of which a contract accepts each.
func (g guesser) others(v value.Value, c contract, at place, n int) (kept []value.Value) {
	if g.parts--; g.parts < 0 || at.depth > maxDepth || g.ctx.Err() != nil {
		return nil
	}
	one := c.caseOf(v)
	var same, different []value.Value
	if one.listed() == nil {
		same = g.near(v, one, at, n)
	}
	for _, other := range c.cases() {
		different = append(different, other.listed()...)
		for _, sort := range sortsToTry(newWish(at), other) {
			if other.listed() == nil && (sort&sym.TypeOf(v) == 0 || other.node != one.node && !other.accepts(v)) {
				different = append(different, g.firstOfSort(sort, other, at)...)
			}
		}
	}
	for _, other := range lists.Interleave(same, different) {
		if !value.Same(other, v) && !value.Larger(other, maxBytes) && c.accepts(other) {
			if kept = append(kept, other); len(kept) == n {
				break
			}
		}
	}
	return kept
}

// firstOfSort returns a few values of a sort that the present value does not have.
func (g guesser) firstOfSort(sort sym.Types, c contract, at place) (all []value.Value) {
	if sort == sym.Boolean {
		return []value.Value{true, false}
	}
	for v := range g.ofSort(newWish(at), c, sort) {
		all = append(all, v)
		break
	}
	switch sort {
	case sym.String:
		all = slices.Concat(g.like(""), all, []value.Value{"", "false"})
	case sym.Number:
		all = slices.Concat(g.like(0.0), all, []value.Value{0.0})
	case sym.Array:
		all = append(all, value.NewArray())
	}
	return all
}

func (g guesser) near(v value.Value, c contract, at place, n int) []value.Value {
	switch v := v.(type) {
	case bool:
		return []value.Value{!v}
	case float64:
		return values(g.numbersNear(v, c))
	case string:
		if value.At(c.node, "pattern") != nil {
			return lists.Interleave(g.valid(c, at, 12), values(g.textsNear(v)))
		}
		return values(g.textsNear(v))
	case *value.Array:
		return g.listsNear(v.Items, c, at, n)
	case *value.Object:
		return g.objectsNear(v, c, at, n)
	}
	return nil
}

// numbersNear returns each side of each constant, steps of many sizes, the ends of
// the schema's range, and what arithmetic on two constants gives.
func (h *hints) numbersNear(x float64, c contract) []float64 {
	var sides, closing, derived []float64
	for i, k := range h.numbers {
		sides = append(sides, k, k+1, k-1)
		derived = append(derived, k+0.5, k-0.5, k+0.1, k-0.1, k-0.01, k+0.01, k-0.001, k/2, 2*k, -k, k/100)
		for _, other := range h.numbers[:min(i, 4)] {
			derived = append(derived, k*other, k/other, other/k, k+other, k-other, other-k, k*other+1)
		}
	}
	for _, gap := range h.gaps {
		closing = append(closing, x+gap, x-gap, x+gap+1, x+gap-1, x-gap+1, x-gap-1)
	}
	steps := []float64{
		x + 1, x - 1, 0, c.limit("maximum", 100), c.limit("minimum", -1), 2, 3, 2 * x, x / 2, 10 * x, x / 10, x + 0.5, x - 0.5, x + 0.1, x - 0.1, -x,
		c.limit("exclusiveMaximum", 11) - 1, c.limit("exclusiveMinimum", 4) + 1, 0.5, 0.25, 0.999, 0.001, 7, 1000, -1000, 1e6, -1e6, 1e21, 1e-7,
	}
	step := c.limit("multipleOf", 0)
	if step == 0 && value.At(c.node, "type") == "integer" {
		step = 1
	}
	var all []float64
	for _, y := range append(lists.Interleave(sides, steps, closing), derived...) {
		if step == 0 {
			all = append(all, tidy(y))
			continue
		}
		for _, k := range []float64{math.Floor(y / step), math.Floor(y/step) + 1} {
			all = append(all, tidy(k*step))
		}
	}
	return lists.Filter(lists.Unique(all), finite)
}

// listsNear changes a list's length, one of its items, or all of them.
func (g guesser) listsNear(items []value.Value, c contract, at place, n int) []value.Value {
	const longest, mostChanged = 2000, 4
	w := newWish(at)
	var sized []value.Value
	for _, size := range lists.Unique(append([]int{len(items) + 1, 0, max(0, len(items)-1)}, g.sizes(longest)...)) {
		if size <= len(items) {
			sized = append(sized, value.NewArray(items[:size]...))
			continue
		}
		if sized = append(sized, g.extended(items, w, c, size)); len(items) > 0 {
			sized = append(sized, value.NewArray(slices.Concat(items, slices.Repeat(items[len(items)-1:], size-len(items)))...))
		}
	}
	if len(items) == 0 {
		items = g.extended(nil, w, c, 1).Items
	}
	var changes [][]value.Value
	for i := max(0, len(items)-mostChanged); i < len(items); i++ {
		var replaced, added, filled []value.Value
		for j, other := range g.others(items[i], c.item(i), at.item(i), max(8, n/4)) {
			if replaced = append(replaced, withItem(items, i, other)); i < len(items)-1 {
				continue
			}
			added = append(added, value.NewArray(append(slices.Clip(items), other)...))
			for _, size := range append(g.sizes(longest / 10)[:2], len(items)) {
				if size > 1 && j < 24 {
					filled = append(filled, value.NewArray(slices.Repeat([]value.Value{other}, size)...))
				}
			}
		}
		changes = append(changes, replaced, added, filled)
	}
	if len(items) > 1 {
		reversed := slices.Clone(items)
		slices.Reverse(reversed)
		changes = append(changes, []value.Value{value.NewArray(reversed...), value.NewArray(items[1:]...)})
	}
	return lists.Interleave(sized, lists.Interleave(changes...))
}

// objectsNear changes one field or two, leaves one out, or adds one that is not declared.
func (g guesser) objectsNear(o *value.Object, c contract, at place, n int) []value.Value {
	const mostNew = 6
	names := lists.Unique(append(o.Keys(), value.SchemaProperties(c.node).Keys()...))
	// A field that the code names is the likeliest to matter.
	named := lists.Filter(names, func(name string) bool { return value.At(g.fields, name) != nil || slices.Contains(g.texts, name) })
	names = lists.Unique(append(named, names...))
	names = names[:min(len(names), 2*maxHints)]
	each := max(4, n/(len(names)+1))
	added := slices.Concat(g.fields.Keys()[:min(g.fields.Len(), mostNew)], g.texts[:min(len(g.texts), mostNew/2)])
	for _, pattern := range value.ObjectAt(c.node, "patternProperties").Keys() {
		added = append(added, lists.Map(g.valid(c.part(value.ObjectOf("type", "string", "pattern", pattern)), at, 2), value.String)...)
	}
	var changes [][]value.Value
	var pairs []value.Value
	var earlier []value.Value // the plainest changes of the fields so far
	for _, name := range lists.Unique(slices.Concat(names, added, []string{fmt.Sprint("other", o.Len())})) {
		if inner := c.property(name); inner.node != false {
			others := g.others(fieldOf(o, name), inner, at.field(name), each)
			plainest := others[:min(len(others), 2)]
			if slices.Contains(names[:min(len(names), mostNew)], name) {
				for _, v := range plainest {
					pairs = append(pairs, lists.Map(earlier, func(e value.Value) value.Value { return with(value.ObjectAt(e), name, v) })...)
				}
				earlier = append(earlier, lists.Map(plainest, func(v value.Value) value.Value { return with(o, name, v) })...)
			}
			others = slices.Insert(others, len(plainest), absent)
			changes = append(changes, lists.Map(others, func(v value.Value) value.Value { return with(o, name, v) }))
		}
	}
	// What the schema declares is likelier to matter, and so gets more turns.
	declared := min(len(names), len(changes))
	return lists.Interleave(lists.Interleave(changes[:declared]...), lists.Interleave(append(changes[declared:], pairs, g.filled(o, c))...))
}
