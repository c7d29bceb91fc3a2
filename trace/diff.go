package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
)

// Equal reports whether two traces are the same in every part.
func Equal(a, b *Trace) bool {
	return a.Outcome == b.Outcome && slices.EqualFunc(a.Entries, b.Entries, sameEntry)
}

func sameEntry(a, b Entry) bool {
	return a.Kind == b.Kind && a.Agent == b.Agent && a.Session == b.Session && a.Subject == b.Subject &&
		a.Request == b.Request && a.Response == b.Response && a.Failure == b.Failure &&
		a.Unanswered == b.Unanswered && slices.Equal(a.Options, b.Options) && slices.Equal(a.Calls, b.Calls)
}

// Diff explains the first difference between two traces, or returns "" if there
// is none. Its first line says at which turn they part and how. A diff of that
// entry's text form follows, with its sides labelled.
func Diff(expected, actual *Trace) string {
	// Another selection nearly always shows in the turn that it is for, which
	// says more.
	want, got := withoutSelections(expected.Entries), withoutSelections(actual.Entries)
	if slices.EqualFunc(want, got, sameEntry) {
		want, got = expected.Entries, actual.Entries
	}
	turns := 0
	for len(want) > 0 && len(got) > 0 && sameEntry(want[0], got[0]) {
		if want[0].Kind == Turn {
			turns++
		}
		want, got = want[1:], got[1:]
	}
	if len(want) == 0 && len(got) == 0 && expected.Outcome == actual.Outcome {
		return ""
	}
	w, g := remainder{want, &expected.Outcome}, remainder{got, &actual.Outcome}
	return headline(w, g, turns) + "\n" + diffLines(w.first(turns+1), g.first(turns+1))
}

func withoutSelections(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.isSelection() })
}

// A remainder is one side of a comparison, from the place where the two part.
type remainder struct {
	entries []Entry
	outcome *Outcome
}

// kind returns the kind of the first entry, or "" at the end of the run.
func (r remainder) kind() Kind {
	if len(r.entries) == 0 {
		return ""
	}
	return r.entries[0].Kind
}

// first returns the text form of the first entry, or of the outcome.
func (r remainder) first(turn int) string {
	if len(r.entries) == 0 {
		return string(r.outcome.append(nil))
	}
	return string(r.entries[0].append(nil, turn))
}

// String names what comes first.
func (r remainder) String() string {
	switch r.kind() {
	case "":
		return fmt.Sprintf("the end of the run (%s)", r.outcome.Status)
	case Turn:
		return "a turn of " + string(r.entries[0].appendConversation(nil))
	case Agent, Session:
		return "the selection of " + string(r.entries[0].appendHeading(nil, 0))
	}
	return "a " + string(r.entries[0].appendHeading(nil, 0))
}

func (r remainder) conversations() []string {
	return lists.Map((&Trace{Entries: r.entries}).Turns(), Entry.Conversation)
}

// hasOneMoreTurn reports whether r's first turn is one that the other side lacks.
func (r remainder) hasOneMoreTurn(other remainder) bool {
	if r.kind() != Turn {
		return false
	}
	mine, theirs := r.conversations(), other.conversations()
	return other.kind() != Turn && len(mine) > len(theirs) ||
		other.kind() == Turn && slices.Equal(mine[1:], theirs) && mine[0] != theirs[0]
}

func headline(want, got remainder, turns int) string {
	at := fmt.Sprintf("the traces part at turn %d: ", turns+1)
	switch {
	case want.hasOneMoreTurn(got):
		return fmt.Sprintf("%sa turn is missing; expected %s, got %s", at, want, got)
	case got.hasOneMoreTurn(want):
		return fmt.Sprintf("%san extra turn; expected %s, got %s", at, want, got)
	case want.kind() == Turn && got.kind() == Turn:
		return at + turnChange(&want.entries[0], &got.entries[0])
	case turns == 0:
		at = "the traces part before any turn: "
	default:
		at = fmt.Sprintf("the traces part after turn %d: ", turns)
	}
	switch {
	case want.String() != got.String():
		return fmt.Sprintf("%sexpected %s, got %s", at, want, got)
	case want.kind() == "":
		return at + textChange(want.outcome.parts(), got.outcome.parts(), "the run")
	}
	return at + entryChange(&want.entries[0], &got.entries[0], want.String())
}

func turnChange(want, got *Entry) string {
	expected, actual := want.appendConversation(nil), got.appendConversation(nil)
	switch {
	case want.Agent != got.Agent:
		return fmt.Sprintf("another agent; expected %s, got %s", expected, actual)
	case want.Session != got.Session:
		return fmt.Sprintf("another session; expected %s, got %s", expected, actual)
	}
	return entryChange(want, got, string(expected))
}

func entryChange(want, got *Entry, of string) string {
	switch {
	case want.Request == got.Request && got.Unanswered && !want.Unanswered:
		return of + " got no response"
	case want.Request == got.Request && !slices.Equal(want.Options, got.Options):
		return "the " + changedOptions(want, got) + " of " + of + " changed"
	case want.Request == got.Request && !slices.Equal(want.Calls, got.Calls):
		return "the tool calls of " + of + " changed"
	}
	return textChange(want.parts(), got.parts(), of)
}

// changedOptions names the parts of a turn's setup that differ, if any do.
func changedOptions(want, got *Entry) string {
	before, after := Setup(lists.Filter(want.Options, Option.InSetup)), Setup(lists.Filter(got.Options, Option.InSetup))
	both := slices.Concat(before, after)
	names := lists.Filter(both.Names(), func(name string) bool { return !slices.Equal(before.Values(name), after.Values(name)) })
	if i := slices.Index(names, droppedOption); i >= 0 {
		names = slices.Replace(names, i, i+1, both.Values(droppedOption)...)
	}
	if want.Kind != Turn || len(names) == 0 {
		return "options"
	}
	return words.List(lists.Map(lists.Unique(names), SetupPart), "and")
}

func textChange(want, got [3]part, of string) string {
	for i, p := range want {
		switch {
		case *p.text == *got[i].text:
		case slices.Equal(strings.Fields(*p.text), strings.Fields(*got[i].text)):
			return fmt.Sprintf("the %s of %s changed, in white space only", p.label, of)
		default:
			return fmt.Sprintf("the %s of %s changed", p.label, of)
		}
	}
	return of + " changed"
}
