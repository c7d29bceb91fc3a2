// Package paged has a list that is cheap to copy, because copies share each page
// until one of them writes to it. The search keeps a copy of a run for each
// response on a path, and plain slices would make that cost the square of its length.
package paged

import (
	"slices"
	"sync/atomic"
)

const pageSize = 32

// A List is a sequence. The zero value is empty. Only [List.Clone] makes a copy.
type List[T any] struct {
	pages  []*page[T]
	length int
}

type page[T any] struct {
	items [pageSize]T
	// shared is never cleared, and is atomic so that Clone counts as a read.
	shared atomic.Bool
}

// Make returns a list of n zero values.
func Make[T any](n int) List[T] {
	zeros := new(page[T])
	zeros.shared.Store(n > pageSize)
	return List[T]{slices.Repeat([]*page[T]{zeros}, (n+pageSize-1)/pageSize), n}
}

// Len returns the number of items.
func (l *List[T]) Len() int { return l.length }

// At returns an item, which must not be changed through the pointer.
func (l *List[T]) At(i int) *T { return &l.pages[uint(i)/pageSize].items[uint(i)%pageSize] }

// Index returns the place of the first item that matches, or -1.
func (l *List[T]) Index(matches func(*T) bool) int {
	for i := range l.length {
		if matches(l.At(i)) {
			return i
		}
	}
	return -1
}

// Edit returns an item to change, until the list is next cloned.
func (l *List[T]) Edit(i int) *T {
	if p := l.pages[i/pageSize]; p.shared.Load() {
		l.pages[i/pageSize] = &page[T]{items: p.items}
	}
	return l.At(i)
}

// Set replaces an item.
func (l *List[T]) Set(i int, item T) { *l.Edit(i) = item }

// Append adds an item at the end.
func (l *List[T]) Append(item T) {
	if l.length == len(l.pages)*pageSize {
		l.pages = append(l.pages, new(page[T]))
	}
	l.length++
	l.Set(l.length-1, item)
}

// Truncate keeps the first n items.
func (l *List[T]) Truncate(n int) { l.length = n }

// Clone returns a list that changes apart from l.
func (l *List[T]) Clone() List[T] {
	pages := slices.Clone(l.pages[:(l.length+pageSize-1)/pageSize])
	for _, p := range pages {
		if !p.shared.Load() {
			p.shared.Store(true)
		}
	}
	return List[T]{pages, l.length}
}
