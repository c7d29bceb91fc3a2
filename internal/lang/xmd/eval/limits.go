package eval

import (
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// The limits of a run. docs/language.md states them.
const (
	maxCalls    = 64        // components inside one another; this one is upstream's
	maxFrames   = 5000      // elements inside one another, across components
	maxText     = 32 << 20  // bytes rendered at one time, and in one value
	maxRendered = 256 << 20 // bytes rendered and received in all
	maxReply    = providers.MaxText
	maxEffects  = 200_000 // each stays in the trace
	maxPrinted  = 1000    // printed errors that an outcome lists
)

// overLimit returns the failure of a run that has outgrown a limit, or nil.
func (m *machine) overLimit(n *node) *failure {
	switch {
	case m.steps > m.input.MaxSteps:
		return n.overBudget("the run took more than %d steps; lower the loop's max, or look for content that expands itself many times", m.input.MaxSteps)
	case m.overflowed:
		return n.overBudget("the rendered text grew past %d MiB; look for a binding that is added to itself in a loop", maxText>>20)
	case m.rendered > maxRendered:
		return n.overBudget("the run handled more than %d MiB of text in all; lower the loop's max, or send less in each round", maxRendered>>20)
	case m.effects > maxEffects:
		return n.overBudget("the run had more than %d effects and tests; lower the loop's max", maxEffects)
	case len(m.frames) > maxFrames:
		return n.overBudget("elements are open more than %d deep, counting those of every component", maxFrames)
	}
	return nil
}

// maxPieces bounds a text in the search, where an unknown piece takes up no bytes.
const maxPieces = 100_000

func (m *machine) fewEnoughPieces(text sym.Value) bool {
	if len(sym.Pieces(text)) <= maxPieces {
		return true
	}
	_ = m.path.Stop(m.top().node.pos, "a text is made of more than %d pieces; look for a binding that is added to itself in a loop", maxPieces)
	return false
}

// textSize returns the size of what is known of a text.
func textSize(text sym.Value) (size int) {
	if known, ok := text.KnownText(); ok {
		return len(known)
	}
	for _, piece := range sym.Pieces(text) {
		known, _ := piece.KnownText()
		size += len(known)
	}
	return size
}

// receive accounts for text that comes in through the seam.
func (m *machine) receive(n *node, what string, text sym.Value) *failure {
	size := textSize(text)
	if m.rendered += size; size > maxReply {
		return n.overBudget("%s is larger than the limit of %d MiB", what, maxReply>>20)
	}
	return nil
}

// current returns a value as JavaScript has left it, unless it is too large.
func (m *machine) current(n *node, v sym.Value) (sym.Value, *failure) {
	if known, ok := v.Known(); ok && sym.TypeOf(known).Within(sym.Primitive) {
		return v, nil
	}
	v = m.realm.Current(v)
	if e := checkSize(n, v); e != nil {
		return sym.Value{}, e
	}
	return v, nil
}

// checkSize refuses a value that is too large to keep or to walk. A list that
// holds another twice doubles at no cost.
func checkSize(n *node, v sym.Value) *failure {
	if subtractParts(v, maxText, 2*value.MaxDepth) >= 0 {
		return nil
	}
	return n.overBudget("a value is larger than %d MiB or nests too deeply; look for a binding that is put inside itself in a loop", maxText>>20)
}

// subtractParts is subtractSize for a value that may be unknown, in which it counts
// only what is sure to be there.
func subtractParts(v sym.Value, room, depth int) int {
	known, ok := v.Known()
	if room = subtractSize(known, room, depth); ok || v.Kind() != sym.ListKind && v.Kind() != sym.RecordKind {
		return room
	}
	for _, part := range v.Parts() {
		if room < 0 {
			break
		}
		room = subtractParts(part, room, depth-1)
	}
	return room
}

// subtractSize takes about the size of a value from room, and stops once none is left.
func subtractSize(v value.Value, room, depth int) int {
	const overhead = 8
	if room -= overhead; room < 0 || depth == 0 {
		return -1
	}
	switch v := v.(type) {
	case string:
		room -= len(v)
	case *value.Array:
		for i := 0; i < len(v.Items) && room >= 0; i++ {
			room = subtractSize(v.Items[i], room, depth-1)
		}
	case *value.Object:
		for key, field := range v.All() {
			if room = subtractSize(field, room-len(key), depth-1); room < 0 {
				break
			}
		}
	}
	return room
}
