// Package version says which build of rehearse this is.
package version

import "runtime/debug"

// String is what the Go toolchain stamped on this build: a tag, or a commit.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
