package relay

import "golang.org/x/sys/unix"

// refillPipe writes text into the pipe on standard input, as far as it has room.
func refillPipe(text []byte) {
	pipe, err := unix.Open("/proc/self/fd/0", unix.O_WRONLY|unix.O_NONBLOCK, 0)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, len(text))
		_, _ = unix.Write(pipe, text)
	}
}
