// Package soundness tries to get a false proof out of the search.
//
// Its tests write workflows and invariants from a seed, and run them in the ordinary
// way on hostile responses. No run may break an invariant that the search proves, or
// tell apart a mutant that it finds equivalent. The generator shares nothing with the
// one for counterexamples, so that the two do not overlook the same things.
//
// For a longer hunt, or to repeat one seed:
//
//	go test ./internal/dev/soundness -v -run NoRun -workflows 20000 -first 0
//
// Whatever it finds belongs in regression_test.go.
package soundness
