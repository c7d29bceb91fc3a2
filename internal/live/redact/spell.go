package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// spellings returns the ways in which a secret, by itself, commonly turns up in text.
func spellings(secret string) []string {
	inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asGo, _ := json.Marshal(secret) // a string always encodes
	escaped := inside(value.JSON(secret))
	return lists.Unique([]string{
		secret, escaped, inside(value.JSON(escaped)), inside(string(asGo)), strings.ReplaceAll(escaped, "/", `\/`), ascii(escaped),
		strings.ReplaceAll(secret, "'", `'\''`), strings.ReplaceAll(secret, "\n", "\r\n"),
		url.QueryEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"), url.PathEscape(secret),
		base64.StdEncoding.EncodeToString([]byte(secret + "\n")),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	})
}

// ascii escapes all else in JSON text, as Python does.
func ascii(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit <= unicode.MaxASCII {
			b.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// A fragment is what a secret becomes inside the base64 of a longer text.
type fragment struct {
	// digits are those that the secret alone decides, as [digitsOf] leaves them.
	digits string
	// before and after count the digits, 0 or 1, that it shares with its neighbours.
	before, after int
}

// fragments returns one for each of the three alignments, but none that is so
// short that any text might hold it.
func fragments(secret string) (all []fragment) {
	const shortest, bitsPerDigit = 5, 6
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), secret...))
		start, end := 8*offset, 8*(offset+len(secret))
		f := fragment{before: min(start%bitsPerDigit, 1), after: min(end%bitsPerDigit, 1)}
		if f.digits = digitsOf(encoded[start/bitsPerDigit+f.before : end/bitsPerDigit]); len(f.digits) >= shortest {
			all = append(all, f)
		}
	}
	return all
}

// digitsOf reduces a text to its letters and numerals. Base64 then reads the same
// in either alphabet, however it was wrapped, indented, quoted or escaped.
func digitsOf(text string) string {
	digits := make([]byte, 0, len(text))
	for i := range digitOffsets(text) {
		digits = append(digits, text[i])
	}
	return string(digits)
}

func digitOffsets(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\' || c == '%':
				i += escapeLength(text[i:]) - 1
			case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9':
				if !yield(i) {
					return
				}
			}
		}
	}
}

// escapeLength returns the length of the escaped white space, +, / or = that a text starts with, or else 1.
func escapeLength(text string) int {
	for _, escape := range [...]string{`\n`, `\r`, `\t`, `\u002b`, "%0a", "%0d", "%20", "%2b", "%2f", "%3d"} {
		if len(text) >= len(escape) && text[0] == escape[0] && strings.EqualFold(text[:len(escape)], escape) {
			return len(escape)
		}
	}
	return 1
}
