package sample

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A marker stands for a piece of free text. It is five private-use characters:
// a head, two digits that say which field it fills, and two that say on which
// step of the path it was said. No document's own words can match a part of it.
//
// Text that the workflow only passes on gets an inert head, and the search
// leaves it out when it compares states. Other markers count, but only by which
// of them are the same, so paths still merge although every turn's text differs.
const (
	digitBase  = 0xF000
	digits     = 0x800
	inertHead  = '\uF8F0'
	activeHead = '\uF8F1'
	headPrefix = "\xef\xa3" // the first two bytes of either head
	unstamped  = "\uF8F2\uF8F2"

	markerRunes = 5
	markerBytes = 3 * markerRunes
)

type fieldKey struct{ owner, path string }

// marker returns the unstamped marker of one field of one schema or site.
func (c *Catalog) marker(key fieldKey, name string, inert bool) string {
	id, ok := c.fieldIDs[key]
	if !ok {
		id = len(c.fields)
		c.fieldIDs[key], c.fields = id, append(c.fields, name)
	}
	head := activeHead
	if inert && !c.compares() {
		head = inertHead
	}
	return string(head) + encode(id) + unstamped
}

func encode(n int) string {
	return string([]rune{rune(digitBase + n/digits%digits), rune(digitBase + n%digits)})
}

func decode(s string) (n int, ok bool) {
	for _, r := range s {
		if r < digitBase || r >= digitBase+digits {
			return 0, false
		}
		n = n*digits + int(r-digitBase)
	}
	return n, true
}

// Stamp returns a class's text as it is said on one step of a path.
func Stamp(text string, step int) string {
	if !strings.Contains(text, unstamped) {
		return text
	}
	return strings.ReplaceAll(text, unstamped, encode(step))
}

// A Marker is a stamped marker that was found in text.
type Marker struct {
	Inert       bool
	Field, Step int
}

// Cut slices text around its first marker.
func Cut(text string) (before string, m Marker, after string, found bool) {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], headPrefix)
		if from += i; i < 0 || from+markerBytes > len(text) {
			return text, Marker{}, "", false
		}
		head, _ := utf8.DecodeRuneInString(text[from:])
		field, fieldOK := decode(text[from+3 : from+9])
		step, stepOK := decode(text[from+9 : from+markerBytes])
		if fieldOK && stepOK && (head == inertHead || head == activeHead) {
			return text[:from], Marker{head == inertHead, field, step}, text[from+markerBytes:], true
		}
	}
}

// Strip removes every marker from text, and what is left of any that was cut.
func Strip(text string) string {
	if !strings.Contains(text, "\xef") {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r >= digitBase && r <= '\uF8F2' {
			return -1
		}
		return r
	}, text)
}

// Readable returns a path's classes with words in place of the markers:
// "Review 1.", then "Review 2.", so that no two are alike.
func (c *Catalog) Readable(path []Class) []Class {
	counts := map[string]int{}
	path = slices.Clone(path)
	for i, class := range path {
		path[i].Text, path[i].Stderr = c.spell(class.Text, counts), c.spell(class.Stderr, counts)
	}
	return path
}

func (c *Catalog) spell(text string, counts map[string]int) string {
	var b strings.Builder
	for rest, found := Stamp(text, 0), true; found; {
		var before string
		var m Marker
		before, m, rest, found = Cut(rest)
		b.WriteString(before)
		if found && m.Field < len(c.fields) {
			name := c.fields[m.Field]
			counts[name]++
			fmt.Fprintf(&b, "%s %d.", name, counts[name])
		}
	}
	return b.String()
}

// maxName keeps a marker's words short enough for any likely maxLength.
const maxName = 30

// words turns a name such as revisionPrompt into "Revision prompt". The result
// needs no escaping in JSON.
func words(name string) string {
	var out []rune
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && len(out) > 0:
			out = append(out, ' ')
		}
		out = append(out, unicode.ToLower(r))
	}
	out = []rune(strings.Join(strings.Fields(string(out[:min(len(out), maxName)])), " "))
	if len(out) < 2 {
		out = []rune(strings.TrimSpace("text " + string(out)))
	}
	out[0] = unicode.ToUpper(out[0])
	return string(out)
}
