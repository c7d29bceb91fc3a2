package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Base is the commit with which the working tree is compared.
type Base struct {
	// Ref is the revision as the user gave it, and Commit where HEAD's history left it.
	Ref, Commit string

	repository Repository
	oldNames   map[string]string // of the files that were renamed since, by their names now
}

const deepen = `this is a shallow clone; run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0"`

// Base returns the merge base of a revision and HEAD, so that what others have
// added to that revision since does not count as a change.
func (r Repository) Base(ctx context.Context, revision string) (*Base, error) {
	commit, err := r.Commit(ctx, revision)
	if err != nil {
		if r.isShallow(ctx) {
			return nil, fmt.Errorf("cannot find the revision %q: %s", revision, deepen)
		}
		return nil, err
	}
	if commit, err = r.line(ctx, "merge-base", commit, "HEAD"); err != nil {
		if r.isShallow(ctx) {
			return nil, fmt.Errorf("cannot find where HEAD left %q: %s", revision, deepen)
		}
		return nil, fmt.Errorf("HEAD and %q have no commit in common: %w", revision, err)
	}
	oldNames, err := r.renames(ctx, commit)
	if err != nil {
		return nil, err
	}
	return &Base{Ref: revision, Commit: commit, repository: r, oldNames: oldNames}, nil
}

// OldName returns the name that a file of the working tree had at the base.
func (b *Base) OldName(name string) string { return cmp.Or(b.oldNames[name], name) }

// File returns what a file of the working tree held at the base, under whatever name.
// The error is [fs.ErrNotExist] if the file is new.
func (b *Base) File(ctx context.Context, name string) ([]byte, error) {
	name = b.OldName(name)
	files, err := b.repository.files(ctx, b.Commit, name, func(found string) bool { return found == name })
	if data, found := files[name]; found || err != nil {
		return data, err
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Files returns the files under a folder of the base that match, by the names that they had.
func (b *Base) Files(ctx context.Context, dir string, match func(name string) bool) (map[string][]byte, error) {
	return b.repository.files(ctx, b.Commit, dir+"/", match)
}

func (r Repository) isShallow(ctx context.Context) bool {
	answer, _ := r.line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// renames maps the working tree's files to the other names that they had in a commit.
func (r Repository) renames(ctx context.Context, commit string) (map[string]string, error) {
	prefix, err := r.line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	// With no room for a second index, only the renames that git has been told of are followed.
	if scratch, err := os.MkdirTemp("", "rehearse-git-"); err == nil {
		defer func() { _ = os.RemoveAll(scratch) }()
		if wider, err := r.withUntrackedFiles(ctx, scratch); err == nil {
			r = wider
		}
	}
	out, err := r.run(ctx, "", "diff-index", "--find-renames", "--diff-filter=R", "--name-status", "-z", commit, "--")
	if err != nil {
		return nil, err
	}
	fromDir := func(name string) string {
		relative, _ := filepath.Rel(filepath.Join(".", prefix), name) // both start at the top of the repository
		return filepath.ToSlash(relative)
	}
	oldNames := map[string]string{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		oldNames[fromDir(fields[2])] = fromDir(fields[1])
	}
	return oldNames, nil
}

// withUntrackedFiles returns the repository with an index of its own in scratch, which
// also lists the untracked files: git sees no rename until the new name is in the
// index. The user's index and objects are not written.
func (r Repository) withUntrackedFiles(ctx context.Context, scratch string) (Repository, error) {
	index, indexErr := r.gitPath(ctx, "index")
	objects, objectsErr := r.gitPath(ctx, "objects")
	if err := cmp.Or(indexErr, objectsErr); err != nil {
		return r, err
	}
	data, err := os.ReadFile(index)
	if err == nil {
		err = os.WriteFile(filepath.Join(scratch, "index"), data, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	if r.Environ == nil {
		r.Environ = os.Environ()
	}
	r.Environ = append(slices.Clip(r.Environ), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+scratch,
		`GIT_ALTERNATE_OBJECT_DIRECTORIES="`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects)+`"`)
	// A file that cannot be added, such as a nested repository, is no rename.
	_, _ = r.run(ctx, "", "-c", "core.splitIndex=false", "add", "--all", "--intent-to-add", "--ignore-errors")
	return r, nil
}

func (r Repository) gitPath(ctx context.Context, name string) (string, error) {
	return r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}
