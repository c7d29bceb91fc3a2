package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/value"
)

func (e *exampleMaker) strings(o *value.Object) candidates {
	return func(yield func(value.Value) bool) {
		least, most := sizeAt(o, "minLength", 0), sizeAt(o, "maxLength", math.MaxInt)
		if least > min(most, maxExampleSize) || !yield(fit(e.text, "", least, most)) {
			return
		}
		if source, ok := value.At(o, "pattern").(string); ok {
			e.matching(source, least, most)(yield)
			return
		}
		for n := int64(2); ; n++ {
			suffix := strconv.FormatInt(n, 36)
			if len(suffix) > most || !yield(fit(e.text, suffix, least, most)) {
				return
			}
		}
	}
}

// matching yields samples of a pattern. With the first few it tries to keep the
// text too, which a pattern that is not anchored at both ends allows.
func (e *exampleMaker) matching(pattern string, least, most int) candidates {
	return func(yield func(value.Value) bool) {
		tried := 0
		for sample := range ecma.Samples(pattern, least) {
			if tried++; tried <= variants && (!yield(fit(e.text, sample, least, most)) || !yield(fit(sample+e.text, "", least, most))) {
				return
			}
			if !yield(sample) {
				return
			}
		}
	}
}

// fit cuts or pads text so that, with suffix, it has a length within bounds.
func fit(text, suffix string, least, most int) string {
	end, length := 0, countCharacters(suffix)
	for ; end < len(text) && length < most; length++ {
		_, size := value.DecodeRune(text[end:])
		end += size
	}
	return text[:end] + strings.Repeat("x", max(0, least-length)) + suffix
}

// numbers yields whole numbers near 1 within the bounds, then fractions.
func numbers(o *value.Object) candidates {
	return func(yield func(value.Value) bool) {
		low, high := numericRange(o)
		step, ok := value.At(o, "multipleOf").(float64)
		if !ok || step <= 0 {
			step = 1
		}
		start := math.Round(min(max(1, step, low), high) / step)
		for distance := 0.0; distance < maxGuesses; distance++ {
			above, below := (start+distance)*step, (start-distance-1)*step
			if above > high && below < low {
				break
			}
			for _, x := range []float64{above, below} {
				if low <= x && x <= high && !yield(tidy(x, step)) {
					return
				}
			}
		}
		for parts := 2.0; parts < patience; parts++ {
			if x := low + (high-low)/parts; kindOf(x) != 0 && !yield(x) {
				return
			}
		}
	}
}

// tidy rounds away the error of a product, unless the result is then no multiple.
func tidy(x, step float64) float64 {
	if x == 0 {
		return 0 // never -0
	}
	if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64); short/step == x/step {
		return short
	}
	return x
}

// numericRange ignores whether a bound is exclusive; the validator sees to that.
func numericRange(o *value.Object) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for _, rule := range &boundRules {
		switch limit, ok := value.At(o, rule.keyword).(float64); {
		case !ok || rule.applies != kindNumber:
		case rule.upper():
			high = min(high, limit)
		default:
			low = max(low, limit)
		}
	}
	return low, high
}
