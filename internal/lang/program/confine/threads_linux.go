package confine

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// threadsShow reports whether /proc lists each thread's children and its use of the processor.
var threadsShow = sync.OnceValue(func() bool {
	self := thread{os.Getpid(), os.Getpid()}
	return unix.Access(self.path("children"), unix.R_OK) == nil && self.usage().turns > 0
})

func (t thread) path(name string) string {
	return "/proc/" + strconv.Itoa(t.process) + "/task/" + strconv.Itoa(t.id) + "/" + name
}

// read returns one of a thread's files, or "" if it has ended. Every turn of a run
// reads dozens, and os.ReadFile would make three times the system calls.
func (t thread) read(name string) string {
	fd, err := unix.Open(t.path(name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	var text []byte
	for {
		var buffer [1024]byte
		n, _ := unix.Read(fd, buffer[:])
		if text = append(text, buffer[:max(n, 0)]...); n < len(buffer) {
			return string(text)
		}
	}
}

func (t thread) usage() usage {
	var numbers [3]int64
	for i, field := range strings.SplitN(strings.TrimSpace(t.read("schedstat")), " ", len(numbers)) {
		numbers[i], _ = strconv.ParseInt(field, 10, 64)
	}
	return usage{ran: time.Duration(numbers[0]), starved: time.Duration(numbers[1]), turns: numbers[2]}
}

// state returns the letter that ps shows, or 0 if the thread has ended.
func (t thread) state() byte {
	stat := t.read("stat")
	if at := strings.LastIndex(stat, ") "); at >= 0 {
		return stat[at+2]
	}
	return 0
}

// threadsUnder yields the threads of a process and of its descendants.
func threadsUnder(root int) iter.Seq[thread] {
	return func(yield func(thread) bool) {
		for processes := []int{root}; len(processes) > 0; processes = processes[1:] {
			entries, _ := os.ReadDir("/proc/" + strconv.Itoa(processes[0]) + "/task") // it may have ended
			for _, entry := range entries {
				t := thread{process: processes[0]}
				t.id, _ = strconv.Atoi(entry.Name())
				for child := range strings.FieldsSeq(t.read("children")) {
					id, _ := strconv.Atoi(child)
					processes = append(processes, id)
				}
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (b *Box) usage() map[thread]usage {
	threads := map[thread]usage{}
	for t := range threadsUnder(b.keeper.Pid) {
		threads[t] = t.usage()
	}
	return threads
}

func (b *Box) asleep(threads map[thread]usage) bool {
	for t := range threads {
		if state := t.state(); state == 'R' || state == 'D' {
			return false
		}
	}
	return true
}

// Running names the program's processes, sorted.
func (b *Box) Running() (names []string) {
	for t := range threadsUnder(b.keeper.Pid) {
		if state := t.state(); t.id == t.process && t.process != b.keeper.Pid && state != 'Z' && state != 0 {
			names = append(names, strings.TrimSpace(t.read("comm")))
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
	for t := range threadsUnder(b.keeper.Pid) {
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
	if _, err := fmt.Sscanf(t.read("syscall"), "%d %v %v %v %v", &call, &args[0], &args[1], &args[2], &args[3]); err != nil {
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
	for line := range strings.Lines(t.read(fmt.Sprint("fdinfo/", epoll))) {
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
