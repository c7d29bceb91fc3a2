package sym

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Hash has 128 bits. Among a billion states, the chance that two different
// ones collide is below 1 in 10²⁰.
type Hash [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// A digest hashes a sequence of things. Each is written so that two different
// sequences cannot run together.
type digest struct{ bytes []byte }

func (d *digest) sum() Hash {
	return Hash{maphash.Bytes(seeds[0], d.bytes), maphash.Bytes(seeds[1], d.bytes)}
}

func (d *digest) int(n uint64) {
	if d.bytes == nil {
		d.bytes = make([]byte, 0, 128)
	}
	d.bytes = binary.AppendUvarint(d.bytes, n)
}

func (d *digest) word(n uint64) { d.bytes = binary.LittleEndian.AppendUint64(d.bytes, n) }

func (d *digest) number(f float64) { d.word(math.Float64bits(f)) }

func (d *digest) hash(h Hash) {
	d.word(h[0])
	d.word(h[1])
}

func (d *digest) flag(set bool) {
	if set {
		d.int(1)
	} else {
		d.int(0)
	}
}

func (d *digest) text(s string) {
	const longest = 64 // a longer one is hashed where it lies, and not copied
	if d.int(uint64(len(s))); len(s) > longest {
		d.hash(Hash{maphash.String(seeds[0], s), maphash.String(seeds[1], s)})
	} else {
		d.bytes = append(d.bytes, s...)
	}
}

// Tags that tell values of different sorts apart.
const (
	tagUnknown = iota
	tagSimple
	tagNumber
	tagString
	tagArray
	tagObject
	tagOther
)

// A Closure is a [value.Foreign] whose behaviour follows from its text and the
// known values that it has captured.
type Closure interface{ Captured() []Value }

func (d *digest) known(v value.Value) {
	switch v := v.(type) {
	case nil, value.Undefined, bool:
		d.int(tagSimple)
		d.int(uint64(TypeOf(v)))
	case float64:
		d.int(tagNumber)
		d.number(v)
	case string:
		d.int(tagString)
		d.text(v)
	case *value.Array:
		d.int(tagArray)
		d.int(uint64(len(v.Items)))
		for _, item := range v.Items {
			d.known(item)
		}
	case *value.Object:
		d.int(tagObject)
		d.int(uint64(v.Len()))
		for key, field := range v.All() {
			d.text(key)
			d.known(field)
		}
	default:
		d.foreign(v)
	}
}

func (d *digest) foreign(v value.Value) {
	d.int(tagOther)
	d.text(value.String(v))
	if closure, ok := v.(Closure); ok {
		captured := closure.Captured()
		d.int(uint64(len(captured)))
		for _, inner := range captured {
			d.known(inner.known)
			d.layout(inner)
		}
	} else if foreign, ok := v.(value.Foreign); ok {
		d.known(foreign.Data())
	}
}

// layout writes which parts of a value came from where.
func (d *digest) layout(v Value) {
	t := v.term
	d.int(uint64(v.Source()))
	if v.Source() == 0 {
		return
	}
	d.flag(t.quote)
	if d.int(uint64(len(t.parts))); len(t.parts) == 0 {
		return
	}
	if t.layout == nil {
		var inner digest
		for _, part := range t.parts {
			piece, _ := part.KnownText()
			inner.int(uint64(len(piece)))
			inner.layout(part)
		}
		t.layout = new(inner.sum())
	}
	d.hash(*t.layout)
}
