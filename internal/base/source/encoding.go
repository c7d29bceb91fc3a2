package source

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns the text that a file's bytes spell. A byte order mark says whether
// they are UTF-8 or UTF-16, and is dropped. Bytes with no mark are left as they are.
func Text(data string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

// EncodeLike is the inverse of [Text]: it gives text the encoding and the byte
// order mark of the bytes that it is to replace.
func EncodeLike(old, text string) string {
	for mark, marked := range map[string]encoding.Encoding{
		"\xEF\xBB\xBF": unicode.UTF8BOM,
		"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if strings.HasPrefix(old, mark) {
			data, _ := marked.NewEncoder().String(text) // these spell every character
			return data
		}
	}
	return text
}

// MostlyCRLF reports whether most of a text's lines end in "\r\n", as a new one then should.
func MostlyCRLF(text string) bool {
	return 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
}
