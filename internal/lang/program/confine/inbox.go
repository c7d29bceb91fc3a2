package confine

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// An Inbox follows all that a program sends, to tell when none of it is still on
// its way. On a loaded machine that may take any length of time.
type Inbox struct {
	// Changed gets a value when there may be something new to act on.
	Changed chan struct{}

	mu      sync.Mutex
	sources map[*source]bool // true for one whose reader waits for more
	working int
	events  int64
}

// A source is a pipe or a socket.
type source struct {
	in  *Inbox
	raw syscall.RawConn
}

func newInbox() *Inbox {
	return &Inbox{Changed: make(chan struct{}, 1), sources: map[*source]bool{}}
}

// Signal sends on Changed, unless a value is there already.
func (in *Inbox) Signal() {
	select {
	case in.Changed <- struct{}{}:
	default:
	}
}

// Work counts a goroutine that begins (+1) or stops (-1) acting on what was sent.
// It stops when it is done, and also when it comes to wait for a response.
func (in *Inbox) Work(change int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.working += change
	in.events++
}

// drained reports whether all that was sent has been dealt with. events grows
// whenever anything is.
func (in *Inbox) drained() (events int64, drained bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for s, waiting := range in.sources {
		if !waiting || hasUnread(s.raw) {
			return in.events, false
		}
	}
	return in.events, in.working == 0
}

func (in *Inbox) add(conn syscall.Conn) *source {
	raw, _ := conn.SyscallConn() // it fails only for a nil one
	s := &source{in, raw}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.sources[s] = false
	in.events++
	return s
}

func (s *source) setWaiting(waiting bool) {
	s.in.mu.Lock()
	defer s.in.mu.Unlock()
	if _, open := s.in.sources[s]; open {
		s.in.sources[s] = waiting
	}
	s.in.events++
}

func (s *source) remove() {
	s.in.mu.Lock()
	defer s.in.mu.Unlock()
	delete(s.in.sources, s)
	s.in.events++
}

// A reader counts as busy from one call of Read to the next.
type reader struct {
	*source
	from io.Reader
}

func (r reader) Read(p []byte) (n int, err error) {
	err = r.receive(func() (err error) {
		n, err = r.from.Read(p)
		return err
	})
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		r.remove()
	}
	return n, err
}

type connection struct {
	net.Conn
	reader reader
}

func (c connection) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c connection) Close() error {
	defer c.reader.remove()
	return c.Conn.Close()
}

// An Output is what a program has printed on one stream.
type Output struct {
	mu      sync.Mutex
	text    []byte
	flooded bool
}

// MaxOutput is the most bytes that an [Output] holds.
const MaxOutput = 16 << 20

// Len returns the number of bytes so far, and whether there were too many.
func (o *Output) Len() (n int, flooded bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.text), o.flooded
}

// From returns the text from an offset on.
func (o *Output) From(offset int) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text[offset:])
}

// gather reads a stream to its end, or to the limit.
func (in *Inbox) gather(group *sync.WaitGroup, o *Output, from *os.File) {
	r := reader{in.add(from), from}
	group.Go(func() {
		defer r.remove()
		buffer := make([]byte, 32<<10)
		for {
			n, err := r.Read(buffer)
			o.mu.Lock()
			o.text = append(o.text, buffer[:n]...)
			flooded := len(o.text) > MaxOutput
			o.flooded = flooded
			o.mu.Unlock()
			if in.Signal(); err != nil || flooded {
				return
			}
		}
	})
}
