package repair

import (
	"slices"
	"strings"
	"unicode"
)

// alike is the greatest distance at which two texts pass for versions of one.
const alike = 0.5

// wordings holds the sorted words of each text that has been compared.
type wordings map[string][]string

func (w wordings) of(text string) []string {
	words, found := w[text]
	if !found {
		words = strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(words)
		w[text] = words
	}
	return words
}

// distance is the share of their words that two texts do not have in common.
func (w wordings) distance(one, other string) float64 {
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
