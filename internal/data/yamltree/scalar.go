package yamltree

import (
	"math"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
)

var (
	timestamp   = lazy.Regexp(`^(\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$`)
	coreDecimal = lazy.Regexp(`^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$`)
	// The forms that js-yaml 3 takes for numbers, apart from those with a radix.
	legacyDecimal = lazy.Regexp(`^([-+]?(0|[1-9][\d_]*)(\.[\d_]*)?|\.[\d_]+)([eE][-+]?\d+)?$`)
	legacyBase60  = lazy.Regexp(`^[-+]?([1-9][\d_]*(:[0-5]?\d)+|\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$`)
)

// resolve gives an unquoted scalar its kind.
func (n *Node) resolve(number func(string) (float64, bool)) {
	switch n.Text {
	case "", "~", "null", "Null", "NULL":
		n.Kind, n.scalar = Null, nil
	case "true", "True", "TRUE":
		n.Kind, n.scalar = Bool, true
	case "false", "False", "FALSE":
		n.Kind, n.scalar = Bool, false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		n.Kind, n.scalar = Number, math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		n.Kind, n.scalar = Number, math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		n.Kind, n.scalar = Number, math.NaN()
	default:
		if strings.IndexByte("+-.0123456789", n.Text[0]) < 0 {
			return
		}
		if f, ok := number(n.Text); ok {
			n.Kind, n.scalar = Number, f
		} else {
			n.Date = timestamp().MatchString(n.Text)
		}
	}
}

// coreNumber reads a number of YAML 1.2's core schema.
func coreNumber(s string) (float64, bool) {
	switch {
	case strings.HasPrefix(s, "0x"):
		return inRadix(s[2:], 16)
	case strings.HasPrefix(s, "0o"):
		return inRadix(s[2:], 8)
	case !coreDecimal().MatchString(s):
		return 0, false
	}
	f, _ := strconv.ParseFloat(s, 64) // out of range gives an infinity, as in JavaScript
	return f, true
}

// legacyNumber reads a number as js-yaml 3 does.
func legacyNumber(s string) (f float64, ok bool) {
	unsigned := s
	if s[0] == '+' || s[0] == '-' {
		unsigned = s[1:]
	}
	digits := strings.ReplaceAll(unsigned, "_", "")
	switch {
	case strings.HasSuffix(s, "_"):
	case legacyDecimal().MatchString(s), legacyBase60().MatchString(s):
		ok = true
		for part := range strings.SplitSeq(digits, ":") {
			n, _ := strconv.ParseFloat(part, 64)
			f = f*60 + n
		}
	case strings.HasPrefix(unsigned, "0x"):
		f, ok = inRadix(digits[2:], 16)
	case strings.HasPrefix(unsigned, "0b"):
		f, ok = inRadix(digits[2:], 2)
	case strings.HasPrefix(unsigned, "0"):
		f, ok = inRadix(digits[1:], 8)
	}
	if s[0] == '-' {
		f = -f
	}
	return f, ok
}

func inRadix(digits string, radix int) (f float64, ok bool) {
	for _, digit := range strings.ToLower(digits) {
		d := strings.IndexRune("0123456789abcdef"[:radix], digit)
		if d < 0 {
			return 0, false
		}
		f = f*float64(radix) + float64(d)
	}
	return f, digits != ""
}
