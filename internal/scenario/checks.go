package scenario

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A turnsLine lists conversations, which repeat.
type turnsLine struct {
	times         int
	conversations []string
}

func expand(lines []turnsLine) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, line := range lines {
			for range line.times {
				for _, conversation := range line.conversations {
					if !yield(conversation) {
						return
					}
				}
			}
		}
	}
}

func mentionsOfTurns(lines []turnsLine) (mentions []check.Mention) {
	for _, line := range lines {
		for _, conversation := range line.conversations {
			mentions = append(mentions, check.Mention{Kind: check.Conversation, Name: conversation})
		}
	}
	return mentions
}

func checkTurns(c *Check, lines []turnsLine, t *trace.Trace) {
	entries, matched, missed := t.Entries, 0, ""
	nextTurn := func() bool {
		for len(entries) > 0 && entries[0].Kind != trace.Turn {
			entries = entries[1:]
		}
		return len(entries) > 0
	}
	for conversation := range expand(lines) {
		if !nextTurn() || !check.Matches(conversation, entries[0].Agent, entries[0].Session) {
			missed = conversation
			break
		}
		entries, matched = entries[1:], matched+1
	}
	if missed != "" || nextTurn() {
		c.Status, c.Explain = Failed, func() string { return explainTurns(lines, t.Turns(), matched, missed) }
	}
}

func explainTurns(lines []turnsLine, turns []trace.Entry, matched int, missed string) string {
	const context = 5
	var out strings.Builder
	switch {
	case missed == "":
		fmt.Fprintf(&out, "turn %d goes to %s, but no more turns are expected", matched+1, turns[matched].Conversation())
	case matched == len(turns):
		fmt.Fprintf(&out, "turn %d should go to %s, but the run has ended", matched+1, missed)
	default:
		fmt.Fprintf(&out, "turn %d should go to %s, but goes to %s", matched+1, missed, turns[matched].Conversation())
	}
	expected := 0
	for _, line := range lines {
		expected += line.times * len(line.conversations)
	}
	fmt.Fprintf(&out, "\nexpected %s, and the run took %d", words.Count(expected, "turn"), len(turns))
	for i := max(0, matched-context); i < min(len(turns), matched+context+1); i++ {
		mark := ' '
		if i == matched {
			mark = '>'
		}
		fmt.Fprintf(&out, "\n%c %3d  %s", mark, i+1, turns[i].Conversation())
	}
	return out.String()
}

// A matcher looks for a pattern in stdout or stderr.
type matcher struct {
	stream, pattern string
	re              *regexp.Regexp
	count           int // zero for any number but none
	negated         bool
}

func (m *matcher) check(c *Check, text string) {
	limit := 1
	if m.count > 0 {
		limit = -1
	}
	switch found := m.re.FindAllString(text, limit); {
	case m.negated && len(found) > 0:
		c.fail(Failed, "%s must not match %#q, but holds %.200q", m.stream, m.pattern, found[0])
	case m.negated:
	case len(found) == 0:
		c.fail(Failed, "no match for %#q in %s, which %v", m.pattern, m.stream, streamExcerpt(text))
	case m.count > 0 && len(found) != m.count:
		c.fail(Failed, "%#q matches %s in %s, not %d", m.pattern, words.Count(len(found), "time"), m.stream, m.count)
	}
}

// A streamExcerpt is the start of stdout or stderr, cut only if a message is printed.
type streamExcerpt string

func (s streamExcerpt) String() string {
	const most = 30
	lines := strings.Split(strings.Trim(string(s), "\n"), "\n")
	switch {
	case strings.TrimSpace(string(s)) == "":
		return "is blank"
	case len(lines) > most:
		lines = append(lines[:most], fmt.Sprintf("... (%d more lines)", len(lines)-most))
	}
	return "is:\n  | " + strings.Join(lines, "\n  | ")
}
