// Package origin follows replies through a run, so that the search can tell
// which values steer a workflow without a model of it.
//
// In a tracked run each value travels with a [*Taint] that says which part of
// which reply it came from. The front end tells a [Tracker] whenever such a
// value is parsed, compared or decides something. A nil *Taint is a value that
// owes nothing to a reply and a nil *Tracker tracks nothing, so an ordinary run
// takes the same code path at next to no cost.
package origin

import (
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Taint says where a value came from. It is immutable.
type Taint struct {
	form form
	refs []Ref // sorted; every part of a reply that the value depends on
	// deciding is those of refs that picked among the workflow's own values.
	deciding []Ref
	fields   []taintedField
	// spread is a reply that was spread into a record. The record might have had
	// other fields from it. For wording, it is what the text quotes.
	spread *Taint
	// reply is the agent's reply or the command's output, if refs is just that.
	// Parse uses it to see whether the text arrived intact.
	reply string
	hash  uint64
}

type form uint8

const (
	exact   form = iota + 1 // the value is refs[0]
	quoted                  // text that holds each of refs, unchanged
	derived                 // computed from refs in some unknown way
	wording                 // see Wording
	record                  // an object or a list, with a taint for each field
)

type taintedField struct {
	name  string
	taint *Taint
}

func newTaint(form form, refs []Ref, reply string) *Taint {
	t := &Taint{form: form, refs: refs, reply: reply, hash: uint64(form)}
	for _, r := range refs {
		t.hash = Mix(Mix(t.hash, r.Site), HashText(r.Path))
	}
	return t
}

// Hash is equal for equal taints.
func (t *Taint) Hash() uint64 {
	if t == nil {
		return 0
	}
	return t.hash
}

// HashAt is equal for taints that are equal at a path of fields. Unlike going
// through [Taint.Field], it allocates nothing.
func (t *Taint) HashAt(path []string) uint64 {
	for i, name := range path {
		if t == nil || t.form != record {
			return Mix(t.Hash(), uint64(i))
		}
		t = t.Field(name)
	}
	return t.Hash()
}

// Field returns the taint of one field of an object, or of a length.
func (t *Taint) Field(name string) *Taint {
	switch {
	case t == nil:
		return nil
	case t.form == exact:
		if list, test, count := t.refs[0].Selection(); test != "" && !count && name != Length {
			return newTaint(exact, []Ref{list.Field(name)}, "")
		}
		return newTaint(exact, []Ref{t.refs[0].Field(name)}, "")
	case t.form == record:
		for _, f := range t.fields {
			if f.name == name {
				return f.taint
			}
		}
		return t.spread.Field(name)
	}
	return t.as(derived)
}

// At returns the taint of the part of v that a path of fields leads to, as far as
// the path goes through objects.
func (t *Taint) At(v value.Value, path []string) *Taint {
	for _, name := range path {
		o, ok := v.(*value.Object)
		if !ok || t == nil {
			break
		}
		v, _ = o.Get(name)
		t = t.Field(name)
	}
	return t
}

// Index returns the taint of one element of a list.
func (t *Taint) Index(i int) *Taint {
	if t != nil && t.form == exact {
		return t.Field(Item)
	}
	if t == nil {
		return nil
	}
	return t.Field(strconv.Itoa(i))
}

// With returns the taint of an object or list that the workflow builds, after
// one more field is set. Start from nil. An element's name is its index.
func (t *Taint) With(name string, field *Taint) *Taint {
	if t != nil && t.form != record {
		return union(derived, t, field)
	}
	if field == nil && t.Field(name) == nil {
		return t
	}
	built := &Taint{form: record}
	if t != nil {
		built.fields = slices.DeleteFunc(append(make([]taintedField, 0, len(t.fields)+1), t.fields...),
			func(f taintedField) bool { return f.name == name })
		built.spread = t.spread
	}
	built.fields = append(built.fields, taintedField{name, field})
	return built.rehash()
}

// rehash goes by what a record holds, and not by how it came to hold it.
func (t *Taint) rehash() *Taint {
	t.hash = Mix(uint64(record), t.spread.Hash())
	for _, f := range t.fields {
		t.hash += Mix(HashText(f.name), f.taint.Hash())
	}
	return t
}

// Spreading returns the taint of an object after the fields of another have
// been set in it with [Taint.With].
func (t *Taint) Spreading(other *Taint) *Taint {
	if other != nil && other.form == record {
		other = other.spread
	}
	if other == nil {
		return t
	}
	built := Taint{form: record}
	if t != nil {
		built = *t
	}
	if built.form != record || other.form != exact || built.spread != nil && built.spread.hash != other.hash {
		return union(derived, t, other)
	}
	built.spread = other
	return built.rehash()
}

// Join returns the taint of text in which two values are printed.
func Join(a, b *Taint) *Taint {
	if a.Computed() || b.Computed() {
		return union(derived, a, b)
	}
	return union(quoted, a, b)
}

// Wording returns the taint with which an invariant sees a prompt, the output or
// an error. An invariant on such text is about what the workflow puts there, so
// the replies that it quotes count as the stand-ins that they are.
func Wording(text *Taint) *Taint {
	if text == nil {
		return nil
	}
	return &Taint{form: wording, spread: text, hash: uint64(wording)}
}

// Deciding returns the taint of a value that a condition with this taint picked.
func (t *Taint) Deciding() *Taint {
	refs := t.leaves()
	if len(refs) == 0 {
		return nil
	}
	return newTaint(derived, refs, t.reply).decidedBy(refs)
}

func (t *Taint) decidedBy(refs []Ref) *Taint {
	t.deciding = refs
	for _, r := range refs {
		t.hash = Mix(Mix(t.hash, r.Site), HashText(r.Path))
	}
	return t
}

// Deciders returns the taint of just the conditions that picked a value.
func (t *Taint) Deciders() *Taint { return Wording(t).Deciding() }

// deciders returns the parts of replies that picked any of the value.
func (t *Taint) deciders() []Ref {
	if t == nil {
		return nil
	}
	refs := t.deciding
	for _, f := range t.fields {
		refs = mergeRefs(refs, f.taint.deciders())
	}
	return refs
}

// Computed reports whether any of the value was derived from a reply, as opposed
// to copied from one.
func (t *Taint) Computed() bool {
	return t != nil && (t.form == derived || slices.ContainsFunc(t.fields, func(f taintedField) bool { return f.taint.Computed() }))
}

// leaves returns every part of a reply that the value depends on.
func (t *Taint) leaves() []Ref {
	if t == nil {
		return nil
	}
	if t.form == wording {
		return t.spread.deciders() // what the replies say is left out, but not which words they pick
	}
	refs := mergeRefs(t.refs, t.spread.leaves())
	for _, f := range t.fields {
		refs = mergeRefs(refs, f.taint.leaves())
	}
	return refs
}

func (t *Taint) as(form form) *Taint { return union(form, t, nil) }

func union(form form, a, b *Taint) *Taint {
	if a == nil {
		a, b = b, nil
	}
	if a == nil {
		return nil
	}
	refs := mergeRefs(a.leaves(), b.leaves())
	if len(refs) == 0 {
		return nil
	}
	reply := ""
	if len(refs) == 1 && (b == nil || b.reply == a.reply) {
		reply = a.reply
	}
	deciding := mergeRefs(a.deciders(), b.deciders())
	if a.form == form && len(refs) == len(a.refs) && len(deciding) == len(a.deciding) && reply == a.reply {
		return a
	}
	return newTaint(form, refs, reply).decidedBy(deciding)
}

func mergeRefs(a, b []Ref) []Ref {
	if len(a) == 0 {
		return b
	}
	merged := a
	for _, r := range b {
		if i, found := slices.BinarySearchFunc(merged, r, compareRefs); !found {
			merged = slices.Insert(slices.Clip(merged), i, r)
		}
	}
	return merged
}
