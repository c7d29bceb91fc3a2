// Package sessionname names the conversations of a session that is begun afresh
// more than once: review~1, review~2 and so on.
package sessionname

import (
	"strconv"
	"strings"
)

const mark = "~"

// Numbered returns the name of a session's nth conversation.
func Numbered(base string, n int) string { return base + mark + strconv.Itoa(n) }

// Base returns a name without its number, if it has one.
func Base(name string) string {
	rest := strings.TrimRight(name, "0123456789")
	if base, marked := strings.CutSuffix(rest, mark); marked && rest != name && base != "" {
		return base
	}
	return name
}
