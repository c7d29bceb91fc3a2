// Package bench measures the engine against a floor: the same job, written by
// hand in Go. It has only tests. Its benchmark gives two rows of "make bench".
// It imports little, since the collector marks all that a library sets up on
// each side's time.
//
//	go test -bench . ./internal/dev/bench
package bench
