package mutants

import (
	"context"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Changes holds the lines of each document that differ from a git revision.
type Changes map[string]map[int]bool

// ChangedSince compares the documents under test with a revision. One that the
// revision lacks is new on every line. environ is git's environment.
func ChangedSince(ctx context.Context, p *project.Project, language workflow.Language, revision string, environ []string) (Changes, error) {
	base, err := git.Repository{Dir: p.Root, Environ: environ}.Base(ctx, revision)
	if err != nil {
		return nil, err
	}
	names, err := p.Documents(language)
	if err != nil {
		return nil, err
	}
	changes := Changes{}
	for _, name := range names {
		now, err := source.Read(p.Tree, name)
		if err != nil {
			return nil, err
		}
		var before []string
		if data, err := base.File(ctx, name); err == nil {
			if file, err := source.Decode(name, string(data)); err == nil {
				before = lines(file.Text)
			}
		}
		changes[name] = changedLines(before, lines(now.Text))
	}
	return changes, ctx.Err()
}

func changedLines(before, now []string) map[int]bool {
	changed := map[int]bool{}
	for _, op := range difflib.NewMatcherWithJunk(before, now, false, nil).GetOpCodes() {
		for line := op.J1; line < op.J2 && op.Tag != 'e'; line++ {
			changed[line+1] = true
		}
	}
	return changed
}

// Touch reports whether a mutant starts on a changed line, or loosens a schema
// that is spelled out on one.
func (c Changes) Touch(m *Mutant) bool {
	changed := c[m.File]
	if loosened := m.mutation.Loosened; loosened != nil {
		for line := loosened.Declared.First; line <= loosened.Declared.Last; line++ {
			if changed[line] {
				return true
			}
		}
	}
	return changed[m.Line]
}
