package sym

import (
	"math"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Range is the numbers from Min to Max, both included.
type Range struct{ Min, Max float64 }

var (
	anyNumber = Range{math.Inf(-1), math.Inf(1)}
	anySize   = Range{0, math.Inf(1)}
	minusZero = math.Copysign(0, -1)
)

func (r Range) empty() bool        { return r.Min > r.Max }
func (r Range) has(x float64) bool { return r.Min <= x && x <= r.Max }
func (r Range) meet(o Range) Range { return Range{max(r.Min, o.Min), min(r.Max, o.Max)} }
func (r Range) join(o Range) Range { return Range{min(r.Min, o.Min), max(r.Max, o.Max)} }
func (r Range) within(o Range) bool {
	return o.Min <= r.Min && r.Max <= o.Max
}

// Finite reports whether the range leaves out both infinities.
func (r Range) Finite() bool { return r.within(finite) }

// A Set holds numbers or texts. 0 and -0 are different members.
type Set struct {
	// Range bounds a number, or the length of a text.
	Range
	// Whole rules out fractions.
	Whole bool
	// Among, if it is not nil, lists all the members. Otherwise they are all that
	// the range allows, less Except.
	Among, Except []value.Value

	listed bool // by a schema's enum, so that each member counts as a path
}

func measure(v value.Value) float64 {
	if text, ok := v.(string); ok {
		return float64(value.Length(text))
	}
	number, _ := v.(float64)
	return number
}

func holds(values []value.Value, v value.Value) bool {
	return slices.ContainsFunc(values, func(member value.Value) bool { return value.Same(member, v) })
}

// keep returns the values that pass a test. It shares their memory if all do.
func keep(values []value.Value, test func(value.Value) bool) []value.Value {
	if !slices.ContainsFunc(values, func(v value.Value) bool { return !test(v) }) {
		return values
	}
	return slices.DeleteFunc(slices.Clone(values), func(v value.Value) bool { return !test(v) })
}

func union(a, b []value.Value) []value.Value {
	all := slices.Clip(a)
	for _, v := range b {
		if !holds(all, v) {
			all = append(all, v)
		}
	}
	return all
}

func (s Set) has(v value.Value) bool {
	if s.Among != nil {
		return holds(s.Among, v)
	}
	if s.Range == anySize && !s.Whole && TypeOf(v) == String {
		return !holds(s.Except, v) // with no need to measure it
	}
	x := measure(v)
	return s.Range.has(x) && (!s.Whole || x == math.Trunc(x)) && !holds(s.Except, v)
}

// among returns the set of some numbers, or of some texts.
func among(members []value.Value) Set {
	s := Set{Range: Range{math.Inf(1), math.Inf(-1)}, Whole: true, Among: members}
	for _, member := range members {
		x := measure(member)
		s.Range, s.Whole = s.Range.join(Range{x, x}), s.Whole && x == math.Trunc(x)
	}
	return s
}

func (s Set) meet(o Set) (both Set) {
	switch {
	case s.Among != nil:
		both = among(keep(s.Among, o.has))
	case o.Among != nil:
		both = among(keep(o.Among, s.has))
	default:
		both = Set{Range: s.Range.meet(o.Range), Whole: s.Whole || o.Whole, Except: union(s.Except, o.Except)}
	}
	both.listed = s.listed || o.listed
	return both
}

func (s Set) join(o Set) Set {
	if s.Among != nil && o.Among != nil {
		either := among(union(s.Among, o.Among))
		either.listed = s.listed && o.listed
		return either
	}
	neither := func(v value.Value) bool { return !s.has(v) && !o.has(v) }
	return Set{Range: s.Range.join(o.Range), Whole: s.Whole && o.Whole, Except: keep(union(s.Except, o.Except), neither)}
}

// tightNumbers moves the ends of the range past what is ruled out.
func (s Set) tightNumbers() Set {
	if s.Among != nil {
		return s
	}
	step := func(x, toward float64) float64 {
		if next := x + math.Copysign(1, toward); s.Whole && next != x {
			return next
		}
		return math.Nextafter(x, toward)
	}
	if s.Whole {
		s.Range = Range{math.Ceil(s.Min), math.Floor(s.Max)}
	}
	for s.Min < s.Max && len(keep(spellings(s.Min), s.has)) == 0 {
		s.Min = step(s.Min, math.Inf(1))
	}
	for s.Min < s.Max && len(keep(spellings(s.Max), s.has)) == 0 {
		s.Max = step(s.Max, math.Inf(-1))
	}
	if s.Min == s.Max {
		return among(keep(spellings(s.Min), s.has))
	}
	return s
}

func (s Set) tightTexts() Set {
	if s.Among != nil {
		return s
	}
	if s.Range = (Range{max(0, math.Ceil(s.Min)), math.Floor(s.Max)}); s.Min == 0 && holds(s.Except, "") {
		s.Min = 1
	}
	if s.Min == 0 && s.Max == 0 {
		return among([]value.Value{""})
	}
	return s
}

// spellings returns the numbers that are === x.
func spellings(x float64) []value.Value {
	if x == 0 {
		return []value.Value{0.0, minusZero}
	}
	return []value.Value{x}
}

// numbers lists a set of numbers, unless it has more than limit members.
func (s Set) numbers(limit int) ([]value.Value, bool) {
	const exact = 1 << 53 // below which adding one gives the next whole number
	if s.Among != nil || !s.Whole || s.Max-s.Min >= float64(limit) || !s.within(Range{-exact, exact - 1}) {
		return s.Among, s.Among != nil
	}
	var members []value.Value
	for x := s.Min; x <= s.Max; x++ {
		members = append(members, keep(spellings(x), s.has)...)
	}
	return members, true
}

func (s Set) equal(o Set) bool {
	return s.Range == o.Range && s.Whole == o.Whole && s.listed == o.listed &&
		slices.EqualFunc(s.Among, o.Among, value.Same) && slices.EqualFunc(s.Except, o.Except, value.Same)
}

func (d *digest) set(s Set) {
	d.number(s.Min)
	d.number(s.Max)
	d.flag(s.Whole)
	d.flag(s.listed)
	for _, members := range [...][]value.Value{s.Among, s.Except} {
		d.known(value.NewArray(members...))
	}
}
