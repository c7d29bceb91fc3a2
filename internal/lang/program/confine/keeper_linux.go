package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	controlFD      = 3
)

// Any executable that can run a program can keep one, a test binary too.
func init() {
	if len(os.Args) > 1 && os.Args[1] == keeperFlag {
		k := &keeper{namespaces: slices.Contains(os.Args, namespacesFlag)}
		k.run()
		syscall.Exit(0) // os.Exit would write a test binary's coverage
	}
}

// keeperEnv lets the keeper answer for the program's first exec while another of
// its threads is held in that very call, where the collector could not stop it.
func keeperEnv() []string { return []string{"GOMAXPROCS=2", "GOGC=off"} }

// A keeper is the parent of a program, and of each process that loses its own. It
// ends them all when its control socket closes, which happens however rehearse ends.
type keeper struct {
	namespaces bool
	port       int
	control    *os.File

	mu    sync.Mutex
	state State
}

func (k *keeper) run() {
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTERM) // an ignored signal would be inherited
	unix.CloseOnExec(controlFD)
	if k.listen() != nil {
		return
	}
	k.control = os.NewFile(controlFD, "control")
	var spec Spec
	if json.NewDecoder(k.control).Decode(&spec) != nil {
		return
	}
	started := make(chan int)
	go func() {
		runtime.LockOSThread() // the guards bind this thread and its children, and no other
		program, err := k.start(&spec)
		debug.SetGCPercent(100)
		if started <- program; err != nil {
			k.report(func(s *State) { s.Broken = err.Error() })
		} else {
			k.reap(program)
		}
		select {} // the program would die with the thread
	}()
	program := <-started
	_, _ = io.Copy(io.Discard, k.control)
	if program > 0 {
		endAll(program)
	}
}

// listen sends rehearse a socket on this network's loopback address.
func (k *keeper) listen() error {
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
	return unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(socket), nil, 0)
}

func (k *keeper) start(spec *Spec) (program int, err error) {
	guards := Guards{Network: k.namespaces}
	guards.Processes = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil && threadsShow()
	writable := spec.Writable
	if k.namespaces {
		writable, guards.Writes = mountReadOnly(writable)
		if err := dropCapabilities(); err != nil {
			return 0, err
		}
	}
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		guards.Writes = k.landlock(writable) || guards.Writes
		guards.Commands = checkCommands(&spec.Commands, func(command string) {
			k.report(func(s *State) { s.Refused = command })
		})
	}
	k.report(func(s *State) { s.Started, s.Guards = true, guards })
	program, err = syscall.ForkExec(spec.Path, spec.Args, &syscall.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Foreground: true, Pdeathsig: unix.SIGKILL},
	})
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	return program, nil
}

func (k *keeper) report(change func(*State)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.state)
	_ = json.NewEncoder(k.control).Encode(k.state) // if rehearse is gone, so is the run
}

// reap collects children until there are none.
func (k *keeper) reap(program int) {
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
	for threadsShow() {
		for t := range threadsUnder(os.Getpid()) {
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
