package mutants

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/source"
)

// Changes holds the lines of each document that differ from a git revision.
type Changes map[string]map[int]bool

// ChangedSince compares the documents under test with a revision. One that the
// revision lacks is new on every line. environ is git's environment.
func ChangedSince(ctx context.Context, p *project.Project, revision string, environ []string) (Changes, error) {
	git := func(args ...string) ([]byte, error) {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Env, cmd.Stderr = p.Root, environ, &stderr
		out, err := cmd.Output()
		if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
			err = fmt.Errorf("git: %s", message)
		}
		return out, err
	}
	commit, err := git("rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("cannot find the revision %q: %w", revision, err)
	}
	names, err := p.Documents()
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
		if data, err := git("cat-file", "blob", strings.TrimSpace(string(commit))+":./"+name); err == nil {
			if file, err := source.Decode(name, data); err == nil {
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
