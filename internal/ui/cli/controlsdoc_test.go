package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// In the manual's example, each block follows a paragraph that starts with its
// file's name, or with the command whose output it is.
func TestControlsManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/controls.md")
	if err != nil {
		t.Fatal(err)
	}
	f, ran := folder(t.TempDir()), false
	blocks := regexp.MustCompile("(?m)^`([^`\n]+)`.*:\n\n```.*\n((?:[^`].*\n|\n)*?)```")
	for _, m := range blocks.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"), -1) {
		command, isCommand := strings.CutPrefix(m[1], "rehearse ")
		if !isCommand {
			f.write(t, m[1], m[2])
			continue
		}
		var output strings.Builder
		status := Main(t.Context(), Env{Args: strings.Fields(command), Dir: string(f), Stdout: &output, Stderr: &output})
		if ran = true; status != exitOK || output.String() != m[2] {
			t.Errorf("%s: exit status %d, output:\n%s", m[1], status, &output)
		}
	}
	if !ran {
		t.Error("the manual has no command")
	}
}
