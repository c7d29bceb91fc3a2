package changes

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxValues bounds the values that are looked for in each text. The latest are kept.
const maxValues = 512

// A value is a response, or a part of one, that a workflow may quote later.
type value struct {
	text string
	// differs is set if the other side's run did not get it there.
	differs bool
	// scalar is set for a boolean or a number, which an outcome is likely to be decided by.
	scalar bool
}

// values holds what one side's run has been told so far.
type values []value

// add notes a response, beside the one that the other side got in its place.
func (v *values) add(response, other string) {
	mine, theirs := parts(response), parts(other)
	for _, text := range slices.Sorted(maps.Keys(mine)) {
		// A key is likely to be in the workflow's own schema too, so it counts only where it is new.
		if _, shared := theirs[text]; mine[text] != keyPart || !shared && other != "" {
			*v = append(*v, value{text, !shared, mine[text] == scalarPart})
		}
	}
	*v = (*v)[max(0, len(*v)-maxValues):]
}

// A part says what a piece of a response is.
type part int

const (
	textPart part = iota
	scalarPart
	keyPart
)

// parts returns a response, and the keys and values of its JSON.
func parts(response string) map[string]part {
	found := map[string]part{}
	addText := func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			quoted := strconv.Quote(text) // as it would stand in a result
			found[text], found[quoted[1:len(quoted)-1]] = textPart, textPart
		}
	}
	addText(response)
	if start := strings.IndexAny(response, "{["); start >= 0 {
		decoder := json.NewDecoder(strings.NewReader(response[start:]))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil && len(found) < maxValues; token, err = decoder.Token() {
			switch t := token.(type) {
			case string:
				if strings.HasPrefix(strings.TrimLeft(response[start+int(decoder.InputOffset()):], " "), ":") && t != "" {
					found[`"`+t+`":`] = keyPart
				} else {
					addText(t)
				}
			case bool:
				found[strconv.FormatBool(t)] = scalarPart
			case json.Number:
				found[t.String()] = scalarPart
			}
		}
	}
	return found
}

// A source of each byte of a text, in rising order of what it explains.
const (
	fromWorkflow = iota
	fromSameValue
	fromOtherValue
)

// A marked text knows which of its bytes quote a response.
type marked struct {
	text string
	from []byte
}

func (v values) mark(text string, scalars bool) marked {
	m := marked{text, make([]byte, len(text))}
	for _, value := range v {
		from := byte(fromSameValue)
		if value.differs {
			from = fromOtherValue
		}
		for at := 0; scalars || !value.scalar; {
			i := strings.Index(text[at:], value.text)
			if i < 0 {
				break
			}
			start := at + i
			if at = start + len(value.text); !splitsWord(text, start) && !splitsWord(text, at) {
				for j := start; j < at; j++ {
					m.from[j] = max(m.from[j], from)
				}
			}
		}
	}
	return m
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return isWordRune(before) && isWordRune(after)
}

// quotes reports whether a stretch has no word of the workflow's own, and whether
// some of it quotes a value that the other side did not get.
func (m marked) quotes(s stretch) (only, other bool) {
	for i, r := range s.of(m.text) {
		from := m.from[s.start+i]
		if from == fromWorkflow && isWordRune(r) {
			return false, false
		}
		other = other || from == fromOtherValue
	}
	return true, other
}

// echoes reports whether a hunk only repeats a difference between the responses.
func echoes(before, after marked, h hunk) bool {
	beforeOnly, beforeOther := before.quotes(h.before)
	afterOnly, afterOther := after.quotes(h.after)
	return beforeOnly && afterOnly && (beforeOther || afterOther)
}

// quotesAny reports whether some of a hunk quotes a response.
func quotesAny(before, after marked, h hunk) bool {
	return before.own(h.before) != h.before.of(before.text) || after.own(h.after) != h.after.of(after.text)
}

// own returns a stretch with "…" for what it quotes, which is the same in every scenario.
func (m marked) own(s stretch) string {
	var text strings.Builder
	for i := s.start; i < s.end; i++ {
		switch {
		case m.from[i] == fromWorkflow:
			text.WriteByte(m.text[i])
		case i == s.start || m.from[i-1] == fromWorkflow:
			text.WriteString("…")
		}
	}
	return text.String()
}

func (m marked) whole() string { return m.own(stretch{0, len(m.text)}) }
