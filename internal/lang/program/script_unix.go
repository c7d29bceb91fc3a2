//go:build unix

package program

import (
	"io/fs"
	"syscall"

	"github.com/rehearse/rehearse/providers"
)

// scriptEnding is what a file's name must end in for PATH to find it.
const scriptEnding = ""

// script returns a script that runs a command with its own arguments added.
func script(command ...string) string {
	return "#!/bin/sh\nexec " + providers.Command{Args: command}.String() + " \"$@\"\n"
}

// refusalScript passes its own name to the refusal of whichever run has it on PATH.
const refusalScript = "#!/bin/sh\nexec " + refusal + " \"${0##*/}\"\n"

func isRunnable(info fs.FileInfo) bool { return !info.IsDir() && info.Mode()&0o111 != 0 }

// withoutForks writes a file while no process is being started. A child that
// inherited it, if only for a moment, would keep it from being executed.
func withoutForks(mode fs.FileMode, write func() error) error {
	if mode&0o111 != 0 {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	return write()
}
