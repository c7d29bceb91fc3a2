package scenario

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// quote returns a name as one argument.
func quote(name string) string {
	if name == "" || name[0] == '-' || strings.ContainsAny(name, " \t'\"$#") {
		return quoted(name)
	}
	return name
}

// quoted returns text in single quotes.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// visible reports whether text holds nothing that an editor would hide or
// change, apart from the characters of also.
func visible(text, also string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r == utf8.RuneError || !strconv.IsPrint(r) && !strings.ContainsRune(also, r)
	})
}

func fitsInline(text string) bool { return len(text) <= maxInline && visible(text, "") }

// appendSection appends a file of an archive, in the plainest form that holds its text.
func appendSection(archive []byte, name, text string, scriptOnly bool) []byte {
	var notes []string
	if scriptOnly {
		notes = append(notes, noteScriptOnly)
	}
	switch {
	case !survivesAsLines(text):
		notes = append(notes, noteQuoted)
		var lines []byte
		for line := range strings.Lines(text) {
			lines = append(strconv.AppendQuote(lines, line), '\n')
		}
		text = string(lines)
	case text != "" && !strings.HasSuffix(text, "\n"):
		notes, text = append(notes, noteNoFinalNewline), text+"\n"
	}
	if len(notes) > 0 {
		name += " (" + strings.Join(notes, ", ") + ")"
	}
	return fmt.Appendf(archive, "-- %s --\n%s", name, text)
}

func survivesAsLines(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if _, isMarker := markerName(line); isMarker || strings.TrimRight(line, " \t") != line {
			return false
		}
	}
	return visible(text, "\n\t")
}
