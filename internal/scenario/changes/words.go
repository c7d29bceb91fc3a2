package changes

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/base/lists"
)

const (
	contextWords = 5
	// nearWords is the most words between two hunks of one edit.
	nearWords = 3
	// maxCompared bounds the lines or words that difflib sees, since it takes quadratic time.
	// More than that are compared in pieces.
	maxCompared = 1000
)

// A stretch is a range of bytes in a text.
type stretch struct{ start, end int }

func (s stretch) of(text string) string { return text[s.start:s.end] }

// A hunk is a stretch of the old text and the one that took its place.
type hunk struct{ before, after stretch }

// wordPattern matches a word or a sign. Scripts that have no spaces go by the character.
var wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pL\pM\pN_]+|\S`)

// Edits returns the word-level differences between two texts.
func Edits(label, before, after string) []Edit {
	return lists.Map(clusters(before, hunks(before, after)), func(near []hunk) Edit { return edit(label, before, after, near) })
}

// hunks compares lines, and then the words of those that differ.
func hunks(before, after string) (found []hunk) {
	for _, block := range differing(lines(before), lines(after), hunk{stretch{0, len(before)}, stretch{0, len(after)}}) {
		inWords := differing(wordsOf(before, block.before), wordsOf(after, block.after), block)
		if len(inWords) == 0 {
			inWords = []hunk{whiteSpace(before, after, block)}
		}
		for _, h := range inWords {
			if h.before.of(before) == h.after.of(after) { // only the space before it differs
				h.before.start = max(block.before.start, len(strings.TrimRightFunc(before[:h.before.start], unicode.IsSpace)))
				h.after.start = max(block.after.start, len(strings.TrimRightFunc(after[:h.after.start], unicode.IsSpace)))
				h = whiteSpace(before, after, h)
			} else if last := len(found) - 1; last < 0 || found[last].before.end < h.before.start && found[last].after.end < h.after.start {
				h = aroundQuotes(before, after, h)
			}
			found = append(found, h)
		}
	}
	return found
}

// aroundQuotes turns ["{+a", "+}b"] into [{+"a", +}"b"], and likewise a removal.
func aroundQuotes(before, after string, h hunk) hunk {
	text, changed, empty := after, h.after, h.before
	if h.after.start == h.after.end {
		text, changed, empty = before, h.before, h.after
	}
	first, _ := utf8.DecodeRuneInString(changed.of(text))
	if empty.start < empty.end || !isWordRune(first) || !strings.HasSuffix(changed.of(text), `"`) ||
		!strings.HasSuffix(before[:h.before.start], `"`) || !strings.HasSuffix(after[:h.after.start], `"`) {
		return h
	}
	return hunk{stretch{h.before.start - 1, h.before.end - 1}, stretch{h.after.start - 1, h.after.end - 1}}
}

// A piece is a line or a word.
type piece struct {
	stretch
	key string // what is compared
}

func lines(text string) (pieces []piece) {
	at := 0
	for line := range strings.Lines(text) {
		pieces, at = append(pieces, piece{stretch{at, at + len(line)}, line}), at+len(line)
	}
	return pieces
}

// wordsOf splits a stretch of a text. That white space precedes a word is part of it,
// but not which, so that wrapping a paragraph anew does not bury its one new word.
func wordsOf(text string, in stretch) (pieces []piece) {
	end := -1
	for _, match := range wordPattern.FindAllStringIndex(in.of(text), -1) {
		word := stretch{in.start + match[0], in.start + match[1]}
		key := word.of(text)
		if word.start != end {
			key = " " + key
		}
		pieces, end = append(pieces, piece{word, key}), word.end
	}
	return pieces
}

