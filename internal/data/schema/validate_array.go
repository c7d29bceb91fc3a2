package schema

import (
	"fmt"
	"hash/maphash"
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

func (r *run) checkArray(n *node, a *value.Array) bool {
	r.fillItems(n, a)
	valid := r.checkBounds(n, kindArray, float64(len(a.Items)))
	valid = r.goesOn(valid) && r.checkItems(n, a) && valid
	for i, p := range n.tuple[:min(len(n.tuple), len(a.Items))] {
		valid = r.goesOn(valid) && r.descend(p.schema, step{index: i}, a.Items[i]) && valid
	}
	if n.hasContains && r.goesOn(valid) {
		valid = r.checkContains(n, a) && valid
	}
	if n.unique && r.goesOn(valid) {
		valid = r.checkUnique(n, a.Items) && valid
	}
	return valid
}

func (r *run) fillItems(n *node, a *value.Array) {
	for i, p := range n.tuple {
		if !p.hasDefault || i < len(a.Items) {
			continue
		}
		if r.defaulted = true; r.filling {
			for len(a.Items) < i {
				a.Items = append(a.Items, value.Undefined{})
			}
			a.Items = append(a.Items, value.Clone(p.fallback))
		}
	}
}

// checkItems checks the items that no position of a tuple stands for.
func (r *run) checkItems(n *node, a *value.Array) bool {
	first := len(n.tuple)
	if n.items == nil || len(a.Items) <= first {
		return true
	}
	if first > 0 && n.items.never {
		if r.wantsIssue() {
			r.report(n, "additionalItems", fmt.Sprintf("must NOT have more than %d items", first), "limit", float64(first))
		}
		return false
	}
	valid := true
	for i := first; i < len(a.Items) && r.goesOn(valid); i++ {
		valid = r.descend(n.items, step{index: i}, a.Items[i]) && valid
	}
	return valid
}

func (r *run) checkContains(n *node, a *value.Array) bool {
	before := len(r.issues)
	for i, item := range a.Items {
		if r.descend(n.contains, step{index: i}, item) {
			r.issues = r.issues[:before]
			return true
		}
	}
	r.report(n, "contains", "must contain at least 1 valid item(s)", "minContains", 1.0)
	return false
}

// checkUnique names the pair that Ajv would. It has two algorithms, both working
// from the end: among scalars it finds the last item that has a later twin, and
// otherwise the last that has an earlier one.
func (r *run) checkUnique(n *node, items []value.Value) bool {
	i, j := -1, -1
	for later, earlier := range duplicates(items) {
		if n.uniqueAmong == 0 {
			i, j = later, earlier
		} else if kindOf(items[later])&n.uniqueAmong != 0 && earlier > i {
			i, j = earlier, later
		}
	}
	if i >= 0 && r.wantsIssue() {
		message := fmt.Sprintf("must NOT have duplicate items (items ## %d and %d are identical)", j, i)
		r.report(n, "uniqueItems", message, "i", float64(i), "j", float64(j))
	}
	return i < 0
}

// duplicates yields, in order, each item's index with that of its nearest earlier equal.
func duplicates(items []value.Value) func(yield func(later, earlier int) bool) {
	const scanLimit = 64 // up to here, comparing pairs beats building a table
	return func(yield func(later, earlier int) bool) {
		var previous []int // the nearest earlier item with the same hash
		if len(items) > scanLimit {
			previous = chainByHash(items)
		}
		before := func(i int) int {
			if previous == nil {
				return i - 1
			}
			return previous[i]
		}
		for later := range items {
			earlier := before(later)
			for earlier >= 0 && !value.Equal(items[earlier], items[later]) {
				earlier = before(earlier)
			}
			if earlier >= 0 && !yield(later, earlier) {
				return
			}
		}
	}
}

func chainByHash(items []value.Value) []int {
	seed := maphash.MakeSeed()
	previous, latest := make([]int, len(items)), make(map[uint64]int, len(items))
	for i, item := range items {
		h := hash(seed, item)
		previous[i] = latest[h] - 1
		latest[h] = i + 1
	}
	return previous
}

// hash gives equal values equal results, whatever the order of their keys.
func hash(seed maphash.Seed, v value.Value) uint64 {
	h := uint64(kindOf(v))
	switch v := v.(type) {
	case bool:
		return maphash.Comparable(seed, v)
	case string:
		return maphash.String(seed, v)
	case float64:
		if !math.IsNaN(v) {
			return maphash.Comparable(seed, v)
		}
	case *value.Array:
		for _, item := range v.Items {
			h = maphash.Comparable(seed, [2]uint64{h, hash(seed, item)})
		}
	case *value.Object:
		for key, item := range v.All() {
			h += maphash.Comparable(seed, [2]uint64{maphash.String(seed, key), hash(seed, item)})
		}
	}
	return h
}
