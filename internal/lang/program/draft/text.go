package draft

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/source"
)

// A text is all that is written in a program's sources. What a run says and the
// text has too is the author's wording; the rest was computed, or came from outside.
type text struct {
	sources []sourceText
	// given is the command line, and inputs are the paths that it may name.
	given  string
	inputs []string
}

type sourceText struct {
	file, content string
	language      language
}

func (t *text) add(file, content string, language language) {
	t.sources = append(t.sources, sourceText{file, content, language})
}

// code lists the sources that are in some language.
func (t *text) code() []sourceText {
	return slices.DeleteFunc(slices.Clone(t.sources), func(s sourceText) bool { return s.language == unknown || s.language == binary })
}

// has reports whether some words are the same in every run, since the user wrote them.
func (t *text) has(words string) bool {
	return strings.Contains(t.given, words) || slices.ContainsFunc(t.sources, func(s sourceText) bool { return strings.Contains(s.content, words) })
}

// says is like has, but leaves out what the program only works on.
func (t *text) says(words string) bool {
	return slices.ContainsFunc(t.sources, func(s sourceText) bool {
		isData := s.language == unknown && (slices.Contains([]string{".csv", ".tsv", ".jsonl", ".log", ".diff", ".patch"}, filepath.Ext(s.file)) ||
			slices.ContainsFunc(t.inputs, func(input string) bool { return isWithin(s.file, input) }))
		return !isData && strings.Contains(s.content, words)
	})
}

var (
	nonSpace = lazy.Regexp(`\S+`)
	sentence = lazy.Regexp(`[^\n]+?(?:[.:?!](?:\s|\z)|\n|\z)`)
)

// phrases returns, in order, the short pieces of a message that are the author's wording.
func (t *text) phrases(message string) (phrases []string) {
	const mostSentences, mostWords, longest, shortest = 60, 60, 8, 6
	for _, s := range sentence().FindAllString(source.Text(message), mostSentences) {
		for at := nonSpace().FindAllStringIndex(s, mostWords); len(at) > 0; {
			n := sort.Search(min(len(at), longest), func(i int) bool { return !t.says(s[at[0][0]:at[i][1]]) })
			if n > 0 {
				// One word is in any text by chance, unless it is a label or an order.
				phrase := strings.TrimRight(s[at[0][0]:at[n-1][1]], ".,")
				isLabel := strings.HasSuffix(phrase, ":") || len(phrase) > 3*shortest
				if len(phrase) >= shortest && (n > 1 || isLabel) && strings.ContainsFunc(phrase, unicode.IsLetter) || at[0][0] == 0 && roleOfOrder(phrase) != "" {
					phrases = append(phrases, phrase)
				}
			}
			at = at[max(n, 1):]
		}
	}
	return phrases
}

var (
	plainWord    = lazy.Regexp(`[\pL\pN_-]{3,}`)
	calendarWord = lazy.Regexp(`^(\pL+day|` + month + `)$`)
)

// fillers returns the words of a message with which the code has filled a template
// of its own, as in "Your focus is ${area}", each with the wording before it.
func (t *text) fillers(message string) (phrases []string) {
	const mostWords, longestLead = 200, 16
	for _, at := range plainWord().FindAllStringIndex(message, mostWords) {
		word := message[at[0]:at[1]]
		if calendarWord().MatchString(word) || !t.says(`"`+word+`"`) && !t.says(`'`+word+`'`) {
			continue
		}
		start := max(0, at[0]-longestLead)
		for start < at[0] && (start > 0 && message[start-1] != ' ' && message[start-1] != '\n' || strings.Contains(message[start:at[0]], "\n") || !t.says(message[start:at[0]])) {
			start++
		}
		if phrase := message[start:at[1]]; start < at[0] && !t.says(phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
