package sym

import (
	"slices"
	"strings"
)

// Phrases returns texts of which a text's wording is sure to be some sequence, or
// false if it may hold anything else. See [Op.Phrases].
func (p *Path) Phrases(text Value) (phrases []string, ok bool) {
	for _, piece := range runs(Pieces(p.Wording(text))) {
		more, ok := phrasesOf(piece)
		if !ok {
			return nil, false
		}
		phrases = append(phrases, more...)
	}
	return phrases, true
}

func phrasesOf(piece Value) ([]string, bool) {
	if known, ok := piece.KnownText(); ok {
		return []string{known}, true
	}
	if piece.Kind() != OpKind || piece.Op().Name != wordingName || piece.Parts()[0].Kind() != OpKind {
		return nil, false
	}
	phrases := piece.Parts()[0].Op().Phrases
	return phrases, phrases != nil
}

// cannotSpell reports whether a known part is sure not to turn up in a text whose
// unknown pieces are all sequences of phrases. It follows how much of the part
// the text so far may end with.
func cannotSpell(text, part Value) bool {
	wanted, ok := part.KnownText()
	if !ok || strings.Contains(wanted, "\xed") || len(wanted) > maxSpelled {
		return false
	}
	begun := []int{0}
	for _, piece := range Pieces(text) {
		phrases, ok := phrasesOf(piece)
		if !ok {
			return false
		}
		var next []int
		if piece.IsUnknown() {
			next = begun // there may be none of them
		}
		for i := 0; i < len(begun); i++ {
			for _, phrase := range phrases {
				read := wanted[:begun[i]] + phrase
				if strings.Contains(read, wanted) {
					return false
				}
				n := min(len(read), len(wanted))
				for !strings.HasSuffix(read, wanted[:n]) {
					n--
				}
				if !slices.Contains(next, n) {
					next = append(next, n)
				}
			}
			if piece.IsUnknown() {
				begun = next // and any may follow another
			}
		}
		begun = next
	}
	return true
}

// maxSpelled bounds the work, which is cubic in the part's length at worst.
const maxSpelled = 256
