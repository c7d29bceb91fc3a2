//go:build unix

package relay

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// dial connects to a port of the loopback address.
func dial(port int) (io.ReadWriter, error) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.EALREADY); {
		err = syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
	}
	if err != nil && !errors.Is(err, syscall.EISCONN) {
		return nil, os.NewSyscallError("connect", err)
	}
	// A write that was held back would be in no place where the run looks for it.
	err = errors.Join(syscall.SetsockoptInt(socket, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1), syscall.SetNonblock(socket, true))
	return os.NewFile(uintptr(socket), "connection"), err
}
