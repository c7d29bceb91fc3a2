package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/trace"
)

// masks finds what would differ in a later run: by its look, since today's date is
// the same in every run made today, and by comparing runs.
type masks struct {
	text *text
	// kinds says in words what the patterns are for.
	patterns, kinds []string
	// traces are those of earlier runs, which all had the same masks.
	traces []seenTrace
}

type seenTrace struct {
	*trace.Trace
	exited bool
}

// A varying is a kind of text that a program takes from the clock or from chance.
type varying struct {
	kind    string
	pattern *regexp.Regexp
	// holds, if set, lists texts of which a match must have one, to be of today.
	holds []string
}

const month = `(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sept?(ember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)`

func varyings(now time.Time) []varying {
	around := func(layout string, days int) []string {
		return lists.Map([]int{-days, 0, days}, func(n int) string { return now.AddDate(0, 0, n).Format(layout) })
	}
	years, months := around("2006", 60), around("Jan", 20)
	kind := func(kind, pattern string, holds ...string) varying {
		return varying{kind, regexp.MustCompile(pattern), holds}
	}
	return []varying{
		kind("an id", `\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`),
		kind("the date", `\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?`, years...),
		kind("the date", `\d{4}-\d\d-\d\d`, years...),
		kind("the date", `\b\d\d?[/.]\d\d?[/.]\d{4}\b|\b\d{4}/\d\d?/\d\d?\b`, years...),
		kind("the date", `20\d\d[01]\d[0-3]\d([-_T]?\d{4,6})?`, around("20060102", 1)...),
		kind("the date", `\b\d\d?(st|nd|rd|th)? `+month+`\b(,? \d{4})?`, months...),
		kind("the date", `\b`+month+`( +\d\d?(st|nd|rd|th)?\b(,? \d{4})?| \d{4})`, months...),
		kind("the weekday", `\b(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?\b`, around("Mon", 1)...),
		kind("the time", `\b\d\d?:\d\d(:\d\d(\.\d+)?)?(\pZ?[AP]M)?\b`),
		kind("the time", `\b\d{10}(\d{3})?(\.\d+)?\b`, strconv.FormatInt(now.Unix(), 10)[:4]),
		kind("the year", `\b20\d\d\b`, now.Format("2006")),
		kind("a duration", `\b\d+(\.\d+ ?(ms|s|secs?|seconds)| ?ms)\b`),
	}
}

// see learns from a run, and reports whether there is a new mask.
func (m *masks) see(t *trace.Trace, exited bool) bool {
	const mostTraces = 40
	before := len(m.patterns)
	m.recognise(t, time.Now().UTC()) // which is a run's time zone
	for _, other := range m.traces {
		m.compare(other.Trace, t, exited && other.exited)
	}
	if len(m.traces) < mostTraces {
		m.traces = append(m.traces, seenTrace{t, exited})
	}
	return len(m.patterns) > before
}

// asked returns all that the program has put into an entry, and answered all that it got.
func asked(e trace.Entry) string {
	parts := []string{e.Request}
	for _, o := range lists.Filter(e.Options, func(o trace.Option) bool { return !isResponse(o) }) {
		parts = append(parts, o.Value)
	}
	return strings.Join(parts, "\n")
}

func answered(e trace.Entry) string {
	return fmt.Sprint(e.Response, "\n", e.Calls, e.Failure, e.Unanswered, lists.Filter(e.Options, isResponse))
}

func isResponse(o trace.Option) bool {
	return slices.Contains([]string{trace.EndedOption, trace.StatusOption, "exit", "stderr"}, o.Name)
}

// apply returns a text as the masks so far would leave it.
func (m *masks) apply(text string) string {
	for _, pattern := range m.patterns {
		text = regexp.MustCompile(pattern).ReplaceAllLiteralString(text, program.Masked)
	}
	return text
}

func (m *masks) add(kind, pattern string) bool {
	if slices.Contains(m.patterns, pattern) {
		return false
	}
	m.patterns, m.kinds = append(m.patterns, pattern), lists.Unique(append(m.kinds, kind))
	return true
}

