package trace

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
)

// appendText appends text behind the margin.
func appendText(b []byte, text string) []byte {
	for {
		// Most lines are all ASCII, so one pass finds the end and that they print.
		end, visible := printableASCII(text), true
		if end < len(text) && text[end] != '\n' {
			rest, _, _ := strings.Cut(text[end:], "\n")
			end, visible = end+len(rest), prints(rest)
		}
		switch line := text[:end]; {
		case line == "":
			b = append(b, plainMargin+"\n"...)
		case visible && line[end-1] != ' ':
			b = append(append(append(b, plainMargin+" "...), line...), '\n')
		default:
			b = append(strconv.AppendQuote(append(b, quotedMargin+" "...), line), '\n')
		}
		if end == len(text) {
			return b
		}
		text = text[end+1:]
	}
}

func appendWord(b []byte, word string) []byte {
	if isWord(word) {
		return append(b, word...)
	}
	return strconv.AppendQuote(b, word)
}

// isWord reports whether s can stand in a heading without quotes.
func isWord(s string) bool {
	ascii := true
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c && c <= 'z':
		case c <= ' ', c == '"', c == '=', c == '(', c == '|':
			return false
		case c > '~':
			ascii = false
		}
	}
	return s != "" && s[0] != ':' && (ascii || prints(s))
}

// prints reports whether a reader can see every character of s.
func prints(s string) bool {
	for _, r := range s {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || !strconv.IsPrint(r)) {
			return false
		}
	}
	return true
}

// printableASCII returns the length of the printable ASCII that s starts with.
func printableASCII(s string) int {
	// Eight bytes at a time. A byte's top bit is set by one sum or the other
	// unless it prints, and a borrow or a carry spills only into later bytes.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	n := 0
	for text := []byte(s); len(text) > 8; text, n = text[8:], n+8 {
		w := binary.LittleEndian.Uint64(text)
		if found := ((w - ' '*ones) | (w + ones)) & tops; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(s) && ' ' <= s[n] && s[n] <= '~' {
		n++
	}
	return n
}
