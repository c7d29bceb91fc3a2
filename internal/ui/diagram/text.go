package diagram

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
)

const (
	lineHeight    = 15
	captionHeight = 13 // of the word that names a node's kind
	maxLines      = 4
)

// A text is a label broken into lines.
type text struct {
	lines         []string
	width, height int
}

// A font is a size of type, with the width at which its lines break.
type font struct{ size, measure int }

func nodeFont() font { return font{size: 14, measure: 220} }
func edgeFont() font { return font{size: 12, measure: 136} }

// width guesses generously, since the reader's typeface is unknown.
func (f font) width(s string) int {
	hundredths := 0
	for _, r := range s {
		switch {
		case strings.ContainsRune(" iljtfr.,:;!|'()[]-", r):
			hundredths += 38
		case r >= 0x1100 || strings.ContainsRune("mwMW@%", r):
			hundredths += 102
		case r >= 'A' && r <= 'Z' || strings.ContainsRune("<>=&+#", r):
			hundredths += 78
		default:
			hundredths += 62
		}
	}
	return hundredths * f.size / 100
}

// wrap breaks a label into a few lines. What does not fit stays in its tooltip.
func (f font) wrap(label string) text {
	var t text
	rest := words.OneLine(source.Printable(label))
	for rest != "" && len(t.lines) < maxLines {
		end := f.lineEnd(rest)
		line := rest[:end]
		if rest = strings.TrimPrefix(rest[end:], " "); rest != "" && len(t.lines) == maxLines-1 {
			line += "…"
		}
		t.lines = append(t.lines, line)
		t.width = max(t.width, f.width(line))
	}
	t.height = len(t.lines) * lineHeight
	return t
}

// lineEnd prefers to break before a bracket, then at a space, then anywhere.
func (f font) lineEnd(s string) int {
	width := 0
	for i, r := range s {
		if width += f.width(string(r)); width <= f.measure {
			continue
		}
		for _, mark := range []string{" (", ", ", " "} {
			if at := strings.LastIndex(s[:i+1], mark); at > 0 {
				return at + strings.Index(mark, " ")
			}
		}
		return i
	}
	return len(s)
}
