package sym

import (
	"math/big"
	"math/bits"
)

// A Stretch sums up the decisions that a path has taken since some mark.
type Stretch struct {
	// A parsed response stands for one run for each combination of its booleans and
	// enums, and a decision keeps a share of those. So the stretch multiplies the
	// number of runs by Times and divides it by Within. Both are nil for 1.
	Times, Within *big.Int
	// Guessed says that no input may lead this way, so the count is an upper bound.
	Guessed bool
	// Unusable says that something was not JSON or broke its schema, or that
	// JavaScript threw.
	Unusable bool
	// Sparse says that something was absent or null.
	Sparse bool
}

// Since sums up what has been assumed since a mark.
func (p *Path) Since(mark Mark) (s Stretch) {
	for _, f := range p.trail[mark:] {
		s.Guessed = s.Guessed || f.Guessed
		s.Unusable = s.Unusable || f.Domain.Types == Thrown || len(f.Domain.unmet) > 0
		s.Sparse = s.Sparse || f.Domain.Types.Within(Nullish)
		switch {
		case f.times == nil:
		case s.Times == nil:
			s.Times, s.Within = f.times, f.within
		default:
			s.Times, s.Within = new(big.Int).Mul(s.Times, f.times), new(big.Int).Mul(s.Within, f.within)
		}
	}
	return s
}

// share returns how many combinations a part of a response has in a narrower
// domain and had in the wider one, or nils if that is no change.
func share(v Value, now, before Domain) (times, within *big.Int) {
	if _, parsed := v.Parsed(); !v.IsQuote() || v.Source()&Response == 0 || !parsed && v.Kind() != FieldKind {
		return nil, nil
	}
	const deepest = 6 // since a schema may refer to itself
	if times, within = now.combinations(deepest), before.combinations(deepest); times.Cmp(within) == 0 {
		return nil, nil
	}
	return times, within
}

var one = big.NewInt(1)

// combinations counts the values of booleans and enums, in an object's fields too.
// The caller must not change the result.
func (d Domain) combinations(depth int) *big.Int {
	if d.Types == Object && depth > 0 && len(d.shapes) > 0 {
		return d.fieldCombinations(depth)
	}
	if !d.Types.Within(Primitive) || d.Types&Number != 0 && !d.Numbers.listed || d.Types&String != 0 && !d.Texts.listed {
		return one
	}
	n := bits.OnesCount(uint(d.Types &^ (Number | String)))
	if d.Types&String != 0 {
		n += len(d.Texts.Among)
	}
	if d.Types&Number != 0 {
		if n += len(d.Numbers.Among); holds(d.Numbers.Among, 0.0) && holds(d.Numbers.Among, minusZero) {
			n--
		}
	}
	return big.NewInt(int64(max(n, 1)))
}

func (d Domain) fieldCombinations(depth int) *big.Int {
	var cache map[int]*big.Int
	if len(d.shapes) == 1 && d.Data {
		if cache = d.shapes[0].combinations; cache[depth] != nil {
			return cache[depth]
		}
	}
	product := big.NewInt(1)
	for _, name := range d.Declared() {
		product.Mul(product, d.field(name).combinations(depth-1))
	}
	if cache != nil {
		cache[depth] = product
	}
	return product
}
