// Package rehearse_test is this repository's own proof: the scenarios, sweeps and
// negative controls of rehearse.yaml, as part of go test.
package rehearse_test

import (
	"testing"

	"github.com/rehearse/rehearse/harness"
)

func TestWorkflows(t *testing.T) { harness.Run(t, ".") }
