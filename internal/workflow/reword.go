package workflow

import (
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
)

// Reword is the operator that changes the words of a prompt or a question.
const Reword = "reword"

// Filler is the word that [Reword] puts in place of any other.
const Filler = "blah"

// A Rewording replaces one sentence of a text.
type Rewording struct {
	Edit
	// Original and Replacement show the sentence before and after, on one line.
	Original, Replacement string
}

var (
	word = regexp.MustCompile(`\pL[\pL\pM]*`)
	// sentenceEnd also matches before a new paragraph, list item or heading.
	sentenceEnd = regexp.MustCompile(`[.!?]["')*_]*\s|[。！？]|\n[ \t]*(?:\n|[-*+#]+[ \t])`)
)

// Rewordings returns an edit for each sentence of a text, so that a check which
// quotes one does not vouch for the others. Only letters change, so the text is
// scanned as it was, and none of those in the [start, end) ranges to keep.
func Rewordings(text string, keep [][]int) (all []Rewording) {
	masked := []byte(text)
	for _, span := range keep {
		copy(masked[span[0]:span[1]], strings.Repeat("0", span[1]-span[0]))
	}
	start := 0
	for _, end := range append(sentenceEnd.FindAllIndex(masked, -1), []int{len(text), len(text)}) {
		sentence := text[start:end[1]]
		var fillers []Edit
		for _, found := range word.FindAllIndex(masked[start:end[1]], -1) {
			fillers = append(fillers, Edit{found[0], found[1], Filler})
		}
		if reworded, _ := Apply(sentence, fillers); reworded != sentence {
			first, last := fillers[0].Start, fillers[len(fillers)-1].End
			edit := Edit{start + first, start + last, reworded[first : len(reworded)-len(sentence[last:])]}
			all = append(all, Rewording{edit, shownSentence(sentence), shownSentence(reworded)})
		}
		start = end[1]
	}
	return all
}

func shownSentence(sentence string) string {
	return words.Excerpt(strings.TrimRight(sentence, " \t\n-+#"), 200)
}
