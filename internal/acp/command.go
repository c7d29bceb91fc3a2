package acp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Anchor makes absolute each word of a command that is the path of a file under
// dir, so that "node agent.mjs" still works from a private folder. Folders are
// left alone, since naming one would show the workspace to the agent.
func Anchor(command []string, dir string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		looksLikePath := strings.ContainsAny(word, `/\`) || i > 0 && strings.Contains(word, ".")
		if !looksLikePath || filepath.IsAbs(word) {
			continue
		}
		path := filepath.Join(dir, word)
		if info, err := os.Stat(path); i == 0 || err == nil && info.Mode().IsRegular() {
			command[i] = path
		}
	}
	return command
}
