// Package probe shows whether two agent sessions damage each other's
// instructions. Each session has markers of its own and their steps are
// interleaved in a fixed order, so it needs no model and no luck.
package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/project/receipt"
)

// Kind marks the receipt of a probe.
const Kind = "probe"

// What a probe can be asked to show.
const (
	// Collision: every shared folder is damaged, and every private one holds.
	Collision = "collision"
	// Isolated: every private folder holds.
	Isolated = "isolated"
)

// Options say what to probe.
type Options struct {
	Root   string // the folder under which the receipt is left
	Expect string
	// NoIsolate turns isolation off in the private cases too.
	NoIsolate bool
	// Adapter, if set, is a command that stands in for rehearse's own code.
	Adapter []string
	Environ []string
}

// A Receipt is a probe's result.
type Receipt struct {
	receipt.Common
	// Verdict is "reproduced", "isolated", or why the expectation was not met.
	Verdict   string   `json:"verdict"`
	NoIsolate bool     `json:"no_isolate"`
	Adapter   []string `json:"adapter"`
	Cases     []*Case  `json:"cases"`
	Path      string   `json:"receipt"`
}

// Load reads the receipt of a probe. It refuses a pass that its cases do not bear out.
func Load(path string) (*Receipt, error) {
	r := new(Receipt)
	if err := receipt.Read(path, r); err != nil {
		return nil, err
	}
	if r.Status != receipt.Passed {
		return r, nil
	}
	p := &probe{Options: Options{Expect: r.Expectation}}
	if len(r.Cases) != len(cases()) || slices.Contains(r.Cases, nil) || !r.SourceInputsUnchanged || p.checkExpectation(r.Cases) != nil {
		return nil, errors.New("it is not a whole receipt: it says that it passed, but its cases do not")
	}
	return r, nil
}

type probe struct {
	Options
	folder  string
	nonce   string
	adapter adapter
}

// Run probes in a fresh folder and leaves a receipt there, whatever the result.
// The error is for a receipt that could not be left.
func Run(ctx context.Context, options Options) (*Receipt, error) {
	folder, err := receipt.NewFolder(options.Root)
	if err != nil {
		return nil, err
	}
	p := &probe{Options: options, folder: folder, nonce: rand.Text()[:8], adapter: &builtIn{backups: map[*session]map[string][]byte{}}}
	if len(p.Adapter) > 0 {
		p.adapter = external{command: p.Adapter, environ: p.Environ, dir: p.Root}
	}
	r := p.newReceipt(ctx)
	if _, err := receipt.Write(folder, r); err != nil {
		return nil, err
	}
	switch err := p.run(ctx, r); {
	case ctx.Err() != nil:
	case err != nil:
		r.Status, r.Verdict = receipt.Failed, err.Error()
	case p.Expect == Collision:
		r.Status, r.Verdict = receipt.Passed, "reproduced"
	default:
		r.Status, r.Verdict = receipt.Passed, "isolated"
	}
	_, err = receipt.Write(folder, r)
	return r, err
}

func (p *probe) newReceipt(ctx context.Context) *Receipt {
	r := &Receipt{
		Common: receipt.New(ctx, Kind, p.Root), Verdict: "interrupted", NoIsolate: p.NoIsolate,
		Adapter: append([]string{}, p.Adapter...), Cases: []*Case{}, Path: filepath.Join(p.folder, receipt.FileName),
	}
	r.Expectation = p.Expect
	r.Scope = "rehearse's folder selection and projection of instructions, between two sessions"
	r.UntestedBoundaries = []string{
		"no agent was started: which files a real agent reads, and when, was not seen",
		"instructions and settings in the user's home folder, which all sessions share",
		"writes at the same instant: the sessions take turns in fixed orders",
		"an agent that leaves its folder: a private folder is no sandbox",
	}
	if len(p.Adapter) > 0 {
		r.Scope = "the adapter's folder selection and projection of instructions, between two sessions"
		r.UntestedBoundaries = append(r.UntestedBoundaries, "what else the adapter does, model calls included")
	}
	return r
}

