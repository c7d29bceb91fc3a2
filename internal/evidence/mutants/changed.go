package mutants

import (
	"context"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Changes holds how each document differs from a git revision.
type Changes map[string]*lineChanges

type lineChanges struct {
	changed map[int]bool
	// deleted holds, for each line after which some are gone, the first of those.
	deleted map[int]string
}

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
		changes[name] = changedLines(textAt(ctx, base, name), now.Text)
		// The words of a prompt that lies in a file are those of the element that names it.
		contents, _ := language.Inspect(p.Tree, name) // listing its mutants reports one that does not load
		for _, named := range slices.Concat(contents.PromptFiles, contents.Reads) {
			if file, err := source.Read(p.Tree, named.Name); err == nil && file.Text != textAt(ctx, base, named.Name) {
				changes[name].changed[named.Pos.Line] = true
			}
		}
	}
	return changes, ctx.Err()
}

// textAt returns a file's text at the base, or "" if it has none there.
func textAt(ctx context.Context, base *git.Base, name string) string {
	if data, err := base.File(ctx, name); err == nil {
		if file, err := source.Decode(name, string(data)); err == nil {
			return file.Text
		}
	}
	return ""
}

func changedLines(before, now string) *lineChanges {
	c := &lineChanges{changed: map[int]bool{}, deleted: map[int]string{}}
	var old []string
	if before != "" {
		old = lines(before)
	}
	for _, op := range difflib.NewMatcherWithJunk(old, lines(now), false, nil).GetOpCodes() {
		if op.Tag == 'e' {
			continue
		}
		for line := op.J1; line < op.J2; line++ {
			c.changed[line+1] = true
		}
		if op.I2-op.I1 > op.J2-op.J1 {
			c.deleted[op.J1] = lists.Find(old[op.I1:op.I2], func(line string) bool { return strings.TrimSpace(line) != "" })
		}
	}
	return c
}

// Touch reports whether a line of a mutant's element or step has changed or is gone.
func (c Changes) Touch(m *Mutant) bool {
	changes := c[m.File]
	if changes == nil {
		return false
	}
	nested := func(first, last int) bool {
		return slices.ContainsFunc(m.mutation.Nested, func(l workflow.Lines) bool { return l.First <= first && last <= l.Last })
	}
	return changes.changed[m.Line] || slices.ContainsFunc(m.mutation.Written, func(written workflow.Lines) bool {
		for line := max(written.First, 1); line <= written.Last; line++ {
			if changes.changed[line] && !nested(line, line) {
				return true
			}
			// A step has no closing tag: what followed it was its own if it was indented further.
			gone, deleted := changes.deleted[line]
			if deleted && !nested(line, line+1) && (line < written.Last || indent(gone) > indent(m.file.Line(written.First))) {
				return true
			}
		}
		return false
	})
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
