package workflow

import (
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
)

// An Observer follows a run.
type Observer interface {
	// Reach reports a point. The pointer is the same for as long as its
	// document is unedited.
	Reach(point *Point)
	// Enter reports that a component or step begins, and Return its value, or
	// its text if it has none.
	Enter(name string)
	Return(name string, v sym.Value)
	// Prompting reports the text of the turn that is about to go out.
	Prompting(text sym.Value)
	// Extracted reports that the reply which has just come is read by a part of it.
	Extracted(part sym.Value)
	// Parsed reports that a text has been parsed, and has met a schema.
	Parsed(text sym.Value, contract *schema.Schema)
}

// PointsOnly is for an [Observer] to embed if it has no method but Reach.
type PointsOnly struct{}

// Enter implements [Observer].
func (PointsOnly) Enter(string) {}

// Return implements [Observer].
func (PointsOnly) Return(string, sym.Value) {}

// Prompting implements [Observer].
func (PointsOnly) Prompting(sym.Value) {}

// Extracted implements [Observer].
func (PointsOnly) Extracted(sym.Value) {}

// Parsed implements [Observer].
func (PointsOnly) Parsed(sym.Value, *schema.Schema) {}
