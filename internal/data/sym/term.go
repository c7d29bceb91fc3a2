package sym

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A term says how a value is made. Apart from its caches it never changes.
type term struct {
	kind    Kind
	unknown bool
	quote   bool
	source  Source
	parts   []Value

	input *Input
	name  string
	op    *Op
	keys  []string
	// sparse says that a record lacks each key whose value is undefined.
	sparse bool

	index  *index
	layout *Hash
	// domain is what the facts allowed when the path was at that version.
	domain  *Domain
	version int
}

// An Input is something that a run does not know: a reply, a command's output,
// the props, the time.
type Input struct {
	// Step is how many responses the run had had, this one included. Name tells
	// apart the inputs of one step.
	Step int
	Name string
	// What says in words what it is, and Sketch stands for it in a message.
	What, Sketch string
	Source       Source
	Expect       Expect
	Types        Types

	term   *term
	facts  []*Fact // those whose terms have it as their first input
	asked  []stamp
	number int // 1 + its place in the key that is being written, or 0
}

// An Expect is what is assumed of a response wherever the workflow parses it.
type Expect uint8

// The assumptions, from none to the strongest.
const (
	Anything   Expect = iota
	FitsIfJSON        // it is not JSON, or it fits the first schema that it meets
	Fitting           // it is JSON that fits the first schema that it meets
)

// An index is what it takes to compare a term with others. Most terms are only
// passed along, so it is worked out on demand.
type index struct {
	// shape is the same for terms that differ only in which inputs they use, and
	// id only for terms that use the same ones.
	shape, id Hash
	inputs    []*Input // in order of first appearance
	leaves    []leaf
}

// A leaf is an input or a field of one: the unit in which it is noted what the
// rest of a run depends on.
type leaf struct {
	input *Input
	shape Hash
}

func (t *term) id() Hash { return t.indexed().id }

func (t *term) indexed() *index {
	if t.index != nil {
		return t.index
	}
	x := &index{}
	var d digest
	d.int(uint64(t.kind))
	switch t.kind {
	case InputKind:
		x.inputs = []*Input{t.input}
		d.text(t.input.Name)
		d.int(uint64(t.input.Types)<<16 | uint64(t.input.Source)<<8 | uint64(t.input.Expect))
	case FieldKind:
		d.text(t.name)
	case OpKind:
		d.text(t.op.Name)
	}
	d.flag(t.sparse)
	d.int(uint64(len(t.keys)))
	for _, key := range t.keys {
		d.text(key)
	}
	x.addParts(&d, t)
	x.shape = d.sum()
	for _, input := range x.inputs {
		d.int(uint64(input.Step))
		d.text(input.Name)
		d.text(input.What) // two versions may each draw something else first
	}
	x.id = d.sum()
	if t.kind == InputKind || t.kind == FieldKind && len(x.inputs) == 1 {
		x.leaves = append(slices.Clip(x.leaves), leaf{x.inputs[0], x.shape})
	}
	t.index = x
	return x
}

func (x *index) addParts(d *digest, t *term) {
	var inputs distinct[*Input]
	var leaves distinct[leaf]
	var run []byte // known pieces of a text count as one, however their sources cut them
	for _, part := range t.parts {
		if piece, ok := part.KnownText(); ok && t.kind == ConcatKind {
			run = append(run, piece...)
			continue
		}
		d.text(string(run))
		if run = run[:0]; part.IsKnown() {
			d.known(part.known)
			continue
		}
		inner := part.term.indexed()
		d.int(tagUnknown)
		d.hash(inner.shape)
		for _, input := range inner.inputs {
			d.int(uint64(inputs.add(input)))
		}
		for _, l := range inner.leaves {
			leaves.add(l)
		}
	}
	d.text(string(run))
	x.inputs, x.leaves = append(x.inputs, inputs.items...), leaves.items
}

// distinct numbers items in order of first appearance.
type distinct[T comparable] struct {
	items  []T
	places map[T]int // built once a linear scan would be slow
}

func (s *distinct[T]) add(item T) int {
	const scanLimit = 16
	if s.places == nil && len(s.items) > scanLimit {
		s.places = map[T]int{}
		for i, earlier := range s.items {
			s.places[earlier] = i
		}
	}
	if s.places == nil {
		if i := slices.Index(s.items, item); i >= 0 {
			return i
		}
	} else if i, ok := s.places[item]; ok {
		return i
	} else {
		s.places[item] = len(s.items)
	}
	s.items = append(s.items, item)
	return len(s.items) - 1
}

// Inputs lists the inputs on which a value depends. The caller must not change it.
func (v Value) Inputs() []*Input {
	if v.IsKnown() {
		return nil
	}
	return v.term.indexed().inputs
}

// Walk calls visit once for each unknown term in v, parents first. It goes on to
// a term's parts if visit returns true.
func (v Value) Walk(visit func(Value) bool) {
	seen := map[*term]bool{}
	var walk func(Value)
	walk = func(v Value) {
		if v.IsKnown() || seen[v.term] {
			return
		}
		if seen[v.term] = true; visit(v) {
			for _, part := range v.term.parts {
				walk(part)
			}
		}
	}
	walk(v)
}

// Describe says in words what an unknown value is, and where it is worked out,
// if that is known.
func Describe(v Value) (what string, at source.Pos) {
	switch v.Kind() {
	case InputKind:
		return v.Input().What, at
	case FieldKind:
		what, at = Describe(v.Parts()[0])
		return v.Name() + " in " + what, at
	case OpKind:
		if op := v.Op(); !v.IsQuote() && op.What != "" {
			return op.What, op.Pos
		}
	}
	if i := slices.IndexFunc(v.Parts(), Value.IsUnknown); i >= 0 {
		return Describe(v.Parts()[i])
	}
	return "a known value", at
}
