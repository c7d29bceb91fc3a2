// Package live runs a workflow against the real world, durably: it starts a
// run, lets it suspend, and takes it up again in any later process. It knows
// nothing of terminals, so a command and a server use it alike.
//
//	run, err := store.Create(spec) // or store.Acquire(id)
//	defer run.Close()
//	state, err := run.Execute(ctx, live.Options{Answer: answer})
package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Store holds runs. It keeps nothing in memory, so any number of stores and
// processes may share a root.
type Store struct {
	Root     acp.StateRoot
	Language workflow.Language
	// Environ is the environment of agents and commands.
	Environ []string
}

// The names in the root, and in a run's folder.
const (
	runsFolder = "runs"
	tempFolder = "tmp"
	brakeFile  = "automation-stopped"
)

// ErrNoRun is wrapped by the error for an id that names no run.
var ErrNoRun = errors.New("there is no run")

// RootVariable is the environment variable that names the state root.
const RootVariable = "REHEARSE_STATE_ROOT"

// DefaultRoot returns the state root that an environment selects, which is
// empty if it names no home for the user either.
func DefaultRoot(getenv func(string) string) acp.StateRoot {
	if root := getenv(RootVariable); root != "" {
		return acp.StateRoot(root)
	}
	for _, place := range [][]string{{"XDG_STATE_HOME"}, {"LOCALAPPDATA"}, {"HOME", ".local", "state"}} {
		if dir := getenv(place[0]); filepath.IsAbs(dir) {
			return acp.StateRoot(filepath.Join(dir, filepath.Join(place[1:]...), "rehearse"))
		}
	}
	return ""
}

func validID(id string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return id != "" && len(id) <= 100 && id[0] != '-' && strings.Trim(id, allowed) == ""
}

// ids lists the runs, in the order of their names.
func (s *Store) ids() ([]string, error) {
	dir, err := s.Root.Path(runsFolder)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && validID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// folder returns the folder of a run that exists.
func (s *Store) folder(id string) (string, error) {
	if validID(id) {
		dir, err := s.Root.Path(runsFolder, id)
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
	}
	ids, err := s.ids()
	if err != nil {
		return "", err
	}
	return "", fmt.Errorf("%w %q in %s; %s", ErrNoRun, id, s.Root, source.Suggest("%s", id, ids, "rehearse runs lists them"))
}

// read returns a run's history and spec without taking its lock.
func (s *Store) read(id string) (dir string, h *journal.History, spec *Spec, err error) {
	if dir, err = s.folder(id); err != nil {
		return "", nil, nil, err
	}
	if h, err = journal.Read(dir); err != nil {
		return "", nil, nil, fmt.Errorf("run %s: %w", id, err)
	}
	spec, err = specOf(id, h)
	return dir, h, spec, err
}

func specOf(id string, h *journal.History) (*Spec, error) {
	spec := new(Spec)
	if err := json.Unmarshal(h.Start.Spec, spec); err != nil {
		return nil, fmt.Errorf("run %s: the first line of its journal is damaged: %w", id, err)
	}
	spec.ID, spec.stored = id, true
	return spec, nil
}

// Show returns a run's state. It may be called while the run executes.
func (s *Store) Show(id string) (*State, error) {
	dir, err := s.folder(id)
	if err != nil {
		return nil, err
	}
	// Look at the lock on both sides, so that a run which begins or ends meanwhile is not taken for dead.
	running := journal.Locked(dir)
	_, h, spec, err := s.read(id)
	if err != nil {
		return nil, err
	}
	state := s.newState(spec, h, dir)
	if !state.Ended && (running && h.Stop == nil || journal.Locked(dir)) {
		state.Status, state.Reason, state.Question = Running, "", nil
	}
	return state, nil
}

// List returns the state of every run, the newest first. One whose journal
// cannot be read is listed as failed, with the reason.
func (s *Store) List() ([]*State, error) {
	ids, err := s.ids()
	states := []*State{}
	for _, id := range ids {
		state, err := s.Show(id)
		if err != nil {
			state = &State{ID: id, Status: Failed, Ended: true, Reason: err.Error()}
		}
		states = append(states, state)
	}
	slices.SortFunc(states, func(a, b *State) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(b.ID, a.ID)) })
	return states, err
}

// A Stamp names a run, and differs whenever its journal does.
type Stamp struct {
	ID             string
	size, modified int64
}

// Stamps lists the runs that have a journal, and opens none.
func (s *Store) Stamps() ([]Stamp, error) {
	ids, err := s.ids()
	var stamps []Stamp
	for _, id := range ids {
		dir, err := s.Root.Path(runsFolder, id)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(filepath.Join(dir, journal.FileName)); err == nil {
			stamps = append(stamps, Stamp{id, info.Size(), info.ModTime().UnixNano()})
		}
	}
	return stamps, err
}

// Beginning returns what a run was started with, and when. It reads only the first
// line of the journal, so the rest may be long, or damaged.
func (s *Store) Beginning(id string) (*Spec, time.Time, error) {
	dir, err := s.folder(id)
	if err != nil {
		return nil, time.Time{}, err
	}
	h, err := journal.ReadStart(dir)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("run %s: %w", id, err)
	}
	spec, err := specOf(id, h)
	return spec, h.Started, err
}

// StopAutomation stops a step graph's automated steps, or allows them again. It
// takes effect at the next route, in whichever process executes the run.
func (s *Store) StopAutomation(id string, stop bool) error {
	dir, h, spec, err := s.read(id)
	switch {
	case err != nil:
		return err
	case h.Stop != nil && h.Stop.Final:
		return fmt.Errorf("run %s has already ended", id)
	case !spec.isGraph():
		return fmt.Errorf("run %s is not of a step graph, so it has no automation to stop; interrupt it with Ctrl-C", id)
	case stop:
		return atomicfile.Write(filepath.Join(dir, brakeFile), nil, 0o600)
	}
	return os.RemoveAll(filepath.Join(dir, brakeFile))
}
