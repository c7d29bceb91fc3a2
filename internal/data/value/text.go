package value

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeRune is [utf8.DecodeRuneInString], except that it also reads a lone
// surrogate.
func DecodeRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// appendUnit appends a UTF-16 unit, joining it to a surrogate that it completes.
func appendUnit(b []byte, unit rune) []byte {
	if !utf16.IsSurrogate(unit) {
		return utf8.AppendRune(b, unit)
	}
	if last := len(b) - 3; last >= 0 {
		high, _ := DecodeRune(string(b[last:]))
		if r := utf16.DecodeRune(high, unit); r != utf8.RuneError {
			return utf8.AppendRune(b[:last], r)
		}
	}
	return append(b, 0xED, 0x80|byte(unit>>6)&0x3F, 0x80|byte(unit)&0x3F)
}

// Units returns s as JavaScript holds it, in UTF-16.
func Units(s string) []uint16 {
	units := make([]uint16, 0, len(s))
	for s != "" {
		r, size := DecodeRune(s)
		if r > 0xFFFF {
			units = utf16.AppendRune(units, r)
		} else {
			units = append(units, uint16(r))
		}
		s = s[size:]
	}
	return units
}

// FromUnits is the inverse of [Units].
func FromUnits(units []uint16) string {
	b := make([]byte, 0, len(units))
	for _, unit := range units {
		b = appendUnit(b, rune(unit))
	}
	return string(b)
}

// Length returns s.length: the number of UTF-16 units.
func Length(s string) int {
	n := 0
	for i := 0; i < len(s); n++ {
		if s[i] < utf8.RuneSelf {
			i++
			continue
		}
		r, size := DecodeRune(s[i:])
		if i += size; r > 0xFFFF {
			n++
		}
	}
	return n
}

// CompareStrings orders strings as JavaScript's < does, by UTF-16 units.
func CompareStrings(a, b string) int {
	for a != "" && b != "" {
		x, xSize := DecodeRune(a)
		y, ySize := DecodeRune(b)
		if x != y {
			return cmp.Or(cmp.Compare(firstUnit(x), firstUnit(y)), compareTails(a, b))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return cmp.Compare(len(a), len(b))
}

func firstUnit(r rune) rune {
	if r > 0xFFFF {
		r, _ = utf16.EncodeRune(r)
	}
	return r
}

// compareTails orders strings that begin with different characters by their
// second units, which is enough where their first units are the same.
func compareTails(a, b string) int { return cmp.Compare(secondUnit(a), secondUnit(b)) }

func secondUnit(s string) rune {
	r, size := DecodeRune(s)
	if r > 0xFFFF {
		_, low := utf16.EncodeRune(r)
		return low
	}
	if r, size = DecodeRune(s[size:]); size == 0 {
		return -1
	}
	return firstUnit(r)
}

// IsSpace reports whether JavaScript's \s matches r. Unlike Go's white space,
// that takes in the byte order mark and leaves out U+0085.
func IsSpace(r rune) bool { return r == 0xFEFF || r != 0x85 && unicode.IsSpace(r) }

// TrimSpace returns s.trim().
func TrimSpace(s string) string { return strings.TrimFunc(s, IsSpace) }

// TrimStart returns s.trimStart().
func TrimStart(s string) string { return strings.TrimLeftFunc(s, IsSpace) }

// TrimEnd returns s.trimEnd().
func TrimEnd(s string) string { return strings.TrimRightFunc(s, IsSpace) }
