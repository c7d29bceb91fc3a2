//go:build differential

package differential

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
)

const highSurrogate, lowSurrogate = "\xed\xa0\xbd", "\xed\xb8\x80"

func TestJSON(t *testing.T) {
	generate := func(d dice) string { return d.damage(d.jsonText(3)) }
	compare(t, "json", 20_000, generate, func(text string) string {
		v, err := value.Parse(text)
		if err != nil {
			return "error: " + err.Error()
		}
		return value.JSON(v) + "\n" + value.Indented(v) + "\n" + value.String(v)
	})
}

func (d dice) jsonText(depth int) string {
	space := func() string { return pick(d, "", "", "", " ", "\n", "\r\n", "\r", "\t  ") }
	var members []string
	switch choice := d.IntN(7); {
	case choice < 2 && depth > 0:
		for range d.IntN(4) {
			// Once Node 26 has parsed a key with a backslash in it, it misreads later
			// keys that have an escape there. That fault of its cache is no rule to follow.
			key := pick(d, strings.ReplaceAll(d.jsonString(), `\\`, "_"), `"a"`, `"b"`, `"0"`, `"7"`, `"07"`, `"4294967295"`, `"__proto__"`)
			members = append(members, space()+key+space()+":"+d.jsonText(depth-1))
		}
		return space() + "{" + strings.Join(members, ",") + space() + "}"
	case choice < 4 && depth > 0:
		for range d.IntN(4) {
			members = append(members, d.jsonText(depth-1))
		}
		return "[" + strings.Join(members, ",") + space() + "]" + space()
	case choice%3 == 0:
		return space() + d.jsonString()
	case choice%3 == 1:
		return pick(d, "", "-") + pick(d, "0", "7", "120", "9007199254740993") + pick(d, "", "", ".5", ".000001") + pick(d, "", "", "e3", "E-7", "e+21", "e999")
	}
	return pick(d, "true", "false", "null", "true", "false", "null", "undefined", "NaN", "Infinity", "[object Object]", "not json at all, sorry") + space()
}

func (d dice) jsonString() string {
	return `"` + d.join(4, "a", "word ", "é", "€", "😀", "<&>", "\u2028", "\x7f", "\ufffd", highSurrogate, lowSurrogate,
		`\n`, `\"`, `\\`, `\/`, `\b`, `\f`, `\t`, `\u0000`, `\u001F`, `\u00e9`, `\ud83d`, `\uDE00`) + `"`
}

// damage leaves a text whole, or cuts, drops or adds characters.
func (d dice) damage(text string) string {
	units := value.Units(text)
	for range d.IntN(3) {
		at := d.IntN(len(units) + 1)
		switch d.IntN(5) {
		case 0:
			units = units[:at]
		case 1:
			units = slices.Delete(units, at, min(at+1, len(units)))
		default:
			units = slices.Insert(units, at, pick(d, value.Units("{}[],:\"\\'-+.01eEtfnux \n\x00é€😀\ufeff`")...))
		}
	}
	return value.FromUnits(units)
}

func TestNumbers(t *testing.T) {
	generate := func(d dice) string {
		f := pick(d, math.Float64frombits(d.Uint64()), float64(d.IntN(2000)-1000)*math.Pow10(d.IntN(60)-30),
			math.Nextafter(math.Pow10(d.IntN(40)-12), pick(d, 0, math.Inf(1))), float64(d.Int64()>>d.IntN(64)),
			pick(d, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64, 5e-324, 1e21, 1e-6, 1e-7))
		return fmt.Sprintf("%016x", math.Float64bits(f))
	}
	compare(t, "number", 10_000, generate, func(hexBits string) string {
		bits, _ := strconv.ParseUint(hexBits, 16, 64)
		f := math.Float64frombits(bits)
		return value.Number(f) + " " + value.JSON(f)
	})
}

func TestStrings(t *testing.T) {
	generate := func(d dice) *value.Array {
		text := func() string {
			return d.join(4, "a", "b", " ", "\v", "\u0085", "\u00a0", "\u180e", "\u200b", "\u2029", "\u3000", "\ufeff", "\uffff", "😀", "😁", highSurrogate, lowSurrogate)
		}
		return value.NewArray(text(), text())
	}
	compare(t, "string", 10_000, generate, func(pair *value.Array) string {
		a, b := value.String(pair.Items[0]), value.String(pair.Items[1])
		return value.JSON(value.NewArray(float64(value.Length(a)), value.TrimSpace(a), value.TrimStart(a), value.TrimEnd(a), float64(value.CompareStrings(a, b))))
	})
}
