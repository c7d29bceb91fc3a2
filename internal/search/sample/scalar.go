package sample

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// bounds returns the range of lengths that two keywords allow.
func bounds(keywords *value.Object, lower, upper string) (least, most int) {
	const endless = 1 << 20
	low := value.As[float64](keywords, lower)
	high, ok := value.At(keywords, upper).(float64)
	if !ok {
		high = endless
	}
	return int(min(low, endless)), int(min(high, endless))
}

// comparedLengths returns the lengths below, at and above each constant that a
// length is compared with.
func (g *generator) comparedLengths(length usage, least, most int, at place) (lengths []int) {
	constants := length.constants()
	if length.tested() {
		constants = append(constants, constant{value: 0.0})
	}
	for _, c := range constants {
		n, ok := c.value.(float64)
		if !ok || n > float64(most)+1 || n < -1 {
			continue
		}
		if n > maxListed*maxListed {
			g.gap(c.pos, "this compares the length of %s with a number too large to try", g.describe(at))
			continue
		}
		for _, near := range []float64{math.Ceil(n) - 1, n, math.Floor(n) + 1} {
			if near == math.Trunc(near) && int(near) >= least && int(near) <= most {
				lengths = appendNew(lengths, int(near))
			}
		}
	}
	return lengths
}

func (g *generator) strings(node value.Value, u usage, at place) []value.Value {
	keywords, _ := node.(*value.Object)
	least, most := bounds(keywords, "minLength", "maxLength")
	g.cannot(u.field(origin.Length).steering(), at, "which is free text")

	lengths := g.comparedLengths(u.field(origin.Length), least, most, at)
	// A marker and the words that replace it differ in length, so neither may be
	// near a length that matters.
	markable := !slices.ContainsFunc(lengths, func(n int) bool { return n >= markerRunes })
	usual := g.text(node, least, markable, u, at)
	candidates := slices.Clone(usual)
	if g.variant == emptyStrings && least == 0 && g.schema.Accepts(node, "") && !g.catalog.leavesEmptyToBlank(u) {
		candidates = []value.Value{""}
		if u.tested() || len(u.constants()) > 0 || len(lengths) > 0 || g.catalog.variesAlone(u) {
			candidates = append(candidates, usual...)
		}
	}
	if u.tested() {
		candidates = append(candidates, "")
	}
	for _, n := range lengths {
		candidates = append(candidates, strings.Repeat("x", n))
	}
	if _, patterned := keywords.Get("pattern"); patterned && len(lengths) > 0 {
		g.cannot(u.field(origin.Length).uses(), at, "whose pattern allows lengths that are not tried")
	}
	for _, c := range u.constants() {
		switch text, ok := c.value.(string); {
		case ok && c.ordered:
			candidates = append(candidates, "", text, text+" ")
		case ok:
			candidates = append(candidates, text)
		case c.ordered:
			g.gap(c.pos, "this converts %s, which is free text", g.describe(at))
		}
	}
	candidates = g.accepted(node, candidates)
	if g.variant == plain {
		g.checkRoom(keywords, candidates, u, at)
	}
	return candidates
}

// checkRoom reports a gap where a string's schema has kept it from being tried on
// both sides of a comparison.
func (g *generator) checkRoom(keywords *value.Object, candidates []value.Value, u usage, at place) {
	_, patterned := keywords.Get("pattern")
	constants := u.constants()
	if u.tested() {
		constants = append(constants, constant{value: "", pos: g.set.effect.pos})
	}
	other := slices.ContainsFunc(candidates, func(v value.Value) bool {
		return !slices.ContainsFunc(constants, func(c constant) bool { return c.value == v })
	})
	for _, c := range constants {
		if _, isText := c.value.(string); isText && (patterned && c.ordered || !other) {
			g.cannot([]source.Pos{c.pos}, at, "whose schema may allow other texts than those that are tried; an enum would list them")
		}
	}
}

