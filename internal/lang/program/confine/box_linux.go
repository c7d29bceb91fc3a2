package confine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

type platform struct {
	keeper   *keeperProcess
	control  *os.File
	terminal *terminal
	outputs  []*os.File
	proc     proc

	readers, reports sync.WaitGroup
	closing          atomic.Bool
}

// Some systems give namespaces in which nothing is permitted. Those are tried only once.
var namespacesWork, namespacesAreUseless atomic.Bool

var errNoListener = errors.New("the process that keeps the program could not listen on the loopback address")

// Open returns a box in which nothing runs yet.
func Open() (*Box, error) {
	if namespacesWork.Load() || !namespacesAreUseless.Load() {
		b, err := open(true)
		if err == nil {
			namespacesWork.Store(true)
			return b, nil
		}
		namespacesAreUseless.Store(errors.Is(err, errNoListener))
	}
	return open(false)
}

func open(namespaces bool) (*Box, error) {
	if k := idleKeeper(namespaces); k != nil {
		if b, err := openWith(k); err == nil { // or else it has died while it waited
			return b, nil
		}
	}
	k, err := startKeeper(namespaces)
	if err != nil {
		return nil, err
	}
	return openWith(k)
}

func openWith(k *keeperProcess) (*Box, error) {
	b := newBox()
	b.keeper = k
	err := b.order()
	if err == nil {
		err = b.takeListener()
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	reports := reader{b.add(b.control), b.control}
	b.reports.Go(func() {
		for decoder := json.NewDecoder(reports); ; {
			var state State
			if decoder.Decode(&state) != nil {
				break
			}
			b.update(func(s *State) { *s = state })
		}
		if !b.closing.Load() {
			b.update(func(s *State) { s.Broken = cmp.Or(s.Broken, "the process that keeps the program has died") })
		}
	})
	return b, nil
}

// order gives the keeper the files of a new run.
func (b *Box) order() (err error) {
	if b.terminal, err = openTerminal(); err != nil {
		return fmt.Errorf("cannot open a terminal for the program's input: %w", err)
	}
	b.gather(&b.readers, b.Terminal, b.terminal.ours)
	fds := []int{int(b.terminal.theirs.Fd())}
	for _, output := range []*Output{b.Stdout, b.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		defer func() { _ = w.Close() }()
		fds, b.outputs = append(fds, int(w.Fd())), append(b.outputs, r)
		b.gather(&b.readers, output, r)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }()
	b.control = ours
	if err := sendFiles(b.keeper.orders, append(fds, int(theirs.Fd()))...); err != nil {
		return errors.Join(errNoListener, err)
	}
	return nil
}

// takeListener receives the socket on which the keeper listens, in the program's network.
func (b *Box) takeListener() error {
	fds, err := receiveFiles(b.control, 1)
	if err != nil {
		return errNoListener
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
	b.proc.close()
	if b.control != nil {
		_ = unix.Shutdown(int(b.control.Fd()), unix.SHUT_WR) // which is the keeper's signal
		b.reports.Wait()
		_ = b.control.Close()
	}
	if b.State().Cleared {
		b.keeper.rest()
	} else {
		b.keeper.dismiss()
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
