package value

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON returns JSON.stringify(v), or "" where that is undefined.
func JSON(v Value) string { return stringify(v, compact) }

// Indented returns JSON.stringify(v, null, 2), or "" where that is undefined.
func Indented(v Value) string { return stringify(v, 0) }

// MarshalJSON lets encoding/json write the keys in their order.
func (o *Object) MarshalJSON() ([]byte, error) { return appendObject(nil, o, compact), nil }

// MarshalJSON lets encoding/json write the array as JavaScript does.
func (a *Array) MarshalJSON() ([]byte, error) { return appendArray(nil, a, compact), nil }

// An indent is a depth of nesting, or compact for no line breaks at all.
type indent int

const compact indent = -1

func (in indent) deeper() indent {
	if in == compact {
		return in
	}
	return in + 1
}

func (in indent) appendBreak(b []byte) []byte {
	if in == compact {
		return b
	}
	b = append(b, '\n')
	for range in {
		b = append(b, "  "...)
	}
	return b
}

// buffers lets a text be allocated once, at its size.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

const maxKeptBuffer = 64 << 10

func stringify(v Value, in indent) string {
	v, ok := serializable(v)
	if !ok {
		return ""
	}
	buffer := buffers.Get().(*[]byte)
	*buffer = appendJSON((*buffer)[:0], v, in)
	text := string(*buffer)
	if cap(*buffer) <= maxKeptBuffer {
		buffers.Put(buffer)
	}
	return text
}

// serializable returns what stands for v in JSON, and whether anything does.
func serializable(v Value) (Value, bool) {
	if foreign, ok := v.(Foreign); ok {
		v = foreign.Data()
	}
	_, undefined := v.(Undefined)
	return v, !undefined
}

func appendJSON(b []byte, v Value, in indent) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(b, v)
	case float64:
		if isFinite(v) {
			return appendNumber(b, v)
		}
	case string:
		return appendQuoted(b, v)
	case *Array:
		return appendArray(b, v, in)
	case *Object:
		return appendObject(b, v, in)
	case *Regexp:
		return append(b, "{}"...)
	}
	return append(b, "null"...)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func appendArray(b []byte, a *Array, in indent) []byte {
	if len(a.Items) == 0 {
		return append(b, "[]"...)
	}
	separator := byte('[')
	for _, item := range a.Items {
		item, _ = serializable(item)
		b = in.deeper().appendBreak(append(b, separator))
		b = appendJSON(b, item, in.deeper())
		separator = ','
	}
	return append(in.appendBreak(b), ']')
}

func appendObject(b []byte, o *Object, in indent) []byte {
	separator := byte('{')
	for _, f := range o.ordered() {
		v, ok := serializable(f.value)
		if !ok {
			continue
		}
		b = in.deeper().appendBreak(append(b, separator))
		if b = append(appendQuoted(b, f.key), ':'); in != compact {
			b = append(b, ' ')
		}
		b = appendJSON(b, v, in.deeper())
		separator = ','
	}
	if separator == '{' {
		return append(b, "{}"...)
	}
	return append(in.appendBreak(b), '}')
}

func appendQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	start := 0
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := DecodeRune(s[i:])
		if size == 1 || utf16.IsSurrogate(r) {
			b = appendEscape(append(b, s[start:i]...), r)
			start = i + size
		}
		i += size
	}
	return append(append(b, s[start:]...), '"')
}

func appendEscape(b []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	if r == utf8.RuneError { // a byte that is not UTF-8, which Node would have read as this
		return utf8.AppendRune(b, r)
	}
	if i := strings.IndexRune(escapable, r); i >= 0 {
		return append(b, '\\', escapeLetters[i])
	}
	return append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
