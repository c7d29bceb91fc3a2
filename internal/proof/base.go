package proof

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/trace"
)

// compareWithBase records what has changed since the base, and the goldens that differ from its.
func (p *prover) compareWithBase(ctx context.Context, base *since.Revision, s *suite.Suite, ran *suite.Report) error {
	diff, err := base.Compare(ctx, s, ran)
	if err != nil {
		return err
	}
	names, err := p.Copy.Goldens()
	if err != nil {
		return err
	}
	before, now := map[string]string{}, map[string]string{}
	for name, data := range base.Goldens {
		before[name] = string(data)
	}
	for _, name := range names {
		data, err := p.Copy.Tree.ReadFile(name)
		if err != nil {
			return err
		}
		if now[name] = string(data); sameTrace(base.Goldens[name], data) {
			before[name] = now[name]
		}
	}
	p.Base = &Base{Diff: *diff, Goldens: []Golden{}}
	for _, change := range receipt.Changes(before, now) {
		golden := Golden{Change: change}
		if change.Kind != receipt.Added {
			golden.Before = path.Join("base", strings.TrimPrefix(change.Path, base.GoldenFolder()+"/"))
			if err := p.write(golden.Before, base.Goldens[change.Path]); err != nil {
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
