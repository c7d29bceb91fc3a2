package author

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
)

// pendingFile lies in the root while a plan is being written. It holds the hash
// of each file by name, so that a later run can tell what a killed one left.
const pendingFile = ".rehearse-init.json"

func hash(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// Write creates the files. It overwrites nothing, and if it cannot create them
// all it takes back those that it did.
func (plan *Plan) Write() error {
	tree, hashes := plan.Project.Tree, map[string]string{}
	for _, file := range plan.Files {
		if _, err := os.Lstat(tree.Path(file.Name)); err == nil {
			return fmt.Errorf("%s is in the way, so nothing is written; move it, and try again", file.Name)
		}
		hashes[file.Name] = hash(file.Text)
	}
	pending, _ := json.Marshal(hashes) // texts always can be
	if err := atomicfile.Create(tree.Path(pendingFile), pending, 0o666); err != nil {
		return fmt.Errorf("nothing is written: %w", err)
	}
	for _, file := range plan.Files {
		name := tree.Path(file.Name)
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if err == nil {
			err = atomicfile.Create(name, file.Text, 0o666)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("nothing is written: %w", err), removeWritten(plan.Project, hashes))
		}
	}
	return os.Remove(tree.Path(pendingFile))
}

// TakeBack removes what a [Plan.Write] that was killed left in a project, but for
// files that have been edited since. If it reports true, p is out of date.
func TakeBack(p *project.Project) (bool, error) {
	for _, dir := range []string{".", p.Scripts, p.Golden} {
		atomicfile.ClearStale(p.Tree.Path(dir), 0)
	}
	pending, err := p.Tree.ReadFile(pendingFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var hashes map[string]string
	if err == nil {
		err = json.Unmarshal(pending, &hashes)
	}
	if err != nil {
		return false, fmt.Errorf("%s should list the files of an unfinished init; remove it, and try again: %w", pendingFile, err)
	}
	return true, removeWritten(p, hashes)
}

// removeWritten removes the files that are as a plan wrote them, and then their list.
func removeWritten(p *project.Project, hashes map[string]string) error {
	for name, written := range hashes {
		if dir := path.Dir(name); dir != p.Scripts && dir != p.Golden && name != goTestName && name != project.FileName && workflow.FormatOf(name) != workflow.Program {
			continue // no plan has such a file
		}
		if text, err := os.ReadFile(p.Tree.Path(name)); err == nil && hash(text) == written {
			if err := os.Remove(p.Tree.Path(name)); err != nil {
				return err
			}
		}
	}
	return os.Remove(p.Tree.Path(pendingFile))
}
