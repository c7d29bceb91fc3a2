package origin

import (
	"cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Site is a node that takes in or parses a response, as reached through one
// chain of component calls. ID tells such sites apart within a workflow.
type Site struct {
	ID  uint64
	Pos source.Pos
}

// Mix folds n into the hash h. Front ends build site IDs with it.
func Mix(h, n uint64) uint64 {
	h = (h ^ n) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// HashText returns a hash of s that is the same in every process.
func HashText(s string) uint64 {
	h := uint64(14695981039346656037) // FNV-1a, without hash/fnv's allocations
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}

// A Ref names a part of the value that entered at a site.
type Ref struct {
	Site uint64
	// Path is empty for the whole value. Otherwise it has "/" before each field,
	// escaped as in a JSON Pointer, with [Item] for any element of a list.
	Path string
}

// Steps of a path that are not fields.
const (
	Item   = "*"      // every element of a list
	Length = "length" // the length of a text or a list
)

// Printed is the step to a command's standard output, which can be parsed as a
// reply can. No field is spelt so, since "~" is escaped in a path.
const Printed = "~stdout"

// Field returns the reference to one field.
func (r Ref) Field(name string) Ref {
	return Ref{r.Site, r.Path + "/" + value.EscapeToken(name)}
}

func compareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Site, b.Site), cmp.Compare(a.Path, b.Path))
}
