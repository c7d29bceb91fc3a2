package explore

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
)

// A hasher reduces a state to 64 bits; it implements [workflow.Key]. Among a
// million states, the chance that two different ones collide is below 1 in 10⁷.
type hasher struct {
	sum   uint64
	size  int
	text  maphash.Hash
	steps []int // of the markers met so far, which count by their order here
}

func (h *hasher) reset() { h.sum, h.size, h.steps = 0, 0, h.steps[:0] }

func (h *hasher) Int(n uint64) {
	h.sum = origin.Mix(h.sum+1, n)
	h.size += 8
}

func (h *hasher) Taint(t *origin.Taint) { h.Int(t.Hash()) }

func (h *hasher) Text(s string) {
	h.size += len(s)
	h.text.Reset()
	for found := true; found; {
		var before string
		var m sample.Marker
		before, m, s, found = sample.Cut(s)
		_, _ = h.text.WriteString(before)
		if found && !m.Inert {
			order := slices.Index(h.steps, m.Step)
			if order < 0 {
				order, h.steps = len(h.steps), append(h.steps, m.Step)
			}
			_ = h.text.WriteByte(0xff) // which no text holds
			h.Int(uint64(m.Field)<<32 | uint64(order))
		}
	}
	h.Int(h.text.Sum64())
}

// Tags that tell the types of values apart.
const (
	tagNull = iota + 1
	tagUndefined
	tagFalse
	tagTrue
	tagNumber
	tagString
	tagArray
	tagObject
	tagOther
)

func (h *hasher) Value(v value.Value) {
	switch v := v.(type) {
	case nil:
		h.Int(tagNull)
	case value.Undefined:
		h.Int(tagUndefined)
	case bool:
		if v {
			h.Int(tagTrue)
		} else {
			h.Int(tagFalse)
		}
	case float64:
		h.Int(tagNumber)
		h.Int(math.Float64bits(v))
	case string:
		h.Int(tagString)
		h.Text(v)
	case *value.Array:
		h.Int(tagArray | uint64(len(v.Items))<<8)
		for _, item := range v.Items {
			h.Value(item)
		}
	case *value.Object:
		h.Int(tagObject | uint64(v.Len())<<8)
		for key, field := range v.All() {
			h.Text(key)
			h.Value(field)
		}
	default:
		h.Int(tagOther)
		h.Text(value.String(v))
		if function, ok := v.(interface{ Captured() []value.Value }); ok {
			h.Value(value.NewArray(function.Captured()...))
		}
	}
}
