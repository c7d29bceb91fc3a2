package journal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
)

// The files in a run's folder.
const (
	FileName = "journal.jsonl"
	lockName = "lock"
)

// lockPatience outlasts the instant for which [Locked] holds the lock.
const lockPatience = 200 * time.Millisecond

// ErrLocked means that another executor has the run.
var ErrLocked = errors.New("another process is executing this run; wait until it ends or suspends")

// A Journal is a run's history, held for writing by its one executor.
type Journal struct {
	History
	// FindSecrets, if set, returns the secrets that a text holds. They are written
	// with it, since a variable may have changed by the time that somebody must
	// redact it. One that no record holds is never written.
	FindSecrets func(text string) []Secret

	makeDir func() (string, error)
	lock    *flock.Flock
	file    *os.File // nil until the journal is kept

	unsaved []byte
	broken  error // after a failed write, nothing more may follow it
}

// New begins a journal in memory. It moves to the folder that makeDir creates
// at [Journal.Keep], or before the first effect that could need resuming. So
// rendering a document that changes nothing leaves nothing behind.
func New(spec json.RawMessage, makeDir func() (string, error), findSecrets func(string) []Secret) (*Journal, error) {
	j := &Journal{makeDir: makeDir, FindSecrets: findSecrets}
	return j, j.append(record{Type: startRecord, Version: Version, Start: &Start{Seed: rand.Uint64(), Spec: spec}})
}

// Open locks and reads the journal in dir.
func Open(dir string) (*Journal, error) {
	j := new(Journal)
	err := j.acquire(dir)
	if err == nil {
		err = j.load(filepath.Join(dir, FileName))
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *Journal) load(name string) error {
	saved, err := read(name)
	if err != nil {
		return err
	}
	history, whole, err := parse(name, saved)
	if err != nil {
		return err
	}
	j.History = *history
	// No record may follow a torn line, or text that an editor has saved as UTF-16.
	if !bytes.Equal(whole, saved) {
		if err := atomicfile.Write(name, whole, 0o600); err != nil {
			return err
		}
	}
	j.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

// Read returns the history in dir, which may be in use.
func Read(dir string) (*History, error) {
	name := filepath.Join(dir, FileName)
	saved, err := read(name)
	if err != nil {
		return nil, err
	}
	history, _, err := parse(name, saved)
	return history, err
}

// ReadStart returns the history in dir as it was after its first line, and reads no further.
func ReadStart(dir string) (*History, error) {
	name := filepath.Join(dir, FileName)
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrEmpty
	} else if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	lines := bufio.NewReader(file)
	first, err := lines.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	rest, _ := lines.Peek(1) // of a line end in UTF-16; anything else counts as torn
	history, _, err := parse(name, append(first, rest...))
	return history, err
}

// read takes a missing journal for an empty one.
func read(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Locked reports whether an executor has the journal in dir.
func Locked(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // nothing was written
	return err == nil && !free
}

// acquire takes a lock that the operating system drops if the process dies.
func (j *Journal) acquire(dir string) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	j.lock = flock.New(filepath.Join(dir, lockName))
	_, err := j.lock.TryLockContext(ctx, lockPatience/20)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrLocked
	}
	return err
}

// Kept reports whether the journal is on disk.
func (j *Journal) Kept() bool { return j.file != nil }

// Keep puts the journal on disk, if it is not there yet.
func (j *Journal) Keep() error {
	if j.Kept() {
		return nil
	}
	if j.broken != nil {
		return j.broken
	}
	dir, err := j.makeDir()
	if err != nil {
		return err
	}
	if err := j.acquire(dir); err != nil {
		return err
	}
	// A run that died before it began may have left a torn first line.
	if _, err := Read(dir); !errors.Is(err, ErrEmpty) {
		return fmt.Errorf("%s already holds a journal", dir)
	}
	if j.file, err = os.OpenFile(filepath.Join(dir, FileName), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return err
	}
	atomicfile.SyncDir(dir)
	atomicfile.SyncDir(filepath.Dir(dir))
	if err = j.flush(true); err != nil {
		j.discardIfEmpty(dir)
	}
	return err
}

// discardIfEmpty takes back a journal that had no room for its first line, and
// so would be listed as a run that nobody can resume.
func (j *Journal) discardIfEmpty(dir string) {
	if _, err := Read(dir); !errors.Is(err, ErrEmpty) {
		return
	}
	_ = j.Close() // the failed write says more than these can
	j.file, j.lock = nil, nil
	for _, name := range []string{FileName, lockName, "."} {
		_ = os.Remove(filepath.Join(dir, name))
	}
}

// Stopped records why the executor lets go of the run.
func (j *Journal) Stopped(stop Stop) error {
	if j.Stop != nil && *j.Stop == stop {
		return nil
	}
	return j.append(record{Type: stopRecord, Stop: &stop})
}

// Close releases the lock.
func (j *Journal) Close() error {
	var err error
	if j.file != nil {
		err = j.file.Close()
	}
	if j.lock != nil {
		err = errors.Join(err, j.lock.Close())
	}
	return err
}

func (j *Journal) append(r record) error {
	if j.broken != nil {
		return j.broken
	}
	r.Time = time.Now().UTC().Truncate(time.Millisecond)
	r.Secrets = j.newSecrets(r.texts())
	line, err := marshal(r)
	if err != nil {
		return err
	}
	if err := j.apply(r, j.Started.IsZero()); err != nil {
		return err
	}
	j.unsaved = append(append(j.unsaved, line...), '\n')
	if !j.Kept() {
		return nil
	}
	// The intent of a harmless effect is synced with whatever follows it.
	return j.flush(r.Intent == nil || !r.Intent.harmless())
}

func (j *Journal) newSecrets(texts []string) (found []Secret) {
	if j.FindSecrets == nil {
		return nil
	}
	for _, text := range texts {
		for _, secret := range j.FindSecrets(text) {
			if !slices.Contains(j.Secrets, secret) && !slices.Contains(found, secret) {
				found = append(found, secret)
			}
		}
	}
	return found
}

func (j *Journal) flush(sync bool) error {
	_, err := j.file.Write(j.unsaved)
	if err == nil && sync {
		err = j.file.Sync()
	}
	if err != nil {
		j.broken = fmt.Errorf("cannot write the journal, so the run stops here; make room first: %w", err)
		if h, err := Read(filepath.Dir(j.file.Name())); err == nil {
			j.History = *h // what the next executor will find
		}
	}
	j.unsaved = j.unsaved[:0]
	return j.broken
}
