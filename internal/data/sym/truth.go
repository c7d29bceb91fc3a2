package sym

// A Truth is the answer to a condition of which only a part is known, where there
// is no path to decide it on.
type Truth int8

// The answers, in the order that makes "and" a minimum, "or" a maximum and "not"
// a change of sign.
const (
	No Truth = iota - 1
	Maybe
	Yes
)

// TruthOf returns Yes or No.
func TruthOf(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}
