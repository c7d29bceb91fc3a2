package repair

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/data/value"
)

// alike is the greatest distance at which two texts pass for versions of one.
const alike = 0.5

// A wording is the text of a prompt, a question or a command, and what is left
// of it without the responses that it quotes.
type wording struct{ whole, own string }

// between returns the distance between two requests. Their own words tell which step
// each comes from, and what they quote tells only which round.
func (w wordLists) between(a, b wording) float64 {
	const quotedShare = 0.15
	return quotedShare*w.distance(a.whole, b.whole) + (1-quotedShare)*w.distance(a.own, b.own)
}

// quotable holds the latest texts of a run's responses, and of their fields.
type quotable []string

const maxQuotable, shortestQuote = 64, 4

func (q *quotable) add(response string) {
	if v, err := value.Parse(response); err == nil {
		q.addFields(v)
	}
	q.addText(response)
}

func (q *quotable) addFields(v value.Value) {
	if text, isText := v.(string); isText {
		q.addText(text)
	}
	for _, field := range value.ObjectAt(v).All() {
		q.addFields(field)
	}
	for _, item := range value.ItemsAt(v) {
		q.addFields(item)
	}
}

func (q *quotable) addText(text string) {
	if text = strings.TrimSpace(text); len(text) >= shortestQuote && !slices.Contains(*q, text) {
		*q = append((*q)[max(0, len(*q)-maxQuotable+1):], text)
	}
}

func (q *quotable) wording(text string) wording {
	own := text
	for _, quoted := range slices.Backward(*q) {
		own = strings.ReplaceAll(own, quoted, " ")
	}
	return wording{text, own}
}

// wordLists holds the sorted words of each text that has been compared.
type wordLists map[string][]string

func (w wordLists) of(text string) []string {
	words, found := w[text]
	if !found {
		words = strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(words)
		w[text] = words
	}
	return words
}

// distance is the share of their words that two texts do not have in common.
func (w wordLists) distance(one, other string) float64 {
	if one == other {
		return 0
	}
	a, b := w.of(one), w.of(other)
	all, common := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+2
		}
	}
	return float64(all-common) / float64(max(all, 1))
}
