package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the quadratic cost of comparing; nobody mistypes more.
const longestWord = 256

// Nearest returns the candidate that word is most likely a slip for, or "" if
// none is near. Of equally near candidates, the first wins.
func Nearest(word string, candidates []string) string {
	if word == "" || len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	nearest, bound := "", utf8.RuneCountInString(word)/3+1
	for _, candidate := range candidates {
		if len(candidate) > longestWord {
			continue
		}
		if d := distance(word, strings.ToLower(candidate)); d < bound {
			nearest, bound = candidate, d
		}
	}
	return nearest
}

// Suggest returns advice for a wrong word: "did you mean" the nearest candidate,
// written with a verb such as %s or %q, or else the fallback.
func Suggest(verb, word string, candidates []string, fallback string) string {
	if nearest := Nearest(word, candidates); nearest != "" && nearest != word {
		return fmt.Sprintf("did you mean "+verb+"?", nearest)
	}
	return fallback
}

// distance counts edits, with two swapped letters as one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return d
}
