// Package truth is the three-valued logic in which both front ends reason about
// a condition of which only a part is known.
package truth

// A Value is the answer to such a condition.
type Value int8

// The values, in the order that makes "and" a minimum, "or" a maximum and "not"
// a change of sign.
const (
	No Value = iota - 1
	Unknown
	Yes
)

// Of returns Yes or No.
func Of(holds bool) Value {
	if holds {
		return Yes
	}
	return No
}
