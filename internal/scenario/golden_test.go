package scenario

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/trace"
)

// A golden that a run spells is never parsed, so nothing else may pass for that.
func TestATraceSpellsOnlyItsWholeText(t *testing.T) {
	ran := &trace.Trace{Outcome: trace.Outcome{Status: trace.Done, Output: "The end."}}
	for range 5 {
		ran.Entries = append(ran.Entries, trace.Entry{Kind: trace.Turn, Agent: "a", Request: strings.Repeat("A line.\n", 100)})
	}
	text := ran.String()
	if !spells(ran, text) || spells(ran, text+"  | More.\n") {
		t.Error("want the text, and not the text with a line added")
	}
	for at := 0; at < len(text); at += 7 {
		if spells(ran, text[:at]) || spells(ran, text[:at]+"~"+text[at+1:]) {
			t.Fatalf("the text passes though it is cut or changed at byte %d", at)
		}
	}
}
