package trace

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A SyntaxError says where a text stops being a trace.
type SyntaxError struct {
	Line, Column int // from 1; Column counts characters
	Msg          string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Msg) }

// Parse reads the text form that [Trace.String] writes, or an earlier version of it. A
// byte order mark, CRLF line ends and a lost final newline change nothing. Its error is a [*SyntaxError].
func Parse(text string) (*Trace, error) {
	text = strings.ReplaceAll(source.Text(text), "\r\n", "\n")
	p := &parser{unread: strings.TrimSuffix(text, "\r")}
	t := p.trace()
	if p.err != nil {
		return nil, p.err
	}
	return t, nil
}

// IsCurrent reports whether a text form is in the version that [Trace.String] writes.
func IsCurrent(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(source.Text(text)), "\n")
	return strings.TrimSpace(first) == versionPrefix+version
}

// A parser keeps its first error, after which its input is empty.
type parser struct {
	unread string // the lines after this one
	line   string
	rest   string // the unread end of line
	number int
	eof    bool
	turns  int
	joined []byte // where the lines of a text are put together
	err    *SyntaxError
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		column := utf8.RuneCountInString(p.line[:len(p.line)-len(p.rest)]) + 1
		p.err = &SyntaxError{Line: max(p.number, 1), Column: column, Msg: fmt.Sprintf(format, args...)}
	}
	p.unread, p.line, p.rest, p.eof = "", "", "", true
}

// next moves to the next line that is not blank. No line of the form ends in
// white space, so any that an editor has added is dropped.
func (p *parser) next() {
	if p.rest != "" {
		p.fail("unexpected %q", p.rest)
	}
	for p.line = ""; p.line == "" && p.unread != ""; p.number++ {
		p.line, p.unread, _ = strings.Cut(p.unread, "\n")
		p.line = strings.TrimRight(p.line, " \t")
	}
	p.rest, p.eof = p.line, p.line == ""
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) expect(prefix string) {
	if !p.take(prefix) {
		p.fail("expected %q", prefix)
	}
}

// word reads a quoted string, or a bare word up to one of the stops.
func (p *parser) word(stops string) string {
	if strings.HasPrefix(p.rest, `"`) {
		return p.quoted()
	}
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	if end == 0 {
		p.fail("expected a name")
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) quoted() string {
	literal, err := strconv.QuotedPrefix(p.rest)
	if err != nil || literal[0] != '"' {
		p.fail("expected a string in double quotes")
		return ""
	}
	p.rest = p.rest[len(literal):]
	text, _ := strconv.Unquote(literal)
	return text
}

func (p *parser) trace() *Trace {
	p.next()
	switch {
	case strings.Contains(p.line, "\r"):
		p.fail("a carriage return stands alone here; save the file with LF or CRLF line ends")
	case !p.take(versionPrefix):
		p.fail("not a trace: expected %q", versionPrefix+version)
	case p.rest != version && p.rest != firstVersion:
		p.fail("trace version %s is not supported; this rehearse reads versions %s and %s", p.rest, firstVersion, version)
	}
	withGists := p.rest != firstVersion
	p.rest = ""
	p.next()
	summary := *p
	for strings.HasPrefix(p.line, " ") {
		p.rest = ""
		p.next()
	}

	t := new(Trace)
	if entries := p.countHeadings(); entries > 0 {
		t.Entries = make([]Entry, 0, min(entries, 1<<16)) // the text may be no trace at all
	}
	for !p.eof && !strings.HasPrefix(p.line, outcomeWord+" ") {
		t.Entries = append(t.Entries, p.entry())
	}
	if !p.take(outcomeWord + " ") {
		p.fail("the trace ends before its outcome")
	}
	t.Outcome.Status = Status(p.word(" "))
	p.next()
	p.parts(t.Outcome.parts())
	if !p.eof {
		p.fail("unexpected line after the outcome")
	}
	if p.err == nil {
		summary.checkSummary(t.appendSummary(nil, withGists))
		p.err = summary.err
	}
	return t
}

// countHeadings counts the unread headings of entries and of the outcome,
// which is about the number of entries from this line on.
func (p *parser) countHeadings() (n int) {
	for line := range strings.Lines(p.unread) {
		if line[0] > ' ' {
			n += 1 + strings.Count(line, selectionGap)
		}
	}
	return n
}

// checkSummary refuses a summary that would mislead a reviewer.
func (p *parser) checkSummary(summary []byte) {
	for want := range strings.Lines(string(summary)) {
		if want = strings.TrimSuffix(want, "\n"); p.line != want {
			p.fail("the summary does not agree with the entries: expected %q", want)
		}
		p.rest = ""
		p.next()
	}
	if strings.HasPrefix(p.line, " ") {
		p.fail("the summary goes on after its outcome")
	}
}

func (p *parser) entry() Entry {
	e := p.heading()
	for !strings.HasPrefix(p.rest, selectionGap) && p.take(" ") {
		name := p.word(" =")
		p.expect("=")
		e.Options = append(e.Options, Option{name, p.word(" ")})
	}
	if e.isSelection() && p.take(selectionGap) {
		return e
	}
	p.next()
	for strings.HasSuffix(p.line, "=") && p.take(indent) {
		name := p.word(" =")
		p.expect("=")
		e.Options = append(e.Options, Option{name, p.text()})
	}
	p.parts(e.parts())
	for e.Kind == Turn && p.take(callTag) {
		e.Calls = append(e.Calls, Call{p.word(" "), p.text()})
	}
	if e.Unanswered = p.take(unansweredTag); e.Unanswered {
		p.next()
	}
	return e
}

func (p *parser) heading() (e Entry) {
	kind, _, _ := strings.Cut(p.rest, " ")
	switch e.Kind = Kind(kind); e.Kind {
	case Turn:
		p.turns++
		p.expect(kind + " ")
		p.expect(strconv.Itoa(p.turns) + " ")
		if e.Agent = p.word(" /"); p.take("/") {
			e.Session = p.word(" ")
		}
	case Agent:
		e.Subject, e.Agent = p.selection(kind)
	case Session:
		e.Subject, e.Session = p.selection(kind)
	case Provider, Question, Command, Read, Write, Glob, Route:
		p.expect(kind)
		if before := *p; p.take(" ") {
			if e.Subject = p.word(" ="); strings.HasPrefix(p.rest, "=") {
				e.Subject, *p = "", before // it was an option's name
			}
		}
	default:
		p.fail("expected an entry or the outcome, found %.40q", p.line)
	}
	return e
}

func (p *parser) selection(kind string) (asked, chosen string) {
	if p.expect(kind + " "); !p.take(defaultName) {
		asked = p.word(" ")
	}
	if p.take(chosenArrow) {
		return asked, p.word(" ")
	}
	return asked, asked
}

func (p *parser) parts(parts [3]part) {
	for _, part := range parts {
		if label, ok := strings.CutPrefix(p.line, indent); ok && label == part.label {
			p.rest = ""
			*part.text = p.text()
		}
	}
}

// text reads the lines behind a margin that follow this one.
func (p *parser) text() string {
	p.joined = p.joined[:0]
	for lines := 0; ; lines++ {
		var line string
		switch p.next(); {
		case p.take(plainMargin + " "):
			line, p.rest = p.rest, ""
		case p.take(plainMargin):
		case p.take(quotedMargin + " "):
			line = p.quoted()
		case lines == 0:
			p.fail("expected text behind a margin")
			return ""
		default:
			return string(p.joined)
		}
		if lines > 0 {
			p.joined = append(p.joined, '\n')
		}
		p.joined = append(p.joined, line...)
	}
}
