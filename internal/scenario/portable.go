package scenario

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// Portable returns a trace as a golden holds it, with $WORK, $TMP and $ROOT in
// place of the working directory, the folder of temporary directories and the
// project's root. Any may be empty. t is not changed.
func Portable(t *trace.Trace, work, temp, root string) *trace.Trace {
	var pairs, paths []string // the latter are the texts that may hold one
	eachText(t, func(text *string) {
		if strings.IndexByte(*text, '/') >= 0 {
			paths = append(paths, *text)
		}
	})
	mentions := func(dir string) bool {
		return slices.ContainsFunc(paths, func(text string) bool { return strings.Contains(text, dir) })
	}
	for _, pair := range [...][2]string{{work, workflow.WorkDir}, {WorkDir, workflow.WorkDir}, {temp, "$TMP"}, {root, "$ROOT"}} {
		// A root such as /app is more likely to be part of some other text.
		// One with backslashes has more spellings than one.
		if dir := pair[0]; strings.Count(dir, "/")+strings.Count(dir, `\`) > 1 && (strings.Contains(dir, `\`) || mentions(dir)) {
			pairs = append(pairs, Renaming(dir, pair[1])...)
		}
	}
	if len(pairs) == 0 {
		return t
	}
	return Rewritten(t, strings.NewReplacer(pairs...))
}

// Renaming returns the pairs for a [strings.Replacer] that puts name in place of
// a directory. A path of Windows, whether plain, in JSON or with forward slashes,
// comes out as it would elsewhere, with a slash after name.
func Renaming(dir, name string) []string {
	if !strings.Contains(dir, `\`) {
		return []string{dir, name}
	}
	escaped, slashed := strings.ReplaceAll(dir, `\`, `\\`), strings.ReplaceAll(dir, `\`, "/")
	return []string{
		dir + `\`, name + "/", dir, name,
		escaped + `\\`, name + "/", escaped, name,
		"file:///" + slashed, "file://" + name, slashed, name,
	}
}

// Rewritten returns a copy of a trace with replacements made in all its text.
func Rewritten(t *trace.Trace, replacer interface{ Replace(string) string }) *trace.Trace {
	rewritten := &trace.Trace{Entries: slices.Clone(t.Entries), Outcome: t.Outcome}
	for i := range rewritten.Entries {
		e := &rewritten.Entries[i]
		e.Options, e.Calls = slices.Clone(e.Options), slices.Clone(e.Calls)
	}
	eachText(rewritten, func(text *string) { *text = replacer.Replace(*text) })
	return rewritten
}

func eachText(t *trace.Trace, visit func(*string)) {
	for i := range t.Entries {
		e := &t.Entries[i]
		for _, text := range [...]*string{&e.Agent, &e.Session, &e.Subject, &e.Request, &e.Response, &e.Failure} {
			visit(text)
		}
		for j := range e.Options {
			visit(&e.Options[j].Value)
		}
		for j := range e.Calls {
			visit(&e.Calls[j].Arguments)
		}
	}
	visit(&t.Outcome.Result)
	visit(&t.Outcome.Output)
	visit(&t.Outcome.Error)
}
