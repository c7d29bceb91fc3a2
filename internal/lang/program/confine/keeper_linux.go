package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	keeperFlag     = "-rehearse-keeper"
	namespacesFlag = "-in-namespaces"
	ordersFD       = 3
)

// Any executable that can run a program can keep one, a test binary too.
func init() {
	if len(os.Args) > 1 && os.Args[1] == keeperFlag {
		keep(slices.Contains(os.Args, namespacesFlag))
		syscall.Exit(0) // os.Exit would write a test binary's coverage
	}
}

// keeperEnv lets the keeper answer for the program's first exec while another of
// its threads is held in that very call.
func keeperEnv() []string { return []string{"GOMAXPROCS=2"} }

// keep is the keeper: the parent of one program after another, and of each process
// that loses its own. Each order brings a run's three streams and its control socket.
func keep(namespaces bool) {
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTERM) // an ignored signal would be inherited
	unix.CloseOnExec(ordersFD)
	// Through a file that rehearse itself inherited, a program could write outside its copy.
	_ = unix.CloseRange(ordersFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) // since Linux 5.11
	orders := os.NewFile(ordersFD, "orders")
	for {
		fds, err := receiveFiles(orders, 4)
		if err != nil {
			return
		}
		k := &keeping{namespaces: namespaces, streams: fds[:3], control: os.NewFile(uintptr(fds[3]), "control")}
		if !k.run() {
			return
		}
	}
}

// A keeping is one run, as its keeper sees it. Its namespaces and guards belong to
// a thread that ends with it, so the next run has none of them.
type keeping struct {
	namespaces bool
	streams    []int
	control    *os.File
	port       int
	stopChecks func()

	mu    sync.Mutex
	state State
}

// run ends all of the program's processes when the control socket closes, which
// happens however rehearse ends. It reports whether the keeper is as good as new.
func (k *keeping) run() (clean bool) {
	if unix.IoctlSetInt(k.streams[0], unix.TIOCSCTTY, 0) != nil {
		return false
	}
	started, reaped := make(chan int), make(chan struct{})
	go func() {
		runtime.LockOSThread() // for good; the program would die with the thread
		program := k.launch()
		started <- program
		k.reap(program)
		close(reaped)
	}()
	program := <-started
	if program == 0 {
		return false
	}
	_, _ = io.Copy(io.Discard, k.control)
	select {
	case <-reaped:
	default:
		endAll(program)
	}
	if !k.state.Guards.Processes || unix.IoctlSetInt(k.streams[0], unix.TIOCNOTTY, 0) != nil {
		return false
	}
	<-reaped
	if k.stopChecks != nil {
		k.stopChecks()
	}
	for _, fd := range k.streams {
		_ = unix.Close(fd)
	}
	k.report(func(s *State) { s.Cleared = true })
	return k.control.Close() == nil
}

// launch starts the program that rehearse asks for, and returns its id or 0.
func (k *keeping) launch() int {
	if k.namespaces && unix.Unshare(unix.CLONE_NEWNET|unix.CLONE_NEWNS) != nil {
		return 0
	}
	var spec Spec
	if k.listen() != nil || json.NewDecoder(k.control).Decode(&spec) != nil {
		return 0
	}
	// The collector could not stop this thread while its exec waits for an answer.
	// Turning it off waits only for its marking. Reading its figures waits for the rest.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.ReadMemStats(new(runtime.MemStats))
	program, err := k.start(&spec)
	if err != nil {
		k.report(func(s *State) { s.Broken = err.Error() })
	}
	return program
}

// listen sends rehearse a socket on this network's loopback address.
func (k *keeping) listen() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	if k.namespaces {
		loopback, _ := unix.NewIfreq("lo") // only a long name fails
		loopback.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
	}
	if err := errors.Join(err, unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), unix.Listen(socket, unix.SOMAXCONN)); err != nil {
		return err
	}
	address, err := unix.Getsockname(socket)
	if err != nil {
		return err
	}
	k.port = address.(*unix.SockaddrInet4).Port
	return sendFiles(k.control, socket)
}

func (k *keeping) start(spec *Spec) (program int, err error) {
	guards := Guards{Network: k.namespaces}
	guards.Processes = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil && threadsShow()
	writable := spec.Writable
	if k.namespaces {
		if writable, guards.Writes, err = mountReadOnly(spec); err != nil {
			return 0, err
		}
		guards.Tmp = slices.Contains(writable, Tmp)
		if err := dropCapabilities(); err != nil {
			return 0, err
		}
	}
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		guards.Writes = k.landlock(writable) || guards.Writes
		k.stopChecks = checkCommands(&spec.Commands, func(command string) {
			k.report(func(s *State) { s.Refused = command })
		})
		guards.Commands = k.stopChecks != nil
	}
	k.report(func(s *State) { s.Started, s.Guards = true, guards })
	program, err = syscall.ForkExec(spec.Path, spec.Args, &syscall.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Files: []uintptr{uintptr(k.streams[0]), uintptr(k.streams[1]), uintptr(k.streams[2])},
		Sys: &syscall.SysProcAttr{Foreground: true, Ctty: k.streams[0], Pdeathsig: unix.SIGKILL},
	})
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	return program, nil
}

func (k *keeping) report(change func(*State)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.state)
	_ = json.NewEncoder(k.control).Encode(k.state) // if rehearse is gone, so is the run
}

// reap collects children until there are none.
func (k *keeping) reap(program int) {
	for {
		var status unix.WaitStatus
		switch child, err := unix.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, unix.ECHILD):
			return
		case child == program:
			k.report(func(s *State) {
				if s.Exited, s.ExitCode = true, status.ExitStatus(); status.Signaled() {
					s.Signal = status.Signal().String()
				}
			})
		}
	}
}

// endAll kills the keeper's descendants. Any that escapes one round becomes its
// child, and is found in the next.
func endAll(program int) {
	_ = unix.Kill(-program, unix.SIGKILL)
	var p proc
	defer p.close()
	for threadsShow() {
		for t := range p.threadsUnder(os.Getpid()) {
			if t.id == t.process && t.process != os.Getpid() {
				_ = unix.Kill(t.process, unix.SIGKILL)
			}
		}
		switch child, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); {
		case errors.Is(err, unix.ECHILD):
			return
		case child == 0:
			_ = unix.Nanosleep(&unix.Timespec{Nsec: 1e6}, nil)
		}
		for child := 1; child > 0; {
			child, _ = unix.Wait4(-1, nil, unix.WNOHANG, nil)
		}
	}
}
