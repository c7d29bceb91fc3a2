package trace

import (
	"fmt"
	"slices"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A Change is one place at which two traces differ.
type Change struct {
	// Expected and Actual are indexes of entries. Each is -1 on a side that lacks
	// the entry, and the number of entries for the outcome.
	Expected, Actual int
	// Summary says what changed, such as "turn 3: the prompt of codex changed".
	Summary string
	// Lines is a diff of the two text forms, as in [Diff].
	Lines string
}

// Changes lists every difference between two traces in order, where [Diff] gives
// only the first. A turn that was added or dropped does not make those after it differ.
func Changes(expected, actual *Trace) (changes []Change) {
	want, got := steps(expected, false), steps(actual, false)
	if slices.EqualFunc(want, got, sameStep) {
		want, got = steps(expected, true), steps(actual, true)
	}
	for _, pair := range align(want, got) {
		if w, g := pair[0], pair[1]; w == nil || g == nil || !sameStep(w, g) {
			changes = append(changes, stepChange(w, g))
		}
	}
	if w, g := &expected.Outcome, &actual.Outcome; *w != *g {
		summary := fmt.Sprintf("the run is %s, and was expected to be %s", g.Status, w.Status)
		if w.Status == g.Status {
			summary = textChange(w.parts(), g.parts(), "the run")
		}
		changes = append(changes, Change{len(expected.Entries), len(actual.Entries), summary, diffLines(string(w.append(nil)), string(g.append(nil)))})
	}
	return changes
}

// A step is an entry and its place.
type step struct {
	*Entry
	index, turn int
}

// steps lists the entries of a trace. A selection nearly always shows in the turn that it is for.
func steps(t *Trace, selections bool) (list []*step) {
	turn := 0
	for i := range t.Entries {
		e := &t.Entries[i]
		if e.Kind == Turn {
			turn++
		}
		if selections || e.Kind != Agent && e.Kind != Session {
			list = append(list, &step{e, i, turn})
		}
	}
	return list
}

func sameStep(a, b *step) bool { return sameEntry(*a.Entry, *b.Entry) }

// align pairs the steps that play the same part. One that has no partner is paired with nil.
func align(want, got []*step) (pairs [][2]*step) {
	for len(want) > 0 && len(got) > 0 && sameStep(want[0], got[0]) {
		want, got = want[1:], got[1:]
	}
	for len(want) > 0 && len(got) > 0 && sameStep(want[len(want)-1], got[len(got)-1]) {
		want, got = want[:len(want)-1], got[:len(got)-1]
	}
	stretches := []difflib.OpCode{{I2: len(want), J2: len(got)}}
	if max(len(want), len(got)) <= maxCompared {
		stretches = difflib.NewMatcherWithJunk(lists.Map(want, (*step).name), lists.Map(got, (*step).name), false, nil).GetOpCodes()
	}
	for _, op := range stretches {
		for w, g := want[op.I1:op.I2], got[op.J1:op.J2]; len(w)+len(g) > 0; {
			switch {
			case len(w) > 0 && len(g) > 0 && w[0].Kind == g[0].Kind:
				pairs, w, g = append(pairs, [2]*step{w[0], g[0]}), w[1:], g[1:]
			case len(w) >= len(g):
				pairs, w = append(pairs, [2]*step{w[0], nil}), w[1:]
			default:
				pairs, g = append(pairs, [2]*step{nil, g[0]}), g[1:]
			}
		}
	}
	return pairs
}

func (s *step) name() string { return remainder{entries: []Entry{*s.Entry}}.String() }

func (s *step) place() string {
	switch {
	case s.Kind == Turn:
		return fmt.Sprintf("turn %d: ", s.turn)
	case s.turn == 0:
		return "before any turn: "
	}
	return fmt.Sprintf("after turn %d: ", s.turn)
}

func (s *step) text() string { return string(s.append(nil, s.turn)) }

func stepChange(want, got *step) Change {
	switch {
	case got == nil:
		return Change{want.index, -1, want.place() + want.name() + " is gone", diffLines(want.text(), "")}
	case want == nil:
		return Change{-1, got.index, got.place() + got.name() + " is new", diffLines("", got.text())}
	}
	var how string
	switch {
	case want.Kind == Turn:
		how = turnChange(want.Entry, got.Entry)
	case want.name() != got.name():
		how = fmt.Sprintf("expected %s, got %s", want.name(), got.name())
	default:
		how = entryChange(want.Entry, got.Entry, want.name())
	}
	return Change{want.index, got.index, got.place() + how, diffLines(want.text(), got.text())}
}
