package yamledit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// These write what is new, as a person would: small things on one line, the rest in blocks.

const (
	maxInlineKeys  = 3
	maxInlineWidth = 80
)

// newBlock writes a collection whose first line is already indented to column.
func (e *editor) newBlock(v value.Value, column int) string {
	var b strings.Builder
	long := false // whether the last entry was a map of several lines
	for i, en := range entriesOf(v) {
		text := e.newEntry(en, column)
		_, isMap := en.value.(*value.Object)
		wasLong := long
		long = isMap && en.keyed && strings.Contains(text, "\n")
		if i > 0 {
			if (long || wasLong) && column <= 2 {
				b.WriteByte('\n')
			}
			b.WriteString("\n" + strings.Repeat(" ", column))
		}
		b.WriteString(text)
	}
	return b.String()
}

func (e *editor) newEntry(en entry, column int) string {
	if en.keyed {
		return inline(en.key) + ":" + e.newValue(en, column)
	}
	return "-" + e.newValue(en, column)
}

// newValue writes what follows the colon or the dash of an entry at column.
func (e *editor) newValue(en entry, column int) string {
	if text, ok := en.value.(string); ok {
		return " " + e.blockString(text, column+2)
	}
	switch {
	case small(en.value):
		return " " + inline(en.value)
	case en.keyed:
		return "\n" + strings.Repeat(" ", column+2) + e.newBlock(en.value, column+2)
	}
	return " " + e.newBlock(en.value, column+2)
}

// small reports whether a value reads well on one line.
func small(v value.Value) bool {
	entries := entriesOf(v)
	for _, en := range entries {
		_, isMap := en.value.(*value.Object)
		text, _ := en.value.(string)
		if isMap || en.keyed && len(entries) > maxInlineKeys || strings.Contains(text, "\n") || !small(en.value) {
			return false
		}
	}
	return len(entries) == 0 || len(inline(v)) <= maxInlineWidth
}

func (en entry) inline() string {
	if en.keyed {
		return inline(en.key) + ": " + inline(en.value)
	}
	return inline(en.value)
}

// inline writes a value on one line, so that it means the same anywhere.
func inline(v value.Value) string {
	parts := lists.Map(entriesOf(v), entry.inline)
	switch v := v.(type) {
	case *value.Object:
		return "{" + strings.Join(parts, ", ") + "}"
	case *value.Array:
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if strings.ContainsAny(v, ",[]{}:?") || !plain(v) {
			return strconv.Quote(v)
		}
		return v
	case Numeral:
		return string(v)
	}
	return value.JSON(v)
}

func (e *editor) blockString(s string, column int) string {
	if plain(s) {
		return s
	}
	if e.cautious || !strings.Contains(s, "\n") || !printable(strings.ReplaceAll(s, "\n", "")) {
		return strconv.Quote(s)
	}
	literal := "|"
	body, ended := strings.CutSuffix(s, "\n")
	if !ended {
		literal = "|-"
	}
	for line := range strings.SplitSeq(body, "\n") {
		if literal += "\n"; line != "" {
			literal += strings.Repeat(" ", column) + line
		}
	}
	if !readsAs(literal, s) {
		return strconv.Quote(s)
	}
	return literal
}

// plain reports whether text needs no quotes, also for readers of YAML 1.1.
func plain(s string) bool {
	return printable(s) && !slices.Contains([]string{"yes", "no", "on", "off", "<<"}, strings.ToLower(s)) &&
		!strings.HasPrefix(s, "---") && !strings.HasPrefix(s, "...") && readsAs(s, s)
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

func readsAs(spelling, s string) bool {
	root, err := yamltree.Parse(&source.File{Text: "k: " + spelling + "\n"})
	n := root.Get("k")
	return err == nil && n != nil && n.Kind == yamltree.String && !n.Date && n.Text == s
}
