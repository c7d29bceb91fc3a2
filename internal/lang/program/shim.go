package program

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// versionManagers each keep a folder of shims, and say with "which" what one would start.
var versionManagers = []string{"pyenv", "rbenv", "nodenv", "asdf", "mise"}

var resolvedShims sync.Map // by shim and folder

// behindShim returns the file that a version manager's shim starts for a user who
// stands in dir, or else the file itself. In a run the shim would start a dozen
// other commands, and miss the user's choice of version.
func behindShim(file, dir string) string {
	shims := filepath.Dir(file)
	manager := strings.TrimPrefix(filepath.Base(filepath.Dir(shims)), ".")
	if filepath.Base(shims) != "shims" || !slices.Contains(versionManagers, manager) {
		return file
	}
	key := [2]string{file, dir}
	if known, ok := resolvedShims.Load(key); ok {
		return known.(string)
	}
	if own := filepath.Join(shims, "..", "bin", manager); exists(own) {
		manager = own
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // the answer is for every run
	defer cancel()
	which := exec.CommandContext(ctx, manager, "which", filepath.Base(file))
	which.Dir = dir
	if output, err := which.Output(); err == nil && exists(strings.TrimSpace(string(output))) {
		file = strings.TrimSpace(string(output))
	}
	resolvedShims.Store(key, file)
	return file
}
