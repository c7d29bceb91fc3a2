package workflow

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
)

// WorkDir stands for the absolute working directory in an edit's text.
const WorkDir = "$WORK"

// InjectPath is the one operator whose edits use [WorkDir]. In any other's it is
// the document's own text.
const InjectPath = "inject-path"

// A Mutation is one way to break a document.
type Mutation struct {
	Operator string // such as drop-operand
	Pos      source.Pos
	// Original and Replacement describe the change to a reader.
	Original, Replacement string
	// Edits change the document's decoded text. They are in order and disjoint.
	Edits []Edit
	// Reload, if set, reads the edited document, which is among files, at the cost of
	// the edits. The front end that it returns has that version, for runs alone: what it
	// shares with the original keeps its position.
	Reload func(files fs.FS, edited *source.File) FrontEnd
	// Loosened is set in place of Edits by a mutation that must not show in any
	// text that the workflow prints.
	Loosened *Loosening
	// Reach is the position of the point that a run of the unedited document
	// must pass for the mutation to matter. Where several points share it, Way is
	// how the label of that one starts.
	Reach source.Pos
	Way   string
	// Written holds the lines of the element or step that the mutation belongs to,
	// and any others that decide what it changes. Nested holds those among them that
	// belong to the elements inside it.
	Written, Nested []Lines
}

// ReachedBy reports whether a run that passes a point gets to the mutation.
func (m *Mutation) ReachedBy(p Point) bool {
	return p.Pos == m.Reach && strings.HasPrefix(p.Label, m.Way)
}

// An Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	With       string
}

// Apply returns an edited text, or false unless the edits are in order and disjoint.
func Apply(text string, edits []Edit) (string, bool) {
	pieces, from := make([]string, 0, 2*len(edits)+1), 0
	for _, e := range edits {
		if e.Start < from || e.End < e.Start {
			return "", false
		}
		pieces, from = append(pieces, text[from:e.Start], e.With), e.End
	}
	return strings.Join(append(pieces, text[from:]), ""), true
}

// A Loosening removes one constraint from the schema with which the node at Pos
// validates a reply or an answer. Whatever shows that schema to an agent, a
// person or the search still shows it whole.
type Loosening struct {
	Pos source.Pos
	// Pointer is the JSON Pointer of the keyword to remove, or of one name in a
	// required list.
	Pointer string
	// Schema, if set, is the JSON of the one schema to loosen, since a node may
	// be handed several.
	Schema string
	// Declared is where the node's document spells the schema out, if it does.
	Declared Lines
}

// Loosenings returns a mutation for each constraint of a schema that no other
// implies. Each is reported at pos, and is where with its Pointer filled in.
func Loosenings(contract *schema.Schema, where Loosening, pos, reach source.Pos, written []Lines) (all []Mutation) {
	for _, c := range contract.Constraints() {
		if !c.Implied {
			loosened := where
			loosened.Pointer = c.Pointer
			all = append(all, Mutation{
				Operator: "loosen-schema", Pos: pos, Original: c.Description, Replacement: "not checked", Loosened: &loosened, Reach: reach,
				Written: append(slices.Clip(written), where.Declared),
			})
		}
	}
	return all
}

// Lines is a stretch of a file, both ends included. The zero value is empty.
type Lines struct{ First, Last int }

// LinesOf returns the lines that the bytes from start up to end lie on.
func LinesOf(file *source.File, start, end int) Lines {
	end = len(strings.TrimRight(file.Text[:end], " \t\n"))
	return Lines{file.Pos(start).Line, file.Pos(max(start, end-1)).Line}
}
