package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestManualExamples acts out pages of the manual. A code block after "`NAME`:"
// is that file, and a console block is one command with all that it prints,
// in which a line of "..." stands for any lines.
func TestManualExamples(t *testing.T) {
	blocks := regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```")
	for _, page := range []string{"graphs.md", "init.md", "mutation.md", "lint.md", "live.md", "probe.md", "search.md", "tutorial.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
			if err != nil {
				t.Fatal(err)
			}
			dir, commands := t.TempDir(), 0
			environ := []string{"PATH=" + os.Getenv("PATH"), "REHEARSE_STATE_ROOT=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
			for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
				file, kind, body := block[1], block[2], block[3]
				if kind != "console" {
					if err := os.WriteFile(filepath.Join(dir, file), []byte(body), 0o600); err != nil {
						t.Fatalf("a %s block that is no file: %v", kind, err)
					}
					continue
				}
				commands++
				command, want, _ := strings.Cut(body, "\n")
				var out strings.Builder
				args, err := splitCommand(command)
				if err != nil {
					t.Fatal(err)
				}
				Main(t.Context(), Env{Args: args[2:], Stdout: &out, Stderr: &out, Dir: dir, Environ: environ})
				pattern := strings.ReplaceAll(regexp.QuoteMeta(want), regexp.QuoteMeta("...\n"), "(?:.*\n)*")
				if !regexp.MustCompile("^" + pattern + "$").MatchString(out.String()) {
					t.Errorf("%s: %s", command, cmp.Diff(want, out.String()))
				}
			}
			if commands == 0 {
				t.Error("the page has no example")
			}
		})
	}
}
