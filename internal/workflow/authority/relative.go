package authority

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// RelativeOp is the name of the operation that [Relative] returns.
const RelativeOp = "relative to the working directory"

// Relative returns the operation that writes the working directory as "." in a text.
func Relative(workDir string) *sym.Op {
	guard := New(workDir)
	op := sym.Format(RelativeOp, func(v value.Value) string { return guard.Relative(value.String(v)) })
	op.What = `text in which the working directory is written as "."`
	return op
}

// Relative writes the guard's directories as ".", whether they are plain, in JSON
// or in a URL. The path of another folder stays, even if it holds one of them.
func (g *Guard) Relative(text string) string {
	var forms []secret
	for _, s := range g.secrets {
		if s.depth == 0 || !s.anchored(text) {
			continue
		}
		for _, path := range []string{s.path, (&url.URL{Path: s.path}).EscapedPath(), strings.ReplaceAll(s.path, "/", `\/`), strings.ReplaceAll(s.path, "/", "//")} {
			s.path = path
			forms = append(forms, s)
		}
	}
	slices.SortStableFunc(forms, func(a, b secret) int { return cmp.Compare(len(b.path), len(a.path)) })
	for _, s := range forms {
		text = s.replace(text)
	}
	return text
}

func (s *secret) replace(text string) string {
	searched := text
	if s.folded {
		searched = fold(text)
	}
	var out strings.Builder
	kept := 0
	for from := 0; ; {
		at := strings.Index(searched[from:], s.path)
		if at < 0 {
			return out.String() + text[kept:]
		}
		at += from
		from = at + len(s.path)
		// A letter before it is no part of a path in -I/work/app, or after a colour's code.
		before := searched[:at]
		begins := startsPath(before) || s.depth > 1 && !strings.HasSuffix(strings.TrimRightFunc(before, isNameRune), "/")
		if begins && endsName(text[from:]) {
			out.WriteString(text[kept:at] + ".")
			kept = from
		}
	}
}
