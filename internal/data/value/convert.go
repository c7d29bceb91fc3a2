package value

import (
	"math"
	"strconv"
	"strings"
)

// String returns String(v).
func String(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case nil:
		return "null"
	case Undefined:
		return "undefined"
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return Number(v)
	case *Array:
		return v.Join(",")
	case *Regexp:
		return "/" + v.Source + "/" + v.Flags
	case Foreign:
		return v.Text()
	}
	return "[object Object]"
}

// Join returns a.join(separator), in which null and undefined are empty.
func (a *Array) Join(separator string) string {
	var b strings.Builder
	for i, item := range a.Items {
		if i > 0 {
			b.WriteString(separator)
		}
		if !Nullish(item) {
			b.WriteString(String(item))
		}
	}
	return b.String()
}

// Number returns String(f).
func Number(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return string(appendNumber(make([]byte, 0, 32), f))
}

// appendNumber writes a finite number.
func appendNumber(b []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case size == 0:
		return append(b, '0')
	case 1e-6 <= size && size < 1e21:
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	b = strconv.AppendFloat(b, f, 'e', -1, 64)
	if n := len(b); b[n-4] == 'e' && b[n-2] == '0' { // Go pads an exponent to two digits
		b = append(b[:n-2], b[n-1])
	}
	return b
}

// Nullish reports whether v is null or undefined.
func Nullish(v Value) bool {
	_, undefined := v.(Undefined)
	return v == nil || undefined
}

// Truthy returns Boolean(v).
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil, Undefined:
		return false
	case bool:
		return v
	case float64:
		return v != 0 && !math.IsNaN(v)
	case string:
		return v != ""
	case Foreign:
		return v.Truthy()
	}
	return true
}

// TypeOf returns typeof v. A [Foreign] that is not an "object" says what it is
// with a method TypeOf() string.
func TypeOf(v Value) string {
	switch v := v.(type) {
	case Undefined:
		return "undefined"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		return "string"
	case interface{ TypeOf() string }:
		return v.TypeOf()
	}
	return "object"
}

// Copy returns JSON.parse(JSON.stringify(v)), and false if nothing of v
// survives. Since values never change, whatever is already plain data is shared
// with the result and costs no allocation.
func Copy(v Value) (Value, bool) {
	v, _ = plain(v)
	_, undefined := v.(Undefined)
	return v, !undefined
}

// plain returns v as JSON data or Undefined, and whether that differs from v.
func plain(v Value) (Value, bool) {
	switch x := v.(type) {
	case float64:
		if !isFinite(x) {
			return nil, true
		}
		if x == 0 && math.Signbit(x) {
			return 0.0, true
		}
	case *Array:
		return plainArray(x)
	case *Object:
		return plainObject(x)
	case *Regexp:
		return &Object{}, true
	case Foreign:
		v, _ = plain(x.Data())
		return v, true
	case Undefined:
		return v, true
	}
	return v, false
}

func plainArray(a *Array) (Value, bool) {
	result := a
	for i, item := range a.Items {
		item, changed := plain(item)
		if !changed {
			continue
		}
		if result == a {
			result = NewArray(append([]Value(nil), a.Items...)...)
		}
		if Nullish(item) {
			item = nil
		}
		result.Items[i] = item
	}
	return result, result != a
}

func plainObject(o *Object) (Value, bool) {
	result, fields := o, o.ordered()
	for i, f := range fields {
		v, changed := plain(f.value)
		if changed && result == o {
			result = NewObject(len(fields))
			for _, earlier := range fields[:i] {
				result.Set(earlier.key, earlier.value)
			}
		}
		if _, undefined := v.(Undefined); result != o && !undefined {
			result.Set(f.key, v)
		}
	}
	return result, result != o
}
