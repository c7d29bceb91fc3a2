// Package sample finds concrete responses that meet what a path of the search
// has assumed.
//
// It builds what it can from the facts and their schemas, and hunts for the rest
// by changing one input at a time. Nothing here is trusted: each guess is
// replayed in an ordinary run, so a poor one costs only a witness.
package sample

// A Level says how badly the responses may behave.
type Level string

// The levels, each of which includes those before it.
const (
	Valid  Level = "valid"
	Repair Level = "repair"
	All    Level = "all"
)

// A Class is one response, which stands for all that would steer alike.
type Class struct {
	Kind Kind
	// Text is a reply, an answer as JSON, or a command's output.
	Text     string
	ExitCode int
	Stderr   string
	// Error is the message of a failure.
	Error string
	// Label says in a few words how an odd response is odd.
	Label string
}

// A Kind sorts classes, from the most ordinary on.
type Kind int

// The kinds of class.
const (
	Ordinary Kind = iota
	Sparse        // valid, but with empty strings, unusual lists or absent fields
	Unusable      // not JSON, or a breach of the schema
	Failure       // a failed turn, or a crashed command
	Silence       // a question that nobody answers
)

// Extra is a list of texts to try in a conversation, or as the person's answers.
type Extra struct {
	Conversation string
	Texts        []string
}
