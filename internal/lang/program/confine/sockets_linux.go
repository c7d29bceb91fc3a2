package confine

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func socketPair() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}

// sendFiles gives open files to the process at the other end of a socket.
func sendFiles(socket *os.File, fds ...int) error {
	return unix.Sendmsg(int(socket.Fd()), []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
}

// receiveFiles waits for count files from [sendFiles].
func receiveFiles(socket *os.File, count int) ([]int, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	rights, length := make([]byte, unix.CmsgSpace(4*count)), 0
	err = raw.Read(func(fd uintptr) bool {
		_, n, _, _, err := unix.Recvmsg(int(fd), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
		length = max(n, 0)
		return !errors.Is(err, unix.EAGAIN)
	})
	if err != nil {
		return nil, err
	}
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(rights[:length]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) != count {
		return nil, fmt.Errorf("got %d files in place of %d", len(fds), count)
	}
	return fds, nil
}
