// Package testkit holds the small helpers that tests and benchmarks share. Its Need
// functions skip a test for want of a program, but fail it under REHEARSE_CI=1.
package testkit

import "testing"

// Check ends the test if there is an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Must takes the results of a call, and gives its value or ends the test:
// Must(os.ReadFile(name))(t).
func Must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		Check(tb, err)
		return v
	}
}
