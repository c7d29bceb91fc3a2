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
		if f.Name != "update" && !strings.HasPrefix(f.Name, "test.") {
			t.Errorf("importing rehearse declares -%s", f.Name)
		}
	})
}
