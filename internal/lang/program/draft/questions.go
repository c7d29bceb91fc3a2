package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
)

// questions finds the pattern with which a program's prompts end.
type questions struct {
	text     *text
	patterns []string
	// open says that some question spells out no choices, and silent that the
	// program has waited for input with no question at all.
	open, silent bool
}

// anyPrompt matches the usual ends of one. Trials take it for a question if the
// program is reading; any other shows once the program has been stuck for a while.
const anyPrompt = `[?:>\])»›❯#$](?:[ \t]|\x1b\[[\d;]*m)*\z|\?[ \t]*$|[(\[]\pL+(?: ?[/|] ?\pL+)+[)\]][:? ]*$`

var (
	looksLikePrompt = lazy.Regexp(`(?m:` + anyPrompt + `)\s*\z`)
	choices         = lazy.Regexp(`[(\[]\pL+(?: ?[/|] ?\pL+)+[)\]]\PL*$`)
	// ending matches a line's last word and what follows it, and then only that.
	ending = lazy.Regexp(`[\pL\pN]*((?:\x1b\[[\d;]*m|[^\pL\pN])*)$`)
	// farewell matches a word that ends a chat, where code has it.
	farewell = lazy.Regexp(`(?:==|=\s|\bin [(\[{]|\bcase|\[)\s*["'](/?(?:quit|exit|bye))["']`)
)

// add learns from what each stream has printed before the program waited. It reports
// whether trials have not taken that for a question so far.
func (q *questions) add(printed []string) bool {
	// What looks like a prompt is one, and a line that is not ended is likelier than one that is.
	likelihood := func(text string) int {
		return lists.Count([]bool{strings.TrimSpace(text) != "", looksLikePrompt().MatchString(text), looksLikePrompt().MatchString(text), text != "" && !strings.HasSuffix(text, "\n")},
			func(is bool) bool { return is })
	}
	slices.Reverse(printed) // standard output also has the program's results
	text := slices.MaxFunc(printed, func(a, b string) int { return likelihood(a) - likelihood(b) })
	line := strings.TrimRight(text, "\r\n")
	if line = line[strings.LastIndexByte(line, '\n')+1:]; strings.TrimSpace(line) == "" {
		q.silent = true
		return false
	}
	pattern, knewAnswers := q.patternOf(line), q.answers()
	q.open = q.open || !choices().MatchString(line)
	if slices.Contains(q.patterns, pattern) {
		return false
	}
	q.patterns = append(q.patterns, pattern)
	return !looksLikePrompt().MatchString(text) || !slices.Equal(knewAnswers, q.answers())
}

// patternOf returns a pattern for the end of a prompt, without what may vary in it.
func (q *questions) patternOf(line string) string {
	end := choices().FindString(line)
	if match := ending().FindStringSubmatch(line); end == "" {
		if end = match[0]; !q.text.says(strings.TrimSpace(end)) && strings.TrimSpace(match[1]) != "" {
			end = match[1]
		}
	}
	return quote(end) + "$"
}

// quote is [regexp.QuoteMeta] with control characters spelled out.
func quote(text string) string {
	var pattern strings.Builder
	for _, r := range regexp.QuoteMeta(text) {
		if unicode.IsPrint(r) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, `\x{%x}`, r)
		}
	}
	return pattern.String()
}

func (q *questions) pattern() string {
	return strings.Join(slices.Sorted(slices.Values(q.patterns)), "|")
}

func (q *questions) lenientPattern() string {
	return strings.Join(append([]string{anyPrompt}, q.patterns...), "|")
}

// answers returns the line that ends a chat, which no question spells out.
func (q *questions) answers() []string {
	for _, s := range q.text.code() {
		if match := farewell().FindStringSubmatch(s.content); match != nil && q.open {
			return match[1:]
		}
	}
	return nil
}
