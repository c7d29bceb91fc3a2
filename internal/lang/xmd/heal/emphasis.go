package heal

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

func closeBoldItalic(text string) string {
	end := strings.LastIndexByte(text, '*') + 1
	if !strings.HasSuffix(text[:end], "***") || onlyMarkers(text[end:]) || inCode(text, end-1) || isRule(text, end-1) {
		return text
	}
	if odd(countUnfenced(text, "***")) && (odd(countUnfenced(text, "**")) || scanStars(text).open) {
		return text + "***"
	}
	return text
}

func closeBoldStars(text string) string {
	p, ok := lastPair(text, "**")
	if !ok || !p.opensBold(text) || !odd(countUnfenced(text, "**")) {
		return text
	}
	return text + p.missing
}

func closeBoldUnderscores(text string) string {
	p, ok := lastPair(text, "__")
	if !ok || !p.halfClosed() && !p.opensBold(text) || !odd(countUnfenced(text, "__")) {
		return text
	}
	return text + p.missing
}

func closeStrikethrough(text string) string {
	p, ok := lastPair(text, "~~")
	if !ok || !p.halfClosed() && onlyMarkers(p.content) || !odd(strings.Count(text, "~~")) {
		return text
	}
	return text + p.missing
}

// A pair is a doubled marker that may open a span running to the end of the text.
type pair struct {
	offset  int
	content string
	missing string // what would close it
}

// lastPair finds marker where it is outside code and is followed by no more of
// its character, unless by one at the very end.
func lastPair(text, marker string) (pair, bool) {
	p := pair{missing: marker}
	body, half := strings.CutSuffix(text, marker[:1])
	if half {
		p.missing = marker[:1]
	}
	end := strings.LastIndexByte(body, marker[0]) + 1
	p.offset, p.content = end-len(marker), text[end:]
	return p, end < len(body) && strings.HasSuffix(body[:end], marker) && !inCode(text, p.offset)
}

func (p pair) halfClosed() bool { return len(p.missing) == 1 }

// opensBold rules out an empty span, a thematic break, and a span that starts a
// list item and runs past its line.
func (p pair) opensBold(text string) bool {
	if onlyMarkers(p.content) || isRule(text, p.offset) {
		return false
	}
	before := text[lineStart(text, p.offset):p.offset]
	bullet := value.TrimSpace(before)
	startsItem := (bullet == "-" || bullet == "*" || bullet == "+") && !strings.HasSuffix(before, bullet)
	return !startsItem || !strings.Contains(p.content, "\n")
}

// isRule reports whether the marker at i is part of a thematic break.
func isRule(text string, i int) bool {
	line, _, _ := strings.Cut(text[lineStart(text, i):], "\n")
	marker := text[i : i+1]
	return strings.Trim(line, " \t"+marker) == "" && strings.Count(line, marker) >= 3
}

// italics is what a scan for single markers finds.
type italics struct {
	first int  // the first that stands alone, or -1
	open  bool // whether those that count are odd in number
}

func (s italics) needClosing(text string) bool {
	return s.open && s.first >= 0 && !onlyMarkers(text[s.first+1:]) && !inCode(text, s.first)
}

func closeItalicStar(text string) string {
	if scanStars(text).needClosing(text) {
		return text + "*"
	}
	return text
}

func scanStars(text string) italics {
	s, math := italics{first: -1}, mathCursor{text: text}
	for i := range unfencedOffsets(text, '*') {
		before, after := runeBefore(text, i), runeAfter(text, i)
		switch {
		case before == '\\', before == '*', math.holds(i), insideWord(before, after), isGap(before) && isGap(after):
		case after == '*':
			s.open = s.open != strings.HasPrefix(text[i:], "***")
		default:
			s.open = !s.open
			if s.first < 0 {
				s.first = i
			}
		}
	}
	return s
}

func closeItalicUnderscore(text string) string {
	if !scanUnderscores(text).needClosing(text) {
		return text
	}
	// Italics that began inside bold end inside it.
	if inner, ok := strings.CutSuffix(text, "**"); ok && odd(countUnfenced(inner, "**")) &&
		strings.Index(inner, "**") < scanUnderscores(inner).first {
		return inner + "_**"
	}
	end := len(strings.TrimRight(text, "\n"))
	return text[:end] + "_" + text[end:]
}

func scanUnderscores(text string) italics {
	s, math, line := italics{first: -1}, mathCursor{text: text}, lineCursor{text: text}
	for i := range unfencedOffsets(text, '_') {
		before, after := runeBefore(text, i), runeAfter(text, i)
		if before == '\\' || before == '_' || after == '_' || insideWord(before, after) || math.holds(i) {
			continue
		}
		inURL, inTag := line.at(i)
		if !inURL && s.first < 0 {
			s.first = i
		}
		if !inURL && !inTag {
			s.open = !s.open
		}
	}
	return s
}

// insideWord judges by UTF-16 units, so a letter beyond U+FFFF is none.
func insideWord(before, after rune) bool {
	return max(before, after) <= 0xFFFF && isWord(before) && isWord(after)
}

func isGap(r rune) bool { return r == edge || r == ' ' || r == '\t' || r == '\n' }
