package markdown_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
)

const (
	component = "<X>\n\n## Hidden\n\n</X>"
	document  = "pre\n# Title\nt\n## Build\nb\n### *Linux*  64\nl\n### Test\nbt\n## Test\n" + component +
		"\n```\n## Fenced\n```\n## {name}\n### Lost\n## Named <Y/>\nCafe\u0301 a/b\n---\nend"
)

// section returns the kept pieces of body with "|" between them, or the error.
func section(body, target string) string {
	var components []markdown.Range
	for _, c := range []string{component, "<Y/>"} {
		if i := strings.Index(body, c); i >= 0 {
			components = append(components, markdown.Range{Start: i, End: i + len(c)})
		}
	}
	ranges, err := markdown.Section(body, components, target)
	if err != nil {
		return err.Error()
	}
	var pieces []string
	for _, r := range ranges {
		pieces = append(pieces, body[r.Start:r.End])
	}
	return strings.Join(pieces, "|")
}

func TestSection(t *testing.T) {
	const (
		top       = "pre\n|# Title\nt\n|"
		linux     = top + "## Build\nb\n|### *Linux*  64\nl\n"
		available = "\nAvailable targets:\n  Build\n  Build/Linux%2064\n  Build/Test\n  Test\n  Caf%C3%A9%20a%2Fb"
	)
	for target, want := range map[string]string{
		"Build":            top + "## Build\nb\n### *Linux*  64\nl\n### Test\nbt\n",
		"Build/Linux%2064": linux,
		"Build/ Linux 64":  linux,
		"**/L*n*4":         linux,
		"Test":             top + "## Test\n" + component + "\n```\n## Fenced\n```\n",
		"Café a%2Fb":       top + "Cafe\u0301 a/b\n---\nend",
		"**/Test":          "\"**/Test\" matches more than one document target.\nMatched targets:\n  Build/Test\n  Test",
		"Title":            `"Title" matches no document target.` + available,
		"build":            `"build" matches no document target.` + available,
		"Build/":           `"Build/" is not a valid document target selector.` + available,
		"100%":             `"100%" is not a valid document target selector.` + available,
	} {
		if got := section(document, target); got != want {
			t.Errorf("#%s = %q, want %q", target, got, want)
		}
	}
}

func TestSectionWithoutTitle(t *testing.T) {
	for _, c := range [][3]string{
		{"# A\na\n# B\nb", "B", "# B\nb"},
		{"## Early\ne\n# Title\n## A\na", "A", "# Title\n|## A\na"},
		{"# A \\{x}\n# B", "A*", "# A \\{x}\n"},
		{"text", "A", "\"A\" matches no document target.\nThe document has no targets."},
	} {
		if got := section(c[0], c[1]); got != c[2] {
			t.Errorf("%q#%s = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func FuzzSection(f *testing.F) {
	f.Add(document, "**/L*%34")
	f.Fuzz(func(t *testing.T, body, target string) {
		ranges, _ := markdown.Section(body, nil, target)
		end := 0
		for _, r := range ranges {
			if r.Start < end || r.End <= r.Start || r.End > len(body) {
				t.Fatalf("ranges out of order: %v", ranges)
			}
			end = r.End
		}
	})
}
