// Package confine runs a program where it can do no harm, and tells when it has
// nothing left to do but wait.
//
// It guards against a program's mistakes, and against what a scripted model asks
// for. It is not meant to hold a program that was written to get out.
//
// On Linux the program's parent is a keeper: this same executable, started again,
// which serves one run after another.
// Elsewhere the program has a process group and no more.
package confine

import (
	"net"
	"time"
)

// Tmp is the temporary folder that programs know by name.
const Tmp = "/tmp"

// A Spec is a program to start, and what it may do.
type Spec struct {
	Path string // absolute
	Args []string
	Env  []string
	Dir  string
	// Writable lists the folders in which it may write.
	Writable []string
	// Tmp is a folder that takes the place of [Tmp] where the program has mounts of its
	// own. Needed lists the paths that this must not hide, those of Writable among them.
	Tmp      string
	Needed   []string
	Commands Commands
}

// Guards says what the system enforces for a run.
type Guards struct {
	Network  bool // it has a network of its own, which leads nowhere
	Writes   bool // it can write only where its spec says
	Tmp      bool // it has a /tmp of its own
	Commands bool // a command that it starts by its path is checked too
	// Processes is set if all of its processes are seen: each is ended with the
	// run, and [Watch] looks at their threads and not at the clock.
	Processes bool
}

// A State is what has become of a program.
type State struct {
	Started bool
	Guards  Guards
	// Exited is set once the first process has ended, with ExitCode or by Signal.
	Exited   bool
	ExitCode int
	Signal   string
	// Refused is a command that it tried to start, and that its spec does not permit.
	Refused string
	// Broken says why it could not be started or followed.
	Broken string
	// Cleared is set once the box is closed, if none of its processes can be left.
	Cleared bool
}

// A Box is the place of one run. All that comes out of it goes through its [Inbox].
type Box struct {
	*Inbox
	// Listener is on the loopback address that the program will see.
	Listener net.Listener
	// Stdout, Stderr and Terminal gather what it prints.
	Stdout, Stderr, Terminal *Output

	state State // under the inbox's lock
	platform
}

func newBox() *Box {
	in := newInbox()
	return &Box{Inbox: in, Stdout: &Output{}, Stderr: &Output{}, Terminal: &Output{}}
}

// State returns what is known so far.
func (b *Box) State() State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

func (b *Box) update(change func(*State)) {
	b.mu.Lock()
	change(&b.state)
	b.mu.Unlock()
	b.Signal()
}

// Reading says whether a program waits for a line of input.
type Reading int

// How sure it is that a program waits for input.
const (
	NotReading Reading = iota
	// MaybeReading is for a program that waits for input or something else,
	// and for any program where the system does not tell.
	MaybeReading
	OnlyReading
)

// A usage is what one thread has had of the processor.
type usage struct {
	ran, starved time.Duration // starved is the time for which it was ready to run, and did not
	turns        int64
}
