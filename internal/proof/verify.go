package proof

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/live/probe"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof/isolate"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Verification is what became of one receipt.
type Verification struct {
	Name   string         `json:"receipt"`
	Kind   string         `json:"kind"`
	Status receipt.Status `json:"status"` // as the receipt has it
	// Root is the folder of the sources with which it was compared.
	Root    string           `json:"root"`
	Inputs  int              `json:"inputs"`
	Changes []receipt.Change `json:"changes"`
	// Problems say why the receipt cannot be believed.
	Problems []string `json:"problems"`

	// Proof or Probe is set if the receipt is whole.
	Proof *Stored        `json:"-"`
	Probe *probe.Receipt `json:"-"`
}

// Sound reports whether the receipt is whole and true of the sources, whatever it says.
func (f *Verification) Sound() bool { return len(f.Problems)+len(f.Changes) == 0 }

// Objections lists why the receipt is not [Verification.Sound].
func (f *Verification) Objections() []string {
	return slices.Concat(f.Problems, lists.Map(f.Changes, receipt.Change.String))
}

// State says what the receipt means for the verdict on it.
func (f *Verification) State() verdict.State {
	switch {
	case f.Sound() && f.Status == receipt.Passed:
		return verdict.Passed
	case f.Sound() && f.Status == receipt.Incomplete:
		return verdict.Incomplete
	}
	return verdict.Failed
}

func (f *Verification) refuse(err error) {
	if err != nil {
		f.Problems = append(f.Problems, err.Error())
	}
}

// A Verifier checks receipts. It surveys each project once.
type Verifier struct {
	// Dir, if set, is a folder of the project to compare with. Otherwise that is the
	// one in which a receipt lies, or else the one that holds Start.
	Dir, Start string
	Language   workflow.Language

	hashes map[string]map[string]string // by root
}

// Check checks the receipt in a file, which the user calls name.
func (c *Verifier) Check(path, name string) *Verification {
	f := &Verification{Name: name, Changes: []receipt.Change{}, Problems: []string{}}
	var common receipt.Common
	if f.refuse(receipt.Read(path, &common)); !f.Sound() {
		return f
	}
	f.Kind, f.Status, f.Inputs = common.Kind, common.Status, len(common.SourceHashes)
	var err error
	switch common.Kind {
	case Kind:
		f.Proof, err = Load(path, name)
	case probe.Kind:
		f.Probe, err = probe.Load(path)
	default:
		err = fmt.Errorf("it is of the unknown kind %q", common.Kind)
	}
	// A run that stopped before it hashed anything has nothing to compare.
	if f.refuse(err); err == nil && (f.Inputs > 0 || f.Status == receipt.Passed) {
		f.refuse(c.compare(f, filepath.Dir(path), common.SourceHashes))
	}
	return f
}

func (c *Verifier) compare(f *Verification, folder string, then map[string]string) (err error) {
	if f.Root, err = c.root(folder, then); err != nil {
		return err
	}
	if f.Proof != nil {
		var now map[string]string
		if now, err = c.survey(f.Root); err == nil {
			if f.Changes = receipt.Changes(then, now); len(f.Changes) > 0 {
				return nil
			}
			return covers(f)
		}
		err = fmt.Errorf("the sources can no longer be read: %w", err)
	}
	// These are all of a probe's inputs, and all that can be told of a broken project.
	f.Changes = receipt.Changes(then, hashListed(f.Root, then))
	return err
}

func covers(f *Verification) error {
	p, err := project.Open(f.Root)
	if err != nil {
		return err
	}
	return f.Proof.Covers(p)
}

// root finds the sources of the receipt in a folder.
func (c *Verifier) root(folder string, hashes map[string]string) (string, error) {
	own := receipt.Root(folder)
	holds := func(name string) bool { return isFile(source.NewTree(own).Path(name)) }
	if c.Dir == "" && own != "" && slices.ContainsFunc(slices.Collect(maps.Keys(hashes)), holds) {
		return own, nil
	}
	p, err := project.Find(cmp.Or(c.Dir, c.Start))
	if err != nil {
		return "", err
	}
	return p.Root, nil
}

func (c *Verifier) survey(root string) (map[string]string, error) {
	if hashes, ok := c.hashes[root]; ok {
		return hashes, nil
	}
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	inputs, err := isolate.Survey(p, c.Language)
	if err != nil {
		return nil, err
	}
	hashes, err := inputs.Hash()
	if err != nil {
		return nil, err
	}
	if c.hashes == nil {
		c.hashes = map[string]map[string]string{}
	}
	c.hashes[root] = hashes
	return hashes, nil
}

// hashListed hashes those of the listed files that can be read.
func hashListed(root string, listed map[string]string) map[string]string {
	hashes, tree := map[string]string{}, source.NewTree(root)
	for name := range listed {
		if file := tree.Path(name); isFile(file) {
			if sum, err := receipt.Hash(file); err == nil {
				hashes[name] = sum
			}
		}
	}
	return hashes
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
