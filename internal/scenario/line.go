package scenario

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/source"
)

// maxTimes bounds every count in a script.
const maxTimes = 1_000_000

// A token is one argument, with its quotes taken off.
type token struct {
	pos       source.Pos
	text      string
	quoted    bool     // it starts with a quote, so it is never a flag
	variables []string // the names of those that it expanded
	spelling  string   // as the line has it
	bareHash  bool     // it holds a "#" outside quotes, where testscript would start a comment
}

// tokenize splits a line by testscript's rules, except that it reads on past a "#"
// inside an argument, for [line.refuseHash] to refuse.
func tokenize(pos source.Pos, text string, getenv func(string) string) (tokens []token, err error) {
	if before, _, found := strings.Cut(strings.TrimRight(text, "\r"), "\r"); found {
		pos.Column = utf8.RuneCountInString(before) + 1
		return nil, source.Errorf(pos, "a carriage return stands alone here; save the file with LF or CRLF line ends")
	}
	pos.Column = 1
	tokens = make([]token, 0, 3) // as in a plain reply
	advance := func(n int) {
		pos.Column += utf8.RuneCountInString(text[:n])
		text = text[n:]
	}
	for {
		if advance(len(text) - len(strings.TrimLeft(text, " \t\r"))); text == "" || text[0] == '#' {
			return tokens, nil
		}
		t, size := scanToken(text, getenv)
		if t.pos = pos; size < 0 {
			return nil, source.Errorf(pos, "a quote is never closed; inside quotes, write an apostrophe as ''")
		}
		tokens = append(tokens, t)
		advance(size)
	}
}

// scanToken reads the argument that text starts with. Its size is negative if a
// quote stays open.
func scanToken(text string, getenv func(string) string) (t token, size int) {
	var out strings.Builder
	t.quoted = text[0] == '\''
	for rest, closed := text, false; ; closed = true {
		end := strings.IndexAny(rest, " \t\r'")
		if end < 0 {
			end = len(rest)
		}
		t.bareHash = t.bareHash || strings.Contains(rest[:end], "#")
		out.WriteString(os.Expand(rest[:end], func(name string) string {
			t.variables = append(t.variables, name)
			return getenv(name)
		}))
		if rest = rest[end:]; !strings.HasPrefix(rest, "'") {
			t.text, t.spelling = out.String(), text[:len(text)-len(rest)]
			return t, len(t.spelling)
		}
		if closed && end == 0 {
			out.WriteByte('\'')
		}
		inside, after, ok := strings.Cut(rest[1:], "'")
		if !ok {
			return t, -1
		}
		out.WriteString(inside)
		rest = after
	}
}

// A line is a word with its flags and operands. It keeps its first error.
type line struct {
	word     token
	usage    string
	negated  bool
	flags    map[string][]token
	operands []token
	err      error
}

func (l *line) fail(at token, format string, args ...any) {
	if l.err == nil {
		l.err = source.Errorf(at.pos, format, args...)
	}
}

// refuseHash refuses an argument that its author may mean whole, or as ending
// where testscript starts a comment. A guess could let a failing check pass.
func (l *line) refuseHash(tokens []token) {
	for _, t := range tokens {
		if t.bareHash {
			l.fail(t, "%s holds a #, where testscript would start a comment; put the argument in single quotes, or a space before the comment", t.spelling)
		}
	}
}

// declaredFlags reads from the usage which flags there are, and which of them take a value.
func (l *line) declaredFlags() (takesValue map[string]bool) {
	takesValue = map[string]bool{}
	for _, group := range strings.Split(l.usage, "[-")[1:] {
		group, _, _ = strings.Cut(group, "]")
		name, _, hasValue := strings.Cut(strings.Replace(group, "=", " ", 1), " ")
		takesValue[name] = hasValue
	}
	return takesValue
}

// sort tells flags from operands, which it gathers at the front of args.
func (l *line) sort(args []token) {
	var takesValue map[string]bool
	l.operands = args[:0]
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		name, inline, hasInline := strings.Cut(strings.TrimLeft(arg.text, "-"), "=")
		if first, _ := utf8.DecodeRuneInString(name); arg.quoted || !strings.HasPrefix(arg.text, "-") || !unicode.IsLetter(first) {
			l.operands = append(l.operands, arg)
			continue
		}
		if takesValue == nil { // most lines have no flag
			takesValue, l.flags = l.declaredFlags(), map[string][]token{}
		}
		switch wantsValue, known := takesValue[name]; {
		case !known:
			l.fail(arg, "%s has no flag -%s%s\nusage: %s", l.word.text, name, didYouMean("-%s", name, slices.Sorted(maps.Keys(takesValue))), l.usage)
		case hasInline && !wantsValue:
			l.fail(arg, "-%s takes no value", name)
		case hasInline:
			arg.text = inline
		case wantsValue && len(args) == 1:
			l.fail(arg, "-%s needs a value\nusage: %s", name, l.usage)
		case wantsValue:
			args = args[1:]
			arg = args[0]
		}
		if l.has(name) && !l.repeats(name) {
			l.fail(arg, "-%s is given twice", name)
		}
		l.flags[name] = append(l.flags[name], arg)
	}
}

// didYouMean returns what to add to a message about a wrong word, if anything.
func didYouMean(verb, word string, candidates []string) string {
	if advice := source.Suggest(verb, word, candidates, ""); advice != "" {
		return "; " + advice
	}
	return ""
}

func (l *line) has(flag string) bool { return len(l.flags[flag]) > 0 }

// flag returns a flag's value, which is empty if it is absent.
func (l *line) flag(name string) token {
	if !l.has(name) {
		return token{pos: l.word.pos}
	}
	return l.flags[name][0]
}

// number returns a flag's value, or zero if it is absent.
func (l *line) number(flag string, least int) int {
	if !l.has(flag) {
		return 0
	}
	n, err := strconv.Atoi(l.flag(flag).text)
	if err != nil || n < least || n > maxTimes {
		l.fail(l.flag(flag), "-%s takes a whole number from %d to %d, not %q", flag, least, maxTimes, l.flag(flag).text)
		return 0
	}
	return n
}

// exclude refuses two flags that contradict each other.
func (l *line) exclude(a, b string) {
	if l.has(a) && l.has(b) {
		l.fail(l.flag(b), "-%s and -%s cannot be used together", a, b)
	}
}

// want checks the number of operands, and returns exactly most of them.
func (l *line) want(least, most int) []token {
	switch {
	case len(l.operands) < least:
		l.fail(l.word, "%s needs more arguments\nusage: %s", l.word.text, l.usage)
	case len(l.operands) > most:
		l.fail(l.operands[most], "too many arguments; put text with spaces in single quotes, since double ones are plain characters\nusage: %s", l.usage)
	}
	operands := slices.Clip(l.operands)
	for len(operands) < most {
		operands = append(operands, token{pos: l.word.pos})
	}
	return operands[:most]
}

// condition returns an expression or a pattern. One in double quotes would be a
// string, which is always true, or a pattern that never matches.
func (l *line) condition() token {
	t := l.want(1, 1)[0]
	if !t.quoted && len(t.text) > 1 && t.text[0] == '"' && strings.IndexByte(t.text[1:], '"') == len(t.text)-2 {
		l.fail(t, "double quotes are plain characters here; use single quotes")
	}
	return t
}

// repeats reports whether the usage has dots after a flag, as in [-when TEXT]...
func (l *line) repeats(flag string) bool {
	_, rest, _ := strings.Cut(l.usage, "[-"+flag+" ")
	_, rest, _ = strings.Cut(rest, "]")
	return strings.HasPrefix(rest, "...")
}
