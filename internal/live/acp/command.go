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

// environ returns an agent's environment: the user's, which holds their login,
// less the variables that say where the workspace is, and the secrets that are not for it.
func (p *Provider) environ(agent Agent, folder string) []string {
	withheld := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		isIt := func(other string) bool { return strings.EqualFold(name, other) } // as on Windows
		return p.locatesWorkspace(entry) || slices.ContainsFunc(p.Secrets, isIt) && !slices.ContainsFunc(agent.Env, isIt)
	}
	return append(slices.DeleteFunc(slices.Clone(p.Environ), withheld), "PWD="+folder)
}

func (p *Provider) locatesWorkspace(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	switch name {
	case "HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP":
		return false // needed, also by a user who works in one of them
	case "PWD", "OLDPWD", "INIT_CWD", "_", "npm_package_json":
		return true
	}
	return strings.HasPrefix(name, "XMD_PROPS") || strings.HasPrefix(name, "DIRENV_") || slices.Contains(p.Workspace, filepath.Clean(value))
}
