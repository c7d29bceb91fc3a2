package proof

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/trace"
)

// A Revision is a project's goldens as git has them.
type Revision struct {
	ref, commit string
	goldens     map[string][]byte
}

// ReadRevision reads the goldens of a revision. environ is git's environment.
func ReadRevision(ctx context.Context, p *project.Project, ref string, environ []string) (*Revision, error) {
	base, err := git.Repository{Dir: p.Root, Environ: environ}.Base(ctx, ref)
	if err != nil {
		return nil, err
	}
	goldens, err := base.Files(ctx, p.Golden, project.HasSuffix(".golden"))
	return &Revision{ref, base.Commit, goldens}, err
}

// compareGoldens records the goldens that differ from the base's.
func (p *prover) compareGoldens(base *Revision) error {
	names, err := p.Copy.Goldens()
	if err != nil {
		return err
	}
	before, now := map[string]string{}, map[string]string{}
	for name, data := range base.goldens {
		before[name] = string(data)
	}
	for _, name := range names {
		data, err := p.Copy.Tree.ReadFile(name)
		if err != nil {
			return err
		}
		if now[name] = string(data); sameTrace(base.goldens[name], data) {
			before[name] = now[name]
		}
	}
	p.Base = &Base{Ref: base.ref, Commit: base.commit, Goldens: []Golden{}}
	for _, change := range receipt.Changes(before, now) {
		golden := Golden{Change: change}
		if change.Kind != receipt.Added {
			golden.Before = path.Join("base", strings.TrimPrefix(change.Path, p.Copy.Golden+"/"))
			if err := p.write(golden.Before, base.goldens[change.Path]); err != nil {
				return err
			}
		}
		p.Base.Goldens = append(p.Base.Goldens, golden)
	}
	return nil
}

// sameTrace reports whether two files hold one trace, however they were saved.
func sameTrace(a, b []byte) bool {
	if len(a) == 0 || bytes.Equal(a, b) {
		return len(a) > 0
	}
	first, firstErr := trace.Parse(string(a))
	second, secondErr := trace.Parse(string(b))
	return firstErr == nil && secondErr == nil && trace.Equal(first, second)
}
