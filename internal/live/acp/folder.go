package acp

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An Identity says whose a private folder is. It is the same across restarts.
type Identity struct {
	User     string
	Workflow string // the root document's path, with symlinks resolved
	Run      string
	Agent    string
	Session  string
	Provider string
	Mode     string
}

// Shared returns the identity that all conversations of a workflow have when
// isolation is off.
func (id Identity) Shared() Identity { return Identity{User: id.User, Workflow: id.Workflow} }

func (id Identity) hash() string {
	sum := sha256.New()
	for _, part := range []string{id.User, id.Workflow, id.Run, id.Agent, id.Session, id.Provider, id.Mode} {
		fmt.Fprintf(sum, "%d:%s", len(part), part) // the length keeps one part from running into the next
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// A StateRoot is the folder under which runs and private folders are stored.
type StateRoot string

// A StorageError says why a state root cannot be used.
type StorageError struct{ Reason string }

func (e *StorageError) Error() string {
	return e.Reason + "; name another folder with --state-root or REHEARSE_STATE_ROOT"
}

func refuse(format string, args ...any) error { return &StorageError{fmt.Sprintf(format, args...)} }

// Path returns the place of a folder under the root, and creates nothing. It
// refuses a symlink or a file anywhere from the root down, since either could
// put two conversations in one place.
func (r StateRoot) Path(names ...string) (string, error) {
	switch {
	case r == "":
		return "", refuse("there is no state root")
	case !filepath.IsAbs(string(r)):
		return "", refuse("the state root %s is not an absolute path", r)
	}
	path := filepath.Clean(string(r))
	for _, name := range append([]string{""}, names...) {
		path = filepath.Join(path, name)
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", refuse("the storage is obstructed: %v", err)
		case info.Mode()&fs.ModeSymlink != 0:
			return "", refuse("the storage %s is a symlink", path)
		case !info.IsDir():
			return "", refuse("the storage is obstructed: %s is not a folder", path)
		}
	}
	return path, nil
}

// Make creates a folder under the root that only the user can enter.
func (r StateRoot) Make(names ...string) (string, error) {
	path, err := r.Path(names...)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", refuse("cannot create the storage: %v", err)
	}
	if _, err := r.Path(names...); err != nil { // something may have got there first
		return "", err
	}
	if err := os.Chmod(path, 0o700); err != nil {
		return "", refuse("cannot make the storage private: %v", err)
	}
	return path, nil
}

func (id Identity) names() []string { return []string{"cli-runtimes", "v1", id.hash()} }

// Folder returns the place of a private folder, and creates nothing.
func (r StateRoot) Folder(id Identity) (string, error) {
	path, err := r.Path(id.names()...)
	if err != nil {
		return "", err
	}
	// Agents read instructions from every folder above their own.
	if workflow := filepath.Dir(id.Workflow); within(workflow, path) {
		return "", refuse("the state root %s puts private folders inside the workflow's folder %s", r, workflow)
	}
	return path, nil
}

// MakeFolder creates a private folder, or finds it again.
func (r StateRoot) MakeFolder(id Identity) (string, error) {
	if _, err := r.Folder(id); err != nil {
		return "", err
	}
	return r.Make(id.names()...)
}

// within reports whether path, which need not exist, is at or under dir. It
// compares folders and not names, which symlinks and letter case would fool.
func within(dir, path string) bool {
	outer, err := os.Stat(dir)
	if err != nil {
		return strings.HasPrefix(path+string(filepath.Separator), dir+string(filepath.Separator))
	}
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(outer, info) {
			return true
		}
		if filepath.Dir(path) == path {
			return false
		}
		path = filepath.Dir(path)
	}
}
