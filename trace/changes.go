package trace

import "fmt"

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
	want, got := numbered(expected), numbered(actual)
	for _, pair := range Align(expected, actual) {
		if w, g := want[pair.Expected], got[pair.Actual]; w == nil || g == nil || !sameEntry(*w.Entry, *g.Entry) {
			changes = append(changes, entriesChange(w, g))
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

// A placed entry knows its index, and the number of the latest turn.
type placed struct {
	*Entry
	index, turn int
}

// numbered returns the entries of a trace by their index.
func numbered(t *Trace) map[int]*placed {
	entries, turn := map[int]*placed{}, 0
	for i := range t.Entries {
		if t.Entries[i].Kind == Turn {
			turn++
		}
		entries[i] = &placed{&t.Entries[i], i, turn}
	}
	return entries
}

func (s *placed) name() string { return remainder{entries: []Entry{*s.Entry}}.String() }

func (s *placed) place() string {
	switch {
	case s.Kind == Turn:
		return fmt.Sprintf("turn %d: ", s.turn)
	case s.turn == 0:
		return "before any turn: "
	}
	return fmt.Sprintf("after turn %d: ", s.turn)
}

func (s *placed) text() string { return string(s.append(nil, s.turn)) }

func entriesChange(want, got *placed) Change {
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
