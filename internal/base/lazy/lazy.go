// Package lazy puts off work that most commands never need, so that it costs nothing at start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern when it is first called. A pattern
// with a Unicode class such as \pL takes far longer to compile than its length suggests.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