// text returns the value of a string that equals no constant: a marker, if the
// schema allows any words.
func (g *generator) text(node value.Value, least int, markable bool, u usage, at place) []value.Value {
	if g.catalog.filling == Blank && u.inert() && g.schema.Accepts(node, "") {
		return []value.Value{""}
	}
	name := words(cmp.Or(at.name, g.name))
	keywords, _ := node.(*value.Object)
	_, patterned := keywords.Get("pattern")
	padding := strings.Repeat("x", min(max(0, least-markerRunes), maxListed*maxListed))
	if markable && !patterned && g.schema.Accepts(node, name+" 1000."+padding) {
		marker := g.catalog.marker(fieldKey{g.owner, at.path}, name, u.inert())
		// An unstamped marker is as long as a stamped one.
		if padded := g.catalog.padded; g.schema.Accepts(node, padded(marker+padding)) && g.schema.Accepts(node, padded(name+" 1000."+padding)) {
			return []value.Value{padded(marker + padding)}
		}
		if g.schema.Accepts(node, marker+padding) {
			return []value.Value{marker + padding}
		}
	}
	if g.catalog.compares() {
		g.giveUp(at, "its schema leaves no room for a different text on each turn")
	}
	return g.example(node, name)
}

func (g *generator) numbers(node value.Value, integer bool, u usage, at place) []value.Value {
	keywords, _ := node.(*value.Object)
	step := value.As[float64](keywords, "multipleOf")
	if step == 0 && integer {
		step = 1
	}
	low, high := numberRange(keywords)
	if steering := u.steering(); len(steering) > 0 {
		if step > 0 && (high-low)/step <= 2*maxListed {
			return g.accepted(node, multiples(low, high, step))
		}
		g.cannot(steering, at, "a number that is used other than in a comparison with a constant")
	}
	cuts := g.cuts(u, at)
	if len(cuts) == 0 {
		return g.freeNumber(node, step)
	}
	var candidates []value.Value
	for i, cut := range cuts {
		below, above := low, high
		if i > 0 {
			below = max(below, cuts[i-1])
		}
		if i+1 < len(cuts) {
			above = min(above, cuts[i+1])
		}
		candidates = append(candidates, beside(cut, below, step), cut, beside(cut, above, step))
	}
	if kept := g.accepted(node, candidates); len(kept) > 0 {
		return kept
	}
	return g.freeNumber(node, step) // every constant is out of range
}

// cuts returns the numbers that a number is compared with, in order.
func (g *generator) cuts(u usage, at place) (cuts []float64) {
	if u.tested() {
		cuts = append(cuts, 0)
	}
	for _, c := range u.constants() {
		n, ok := c.value.(float64)
		if !ok && c.ordered {
			var err error
			if n, err = strconv.ParseFloat(value.String(c.value), 64); err != nil {
				g.gap(c.pos, "this compares %s with something that is not a number", g.describe(at))
			}
			ok = err == nil
		}
		if ok && !math.IsNaN(n) && !math.IsInf(n, 0) {
			cuts = appendNew(cuts, n+0) // -0 + 0 is 0
		}
	}
	slices.Sort(cuts)
	return cuts
}

// beside returns a number on the limit's side of cut, and if possible short of it.
func beside(cut, limit, step float64) float64 {
	direction := math.Copysign(1, limit-cut)
	switch {
	case limit == cut:
		return cut
	case step > 0:
		return (math.Floor(direction*cut/step)+1)*step*direction + 0
	case math.Abs(limit-cut) > 1:
		return cut + direction
	}
	return (cut + limit) / 2
}

// freeNumber returns a number that steers nothing. Numbers cannot carry markers,
// so two are needed to show when a mutant uses another turn's or field's.
func (g *generator) freeNumber(node value.Value, step float64) []value.Value {
	found := g.example(node, "")
	if len(found) == 0 || !g.catalog.compares() {
		return found
	}
	n, _ := found[0].(float64)
	step = cmp.Or(step, 1)
	found = g.accepted(node, []value.Value{n, n + step, n - step, n + step/8, n - step/8})
	return found[:min(2, len(found))]
}

func numberRange(keywords *value.Object) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for keyword, v := range keywords.All() {
		switch n, _ := v.(float64); keyword {
		case "minimum", "exclusiveMinimum":
			low = max(low, n)
		case "maximum", "exclusiveMaximum":
			high = min(high, n)
		}
	}
	return low, high
}

func multiples(low, high, step float64) (all []value.Value) {
	first := math.Ceil(low / step)
	for i := 0.0; i <= 2*maxListed && (first+i)*step <= high; i++ {
		all = append(all, (first+i)*step+0)
	}
	return all
}