// differing returns where two lists of pieces differ. Both lie in whole.
func differing(before, after []piece, whole hunk) (found []hunk) {
	keys := func(pieces []piece) []string {
		return lists.Map(pieces[:min(len(pieces), maxCompared)], func(p piece) string { return p.key })
	}
	cover := func(pieces []piece, from, to, end int) stretch {
		switch {
		case from < to:
			return stretch{pieces[from].start, pieces[to-1].end}
		case from < len(pieces):
			return stretch{pieces[from].start, pieces[from].start}
		}
		return stretch{end, end}
	}
	for {
		for len(before) > 0 && len(after) > 0 && before[0].key == after[0].key {
			before, after = before[1:], after[1:]
		}
		if len(before)+len(after) == 0 {
			return found
		}
		ops := difflib.NewMatcherWithJunk(keys(before), keys(after), false, nil).GetOpCodes()
		if last := len(ops) - 1; last > 0 && ops[last].Tag != 'e' && max(len(before), len(after)) > maxCompared {
			ops = ops[:last] // it may show only where the two were cut
		}
		for _, op := range ops {
			if op.Tag != 'e' {
				found = append(found, hunk{cover(before, op.I1, op.I2, whole.before.end), cover(after, op.J1, op.J2, whole.after.end)})
			}
		}
		before, after = before[ops[len(ops)-1].I2:], after[ops[len(ops)-1].J2:]
	}
}

// whiteSpace narrows a block whose words are the same to where its white space differs.
func whiteSpace(before, after string, h hunk) hunk {
	b, a := &h.before, &h.after
	for b.start < b.end && a.start < a.end && before[b.start] == after[a.start] {
		b.start, a.start = b.start+1, a.start+1
	}
	for b.start < b.end && a.start < a.end && before[b.end-1] == after[a.end-1] {
		b.end, a.end = b.end-1, a.end-1
	}
	return h
}

// clusters gathers the hunks that are near enough to be read as one edit.
func clusters(before string, all []hunk) (groups [][]hunk) {
	for i, h := range all {
		if i > 0 {
			between := before[all[i-1].before.end:h.before.start]
			if !strings.Contains(between, "\n\n") && len(between) < 20*nearWords && len(strings.Fields(between)) <= nearWords {
				groups[len(groups)-1] = append(groups[len(groups)-1], h)
				continue
			}
		}
		groups = append(groups, []hunk{h})
	}
	return groups
}

// edit spells out a cluster with the words around it.
func edit(label, before, after string, near []hunk) Edit {
	at := near[0].after.start
	spans := []Span{{Keep, wordsBefore(after[:at], contextWords)}}
	for _, h := range near {
		spans = append(spans, Span{Keep, after[at:h.after.start]}, Span{Remove, removed(before, after, h)}, Span{Add, h.after.of(after)})
		at = h.after.end
	}
	spans = append(spans, Span{Keep, wordsAfter(after[at:], contextWords)})
	return Edit{label, lists.Filter(spans, func(s Span) bool { return s.Text != "" })}
}

// removed returns a hunk's old words, with the space that went with them.
func removed(before, after string, h hunk) string {
	text := h.before.of(before)
	switch {
	case strings.TrimSpace(text) == "":
	case strings.HasSuffix(before[:h.before.start], " ") && !strings.HasSuffix(after[:h.after.start], " ") && h.after.start > 0 && after[h.after.start-1] != '\n':
		return " " + text
	case strings.HasPrefix(before[h.before.end:], " ") && !strings.HasPrefix(after[h.after.end:], " ") && h.after.start == h.after.end:
		return text + " "
	}
	return text
}

// maxContext bounds the bytes on each side of an edit, for text that has few spaces.
const maxContext = 48

// wordsBefore returns the last n words of a text's last line.
func wordsBefore(text string, n int) string {
	start := len(text)
	for ; start > 0 && text[start-1] != '\n'; start-- {
		if text[start-1] == ' ' && start < len(text) && text[start] != ' ' {
			n--
		}
		if n == 0 || len(text)-start == maxContext {
			return "…" + strings.ToValidUTF8(text[start:], "")
		}
	}
	return strings.TrimLeft(text[start:], " \t")
}

// wordsAfter returns the first n words of a text's first line.
func wordsAfter(text string, n int) string {
	end := 0
	for ; end < len(text) && text[end] != '\n'; end++ {
		if text[end] == ' ' && end > 0 && text[end-1] != ' ' {
			n--
		}
		if n == 0 || end == maxContext {
			return strings.ToValidUTF8(text[:end], "") + "…"
		}
	}
	return text[:end]
}
