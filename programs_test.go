package rehearse_test

import (
	"testing"

	"github.com/rehearse/rehearse/harness"
)

// The program is a module and a project of its own, so that its SDK is no dependency of ours.
func TestTidyBranches(t *testing.T) { harness.Run(t, "workflows/tidy-branches") }
