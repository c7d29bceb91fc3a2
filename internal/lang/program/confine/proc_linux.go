package confine

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxOpen bounds the files that one [proc] keeps open.
const maxOpen = 200

// A proc reads /proc. Every turn of a run reads the same few dozen files several
// times, and to open one costs more than to read it, so they stay open. It is for
// one goroutine, and must be closed.
type proc struct {
	open   map[procFile]int
	buffer []byte
}

// A procFile is one of a thread's files, or with no name the folder of its process's threads.
type procFile struct {
	thread
	name string
}

func (t thread) path(name string) string {
	tasks := "/proc/" + strconv.Itoa(t.process) + "/task/"
	if name == "" {
		return tasks
	}
	return tasks + strconv.Itoa(t.id) + "/" + name
}

func (p *proc) close() {
	for _, fd := range p.open {
		_ = unix.Close(fd)
	}
	clear(p.open)
}

// load returns all of a file, until the next call. It is empty if the thread has ended.
func (p *proc) load(file procFile) []byte {
	if fd, ok := p.open[file]; ok {
		if p.fill(file, fd) == nil {
			return p.buffer
		}
		_ = unix.Close(fd) // its thread has ended, and another may have the id
		delete(p.open, file)
	}
	if p.open == nil || len(p.open) == maxOpen {
		p.close()
		p.open = map[procFile]int{}
	}
	fd, err := unix.Open(file.path(file.name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	if p.open[file] = fd; p.fill(file, fd) != nil {
		return nil
	}
	return p.buffer
}

func (p *proc) fill(file procFile, fd int) (err error) {
	const chunk = 1024
	isFolder := file.name == ""
	if isFolder {
		_, err = unix.Seek(fd, 0, unix.SEEK_SET)
	}
	p.buffer = p.buffer[:0]
	for more := true; more && err == nil; {
		var part [chunk]byte
		var n int
		if isFolder {
			n, err = unix.Getdents(fd, part[:])
			more = n > 0
		} else {
			n, err = unix.Pread(fd, part[:], int64(len(p.buffer)))
			more = n == chunk
		}
		p.buffer = append(p.buffer, part[:max(n, 0)]...)
	}
	return err
}

// read returns one of a thread's files, or "" if it has ended.
func (p *proc) read(t thread, name string) string { return string(p.load(procFile{t, name})) }

func (p *proc) usage(t thread) usage {
	var numbers [3]int64
	for i, field := range strings.SplitN(strings.TrimSpace(p.read(t, "schedstat")), " ", len(numbers)) {
		numbers[i], _ = strconv.ParseInt(field, 10, 64)
	}
	return usage{ran: time.Duration(numbers[0]), starved: time.Duration(numbers[1]), turns: numbers[2]}
}

// state returns the letter that ps shows, or 0 if the thread has ended.
func (p *proc) state(t thread) byte {
	stat := p.read(t, "stat")
	if at := strings.LastIndex(stat, ") "); at >= 0 {
		return stat[at+2]
	}
	return 0
}

// threadsUnder yields the threads of a process and of its descendants.
func (p *proc) threadsUnder(root int) iter.Seq[thread] {
	return func(yield func(thread) bool) {
		for processes := []int{root}; len(processes) > 0; processes = processes[1:] {
			t := thread{process: processes[0]}
			_, _, names := unix.ParseDirent(p.load(procFile{thread: t}), -1, nil)
			for _, name := range names {
				t.id, _ = strconv.Atoi(name)
				for child := range strings.FieldsSeq(p.read(t, "children")) {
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
