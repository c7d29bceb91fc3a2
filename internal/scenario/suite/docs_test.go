package suite

import (
	"os"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// example returns the first fence of a language on a page of the manual.
func example(t *testing.T, page, language string) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	_, fence, _ := strings.Cut(string(text), "```"+language+"\n")
	fence, _, _ = strings.Cut(fence, "```")
	return fence
}

func TestTheManualsExamplePasses(t *testing.T) {
	s := reload(t, testkit.WriteTree(t, map[string]string{
		"rehearse.yaml":                  example(t, "project.md", "yaml"),
		"review.md":                      example(t, "scenarios.md", "md"),
		"testdata/scripts/example.txtar": example(t, "scenarios.md", "txtar"),
		"testdata/golden/example.golden": example(t, "scenarios.md", "golden"),
	}))
	run(t, s, Options{Testscript: true, RealFilesAndTime: true}, "example:passed reviewed/sweep:passed")
}
