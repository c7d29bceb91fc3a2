package isolate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
)

// Hash returns the hash of each input.
func (in *Inputs) Hash() (map[string]string, error) {
	hashes := make(map[string]string, len(in.Names))
	for _, name := range in.Names {
		sum, err := receipt.Hash(in.project.Tree.Path(name))
		if err != nil {
			return nil, err
		}
		hashes[name] = sum
	}
	return hashes, nil
}

// Copy copies the inputs under dir, and opens the copy. The hashes are of the
// very bytes that it holds.
func (in *Inputs) Copy(ctx context.Context, dir string) (copied *project.Project, hashes map[string]string, err error) {
	p := in.project
	folders := slices.Concat([]string{"."}, p.Workflows, p.Components, in.folders)
	root, err := placeRoot(dir, p.Root, slices.Concat(in.Names, folders, p.Fixtures, []string{p.Scripts, p.Golden}))
	if err != nil {
		return nil, nil, err
	}
	for _, name := range p.Fixtures {
		if info, err := p.Tree.Stat(name); err == nil && info.IsDir() {
			folders = append(folders, name)
		}
	}
	for _, name := range folders {
		if err := os.MkdirAll(filepath.Join(root, filepath.FromSlash(name)), 0o777); err != nil {
			return nil, nil, err
		}
	}
	hashes, buffer := make(map[string]string, len(in.Names)), make([]byte, 32<<10)
	for _, name := range in.Names {
		if hashes[name], err = copyFile(filepath.Join(root, filepath.FromSlash(name)), p.Tree.Path(name), buffer); err != nil {
			return nil, nil, fmt.Errorf("cannot copy %s: %w", name, err)
		}
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
	}
	copied, err = project.OpenCopy(root, p.Root)
	return copied, hashes, err
}

// placeRoot returns where the root goes under dir: so deep that the names which
// start with ../ stay under dir too.
func placeRoot(dir, root string, names []string) (string, error) {
	top := root
	for _, name := range names {
		if filepath.VolumeName(name) != "" {
			return "", fmt.Errorf("%s is on another drive than the project, so it has no place in a copy", name)
		}
		above := root
		for part := range strings.SplitSeq(name, "/") {
			if part == ".." {
				above = filepath.Dir(above)
			}
		}
		if len(above) < len(top) {
			top = above
		}
	}
	return filepath.Join(dir, strings.TrimPrefix(root, top)), nil
}

func copyFile(to, from string, buffer []byte) (hash string, err error) {
	original, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer func() { _ = original.Close() }()
	info, err := original.Stat()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return "", err
	}
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.CopyBuffer(duplicate, io.TeeReader(original, sum), buffer)
	return hex.EncodeToString(sum.Sum(nil)), errors.Join(err, duplicate.Close())
}
