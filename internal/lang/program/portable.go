package program

import (
	"strings"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// Masked takes the place of what a mask matches.
const Masked = "<masked>"

// portablePaths replaces the names that are new in each run. The copy stands for
// the host's working directory, and so takes its name.
func portablePaths(at *place, files providers.Files, address string) *strings.Replacer {
	work := workflow.WorkDir
	if files != nil {
		work = files.Root()
	}
	return strings.NewReplacer(at.work, work, at.copy, "$ROOT", at.temp, "$TMP", at.home, "$HOME", at.bin, "$BIN", address, "127.0.0.1:$PORT")
}

// portable returns a program's text as the trace holds it.
func (r *run) portable(text string) string {
	text = r.paths.Replace(text)
	for _, mask := range r.Mask {
		text = mask.ReplaceAllLiteralString(text, Masked)
	}
	return text
}
