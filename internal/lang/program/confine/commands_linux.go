package confine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification and a verdict are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id        uint64
		thread, _ uint32
		call, _   uint32
		_         uint64
		args      [6]uint64
	}
	verdict struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// checkCommands has the kernel ask before this thread's children start any file,
// until stop is called, which is nil if it will not. PATH alone would miss /bin/rm, and the copy of
// claude that an SDK brings along.
func checkCommands(commands *Commands, refused func(command string)) (stop func()) {
	if !kernelIsAtLeast(5, 5) { // an older one can ask, but cannot be told to go on
		return nil
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_EXECVE, Jt: 2},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_EXECVEAT, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil
	}
	// A goroutine that waited in a system call would keep the runtime's monitor
	// ticking after each command, and the program would be slow to count as settled.
	_ = unix.SetNonblock(int(listener), true)
	file := os.NewFile(listener, "notifications")
	raw, _ := file.SyscallConn() // it fails only for a nil file
	go func() {
		defer func() { _ = file.Close() }()
		for !errors.Is(raw.Read(isAsking), os.ErrDeadlineExceeded) {
			if isAsking(listener) {
				answer(listener, commands, refused)
			}
		}
	}()
	return func() { _ = file.SetReadDeadline(time.Unix(1, 0)) }
}

func isAsking(listener uintptr) bool {
	for {
		fds := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(fds, 0); err == nil && fds[0].Revents&unix.POLLERR == 0 { // or else a signal came
			return fds[0].Revents&unix.POLLIN != 0
		}
	}
}

func answer(listener uintptr, commands *Commands, refused func(command string)) {
	var n notification
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
		return // the caller was killed, or this thread got a signal
	}
	v := verdict{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if command, permitted := n.judge(commands); !permitted {
		v.errno, v.flags = -int32(unix.EACCES), 0
		if command != "" {
			refused(command)
		}
	}
	for errno := unix.EINTR; errno == unix.EINTR; {
		_, _, errno = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&v)))
	}
}

func kernelIsAtLeast(major, minor int) bool {
	var system unix.Utsname
	var gotMajor, gotMinor int
	_ = unix.Uname(&system)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &gotMajor, &gotMinor)
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

// judge returns the file that a thread is about to start, and whether it may. One
// that cannot be told is not permitted, and has no name.
func (n *notification) judge(commands *Commands) (command string, permitted bool) {
	process := fmt.Sprint("/proc/", n.thread)
	from, address := process+"/cwd", n.args[0]
	if n.call == unix.SYS_EXECVEAT {
		if address = n.args[1]; int32(n.args[0]) != unix.AT_FDCWD {
			from = fmt.Sprint(process, "/fd/", int32(n.args[0]))
		}
	}
	command, err := readText(process+"/mem", address)
	if err != nil {
		return "", false
	}
	file := command
	if !filepath.IsAbs(file) {
		if from, err = os.Readlink(from); err != nil {
			return "", false
		}
		file = filepath.Join(from, file)
	}
	if file == "/proc/self/exe" {
		return command, true
	}
	// A search of PATH tries many names that are no command, and the kernel will say so.
	// The program has mounts of its own, so the file is looked for from its root.
	if info, err := os.Stat(process + "/root" + file); errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || err == nil && (info.IsDir() || info.Mode()&0o111 == 0) {
		return command, true
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return file, false
	}
	caller, _ := os.Readlink(process + "/exe") // one that cannot be told has no rights of its own
	return file, commands.permits(caller, dir, filepath.Base(file))
}

// readText reads a C string from a process's memory.
func readText(memory string, address uint64) (string, error) {
	fd, err := unix.Open(memory, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = unix.Close(fd) }()
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Pread(fd, buffer, int64(address))
	if err != nil {
		return "", err
	}
	text, _, _ := bytes.Cut(buffer[:n], []byte{0})
	return string(text), nil
}
