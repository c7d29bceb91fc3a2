package workflow

import "github.com/rehearse/rehearse/internal/source"

// WorkDir stands for the absolute working directory in an edit's text.
const WorkDir = "$WORK"

// A Mutation is one way to break a document.
type Mutation struct {
	Operator string // such as drop-operand
	Pos      source.Pos
	// Original and Replacement describe the change to a reader.
	Original, Replacement string
	// Edits change the document's decoded text. They are in order and disjoint.
	Edits []Edit
	// Loosened is set in place of Edits by a mutation that must not show in any
	// text that the workflow prints.
	Loosened *Loosening
	// Reach is the position of the point that a run of the unedited document
	// must pass for the mutation to matter.
	Reach source.Pos
}

// An Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	With       string
}

// A Loosening removes one constraint from the schema with which the node at Pos
// validates a reply or an answer. Whatever shows that schema to an agent, a
// person or the search still shows it whole.
type Loosening struct {
	Pos source.Pos
	// Pointer is the JSON Pointer of the keyword to remove, or of one name in a
	// required list.
	Pointer string
}
