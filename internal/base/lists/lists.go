// Package lists holds what the standard package slices lacks.
package lists

// Map returns what f makes of each item, in order. The result is never nil, so
// JSON spells an empty one as [].
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
