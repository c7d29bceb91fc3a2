package trace_test

import (
	"fmt"

	"github.com/rehearse/rehearse/trace"
)

func ExampleTrace_String() {
	t := &trace.Trace{
		Entries: []trace.Entry{
			{Kind: trace.Agent, Subject: "claude", Agent: "claude"},
			{Kind: trace.Session, Subject: "plan", Session: "plan"},
			{Kind: trace.Turn, Agent: "claude", Session: "plan", Request: "Plan a cache.\nBe brief.", Response: "Use a map.\r\n"},
		},
		Outcome: trace.Outcome{Status: trace.Done, Result: `{"planned":true}`},
	}
	fmt.Print(t)
	// Output:
	// rehearse trace 2
	//
	//    1  claude/plan: Use a map.
	//    =  done: planned=true
	//
	// agent claude | session plan
	//
	// turn 1 claude/plan
	//   prompt
	//   | Plan a cache.
	//   | Be brief.
	//   reply
	//   : "Use a map.\r"
	//   |
	//
	// outcome done
	//   result
	//   | {"planned":true}
}

func ExampleDiff() {
	planning := func(prompt string) *trace.Trace {
		return &trace.Trace{Entries: []trace.Entry{{Kind: trace.Turn, Agent: "claude", Session: "plan", Request: prompt}}}
	}
	fmt.Print(trace.Diff(planning("Plan a cache."), planning("Plan a cache. ")))
	// Output:
	// the traces part at turn 1: the prompt of claude/plan changed, in white space only
	// --- expected
	// +++ actual
	//  turn 1 claude/plan
	//    prompt
	// -  | Plan a cache.
	// +  : "Plan a cache. "
}
