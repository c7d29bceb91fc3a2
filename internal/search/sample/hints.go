package sample

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// hints are the constants from which guesses are made, the most relevant first.
type hints struct {
	texts    []string
	numbers  []float64
	patterns []string
	// fields has each name that code uses for one, and the constant next to it or true.
	fields *value.Object
	// gaps are the differences between the numbers at hand, which a move may close.
	gaps []float64
}

const (
	maxHints      = 24 // of each sort
	maxHintLength = 400
)

// hintsFor gathers the constants of one term, then those of the other facts.
func (c *climber) hintsFor(term sym.Value, wanted sym.Domain, handles []sym.Value, now *sym.Assignment) *hints {
	h := &hints{fields: value.NewObject(0)}
	h.addDomain(wanted)
	h.addTerm(term)
	own := slices.Clone(h.numbers)
	for _, t := range handles {
		v, err := now.Value(t)
		if x, ok := v.(float64); ok && err == nil {
			for _, limit := range own[:min(len(own), 4)] {
				h.gaps = appendHint(h.gaps, limit-x)
			}
			own = append(own, x)
		}
	}
	for _, g := range slices.Backward(c.goals) {
		h.addTerm(g.Of)
		h.addDomain(g.Domain)
	}
	for _, t := range handles { // one value may have to equal another
		if v, err := now.Value(t); err == nil && len(term.Inputs())+len(handles) > 3 && sym.TypeOf(v)&(sym.String|sym.Number) != 0 {
			h.add(v)
		}
	}
	for _, v := range c.Hints {
		h.add(v)
	}
	return h
}

func appendHint[T comparable](hints []T, hint T) []T {
	if len(hints) == maxHints || slices.Contains(hints, hint) {
		return hints
	}
	return append(hints, hint)
}

func (h *hints) addTerm(term sym.Value) {
	term.Walk(func(t sym.Value) bool {
		if t.Kind() == sym.FieldKind && !written(t) {
			h.addField(t.Name())
		}
		if t.Kind() != sym.OpKind {
			return true
		}
		for _, part := range t.Parts() {
			if v, known := part.Known(); known {
				h.add(v)
			}
		}
		field := ""
		for _, v := range t.Op().Hints {
			if name, ok := v.(sym.FieldHint); ok {
				field = h.addField(string(name))
				continue
			}
			if h.add(v); field != "" && sym.TypeOf(v)&(sym.String|sym.Number) != 0 {
				h.fields.Set(field, v)
			}
			field = ""
		}
		return true
	})
}

// addField returns the name, or "" if it is not worth having.
func (h *hints) addField(name string) string {
	if _, isIndex := value.ArrayIndex(name); isIndex || name == "length" || h.fields.Len() == maxHints {
		return ""
	}
	if _, known := h.fields.Get(name); !known {
		h.fields.Set(name, true)
	}
	return name
}

// filled returns copies of an object in which all the fields that code uses are set
// at once: to the constants next to them, or to either side of those.
func (h *hints) filled(o *value.Object, c contract) (all []value.Value) {
	for _, flag := range []bool{true, false} {
		for _, step := range []float64{0, 1, -1} {
			changed := o.Clone()
			for name, v := range h.fields.All() {
				if x, ok := v.(float64); ok {
					v = x + step
				} else if v == true {
					v = flag
				}
				if c.property(name).accepts(v) {
					changed.Set(name, v)
				}
			}
			if !value.Equal(changed, o) && !value.Contains(all, changed) {
				all = append(all, changed)
			}
		}
	}
	return all
}

func (h *hints) addDomain(d sym.Domain) {
	addSet := func(set sym.Set) {
		for _, v := range slices.Concat(set.Among, set.Except) {
			h.add(v)
		}
		for _, end := range []float64{set.Min, set.Max} {
			if set.Among == nil && end != 0 && math.Abs(end) < math.MaxFloat64 {
				h.add(tidy(end))
			}
		}
	}
	if d.Types&sym.Number != 0 {
		addSet(d.Numbers)
	}
	if d.Types&sym.String != 0 {
		addSet(d.Texts)
	}
	if d.Types&sym.Array != 0 {
		addSet(sym.Set{Range: d.Items})
	}
}

// tidy rounds away the last digits, which are those of an error or of an open end.
func tidy(x float64) float64 {
	if math.Abs(x) < 1e-300 {
		return 0
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 13, 64), 64)
	return short
}

func (h *hints) add(v value.Value) {
	switch v := v.(type) {
	case string:
		if v != "" && len(v) <= maxHintLength {
			h.texts = appendHint(h.texts, v)
		}
	case float64:
		if finite(v) {
			h.numbers = appendHint(h.numbers, v)
		}
	case *value.Regexp:
		h.addPattern(v.Source)
	case *value.Array:
		for _, item := range v.Items[:min(len(v.Items), maxHints)] {
			h.add(item)
		}
	case *value.Object:
		for _, key := range v.Keys()[:min(v.Len(), maxHints)] {
			h.add(key)
			h.addField(key)
			h.add(fieldOf(v, key))
		}
	}
}

// lax matches an escape, a count or a class, and else what the u flag refuses bare.
var lax = regexp.MustCompile(`\\.|\{\d+,?\d*\}|\[(?:\\.|[^\]])*\]|[{}\]]`)

var needlessEscape = regexp.MustCompile(`\\.`)

// strict respells a pattern so that it is likely to be valid with the u flag.
func strict(pattern string) string {
	pattern = needlessEscape.ReplaceAllStringFunc(pattern, func(escape string) string {
		if strings.ContainsAny(escape[1:], " !\"#%&',-:;<=>@_`~") {
			return `\x` + strconv.FormatInt(int64(escape[1]), 16)
		}
		return escape
	})
	return lax.ReplaceAllStringFunc(pattern, func(token string) string {
		if len(token) == 1 {
			return `\` + token
		}
		return token
	})
}

func (h *hints) addPattern(pattern string) {
	if _, _, err := ecma.Translate(pattern); err != nil {
		pattern = strict(pattern)
	}
	if slices.Contains(h.patterns, pattern) {
		return
	}
	h.patterns = appendHint(h.patterns, pattern)
	const mostKept, mostTried = 5, 24
	tried, before := 0, len(h.texts)
	for sample := range ecma.Samples(pattern, 0) {
		// Later samples are random, and worth having only for the sake of alternatives.
		if tried++; tried <= 2 || tried > 4 && strings.Contains(pattern, "|") {
			h.add(sample)
		}
		if tried == mostTried || len(h.texts) == before+mostKept {
			break
		}
	}
}

// like returns the first few hints of a value's sort.
func (h *hints) like(v value.Value) []value.Value {
	const most = 6
	if _, ok := v.(string); ok {
		return values(h.texts[:min(len(h.texts), most)])
	}
	var near []value.Value
	for _, x := range h.numbers[:min(len(h.numbers), most/2)] {
		near = append(near, x, x+1, x-1)
	}
	return near
}

// sizes returns lengths worth trying: each side of each constant, and a few small ones.
func (h *hints) sizes(limit int) (sizes []int) {
	for _, x := range append(slices.Clip(h.numbers), 2, 4, 11) {
		for _, n := range []float64{x + 1, x, x - 1} {
			if n >= 0 && n <= float64(limit) {
				sizes = appendHint(sizes, int(n))
			}
		}
	}
	return sizes
}