// recognise masks what looks like a date or an id, unless the user or a response gave it.
func (m *masks) recognise(t *trace.Trace, now time.Time) {
	said := m.apply(strings.Join(append(lists.Map(t.Entries, asked), t.Outcome.Output), "\n"))
	responses := strings.Join(lists.Map(t.Entries, answered), "\n")
	for _, v := range varyings(now) {
		var computed [][]int
		matches := v.pattern.FindAllStringIndex(said, 100)
		for _, at := range matches {
			match := said[at[0]:at[1]]
			ofToday := v.holds == nil || slices.ContainsFunc(v.holds, func(part string) bool { return strings.Contains(match, part) })
			ours := strings.HasPrefix(match, "00000000-") || strings.HasPrefix(match, "ffffffff-") // a stand-in's session, or part of a schema
			written := match
			if len(match) < len(time.DateOnly) || match == now.Format(time.DateOnly) { // any source may have a weekday, this year or today's date
				written = leadOf(said[:at[0]]) + match
			}
			if ofToday && !ours && !strings.Contains(responses, match) && !m.text.has(written) {
				computed = append(computed, at)
			}
		}
		for _, at := range computed {
			pattern := v.pattern.String()
			// Where the pattern would hide more, such as the date in a model's name, it needs a lead.
			if lead := leadOf(said[:at[0]]); len(computed) < len(matches) && lead != "" {
				pattern = quote(lead) + "(" + pattern + ")"
			}
			m.add(v.kind, pattern)
		}
		if len(computed) > 0 {
			said = m.apply(said)
		}
	}
}

var (
	lastWord     = lazy.Regexp(`(<masked>|\pL+)[^\pL\pN\n]*\z`)
	nextWord     = lazy.Regexp(`\A[^\pL\pN\n]*\pL+`)
	tokenBefore  = lazy.Regexp(`(\d[\d.]*\.)?[0-9A-Za-z]*\z`)
	token        = lazy.Regexp(`\A[\w-]*`)
	numberOrUnit = lazy.Regexp(`\A(\d[\d.]*)[a-z]{0,2}(?:\W|\z)`)
)

// leadOf returns the last word of a text, with the signs after it.
func leadOf(text string) string { return lastWord().FindString(text[max(0, len(text)-40):]) }

// compare masks what differs between two runs for as long as they got the same
// responses. It reports whether there is a new mask.
func (m *masks) compare(a, b *trace.Trace, bothExited bool) (added bool) {
	for i := range min(len(a.Entries), len(b.Entries)) {
		x, y := a.Entries[i], b.Entries[i]
		if x.Kind != y.Kind || x.Agent != y.Agent {
			return added
		}
		if added = m.reconcile(asked(x), asked(y)) || added; answered(x) != answered(y) || x.Unanswered {
			return added
		}
	}
	return bothExited && len(a.Entries) == len(b.Entries) && m.reconcile(a.Outcome.Output, b.Outcome.Output) || added
}

// reconcile adds masks that make two texts the same. It adds none if that takes
// many, or one for the author's own words: the program then does different things.
func (m *masks) reconcile(a, b string) bool {
	const most = 6
	trial := masks{text: m.text, patterns: slices.Clip(m.patterns), kinds: slices.Clip(m.kinds)}
	for a != b {
		if a, b = trial.apply(a), trial.apply(b); a == b {
			break
		}
		if pattern := m.difference(a, b); pattern == "" || len(trial.patterns) == len(m.patterns)+most || !trial.add("a random value", pattern) {
			return false
		}
	}
	added := len(trial.patterns) > len(m.patterns)
	m.patterns, m.kinds = trial.patterns, trial.kinds
	return added
}

// difference returns a pattern for the first word in which two texts differ, or "".
func (m *masks) difference(a, b string) string {
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	at -= len(tokenBefore().FindString(a[max(0, at-100):at]))
	x, y, class := token().FindString(a[at:]), token().FindString(b[at:]), `[\w-]+`
	if first, second := numberOrUnit().FindStringSubmatch(a[at:]), numberOrUnit().FindStringSubmatch(b[at:]); first != nil && second != nil {
		x, y, class = first[1], second[1], `\d+(\.\d+)?`
	} else if x == "" || y == "" || m.text.has(x) && m.text.has(y) {
		return ""
	}
	if shortest := min(len(x), len(y)); shortest >= 8 && class == `[\w-]+` {
		class = fmt.Sprintf(`[\w-]{%d,}`, shortest-3) // leading zeros are often dropped
	}
	if lead := leadOf(a[:at]); lead != "" {
		return quote(lead) + class
	}
	if next := nextWord().FindString(a[at+len(x):]); next != "" {
		return class + quote(next)
	}
	return `(?m)^\W*` + class + `\W*$`
}