func (p *probe) run(ctx context.Context, r *Receipt) error {
	inputs, err := p.writeSources()
	if err != nil {
		return err
	}
	if r.SourceHashes, err = p.hash(inputs); err != nil {
		return err
	}
	for _, c := range cases() {
		r.Cases = append(r.Cases, c)
		if err = (trial{c, p, filepath.Join(p.folder, "cases", c.Name())}).run(ctx); err != nil {
			c.Faults = append(c.Faults, "it did not run to its end")
			err = fmt.Errorf("nothing was shown: in the case %s, %w", c.Name(), err)
			break
		}
	}
	after, _ := p.hash(inputs) // one that cannot be read has changed
	if r.SourceInputsUnchanged = maps.Equal(r.SourceHashes, after); err == nil && !r.SourceInputsUnchanged {
		err = errors.New("nothing was shown: the probe's inputs changed while it ran")
	}
	return cmp.Or(err, p.checkExpectation(r.Cases))
}

func cases() []*Case {
	var all []*Case
	for _, provider := range []string{"claude", "codex"} {
		for _, private := range []bool{false, true} {
			for _, first := range []string{"a", "b"} {
				for _, cleanUp := range []string{byRemoving, byRestoring, byBlock} {
					all = append(all, &Case{
						Provider: provider, Private: private, First: first, CleanUp: cleanUp,
						Folders: map[string]string{}, Damage: []Damage{}, Faults: []string{}, WorkflowDataReadable: true,
					})
				}
			}
		}
	}
	return all
}

func (p *probe) checkExpectation(cases []*Case) error {
	broken := lists.Count(cases, func(c *Case) bool { return c.Private && !c.Held() })
	unharmed := lists.Count(cases, func(c *Case) bool { return !c.Private && !c.collided() })
	switch {
	case broken > 0:
		return fmt.Errorf("not isolated: %d of the %d cases that need private folders did not hold", broken, len(cases)/2)
	case p.NoIsolate:
		return errors.New("nothing was shown: no session was damaged with isolation off; the adapter must heed PROBE_ISOLATE")
	case unharmed > 0 && p.Expect == Collision:
		return fmt.Errorf("no collision: %d of the %d cases that need a shared folder showed no damage in one", unharmed, len(cases)/2)
	}
	return nil
}

// marker is text that only one file of one session of this probe holds.
func (p *probe) marker(session, artifact string) string {
	return fmt.Sprintf("MARKER-%s-%s-%s", session, artifact, p.nonce)
}

// source returns the path of the file that an artifact is projected from.
func (p *probe) source(session, artifact string) string {
	dir := filepath.Join(p.folder, "sources", session)
	switch artifact {
	case "skill":
		return filepath.Join(dir, skillName, acp.SkillFile)
	case "reference":
		return filepath.Join(dir, skillName, referenceFile)
	}
	return filepath.Join(dir, "instructions.md")
}

// writeSources returns the probe's inputs: the sessions' files, and the adapter's.
func (p *probe) writeSources() (inputs []string, err error) {
	for _, session := range []string{"a", "b"} {
		for _, a := range artifacts("") {
			inputs = append(inputs, p.source(session, a.name))
			err = errors.Join(err, writeFile(p.source(session, a.name), p.marker(session, a.name)+"\n"))
		}
	}
	for _, word := range p.Adapter {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && filepath.IsAbs(word) {
			inputs = append(inputs, word)
		}
	}
	return inputs, err
}

func (p *probe) hash(paths []string) (map[string]string, error) {
	hashes := map[string]string{}
	for _, path := range paths {
		sum, err := receipt.Hash(path)
		if err != nil {
			return hashes, err
		}
		if rel, err := filepath.Rel(p.Root, path); err == nil {
			path = rel
		}
		hashes[filepath.ToSlash(path)] = sum
	}
	return hashes, nil
}
