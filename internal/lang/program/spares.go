package program

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/rehearse/rehearse/internal/lang/program/confine"
)

// To write a compiled program costs about as much as to run it. So a large
// executable that a run has left as it was moves on to the next run's copy. No two
// runs share one, as they would with links.

const (
	minSpareSize  = 1 << 20
	maxSpareBytes = 512 << 20
)

// A spare is a file that holds an entry's data.
type spare struct {
	data []byte
	file string
	info fs.FileInfo // as it was put in its copy
}

var spares struct {
	sync.Mutex
	dir     string
	list    []spare // the oldest is first
	count   int
	holders int // with none, nobody would delete the folder
}

func isWorthKeeping(e entry) bool { return e.mode&0o111 != 0 && len(e.data) >= minSpareSize }

// takeSpare moves a file with the data of e to a name in root, if there is one.
func takeSpare(e entry, root *os.Root) bool {
	dir, err := root.Stat(filepath.Dir(e.name)) // which fails through a link that leaves the copy
	if err != nil || !dir.IsDir() {
		return false
	}
	spares.Lock()
	defer spares.Unlock()
	// Entries never change, so the same memory is the same data.
	i := slices.IndexFunc(spares.list, func(s spare) bool { return &s.data[0] == &e.data[0] })
	if i < 0 || os.Rename(spares.list[i].file, filepath.Join(root.Name(), e.name)) != nil {
		return false
	}
	spares.list = slices.Delete(spares.list, i, i+1)
	return true
}

// keep saves the file if nothing has touched it. No process of its run may be left.
func (s spare) keep() {
	if info, err := os.Lstat(s.file); err != nil || !isUntouched(s.info, info) {
		return
	}
	spares.Lock()
	defer spares.Unlock()
	if spares.dir == "" && spares.holders > 0 {
		spares.dir, _ = os.MkdirTemp("", "rehearse-spares-") // without it, each run writes its own
	}
	spares.count++
	kept := filepath.Join(spares.dir, strconv.Itoa(spares.count))
	if spares.dir == "" || os.Rename(s.file, kept) != nil {
		return
	}
	spares.list = append(spares.list, spare{data: s.data, file: kept})
	total := 0
	for _, s := range spares.list {
		total += len(s.data)
	}
	for ; total > maxSpareBytes; spares.list = slices.Delete(spares.list, 0, 1) {
		total -= len(spares.list[0].data)
		_ = os.Remove(spares.list[0].file)
	}
}

// KeepWarm lets runs leave files for later ones until release is called, which
// also ends the processes that wait for another run.
func KeepWarm() (release func()) {
	spares.Lock()
	defer spares.Unlock()
	spares.holders++
	return func() {
		spares.Lock()
		defer spares.Unlock()
		if spares.holders--; spares.holders == 0 {
			confine.Release()
			_ = os.RemoveAll(spares.dir) // "" names nothing
			spares.dir, spares.list = "", nil
		}
	}
}
