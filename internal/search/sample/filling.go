package sample

// A Filling says what stands for free text throughout one search.
//
// Nothing depends on text that a workflow only passes along, except where it is
// trimmed. So two versions need not be compared on every mix of empty and full
// fields, whose number doubles with each field. They are compared once with all
// such text [Padded], and once with all of it [Blank].
type Filling int

// The fillings. All but Alike are for comparing two versions.
const (
	// Alike lets states merge that differ only in the text that they pass along.
	Alike Filling = iota
	// Distinct never lets texts from different turns and fields pass for equal.
	Distinct
	// Padded also puts white space around each, which shows where it is trimmed.
	// Versions that agree on such texts agree on Distinct ones.
	Padded
	// Blank leaves them empty, which shows how far beyond them a trim can go.
	Blank
)

// compares reports whether the catalog serves a comparison of two versions.
func (c *Catalog) compares() bool { return c.filling != Alike }

// leavesEmptyToBlank reports whether a text need not be tried empty as well as
// full, since a search with the filling [Blank] sees to that.
func (c *Catalog) leavesEmptyToBlank(u usage) bool { return c.compares() && u.inert() }

// variesAlone reports whether a variant must try a part both changed and as usual.
// Two fields of one response would otherwise always have the same size, and a
// version that measures the wrong one would pass for the other.
func (c *Catalog) variesAlone(u usage) bool { return c.compares() && !u.inert() }

// padded returns text with the white space that the filling puts around it.
func (c *Catalog) padded(text string) string {
	if c.filling == Padded {
		return " " + text + "\n"
	}
	return text
}
