package heal

import (
	"iter"
	"strings"
	"unicode/utf8"
)

const fence = "```"

// edge stands for the character before the start of the text, or after its end.
const edge rune = -1

func runeBefore(text string, i int) rune {
	if i == 0 {
		return edge
	}
	r, _ := utf8.DecodeLastRuneInString(text[:i])
	return r
}

// runeAfter returns the character after the one-byte marker at i.
func runeAfter(text string, i int) rune {
	if i+1 == len(text) {
		return edge
	}
	r, _ := utf8.DecodeRuneInString(text[i+1:])
	return r
}

func lineStart(text string, i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }

// offsets yields each offset of c.
func offsets(text string, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i++ {
			n := strings.IndexByte(text[i:], c)
			if i += n; n < 0 || !yield(i) {
				return
			}
		}
	}
}

// unfenced yields the pieces of text outside fences, with their offsets. Any
// three backticks count as a fence, wherever they are.
func unfenced(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for rest := text; rest != ""; {
			piece, fenced, _ := strings.Cut(rest, fence)
			if !yield(len(text)-len(rest), piece) {
				return
			}
			_, rest, _ = strings.Cut(fenced, fence)
		}
	}
}

func unfencedOffsets(text string, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start, piece := range unfenced(text) {
			for i := range offsets(piece, c) {
				if !yield(start + i) {
					return
				}
			}
		}
	}
}

func countUnfenced(text, marker string) (n int) {
	for _, piece := range unfenced(text) {
		n += strings.Count(piece, marker)
	}
	return n
}

// inFenceMarker reports whether the backtick at i is one of three in a row.
func inFenceMarker(text string, i int) bool {
	return strings.Contains(text[max(i-2, 0):min(i+3, len(text))], fence)
}

func inCode(text string, i int) bool { return (&codeCursor{text: text}).holds(i) }

// The cursors below say what surrounds an offset. Each must be asked about
// offsets in rising order, and so reads the text once.

// A codeCursor tracks code spans and fenced blocks.
type codeCursor struct {
	text         string
	next         int
	span, fenced bool
}

func (c *codeCursor) holds(i int) bool {
	for ; c.next < i; c.next++ {
		switch {
		case c.text[c.next] != '`', runeBefore(c.text, c.next) == '\\':
		case strings.HasPrefix(c.text[c.next:], fence):
			c.fenced = !c.fenced
			c.next += len(fence) - 1
		case !c.fenced:
			c.span = !c.span
		}
	}
	return c.span || c.fenced
}

// A mathCursor tracks $inline$ and $$display$$ maths.
type mathCursor struct {
	text            string
	next            int
	inline, display bool
}

func (c *mathCursor) holds(i int) bool {
	for ; c.next < i; c.next++ {
		switch {
		case c.text[c.next] != '$', runeBefore(c.text, c.next) == '\\':
		case runeAfter(c.text, c.next) == '$':
			c.inline, c.display = false, !c.display
			c.next++
		case !c.display:
			c.inline = !c.inline
		}
	}
	return c.inline || c.display
}

// A lineCursor tracks link destinations and HTML tags, which end with their line.
type lineCursor struct {
	text     string
	next     int
	url, tag bool
	stop     int // the first ")" or newline after the latest "]("
}

func (c *lineCursor) at(i int) (inURL, inTag bool) {
	for ; c.next < i; c.next++ {
		switch c.text[c.next] {
		case '\n':
			c.url, c.tag = false, false
		case '(':
			c.url = runeBefore(c.text, c.next) == ']' && c.closes()
		case ')':
			c.url = false
		case '<':
			r := runeAfter(c.text, c.next)
			c.tag = r == '/' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		case '>':
			c.tag = false
		}
	}
	return c.url, c.tag
}

// closes reports whether a ")" lies ahead on the line.
func (c *lineCursor) closes() bool {
	c.stop = max(c.stop, c.next)
	for c.stop < len(c.text) && c.text[c.stop] != ')' && c.text[c.stop] != '\n' {
		c.stop++
	}
	return strings.HasPrefix(c.text[c.stop:], ")")
}
