package trace

import (
	"slices"
	"testing"
)

func TestChangesListsEveryDifferenceOnce(t *testing.T) {
	turn := func(agent, prompt string) Entry { return Entry{Kind: Turn, Agent: agent, Request: prompt} }
	a, b, c, d := turn("a", "one"), turn("b", "two"), turn("c", "three"), turn("d", "four")
	expected := &Trace{Entries: []Entry{a, b, c, d}, Outcome: Outcome{Status: Done}}
	for _, test := range []struct {
		entries []Entry
		status  Status
		want    []string
	}{
		{[]Entry{a, b, c, d}, Done, nil},
		{[]Entry{a, c, turn("d", "4")}, Done, []string{"turn 2: a turn of b is gone", "turn 3: the prompt of d changed"}},
		{[]Entry{a, {Kind: Question}, b, c, d}, Done, []string{"after turn 1: a question is new"}},
		{[]Entry{a, turn("x", "two"), c, d}, Done, []string{"turn 2: another agent; expected b, got x"}},
		{[]Entry{{Kind: Agent, Agent: "a", Subject: "a"}, a, b, c, d}, Done, []string{"before any turn: the selection of agent a is new"}},
		{[]Entry{a, b, c}, Failed, []string{"turn 4: a turn of d is gone", "the run is failed, and was expected to be done"}},
	} {
		var got []string
		for _, change := range Changes(expected, &Trace{Entries: test.entries, Outcome: Outcome{Status: test.status}}) {
			got = append(got, change.Summary)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestANewTurnIsNoOtherAgentsForQuotingTheSameReply(t *testing.T) {
	draft := Entry{Kind: Turn, Agent: "writer", Request: "Write.", Response: "We are sorry about the invoice."}
	failed := Entry{Kind: Turn, Agent: "sender", Request: "Send this: " + draft.Response, Failure: "the turn failed"}
	added := Entry{Kind: Turn, Agent: "editor", Request: "Make this friendlier: " + draft.Response, Unanswered: true}
	if pairs := Align(&Trace{Entries: []Entry{draft, failed}}, &Trace{Entries: []Entry{draft, added}}); slices.Contains(pairs, Pair{1, 1}) {
		t.Errorf("the sender's turn is paired with the editor's: %v", pairs)
	}
}
