package origin

// An Unknown is something other than a response on which a run can depend. The
// search cannot vary it, so it must say where one steers a run. Its value is
// the site by which a [Ref] names it.
type Unknown uint64

// The unknowns.
const (
	Chance       Unknown = iota + 1 // the clock, or a random number
	Issues                          // the list of what is wrong with a reply
	CommandFiles                    // the working directory, once a command has run
)

// Unknowns lists them all.
func Unknowns() []Unknown { return []Unknown{Chance, Issues, CommandFiles} }

func (u Unknown) String() string {
	return [...]string{
		Chance:       "the time or a random number",
		Issues:       "just how a reply breaks its schema, and not every mix of breaches is tried",
		CommandFiles: "files that an earlier command may have written, and the search runs no command",
	}[u]
}

// Unknown returns the taint of a value that depends on u.
func (tr *Tracker) Unknown(u Unknown) *Taint {
	if tr == nil {
		return nil
	}
	return newTaint(derived, []Ref{{Site: uint64(u)}}, "")
}
