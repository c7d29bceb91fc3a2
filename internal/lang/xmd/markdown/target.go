package markdown

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Section returns what FILE#target keeps of a document's body, in order: the
// text before the first heading, each ancestor's own text, and the section.
// components are the ranges of the body's top-level components.
//
// A target is headings with "/" between them, percent-encoded where need be. In
// a heading, * is any text; a level of ** is any number of headings. The error
// has xmd's wording, and lists the targets to choose from.
func Section(body string, components []Range, target string) ([]Range, error) {
	sections, err := outline(body, components)
	if err != nil {
		return nil, err
	}
	levels, ok := parseTarget(target)
	if !ok {
		return nil, targetError(target, "is not a valid document target selector", "Available", sections)
	}
	matched := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.path == nil || !matchPath(levels, s.path) })
	switch {
	case len(matched) == 0:
		return nil, targetError(target, "matches no document target", "Available", sections)
	case len(matched) > 1:
		return nil, targetError(target, "matches more than one document target", "Matched", matched)
	}
	kept := []Range{matched[0].Range}
	for s := matched[0].parent; s != nil; s = s.parent {
		kept = append(kept, Range{s.Start, s.ownEnd})
	}
	if first := sections[0].Start; first > 0 {
		kept = append(kept, Range{0, first})
	}
	slices.Reverse(kept)
	return kept, nil
}

func targetError(target, fault, listed string, sections []*section) error {
	var list strings.Builder
	for _, s := range sections {
		before := "\n  "
		for _, label := range s.path {
			list.WriteString(before + strings.ReplaceAll(url.QueryEscape(label), "+", "%20"))
			before = "/"
		}
	}
	message := value.JSON(target) + " " + fault + ".\n"
	if list.Len() == 0 {
		return errors.New(message + "The document has no targets.")
	}
	return errors.New(message + listed + " targets:" + list.String())
}

// A level holds the pieces of text between its wildcards. It is nil for **.
type level []string

func parseTarget(target string) (levels []level, ok bool) {
	for written := range strings.SplitSeq(target, "/") {
		if written == "" || strings.Contains(written, "#") {
			return nil, false
		}
		if written == "**" {
			levels = append(levels, nil)
			continue
		}
		var l level
		for piece := range strings.SplitSeq(written, "*") {
			decoded, err := url.PathUnescape(piece)
			if err != nil || !utf8.ValidString(decoded) || strings.Contains(decoded, "\x00") {
				return nil, false
			}
			l = append(l, normalize(decoded))
		}
		l[0] = value.TrimStart(l[0])
		l[len(l)-1] = value.TrimEnd(l[len(l)-1])
		levels = append(levels, l)
	}
	return levels, true
}

func (l level) matches(label string) bool {
	label, ok := strings.CutPrefix(label, l[0])
	if len(l) == 1 {
		return ok && label == ""
	}
	for i := 1; ok && i < len(l)-1; i++ {
		_, label, ok = strings.Cut(label, l[i])
	}
	return ok && strings.HasSuffix(label, l[len(l)-1])
}

// matchPath tracks each number of labels that the levels so far can have taken.
func matchPath(levels []level, path []string) bool {
	taken := make([]bool, len(path)+1)
	taken[0] = true
	for _, l := range levels {
		if l == nil {
			for i := range path {
				taken[i+1] = taken[i+1] || taken[i]
			}
			continue
		}
		for i, label := range slices.Backward(path) {
			taken[i+1] = taken[i] && l.matches(label)
		}
		taken[0] = false
	}
	return taken[len(path)]
}
