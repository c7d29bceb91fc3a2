package git

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Uncommitted returns those of some files that HEAD lacks or holds otherwise, and
// the folder's files that have been deleted since, in order.
func (r Repository) Uncommitted(ctx context.Context, names []string) (differing []string, err error) {
	top, topErr := r.line(ctx, "rev-parse", "--show-toplevel")
	prefix, prefixErr := r.line(ctx, "rev-parse", "--show-prefix")
	tree, treeErr := r.run(ctx, "", "ls-tree", "-r", "-z", "--full-tree", "--name-only", "HEAD")
	status, statusErr := r.run(ctx, "", "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
	if err := cmp.Or(topErr, prefixErr, treeErr, statusErr); err != nil {
		return nil, err
	}
	// Both listings name files from the top of the repository.
	committed, edited := map[string]bool{}, map[string]bool{}
	for name := range strings.SplitSeq(string(tree), "\x00") {
		committed[name] = true
	}
	for entry := range strings.FieldsFuncSeq(string(status), func(c rune) bool { return c == 0 }) {
		state, name := entry[:2], entry[3:]
		edited[name] = true
		if inside, ok := strings.CutPrefix(name, prefix); ok && strings.Contains(state, "D") {
			differing = append(differing, inside)
		}
	}
	for _, name := range names {
		// What was read through a link is its target's text.
		target, _ := filepath.EvalSymlinks(filepath.Join(top, prefix, name))
		target, err := filepath.Rel(top, target)
		if target = filepath.ToSlash(target); err != nil || !committed[target] || edited[target] || edited[path.Join(prefix, name)] {
			differing = append(differing, name)
		}
	}
	slices.Sort(differing)
	return slices.Compact(differing), nil
}
