// Package trace holds the record of a run: every effect in order, and how the
// run ended. It also gives the record's text form, which is what a golden file
// holds, and the difference between two records.
package trace

import "github.com/rehearse/rehearse/internal/base/lists"

// A Trace is everything that crossed the seam during one run.
type Trace struct {
	Entries []Entry
	Outcome Outcome
}

// Turns returns the entries that are prompts to an agent.
func (t *Trace) Turns() []Entry { return t.only(Turn) }

// Questions returns the entries that are questions to a person.
func (t *Trace) Questions() []Entry { return t.only(Question) }

func (t *Trace) only(kind Kind) []Entry {
	return lists.Filter(t.Entries, func(e Entry) bool { return e.Kind == kind })
}

// A Kind says what sort of effect an entry records.
type Kind string

// The kinds of entry, each with what its Subject, Request and Response hold.
const (
	Provider Kind = "provider" // the provider is built; only Options are set
	Agent    Kind = "agent"    // Subject is the name asked for, Agent the one chosen
	Session  Kind = "session"  // Subject is the name asked for, Session the one chosen
	Turn     Kind = "turn"     // Request is the prompt, Response the reply
	Question Kind = "question" // Request is the message, Response the answer as JSON or as a line
	Command  Kind = "command"  // Request is the command line, Response its standard output
	Read     Kind = "read"     // Subject is the path, Response the text
	Write    Kind = "write"    // Subject is the path, Request the text
	Glob     Kind = "glob"     // Response lists the matches, one a line
	Route    Kind = "route"    // Subject names a step graph's route
)

// An Entry is one effect: what the workflow asked, and what it got.
type Entry struct {
	Kind     Kind
	Agent    string
	Session  string // empty for an agent's unnamed session
	Subject  string
	Options  []Option // every other part of the request or the response, in a fixed order
	Request  string
	Response string
	// Calls are the tools that a turn's reply calls.
	Calls []Call
	// Failure says why the effect failed. A failed turn may still have a Response.
	Failure string
	// Unanswered marks the effect at which the run stopped without a response.
	Unanswered bool
}

// A Call is the model's call of a tool.
type Call struct {
	Name      string
	Arguments string // meant to be JSON
}

// The options that say how a program's turn fell short, and the values of the first.
const (
	EndedOption  = "ended"
	StatusOption = "status" // of a failure, in HTTP
	Refused      = "refused"
	Cut          = "cut"
)

// ReadsOption is "line" for a question whose answer is a line of text, and not JSON.
const ReadsOption = "reads"

// TempDirOption numbers the temporary directory to which a turn's conversation belongs.
const TempDirOption = "tempdir"

// The options of a turn that concern the working directory.
const (
	WorkspaceOption = "workspace" // the agent's grant: read or edit
	WrotePrefix     = "wrote:"    // followed by the path of a file that a scripted agent wrote
)

// An Option is a named detail of an entry. A name may repeat.
type Option struct{ Name, Value string }

// Conversation returns "agent/session", or "agent" for the unnamed session.
func (e Entry) Conversation() string {
	if e.Session == "" {
		return e.Agent
	}
	return e.Agent + "/" + e.Session
}

// Option returns the value of the first option with that name, or "".
func (e Entry) Option(name string) string {
	return lists.Find(e.Options, func(o Option) bool { return o.Name == name }).Value
}

// A Status says how a run ended.
type Status string

// The ways in which a run can end.
const (
	Done      Status = "done"
	Failed    Status = "failed"
	Suspended Status = "suspended"
)

// An Outcome is the end of a run.
type Outcome struct {
	Status Status
	Result string // a value root's value as JSON; empty if it has none
	Output string // the rendered text
	Error  string // why the run failed or is suspended, with no source position
}
