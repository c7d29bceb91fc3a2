//go:build unix

package procgroup

import (
	"os"
	"os/exec"
	"syscall"
)

// guard puts a shell in the leader's group, which kills the group when its input
// ends. That happens however this process dies, so a command cannot go on
// beside the one that a resumed run starts in its place. Where there is no shell
// to start, the group goes unguarded.
func guard(leader *os.Process) (dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", `trap "" HUP INT TERM; read -r line; kill -s KILL 0`)
	shell.Dir, shell.Env = "/", []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Pid}
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return func() {}
	}
	return func() {
		_ = input.Close()
		_ = shell.Wait() // it dies with its group
	}
}
