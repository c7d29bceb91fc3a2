//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// meterArg, as the first argument, makes this program a [meter].
const meterArg = "meter"

// A cost is what a command and all its descendants used.
type cost struct {
	CPU  time.Duration
	Peak int64 // bytes resident in the largest process
	// Own is the part of CPU that is not a program's under test; see [splitVariable].
	Own time.Duration
}

// A reading is what the meter saw of a command.
type reading struct {
	Cost cost
	Exit int
}

// meter runs a command, and writes its [reading] to a file as JSON.
//
// It is a process of its own for two reasons. It adopts the workers that the
// command does not wait for, whose time would otherwise go uncounted. And Linux
// starts a child's peak memory at its parent's, so the parent must be small.
func meter(file string, args []string) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	own := func() time.Duration { return 0 }
	if os.Getenv(splitVariable) != "" {
		own = followOwn(cmd.Process.Pid)
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	if err := awaitOrphans(); err != nil {
		return err
	}
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &used); err != nil {
		return err
	}
	data, err := json.Marshal(reading{cost{time.Duration(used.Utime.Nano() + used.Stime.Nano()), used.Maxrss << 10, own()}, cmd.ProcessState.ExitCode()})
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

func awaitOrphans() error {
	for {
		switch _, err := syscall.Wait4(-1, nil, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return nil
		case err != nil && !errors.Is(err, syscall.EINTR):
			return err
		}
	}
}
