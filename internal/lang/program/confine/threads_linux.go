package confine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// threadsShow reports whether /proc lists each thread's children and its use of the processor.
var threadsShow = sync.OnceValue(func() bool {
	var p proc
	defer p.close()
	self := thread{os.Getpid(), os.Getpid()}
	return unix.Access(self.path("children"), unix.R_OK) == nil && p.usage(self).turns > 0
})

func (b *Box) usage() map[thread]usage {
	threads := map[thread]usage{}
	for t := range b.proc.threadsUnder(b.keeper.Pid) {
		threads[t] = b.proc.usage(t)
	}
	return threads
}

func (b *Box) asleep(threads map[thread]usage) bool {
	for t := range threads {
		if state := b.proc.state(t); state == 'R' || state == 'D' {
			return false
		}
	}
	return true
}

// Running names the program's processes, sorted.
func (b *Box) Running() (names []string) {
	for t := range b.proc.threadsUnder(b.keeper.Pid) {
		if state := b.proc.state(t); t.id == t.process && t.process != b.keeper.Pid && state != 'Z' && state != 0 {
			names = append(names, strings.TrimSpace(b.proc.read(t, "comm")))
		}
	}
	slices.Sort(names)
	return names
}

// Reading tells whether a program that has settled waits for input. A timer
// that is longer than the time left cannot end that wait, and so does not count.
func (b *Box) Reading(left time.Duration) Reading {
	if !b.State().Guards.Processes {
		return MaybeReading
	}
	reading, timed := NotReading, false
	for t := range b.proc.threadsUnder(b.keeper.Pid) {
		if t.process != b.keeper.Pid {
			r, sleeps := b.waitOf(t, left)
			reading, timed = max(reading, r), timed || sleeps
		}
	}
	if timed {
		return min(reading, MaybeReading)
	}
	return reading
}

// waitOf tells what a thread waits for by the system call that it is in.
func (b *Box) waitOf(t thread, left time.Duration) (reading Reading, sleeps bool) {
	var call int
	var args [4]uint64
	if _, err := fmt.Sscanf(b.proc.read(t, "syscall"), "%d %v %v %v %v", &call, &args[0], &args[1], &args[2], &args[3]); err != nil {
		return MaybeReading, false
	}
	if runtime.GOARCH == "amd64" { // it has older forms of poll, select and epoll_wait
		switch call {
		case 7, 23:
			call = unix.SYS_PPOLL
		case 232:
			call = unix.SYS_EPOLL_PWAIT
		}
	}
	switch call {
	case unix.SYS_READ, unix.SYS_READV:
		if b.isInput(t, fmt.Sprint(args[0])) {
			return OnlyReading, false
		}
	case unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		if !b.pollsInput(t, args[0]) {
			break
		}
		if timer := time.Duration(int32(args[3])) * time.Millisecond; call == unix.SYS_EPOLL_PWAIT && (timer < 0 || timer > left) {
			return OnlyReading, false
		}
		return MaybeReading, false
	case unix.SYS_PPOLL, unix.SYS_PSELECT6:
		return MaybeReading, false
	}
	return NotReading, call == unix.SYS_NANOSLEEP || call == unix.SYS_CLOCK_NANOSLEEP
}

func (b *Box) pollsInput(t thread, epoll uint64) bool {
	for line := range strings.Lines(b.proc.read(t, fmt.Sprint("fdinfo/", epoll))) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "tfd:" && b.isInput(t, fields[1]) {
			return true
		}
	}
	return false
}

func (b *Box) isInput(t thread, fd string) bool {
	target, _ := os.Readlink(t.path("fd/" + fd))
	return target == b.terminal.theirs.Name() || target == "/dev/tty"
}
