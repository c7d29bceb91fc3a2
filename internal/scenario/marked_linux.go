package scenario

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// killMarked kills the processes that have an entry in their environment, and
// reports whether there were any.
func killMarked(entry string) (found bool) {
	names, _ := os.ReadDir("/proc")
	for _, name := range names {
		id, err := strconv.Atoi(name.Name())
		if err != nil {
			continue
		}
		// The handle comes first, so that the signal cannot reach a later process with that id.
		process, err := os.FindProcess(id)
		if err != nil {
			continue
		}
		environ, _ := os.ReadFile("/proc/" + name.Name() + "/environ") // another user's is none of ours
		if slices.Contains(strings.Split(string(environ), "\x00"), entry) && process.Kill() == nil {
			found = true
		}
		_ = process.Release()
	}
	return found
}
