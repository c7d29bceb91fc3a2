package expr

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An ordinary run knows which pieces of a result are quotes only if its own walk comes
// to that result. A search must not take more of them for quotes than that run does.

// vouchesFor reports whether an ordinary run agrees on which pieces of a value are
// quotes. Its walk cannot go past the clock, which it must leave to goja.
func (w *walk) vouchesFor(v sym.Value) bool { return !w.chance || v.Source()&sym.Response == 0 }

// doubting doubts the quotes in what the walk has made, if an ordinary run may have had
// a Set, a match or the like on the way. That run's walk stops there, or sees a mere copy.
func (w *walk) doubting(block Block) Block {
	if w.metMore {
		block.Output = sym.Doubt(block.Output)
		for i, b := range block.Bindings {
			block.Bindings[i].Value = sym.Doubt(b.Value)
		}
	}
	return block
}

// mayBeMore reports whether a value may be more than data. A walk can follow a function or
// a regular expression, as long as that is not inside something else.
func (w *walk) mayBeMore(v sym.Value) bool {
	if _, isRegexp := known(v).(*value.Regexp); isRegexp || isClosure(v) || w.within(v, sym.Primitive) {
		return false
	}
	return w.mayHoldOther(v) || w.realm.MayHide(v)
}

func (w *walk) mayHoldOther(v sym.Value) bool {
	if x, ok := v.Known(); ok {
		return contains(x, func(inner value.Value) bool { return sym.TypeOf(inner)&sym.Other != 0 })
	}
	if v.Kind() == sym.RecordKind || v.Kind() == sym.ListKind {
		return slices.ContainsFunc(v.Parts(), w.mayHoldOther)
	}
	return !w.isData(v)
}
