// Package bench measures the engine against a floor: the same job, written by
// hand in Go. It has only tests. Its benchmark gives two rows of "make bench".
//
//	go test -bench . ./internal/bench
package bench
