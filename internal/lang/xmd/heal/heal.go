// Package heal closes the Markdown that a text segment leaves open.
//
// xmd passes each piece of authored text through the npm package remend, so
// prompts hold whatever that does. This package gives the same results as remend
// 1.3.0, including those that CommonMark would not justify, in linear time.
package heal

import (
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/data/value"
)

// markers are the characters without which no repair applies, but for the last
// line's underline.
const markers = "*_`~[$>"

// unfinishedLink completes a link whose destination is missing.
const unfinishedLink = "](streamdown:incomplete-link)"

// Heal returns text with its open emphasis, code, links and maths closed.
func Heal(text string) string {
	body := text
	if !strings.HasSuffix(text, "  ") {
		body = strings.TrimSuffix(text, " ") // the repairs do not see one trailing space
	}
	healed := repair(body)
	switch {
	case healed == "":
		return ""
	case healed == body:
		return text
	case strings.HasSuffix(text, " ") && !strings.HasSuffix(healed, " "):
		return healed + " "
	}
	return healed
}

// repair applies each repair to the result of the one before.
func repair(text string) string {
	if !strings.ContainsAny(text, markers) {
		return breakUnderline(text)
	}
	text = closeLink(breakUnderline(escapeComparisons(escapeTildes(text))))
	if strings.HasSuffix(text, unfinishedLink) {
		return text
	}
	for _, closer := range [...]func(string) string{
		closeBoldItalic, closeBoldStars, closeBoldUnderscores, closeItalicStar,
		closeItalicUnderscore, closeCode, closeStrikethrough, closeMath,
	} {
		text = closer(text)
	}
	return text
}

// escapeTildes keeps 20~25 from starting a strikethrough.
func escapeTildes(text string) string {
	return escape(text, '~', func(i int) bool {
		return isWord(runeBefore(text, i)) && isWord(runeAfter(text, i))
	})
}

// escapeComparisons keeps the list item "- > 25" from holding a quotation.
func escapeComparisons(text string) string {
	taken := 0 // a comparison's number cannot also number the next item
	return escape(text, '>', func(i int) bool {
		if start := itemStart(text[:i]); start < taken {
			return false
		}
		rest := strings.TrimLeftFunc(strings.TrimPrefix(text[i+1:], "="), value.IsSpace)
		rest = strings.TrimPrefix(rest, "$")
		if rest == "" || !isDigit(rune(rest[0])) {
			return false
		}
		taken = len(text) - len(rest) + 1
		return true
	})
}

// itemStart returns the offset of the bullet or number if text ends with the
// opening of a list item, and otherwise -1.
func itemStart(text string) int {
	marked := strings.TrimRight(text, " ")
	if marked == text || marked == "" {
		return -1
	}
	before := marked[:len(marked)-1]
	switch marked[len(marked)-1] {
	case '-', '*', '+':
	case '.', ')':
		if before = strings.TrimRightFunc(before, isDigit); len(before) == len(marked)-1 {
			return -1
		}
	default:
		return -1
	}
	if above := value.TrimEnd(before); above != "" && !strings.ContainsAny(before[len(above):], "\n\r\u2028\u2029") {
		return -1
	}
	return len(before)
}

// escape puts a backslash before each c that is chosen and is not in code.
func escape(text string, c byte, chosen func(i int) bool) string {
	var b strings.Builder
	code, done := codeCursor{text: text}, 0
	for i := range offsets(text, c) {
		if chosen(i) && !code.holds(i) {
			b.WriteString(text[done:i])
			b.WriteByte('\\')
			done = i
		}
	}
	if b.Len() == 0 {
		return text
	}
	return b.String() + text[done:]
}

// breakUnderline adds a zero-width space to a last line that would turn the
// line above into a heading.
func breakUnderline(text string) string {
	start := lineStart(text, len(text))
	switch strings.TrimLeftFunc(text[start:], value.IsSpace) {
	case "-", "--", "=", "==":
		if start > 0 && value.TrimSpace(text[lineStart(text, start-1):start]) != "" {
			return text + "\u200B"
		}
	}
	return text
}

// closeLink completes the last unfinished link, or cuts off an unfinished image.
func closeLink(text string) string {
	if end := strings.LastIndex(text, "]("); end >= 0 && !strings.Contains(text[end:], ")") && !inCode(text, end) {
		if open := openBrackets(text[:end]); len(open) > 0 && !open[len(open)-1].inCode {
			return finishLink(text[:end], open[len(open)-1].offset)
		}
	}
	open := openBrackets(text)
	for i := len(open) - 1; i >= 0; i-- {
		if !open[i].inCode {
			return finishLink(text, open[i].offset)
		}
	}
	return text
}

func finishLink(text string, start int) string {
	if before, isImage := strings.CutSuffix(text[:start], "!"); isImage {
		return before
	}
	return text + unfinishedLink
}

type bracket struct {
	offset int
	inCode bool
}

// openBrackets returns each "[" that no "]" closes. Those in code pair up too.
func openBrackets(text string) (open []bracket) {
	code := codeCursor{text: text}
	for i := range len(text) {
		if text[i] == '[' {
			open = append(open, bracket{i, code.holds(i)})
		} else if text[i] == ']' && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return open
}

func closeCode(text string) string {
	if rest, ok := strings.CutPrefix(text, fence); ok {
		if inner, ok := strings.CutSuffix(rest, "``"); ok && inner != "" && !strings.ContainsAny(inner, "`\n") {
			return text + "`" // a fence on one line, a backtick short
		}
	}
	if odd(strings.Count(text, fence)) || onlyMarkers(text[strings.LastIndexByte(text, '`')+1:]) {
		return text
	}
	open := false
	for i := range offsets(text, '`') {
		if runeBefore(text, i) != '\\' && !inFenceMarker(text, i) {
			open = !open
		}
	}
	if open {
		return text + "`"
	}
	return text
}

func closeMath(text string) string {
	first := strings.Index(text, "$$")
	if first < 0 {
		return text
	}
	open, code := false, false
	for i := 0; i < len(text); i++ {
		if text[i] == '`' && !inFenceMarker(text, i) {
			code = !code
		} else if !code && strings.HasPrefix(text[i:], "$$") {
			open = !open
			i++
		}
	}
	switch {
	case !open:
		return text
	case strings.HasSuffix(text, "$") && !strings.HasSuffix(text, "$$"):
		return text + "$"
	case strings.Contains(text[first:], "\n") && !strings.HasSuffix(text, "\n"):
		return text + "\n$$"
	}
	return text + "$$"
}

// onlyMarkers reports whether s has nothing worth wrapping in a span.
func onlyMarkers(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !value.IsSpace(r) && !strings.ContainsRune("_~*`", r) })
}

func isWord(r rune) bool  { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func odd(n int) bool      { return n%2 == 1 }
