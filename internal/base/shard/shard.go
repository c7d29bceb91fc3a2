// Package shard divides work among the jobs of a CI matrix.
package shard

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count shares of the work. The zero value is all of it.
// A *Shard is a command-line flag.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}

// IsZero reports whether the work is not divided.
func (s Shard) IsZero() bool { return s == Shard{} }

// Valid reports whether the shard is one of its count.
func (s Shard) Valid() bool { return 1 <= s.Index && s.Index <= s.Count }

// Has reports whether the item with an index, counted from zero, is this
// shard's. Items are dealt out like cards, since neighbours cost about the same.
func (s Shard) Has(index int) bool { return s.IsZero() || index%s.Count == s.Index-1 }

// String returns "i/n", or "" for the zero value.
func (s Shard) String() string {
	if s.IsZero() {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set reads "i/n".
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || !(Shard{index, count}).Valid() {
		return errors.New("a shard is i/n with i from 1 to n, such as 2/4")
	}
	*s = Shard{index, count}
	return nil
}

// Type names the flag's value in help.
func (*Shard) Type() string { return "i/n" }
