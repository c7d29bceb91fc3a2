package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Range is the bytes of a body from Start up to End.
type Range struct{ Start, End int }

// A section is a heading at the top level of a document, and what follows it.
type section struct {
	Range      // up to the next heading that is no deeper
	ownEnd int // the next heading of any depth
	depth  float64
	parent *section
	// path holds the labels that lead here. The title has none, and neither has
	// a section whose heading, or an ancestor's, is computed.
	path []string
}

// outline lists the sections of body. Components are blanked first, since their
// children may look like headings.
func outline(body string, components []Range) ([]*section, error) {
	masked := blank(body, components)
	t, err := parse(masked, true)
	if err != nil {
		return nil, err
	}
	headings := slices.DeleteFunc(t[0].children, func(n *node) bool { return n.kind != "heading" })
	title := soleOutermost(headings)
	var sections []*section
	var open, titled *section
	for _, h := range headings {
		s := &section{Range: Range{h.offset, len(body)}, ownEnd: len(body), depth: depthOf(h)}
		if open != nil {
			open.ownEnd = s.Start
		}
		for ; open != nil && open.depth >= s.depth; open = open.parent {
			open.End = s.Start
		}
		s.parent = open
		end := headingEnd(masked, h)
		label := value.TrimSpace(normalize(h.text(false)))
		switch {
		case h == title:
			titled = s
		case label == "" || masked[s.Start:end] != body[s.Start:end] || interpolates(body[s.Start:end]):
		case open == nil || open == titled:
			s.path = []string{label}
		case open.path != nil:
			s.path = append(slices.Clip(open.path), label)
		}
		sections, open = append(sections, s), s
	}
	return sections, nil
}

func blank(body string, ranges []Range) string {
	masked := []byte(body)
	for _, r := range ranges {
		for i := r.Start; i < r.End; i++ {
			if masked[i] != '\n' {
				masked[i] = ' '
			}
		}
	}
	return string(masked)
}

func depthOf(heading *node) float64 { return heading.attribute("depth").(float64) }

// soleOutermost returns the document's title, which takes no level in a path.
func soleOutermost(headings []*node) (title *node) {
	least := 7.0
	for _, h := range headings {
		if depth := depthOf(h); depth < least {
			title, least = h, depth
		} else if depth == least {
			title = nil
		}
	}
	return title
}

// headingEnd returns the end of the last line of a heading's text.
func headingEnd(text string, heading *node) int {
	return heading.lastLine + len(words.FirstLine(text[heading.lastLine:]))
}

var interpolation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?\{((meta|props)\.[^}]+|[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*)\}`)
})

func interpolates(heading string) bool {
	return slices.ContainsFunc(interpolation().FindAllString(heading, -1), func(found string) bool { return found[0] != '\\' })
}

// normalize composes accents and makes each run of white space one space.
func normalize(text string) string {
	var b strings.Builder
	spaced := false
	for _, r := range norm.NFC.String(text) {
		if !value.IsSpace(r) {
			b.WriteRune(r)
		} else if !spaced {
			b.WriteByte(' ')
		}
		spaced = value.IsSpace(r)
	}
	return b.String()
}
