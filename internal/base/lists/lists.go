// Package lists holds what the standard package slices lacks.
package lists

import "slices"

// Map returns what f makes of each item, in order. The result is never nil, so
// JSON spells an empty one as [].
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Filter returns a new list of the items to keep, in order, or nil if there is none.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that matches, or the zero value.
func Find[T any](items []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return found
}

// Count returns how many items match.
func Count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

// Unique returns a new list of the items without their repeats, in order.
func Unique[T comparable](items []T) []T {
	seen := map[T]int{}
	return Filter(items, func(item T) bool {
		seen[item]++
		return seen[item] == 1
	})
}

// Interleave takes the first of each list, then the second of each, and so on.
func Interleave[T any](each ...[]T) (all []T) {
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range each {
			if i < len(list) {
				all, more = append(all, list[i]), true
			}
		}
	}
	return all
}
