package sample

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

func (g *generator) lists(keywords *value.Object, u usage, at place) []value.Value {
	node, ok := keywords.Get("items")
	if !ok {
		node = true
	}
	if _, tuple := node.(*value.Array); tuple {
		if !u.inert() {
			g.giveUp(at, "it is a tuple")
		}
		return g.example(keywords, "text")
	}
	var all []value.Value
	each := u.field(origin.Item)
	for _, length := range g.listLengths(keywords, u, at) {
		choices := make([][]value.Value, length)
		for i := range choices {
			choices[i] = g.domain(node, each, at.item(i))
			// Which of the later items holds what cannot matter if no item does.
			if i > 0 && each.inert() && len(u.counts()) == 0 && len(choices[i]) > 1 {
				choices[i] = choices[i][i%len(choices[i]):][:1]
			}
		}
		var found []value.Value
		for _, combination := range g.product(choices, at) {
			found = append(found, value.NewArray(combination...))
		}
		if value.As[bool](keywords, "uniqueItems") && g.variant == plain && length > 1 && !g.finite(node) &&
			!slices.ContainsFunc(found, func(v value.Value) bool { return g.schema.Accepts(keywords, v) }) {
			g.giveUp(at, fmt.Sprintf("no list of %d different items could be made", length))
		}
		all = append(all, found...)
	}
	return all
}

// finite reports whether a schema lists its values.
func (g *generator) finite(node value.Value) bool {
	keywords, _ := g.schema.Resolve(node).(*value.Object)
	_, listed := keywords.Get("enum")
	kind, _ := keywords.Get("type")
	return listed || kind == "boolean"
}

// witnesses returns how many items it takes to settle each comparison of a count.
func witnesses(count usage) (n int) {
	if count.tested() {
		n = 1
	}
	for _, c := range count.constants() {
		if limit, ok := c.value.(float64); ok && limit >= 0 {
			n = max(n, int(min(limit, maxListed))+1)
		} else if c.ordered {
			n = maxListed
		}
	}
	return n
}

func (g *generator) listLengths(keywords *value.Object, u usage, at place) []int {
	least, most := bounds(keywords, "minItems", "maxItems")
	length := u.field(origin.Length)
	usual := 1
	switch {
	case g.variant == emptyLists || at.depth > maxSchemaDepth/2:
		usual = 0
	case g.variant == longerLists:
		usual = 2
	}
	lengths := appendNew([]int{min(max(usual, least), most)}, g.comparedLengths(length, least, most, at)...)
	if g.catalog.variesAlone(u) && at.depth <= maxSchemaDepth/2 {
		lengths = appendNew(lengths, min(max(1, least), most))
	}
	steering := length.steering()
	if counts := u.counts(); len(counts) > 0 {
		// Drop from any list all but the witnesses of each count, and every comparison
		// still goes the same way. So no longer list needs trying.
		needed := witnesses(length)
		for _, count := range counts {
			needed, steering = needed+witnesses(count), append(steering, count.steering()...)
		}
		if needed = min(needed, most); needed > maxWitnesses {
			g.giveUp(at, fmt.Sprintf("it takes lists of more than %d items to try every way to count them", maxWitnesses))
		}
		for n := least; n <= min(needed, maxWitnesses); n++ {
			lengths = appendNew(lengths, n)
		}
	}
	if len(steering) > 0 {
		if most > maxSteeredItems {
			g.cannot(steering, at, fmt.Sprintf("a list that can be of any length; with a maxItems of %d or less, every length is tried", maxSteeredItems))
			most = min(most, 2)
		}
		for n := least; n <= most; n++ {
			lengths = appendNew(lengths, n)
		}
	}
	return lengths
}
