package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

type platform struct {
	keeper   *os.Process
	control  *os.File
	terminal *terminal
	outputs  []*os.File
	readers  sync.WaitGroup
	closing  atomic.Bool
}

// noNamespaces is set once the system has given namespaces in which nothing is permitted.
var noNamespaces atomic.Bool

var errNoListener = errors.New("the process that keeps the program could not listen on the loopback address")

// Open returns a box in which nothing runs yet.
func Open() (*Box, error) {
	if !noNamespaces.Load() {
		b, err := open(true)
		if err == nil {
			return b, nil
		}
		noNamespaces.Store(errors.Is(err, errNoListener))
	}
	return open(false)
}

func open(namespaces bool) (*Box, error) {
	b := newBox()
	err := b.startKeeper(namespaces)
	if err == nil {
		err = b.takeListener()
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	reports := reader{b.add(b.control), b.control}
	b.readers.Go(func() {
		for decoder := json.NewDecoder(reports); ; {
			var state State
			if decoder.Decode(&state) != nil {
				break
			}
			b.update(func(s *State) { *s = state })
		}
		if !b.closing.Load() {
			b.update(func(s *State) { s.Broken = "the process that keeps the program has died" })
		}
	})
	return b, nil
}

func (b *Box) startKeeper(namespaces bool) (err error) {
	if b.terminal, err = openTerminal(); err != nil {
		return fmt.Errorf("cannot open a terminal for the program's input: %w", err)
	}
	b.gather(&b.readers, b.Terminal, b.terminal.ours)
	files := []*os.File{b.terminal.theirs}
	defer func() {
		for _, file := range files[1:] {
			_ = file.Close()
		}
	}()
	for _, output := range []*Output{b.Stdout, b.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		files, b.outputs = append(files, w), append(b.outputs, r)
		b.gather(&b.readers, output, r)
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	b.control, files = os.NewFile(uintptr(pair[0]), "control"), append(files, os.NewFile(uintptr(pair[1]), "control"))

	args, attributes := []string{"rehearse", keeperFlag}, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if namespaces {
		args = append(args, namespacesFlag)
		attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	b.keeper, err = os.StartProcess("/proc/self/exe", args, &os.ProcAttr{Dir: "/", Env: keeperEnv(), Files: files, Sys: attributes})
	return err
}

// takeListener receives the socket on which the keeper listens, in the program's network.
func (b *Box) takeListener() error {
	raw, err := b.control.SyscallConn()
	if err != nil {
		return err
	}
	rights, length := make([]byte, unix.CmsgSpace(4)), 0
	err = raw.Read(func(fd uintptr) bool {
		_, n, _, _, err := unix.Recvmsg(int(fd), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
		length = max(n, 0)
		return !errors.Is(err, unix.EAGAIN)
	})
	if err != nil {
		return err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:length])
	if err != nil || len(messages) != 1 {
		return errNoListener
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	socket, err := net.FileListener(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	b.Listener = listener{socket, file, b.add(file)}
	return nil
}

// Start starts the program. If that fails later on, [State] says so.
func (b *Box) Start(spec Spec) error { return json.NewEncoder(b.control).Encode(spec) }

// Type gives the program a line of input.
func (b *Box) Type(line string) error { return b.terminal.typeLine(line) }

// EndInput has the program read the end of its input, once.
func (b *Box) EndInput() error { return b.terminal.send(string(rune(endOfInput))) }

// Close ends every process of the program, and waits for the rest of its output.
func (b *Box) Close() {
	b.closing.Store(true)
	_ = b.control.Close() // which is the keeper's signal
	if b.keeper != nil {
		_, _ = b.keeper.Wait()
	}
	if b.Listener != nil {
		_ = b.Listener.Close()
	}
	if b.terminal != nil {
		b.outputs = append(b.outputs, b.terminal.ours)
		_ = b.terminal.theirs.Close()
	}
	if b.State().Broken == "" { // or else a process may be left, and hold the streams open
		b.readers.Wait()
	}
	for _, file := range b.outputs {
		_ = file.Close()
	}
}
