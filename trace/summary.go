package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// gistLength bounds a gist, in characters. A stored summary must agree with its
// entries, so any change to how a gist is made needs a new version of the format.
const gistLength = 72

// appendSummary appends a line for each turn, each question and the outcome.
func (t *Trace) appendSummary(b []byte, withGists bool) []byte {
	turn := 0
	for i := range t.Entries {
		e := &t.Entries[i]
		switch e.Kind {
		case Turn:
			turn++
			number := strconv.Itoa(turn)
			b = append(append(b, "    "[min(len(number), 3):]...), number...)
			b = e.appendConversation(append(b, "  "...))
		case Question:
			b = append(b, "   ?  person"...)
		default:
			continue
		}
		switch {
		case e.Unanswered:
			b = append(b, " (unanswered)"...)
		case e.Failure != "":
			b = append(b, " (failed)"...)
		case e.Option(EndedOption) != "":
			b = append(appendWord(append(b, " ("...), e.Option(EndedOption)), ')')
		}
		if withGists {
			b = appendGist(b, cmp.Or(e.Failure, e.callsGist(), e.Response))
		}
		b = append(b, '\n')
	}
	b = appendWord(append(b, "   =  "...), string(t.Outcome.Status))
	if withGists {
		b = appendGist(b, cmp.Or(t.Outcome.Error, t.Outcome.Result))
	}
	return append(b, '\n')
}

// callsGist spells the tool calls, which decide more than the text beside them.
func (e *Entry) callsGist() string {
	var calls []string
	for _, call := range e.Calls {
		calls = append(calls, call.Name+"("+strings.TrimSpace(decisiveFirst(call.Arguments))+")")
	}
	return strings.Join(calls, " ")
}

// appendGist appends a colon and the start of a text, on one line. It appends
// nothing for a blank text.
func appendGist(b []byte, text string) []byte {
	if fields := decisiveFirst(text); fields != "" {
		text = fields
	}
	gap, length := ": ", 0
	for _, r := range text {
		switch {
		case gap == "" && length < gistLength && '!' <= r && r <= '~': // as below, for most of any text
			b, length = append(b, byte(r)), length+1
		case unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' || r > '~' && unicode.Is(unicode.Bidi_Control, r):
			gap = cmp.Or(gap, " ")
		case length >= gistLength:
			return append(b, "…"...)
		default:
			b = utf8.AppendRune(append(b, gap...), r)
			gap, length = "", length+1+len(gap)
		}
	}
	return b
}

// A field is one value of a JSON object, at any depth, under its nearest key.
type field struct {
	key, value string
	rank       int
}

// The ranks of fields. What a workflow branches on is rarely prose.
const (
	rankBoolean = iota
	rankWord
	rankProse
)

// decisiveFirst spells a JSON object, bare or in a code fence, as key=value with its
// booleans first and its prose last: a long review must not hide its "passed": false.
// It returns "" for any other text.
func decisiveFirst(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimSpace(strings.TrimSuffix(text, "```"))
	}
	if !strings.HasPrefix(text, "{") || !gjson.Valid(text) {
		return ""
	}
	fields := appendFields(make([]field, 0, 16), "", gjson.Parse(text))
	slices.SortStableFunc(fields, func(a, b field) int { return a.rank - b.rank })
	var line strings.Builder
	line.Grow(min(len(text), 4*gistLength))
	for _, f := range fields[:min(len(fields), gistLength)] {
		quote := ""
		if f.rank == rankProse {
			quote = `"`
		}
		for _, piece := range [...]string{f.key, "=", quote, f.value, quote, " "} {
			line.WriteString(piece)
		}
	}
	return line.String()
}

// appendFields reads one value of valid JSON. Every scenario does that for every
// reply, and encoding/json would make it the larger part of a run's allocations.
func appendFields(fields []field, key string, v gjson.Result) []field {
	switch v.Type {
	case gjson.JSON:
		for name, inner := range v.ForEach {
			if v.IsObject() {
				key = name.Str
			}
			fields = appendFields(fields, key, inner)
		}
	case gjson.True, gjson.False:
		fields = append(fields, field{key, v.Raw, rankBoolean})
	case gjson.Number:
		fields = append(fields, field{key, v.Raw, rankWord})
	case gjson.String:
		if len(v.Str) > gistLength/2 || strings.ContainsFunc(v.Str, unicode.IsSpace) {
			fields = append(fields, field{key, v.Str, rankProse})
		} else if v.Str != "" {
			fields = append(fields, field{key, v.Str, rankWord})
		}
	}
	return fields
}
