package glob_test

import (
	"path"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/glob"
)

func compile(t *testing.T, include, exclude string) *glob.Set {
	t.Helper()
	s, err := glob.Compile(strings.Fields(include), strings.Fields(exclude))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func checkEntered(t *testing.T, s *glob.Set, file string) {
	t.Helper()
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if !s.Enter(dir) {
			t.Errorf("%q matches, but %q is not entered", file, dir)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ include, exclude, yes, no string }{
		{"*.md", "", "a.md .hidden.md .md", "d/a.md a.mdx a.MD"},
		{"**/AGENTS.md", "", "AGENTS.md a/.b/AGENTS.md", "xAGENTS.md a/xAGENTS.md"},
		{"a/**/b", "", "a/b a/x/y/b", "a/xb b"},
		{"a/**", "", "a/b a/b/c", "a ab"},
		{"**.md", "", "a.md d/a.md", "a.txt"},
		{"a**", "", "ab/c/d", "b/a"},
		{"?.md a?b", "", "é.md", "ab.md .md a/b"},
		{"[a-cé-]x [!a-y]y", "", "bx éx -x zy", "dx ay"},
		{"{a,b/{c,d},}.md", "", "a.md b/d.md .md", "b.md"},
		{"@(a|b)?(c)", "", "a bc", "c acc"},
		{"+(ab|c)-*(x)", "", "abcab- c-xx", "- a-"},
		{"!(*.test).md", "", "a.md", "a.test.md d/a.md"},
		{`(a)+/\*,| x@(`, "", "(a)+/*,| x@(", "(a)+/b,|"},
		{"..notes.md", "", "..notes.md", "notes.md"},
		{"**", "vendor", "vendor/a", "vendor"},
		{"**", "vendor/*", "vendor/deep/a", "vendor/a"},
		{"** vendor/a", "vendor/** **/node_modules/**", "a vendors/a", "vendor/a x/node_modules/y/z"},
	} {
		s := compile(t, c.include, c.exclude)
		for file := range strings.FieldsSeq(c.yes) {
			if !s.Match(file) {
				t.Errorf("%q less %q does not match %q", c.include, c.exclude, file)
			}
			checkEntered(t, s, file)
		}
		for file := range strings.FieldsSeq(c.no) {
			if s.Match(file) {
				t.Errorf("%q less %q matches %q", c.include, c.exclude, file)
			}
		}
	}
}

func TestEnterPrunes(t *testing.T) {
	for _, c := range []struct{ include, exclude, dir string }{
		{"*.md", "", "docs"},
		{"docs/**", "", "src"},
		{"docs/*.md", "", "docs/deep"},
		{"**", ".git/**", ".git"},
		{"**", "**/node_modules/**", "a/node_modules"},
		{"**", "**", "a"},
	} {
		if compile(t, c.include, c.exclude).Enter(c.dir) {
			t.Errorf("%q less %q enters %q", c.include, c.exclude, c.dir)
		}
	}
}

func TestErrors(t *testing.T) {
	const unusable = `one of these patterns cannot be used: "*", `
	for pattern, want := range map[string]string{
		"":      "exclude holds an empty pattern, which matches nothing; give a pattern relative to the working directory.",
		"/a":    `exclude pattern "/a" is absolute; give a pattern relative to the working directory.`,
		`c:\a`:  `exclude pattern "c:\a" is absolute; give a pattern relative to the working directory.`,
		"../a":  `exclude pattern "../a" reaches outside the working directory.`,
		"[a":    unusable + `"[a".`,
		"[z-a]": unusable + `"[z-a]".`,
		"{a,b":  unusable + `"{a,b".`,
		"a}":    unusable + `"a}".`,

		strings.Repeat("a", glob.MaxLength+1): "a pattern is longer than the limit of 4096 bytes; split it.",
	} {
		if _, err := glob.Compile([]string{"*"}, []string{pattern}); err == nil || err.Error() != want {
			t.Errorf("%.20q: %v; want %s", pattern, err, want)
		}
	}
}

// A backtracking matcher would never finish these.
func TestHardPatternsEnd(t *testing.T) {
	for _, pattern := range []string{
		strings.Repeat("*a", 50), strings.Repeat("{a,a}", 100), strings.Repeat("**/", 50),
		strings.Repeat("*(", 30) + "a" + strings.Repeat(")", 30), strings.Repeat("!(", 30) + "a" + strings.Repeat(")", 30),
	} {
		if compile(t, pattern+"b", "").Match(strings.Repeat("a", 100)) {
			t.Errorf("%q matches without its b", pattern)
		}
	}
}

func FuzzEnterKeepsMatches(f *testing.F) {
	f.Add("{a,b/*}/+(c|[!d])?", "**/x/**", "b/é/cce")
	f.Add("**", "a/**/", "a/b/c")
	f.Fuzz(func(t *testing.T, include, exclude, file string) {
		s, err := glob.Compile([]string{include}, []string{exclude})
		if file = path.Clean(file); err == nil && len(file) < 100 && !path.IsAbs(file) && s.Match(file) {
			checkEntered(t, s, file)
		}
	})
}
