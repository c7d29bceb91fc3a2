package relay

import "syscall"

// refillPipe writes text into the pipe on standard input, as far as it has room.
func refillPipe(text []byte) {
	pipe, err := syscall.Open("/proc/self/fd/0", syscall.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(pipe), syscall.F_SETPIPE_SZ, uintptr(len(text)))
		_, _ = syscall.Write(pipe, text)
	}
}
