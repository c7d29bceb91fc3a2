package source

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes s safe for a terminal. It keeps newlines and tabs, and spells
// out what could move the cursor or reorder the text: other control characters
// (so every escape sequence), bidirectional controls and bytes that are not UTF-8.
func Printable(s string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || unprintable(r) {
			b.WriteString(s[done:i])
			switch {
			case r == '\r':
				b.WriteString(`\r`)
			case size == 1:
				fmt.Fprintf(&b, `\x%02x`, s[i])
			default:
				fmt.Fprintf(&b, `\u%04x`, r)
			}
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

func unprintable(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// PrintableJSON makes JSON text as safe as [Printable] would, and keeps its
// meaning. encoding/json leaves DEL, C1 and bidirectional controls as they are.
func PrintableJSON(text []byte) []byte {
	safe := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r >= ' ' && unprintable(r) { // only a string can hold these
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}
