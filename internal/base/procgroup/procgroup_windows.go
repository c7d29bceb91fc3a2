package procgroup

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// terminate kills, since Windows has no signal that asks a process to end.
func terminate(leader *os.Process) { kill(leader) }

func kill(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	_ = leader.Kill()
}

// killSurvivors does nothing: Windows finds a tree only through its living root.
func killSurvivors(*os.Process) {}

// guard does nothing: a tree outlives a rehearse that is killed outright.
func guard(*os.Process) (dismiss func()) { return func() {} }
