package eval

import (
	"hash/maphash"

	"github.com/rehearse/rehearse/internal/base/paged"
)

// A nameIndex finds the bindings of a large scope. It is a hash table of its own
// because a fork would have to copy the whole of a map.
type nameIndex struct {
	slots paged.List[int32] // each 1 + the place of a binding, or 0; at most half are used
}

var nameSeed = maphash.MakeSeed()

// slot returns the one that holds a name, or else the free one that is to.
func (x *nameIndex) slot(bindings *paged.List[binding], name string) int {
	size := x.slots.Len()
	for i := int(maphash.String(nameSeed, name) % uint64(size)); ; i = (i + 1) % size {
		if held := *x.slots.At(i); held == 0 || bindings.At(int(held-1)).name == name {
			return i
		}
	}
}

// find returns the place of a name's binding, or -1.
func (x *nameIndex) find(bindings *paged.List[binding], name string) int {
	return int(*x.slots.At(x.slot(bindings, name))) - 1
}

// addLast takes in the last binding, of a scope that runs from start to there.
func (x *nameIndex) addLast(bindings *paged.List[binding], start int) {
	first := bindings.Len() - 1
	if count := bindings.Len() - start; 2*count > x.slots.Len() {
		x.slots, first = paged.Make[int32](4*count), start
	}
	for i := first; i < bindings.Len(); i++ {
		x.slots.Set(x.slot(bindings, bindings.At(i).name), int32(i+1))
	}
}
