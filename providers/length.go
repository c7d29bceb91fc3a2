package providers

import (
	"fmt"
	"runtime"
)

// The limits of a command line, in bytes. The first two suit both Linux and macOS,
// so that a run goes alike on either.
const (
	maxArgument       = 128<<10 - 1
	maxCommand        = 768 << 10 // which leaves room for the environment
	maxWindowsCommand = 32_000
)

// checkLength refuses a command that the system might, in words that say what to do.
func checkLength(args []string) error {
	total, limit := 0, maxCommand
	if runtime.GOOS == "windows" {
		limit = maxWindowsCommand
	}
	for _, arg := range args {
		if total += len(arg) + 1; len(arg) > maxArgument {
			return &lengthError{"an argument or script", len(arg), maxArgument}
		}
	}
	if total > limit {
		return &lengthError{"a command line", total, limit}
	}
	return nil
}

type lengthError struct {
	what        string
	size, limit int
}

func (e *lengthError) Error() string {
	return fmt.Sprintf("has %s of %d bytes, and the limit is %d; pass long text in a file, or on standard input", e.what, e.size, e.limit)
}

func (*lengthError) Unwrap() error { return ErrLimit }
