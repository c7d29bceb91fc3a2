package explore

import (
	"iter"
	"math/bits"
)

// A bitset is a set of small numbers. Its last word is never zero, so equal
// sets are equal slices.
type bitset []uint64

func (b bitset) has(i int) bool { return i/64 < len(b) && b[i/64]&(1<<(i%64)) != 0 }

// with adds i, in place if it can.
func (b bitset) with(i int) bitset {
	if missing := i/64 + 1 - len(b); missing > 0 {
		b = append(b, make(bitset, missing)...)
	}
	b[i/64] |= 1 << (i % 64)
	return b
}

// union adds the members of other, in place if it can.
func (b bitset) union(other bitset) bitset {
	for i, word := range other {
		if i == len(b) {
			return append(b, other[i:]...)
		}
		b[i] |= word
	}
	return b
}

// without yields the members that are not in other.
func (b bitset) without(other bitset) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range b {
			if i < len(other) {
				word &^= other[i]
			}
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
