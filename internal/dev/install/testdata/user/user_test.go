package user

import (
	"flag"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness"
	_ "github.com/rehearse/rehearse/mutations"
)

// Declaring a flag panics if an imported package has declared it already.
var update = flag.Bool("update", false, "a flag of this module's own")

func TestWorkflows(t *testing.T) { harness.Run(t, ".") }

func TestFlags(t *testing.T) {
	if !*update {
		t.Error("-update did not arrive")
	}
	flag.VisitAll(func(f *flag.Flag) {
		// The two are testscript's, and the same flags as those of a user who imports it too.
		if f.Name != "update" && f.Name != "flaky" && f.Name != "testwork" && !strings.HasPrefix(f.Name, "test.") {
			t.Errorf("importing rehearse declares -%s", f.Name)
		}
	})
}
