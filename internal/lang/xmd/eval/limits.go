package eval

import (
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

// receive accounts for text that comes in through the seam.
func (m *machine) receive(n *node, what, text string) *failure {
	if m.rendered += len(text); len(text) > maxReply {
		return n.overBudget("%s is larger than the limit of %d MiB", what, maxReply>>20)
	}
	return nil
}

// current returns a value as JavaScript has left it, unless it is too large.
func (m *machine) current(n *node, v value.Value) (value.Value, *failure) {
	switch v.(type) {
	case nil, bool, float64, string:
		return v, nil
	}
	v = m.realm.Current(v)
	if e := checkSize(n, v); e != nil {
		return nil, e
	}
	return v, nil
}

// checkSize refuses a value that is too large to keep or to walk. A list that
// holds another twice doubles at no cost.
func checkSize(n *node, v value.Value) *failure {
	if subtractSize(v, maxText, 2*value.MaxDepth) >= 0 {
		return nil
	}
	return n.overBudget("a value is larger than %d MiB or nests too deeply; look for a binding that is put inside itself in a loop", maxText>>20)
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
