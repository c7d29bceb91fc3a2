package sym

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Key reduces a run's state to a hash. It numbers the inputs in order of first
// appearance, so two states that differ only in which responses they hold, and
// not in what they have made of them, get the same hash. A path has one key.
type Key struct {
	path   *Path
	digest digest
	inputs []*Input
	size   int
}

// NewKey returns the key for a path.
func NewKey(p *Path) *Key { return &Key{path: p} }

// Reset starts on another state.
func (k *Key) Reset() {
	k.Rewind(0)
	k.size = 0
	for _, input := range k.path.globals {
		k.number(input)
	}
}

// Numbered returns how many inputs have been met.
func (k *Key) Numbered() int { return len(k.inputs) }

// Rewind starts a new hash, in which the first n inputs keep their numbers.
func (k *Key) Rewind(n int) {
	for _, input := range k.inputs[n:] {
		input.number = 0
	}
	k.digest.bytes, k.inputs = k.digest.bytes[:0], k.inputs[:n]
}

func (k *Key) number(input *Input) int {
	if input.number == 0 {
		k.inputs = append(k.inputs, input)
		input.number = len(k.inputs)
	}
	return input.number
}

// Sum returns the hash of what has been written since the last reset or rewind.
func (k *Key) Sum() Hash { return k.digest.sum() }

// Size estimates the memory that the state takes, in bytes.
func (k *Key) Size() int { return k.size + len(k.digest.bytes) }

// Int writes a number.
func (k *Key) Int(n uint64) { k.digest.int(n) }

// Text writes a known text.
func (k *Key) Text(s string) {
	k.size += len(s)
	k.digest.text(s)
}

// Value writes a value, and where its parts came from.
func (k *Key) Value(v Value) {
	if v.IsUnknown() {
		x := v.term.indexed()
		k.digest.int(tagUnknown)
		k.digest.hash(x.shape)
		for _, input := range x.inputs {
			k.Int(uint64(k.number(input)))
		}
	} else {
		k.digest.known(v.known)
	}
	k.digest.layout(v)
	const pieceSize = 64
	for _, part := range Pieces(v) {
		known, _ := part.KnownText()
		k.size += len(known) + pieceSize
	}
}

// Part writes the part of a value that a path of fields leads to, or the value
// at which that path is no longer sure to go on.
func (k *Key) Part(v Value, fields []string) {
	depth := 0
	for ; depth < len(fields); depth++ {
		o, _ := v.known.(*value.Object)
		if _, has := o.Get(fields[depth]); !has && (v.Kind() != RecordKind || !slices.Contains(v.Keys(), fields[depth])) {
			break
		}
		v = Field(v, fields[depth])
	}
	k.Int(uint64(depth))
	k.Value(v)
}

// Like the values that a state holds, the facts that it has count only if some
// path from there looks at them. So a path notes when it last asked about each leaf.
type stamp struct {
	shape Hash
	clock int
}

func (p *Path) ask(t *term) {
	for _, l := range t.indexed().leaves {
		p.stamp(l)
	}
}

func (p *Path) stamp(l leaf) {
	for i := range l.input.asked {
		if s := &l.input.asked[i]; s.shape == l.shape {
			s.clock = p.clock
			return
		}
	}
	l.input.asked = append(l.input.asked, stamp{l.shape, p.clock})
}

// Tick returns a time that is later than every question about the facts so far.
func (p *Path) Tick() int {
	p.clock++
	return p.clock
}

// UseIdentity notes that the run depends on which known objects are the same one,
// which no key shows. It does nothing in an ordinary run.
func (p *Path) UseIdentity() {
	if p != nil {
		p.identityAt = p.clock
	}
}

// UsedIdentity reports whether a run has done so since a time. The state of that
// time then stands for no other.
func (p *Path) UsedIdentity(since int) bool { return p.identityAt >= since }

// Asked lists leaves, with the numbers that a key has given their inputs.
type Asked []numberedLeaf

type numberedLeaf struct {
	input int
	shape Hash
}

// Equal reports whether two lists have the same leaves.
func (a Asked) Equal(b Asked) bool { return slices.Equal(a, b) }

func compareLeaves(a, b numberedLeaf) int {
	if a.input != b.input {
		return a.input - b.input
	}
	return slices.Compare(a.shape[:], b.shape[:])
}

// Asked returns the leaves of the inputs met so far that the path has asked
// about since a time.
func (k *Key) Asked(since int) (asked Asked) {
	for _, input := range k.inputs {
		for _, s := range input.asked {
			if s.clock >= since {
				asked = append(asked, numberedLeaf{input.number, s.shape})
			}
		}
	}
	slices.SortFunc(asked, compareLeaves)
	return asked
}

// Ask notes that the path depends on some leaves, as if it had asked about them.
func (k *Key) Ask(asked Asked) {
	for _, l := range asked {
		k.path.stamp(leaf{k.inputs[l.input-1], l.shape})
	}
}

// Facts returns a hash of the facts that are about nothing but some leaves.
func (k *Key) Facts(asked Asked) (sum Hash) {
	outside := func(l leaf) bool {
		_, found := slices.BinarySearchFunc(asked, numberedLeaf{l.input.number, l.shape}, compareLeaves)
		return !found
	}
	var d digest
	for i, l := range asked {
		if i > 0 && l.input == asked[i-1].input {
			continue
		}
		for _, f := range k.inputs[l.input-1].facts {
			x := f.Of.term.indexed()
			if k.path.facts[x.id] != f || slices.ContainsFunc(x.leaves, outside) {
				continue
			}
			d.bytes = d.bytes[:0]
			d.hash(x.shape)
			for _, input := range x.inputs {
				d.int(uint64(input.number))
			}
			d.domain(f.Domain)
			h := d.sum()
			sum = Hash{sum[0] + h[0], sum[1] + h[1]} // in whatever order they were assumed
		}
	}
	return sum
}
