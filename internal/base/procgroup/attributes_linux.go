package procgroup

import "syscall"

// attributes also ends the command if this process dies before the guard has started.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
