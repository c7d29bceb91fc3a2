package sample

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// How many combinations are listed of all an object's fields, and of those that decide.
const (
	maxMixtures  = 64
	maxDecisions = 1024
)

// How many rows each of a field's further values is put in, and how many that may give in all.
const (
	maxBases  = 4
	maxSingly = 128
)

// A row has a value for each field.
type row = []value.Value

// combine returns the spread of an object from those of its fields. It has every
// combination if those are few. Otherwise it has every combination of the fields with
// booleans and enums, and varies the others one at a time.
func combine(fields []Spread, assemble func(row) value.Value) (s Spread) {
	if slices.ContainsFunc(fields, func(f Spread) bool { return len(f.All) == 0 }) {
		return s
	}
	var all, deciding, others []int
	for i, f := range fields {
		if all = append(all, i); f.decides {
			deciding = append(deciding, i)
		} else {
			others = append(others, i)
		}
		s.decides, s.Partial = s.decides || f.decides, s.Partial || f.Partial
	}
	low, high := lists.Map(fields, func(f Spread) value.Value { return f.Low }), lists.Map(fields, func(f Spread) value.Value { return f.High })
	rows := slices.Concat([]row{low}, varyEach(fields, all, high, low))
	if mixtures, ok := varyAll(fields, all, maxMixtures, low); ok {
		rows = append(rows, mixtures...)
	} else if decisions, ok := varyAll(fields, deciding, maxDecisions, high, low); !ok {
		s.Partial = true
	} else if rows = append(rows, decisions...); len(decisions) <= maxMixtures/2 {
		rows = append(rows, varyEach(fields, others, decisions...)...)
	}
	s.singly = lists.Map(varySingly(fields, deciding, high, low), assemble)
	return s.listing(lists.Map(append(rows, high), assemble))
}

// varySingly returns rows that have one of a field's further values. The other fields are
// high, or low with each combination of their choices if those are few.
func varySingly(fields []Spread, deciding []int, high, low row) []row {
	each := make([][]row, len(fields))
	for i, f := range fields {
		bases, few := varyAll(fields, lists.Filter(deciding, func(j int) bool { return j != i }), maxBases, low)
		if !few {
			bases = []row{low}
		}
		for _, base := range append([]row{high}, bases...) {
			each[i] = append(each[i], lists.Map(f.singly, func(v value.Value) row { return rowWith(base, i, v) })...)
		}
	}
	rows := lists.Interleave(each...)
	return rows[:min(len(rows), maxSingly)]
}

// varyEach returns the rows that differ from one of some bases in one of the given fields.
func varyEach(fields []Spread, which []int, bases ...row) []row {
	var each [][]row
	for _, base := range bases {
		for _, i := range which {
			each = append(each, lists.Map(fields[i].All, func(v value.Value) row { return rowWith(base, i, v) }))
		}
	}
	return lists.Interleave(each...)
}

// varyAll returns each base with every combination of the given fields, unless there are more than most.
func varyAll(fields []Spread, which []int, most int, bases ...row) ([]row, bool) {
	rows := bases
	for _, i := range which {
		if len(rows)*len(fields[i].All) > most*len(bases) {
			return nil, false
		}
		rows = varyEach(fields, []int{i}, rows...)
	}
	return rows, true
}

func rowWith(base row, i int, v value.Value) row {
	changed := slices.Clone(base)
	changed[i] = v
	return changed
}
