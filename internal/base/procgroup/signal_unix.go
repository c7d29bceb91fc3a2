//go:build unix

package procgroup

import (
	"os"
	"syscall"
)

// Signalling fails only when the group is already gone.

func terminate(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func kill(leader *os.Process) {
	killSurvivors(leader)
	_ = leader.Kill() // it may have left its group
}

func killSurvivors(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
