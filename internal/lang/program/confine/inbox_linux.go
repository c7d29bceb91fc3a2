package confine

import (
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// readable reports whether a read would not block. On a terminal it also makes the
// kernel deliver what has been written to the other end, which it does in its own time.
func readable(fd uintptr) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if err != unix.EINTR {
			return n != 0
		}
	}
}

func hasUnread(raw syscall.RawConn) (unread bool) {
	_ = raw.Control(func(fd uintptr) { unread = readable(fd) }) // a closed one has nothing
	return unread
}

// receive waits until there is something to take, and counts as busy before it
// takes it, so that at no moment is it neither in the kernel nor accounted for.
func (s *source) receive(take func() error) error {
	s.setWaiting(true)
	err := s.raw.Read(readable)
	if s.setWaiting(false); err != nil {
		return err
	}
	return take()
}

// A listener holds its socket as a file too, since one cannot wait on a
// [net.TCPListener] without accepting.
type listener struct {
	net.Listener
	file   *os.File
	source *source
}

func (l listener) Accept() (accepted net.Conn, err error) {
	err = l.source.receive(func() error {
		conn, err := l.Listener.Accept()
		if err == nil {
			accepted = connection{conn, reader{l.source.in.add(conn.(*net.TCPConn)), conn}}
		}
		return err
	})
	return accepted, err
}

func (l listener) Close() error {
	l.source.remove()
	_ = l.file.Close()
	return l.Listener.Close()
}
