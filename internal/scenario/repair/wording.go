package repair

import (
	"slices"
	"strings"
	"unicode"
)

// A wording is the words of a text, sorted.
type wording []string

func wordingOf(text string) wording {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(words)
	return words
}

// distance is the share of words that two texts do not have in common.
func (w wording) distance(other wording) float64 {
	all, common := len(w)+len(other), 0
	for len(w) > 0 && len(other) > 0 {
		switch order := strings.Compare(w[0], other[0]); {
		case order < 0:
			w = w[1:]
		case order > 0:
			other = other[1:]
		default:
			w, other, common = w[1:], other[1:], common+2
		}
	}
	return float64(all-common) / float64(max(all, 1))
}

// alike is the greatest distance at which two texts pass for versions of one.
const alike = 0.5
