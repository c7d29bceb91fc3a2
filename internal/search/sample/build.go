package sample

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// The limits of building one value.
const (
	maxParts      = 20_000
	maxDepth      = 24
	optionalDepth = 4  // below which only what is needed is built
	maxExamples   = 64 // tried of one sort, for a value that the facts allow
)

const notJSON = "This is not JSON."

var absent value.Value = value.Undefined{}

// A builder makes values from wishes and schemas.
type builder struct {
	ctx context.Context //nolint:containedctx // it lives for one call
	// words holds the text of each place, and titles counts those with each title.
	words  map[string]string
	titles map[string]int
	parts  int // that are left for the present value
}

func newBuilder(ctx context.Context) builder {
	return builder{ctx: ctx, words: map[string]string{}, titles: map[string]int{}}
}

// text returns words that stand at no other place, such as "Review 2.".
func (b *builder) text(at place) string {
	if b.words[at.path] == "" {
		title := capitalized(at.title)
		b.titles[title]++
		b.words[at.path] = fmt.Sprintf("%s %d.", title, b.titles[title])
	}
	return b.words[at.path]
}

// capitalized turns a name such as revisionPrompt into "Revision prompt".
func capitalized(name string) string {
	const longest = 30 // short enough for any likely maxLength
	var out []rune
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && len(out) > 0:
			out = append(out, ' ')
		}
		out = append(out, unicode.ToLower(r))
	}
	out = []rune(strings.Join(strings.Fields(string(out[:min(len(out), longest)])), " "))
	if len(out) < 2 {
		out = []rune(strings.TrimSpace("text " + string(out)))
	}
	out[0] = unicode.ToUpper(out[0])
	return string(out)
}

// fresh returns the plainest value for a wish, or the nearest that it can make.
// It keeps what it can of a usual one, and fails only if the value would be huge.
func (b *builder) fresh(w *wish, usual value.Value) (value.Value, bool) {
	b.parts = maxParts
	var v value.Value
	if usual == nil {
		v = b.build(w, w.contract())
	} else {
		v = b.adapt(w, w.contract(), usual)
	}
	return v, b.parts >= 0 && (usual != nil || !value.Larger(v, maxBytes))
}

func (b *builder) adapt(w *wish, c contract, usual value.Value) value.Value {
	if w.granted(usual) {
		return usual
	}
	if text, ok := usual.(string); ok && w.parsed != nil && w.parsed.domain.Types&sym.Thrown == 0 {
		if document, err := value.Parse(text); err == nil {
			return value.JSON(b.adapt(w.parsed, w.parsed.contract(), document))
		}
	}
	o, ok := usual.(*value.Object)
	if !ok || !w.domain.Has(o) {
		return b.build(w, c)
	}
	for _, name := range w.names {
		o = with(o, name, b.adapt(w.fields[name], c.inside(name), fieldOf(o, name)))
	}
	if w.holder != nil && !w.granted(o) {
		return b.build(w, c)
	}
	return o
}

// with returns a copy of an object with one field changed, or left out if it is absent.
func with(o *value.Object, name string, v value.Value) *value.Object {
	if v == absent {
		return o.Without(name)
	}
	changed := o.Clone()
	changed.Set(name, v)
	return changed
}

// build returns the first value that grants a wish and meets a contract. Failing
// that the wish wins, since the contract may be one that is to be broken.
func (b *builder) build(w *wish, c contract) value.Value {
	if _, unmet := w.domain.Requirements(); unmet != nil {
		for breach := range b.breaches(w, c.meeting(w.domain)) {
			if w.granted(breach) && c.accepts(breach) {
				return breach
			}
		}
	}
	nearest, tried := absent, []contract{c}
	if !c.free() {
		tried = append(tried, contract{})
	}
	for _, c := range tried {
		for v := range b.drafts(w, c) {
			if c.accepts(v) && w.granted(v) {
				return v
			}
			if nearest == absent {
				nearest = v
			}
		}
		if w.domain.Types&sym.Undefined != 0 {
			return absent
		}
	}
	return nearest
}

// valid returns up to n values that a contract accepts at a place.
func (b *builder) valid(c contract, at place, n int) (values []value.Value) {
	for v := range b.drafts(newWish(at), c) {
		if c.accepts(v) && !value.Contains(values, v) {
			if values = append(values, v); len(values) == n {
				break
			}
		}
	}
	return values
}

// drafts yields values that are likely to suit, the plainest first.
func (b *builder) drafts(w *wish, c contract) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		if b.parts--; b.parts < 0 || w.depth > maxDepth || b.ctx.Err() != nil {
			return
		}
		for _, one := range c.meeting(w.domain).cases() {
			sources := []iter.Seq[value.Value]{slices.Values(one.listed())}
			if one.listed() == nil {
				sources = lists.Map(sortsToTry(w, one), func(sort sym.Types) iter.Seq[value.Value] { return b.ofSort(w, one, sort) })
			}
			for _, source := range sources {
				for v := range source {
					if b.parts -= len(value.As[string](v)) / 64; b.parts < 0 || value.Larger(v, maxBytes) {
						b.parts = -1
						return
					}
					if w.domain.Has(v) && !yield(v) {
						return
					}
				}
			}
		}
	}
}

func sortsToTry(w *wish, c contract) []sym.Types {
	sorts := []sym.Types{sym.String, sym.Number, sym.Boolean, sym.Object, sym.Array, sym.Null}
	_, sized := w.fields["length"]
	switch {
	case value.At(c.node, "items") != nil || w.fields["0"] != nil:
		sorts = slices.Insert(sorts, 0, sym.Array)
	case value.At(c.node, "properties") != nil || value.At(c.node, "required") != nil || len(w.names) > 0 && !sized:
		sorts = slices.Insert(sorts, 0, sym.Object)
	}
	return lists.Filter(lists.Unique(sorts), func(sort sym.Types) bool { return sort&w.domain.Types&c.sorts() != 0 })
}

func (b *builder) ofSort(w *wish, c contract, sort sym.Types) iter.Seq[value.Value] {
	switch sort {
	case sym.String:
		return b.strings(w, c)
	case sym.Number:
		return b.scalars(c, w.domain.Numbers, "number", "minimum", "maximum", "")
	case sym.Boolean:
		return slices.Values([]value.Value{true, false})
	case sym.Object:
		return b.objects(w, c)
	case sym.Array:
		return b.arrays(w, c)
	}
	return slices.Values([]value.Value{nil})
}

func (b *builder) strings(w *wish, c contract) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		switch {
		case w.parsed != nil && w.parsed.domain.Types&sym.Thrown == 0 && w.domain.Texts.Among == nil:
			if !yield(value.JSON(b.build(w.parsed, contract{}))) {
				return
			}
		case w.wantsJSON && !yield(notJSON):
			return
		}
		text := ""
		if w.domain.Texts.Among == nil {
			if text = b.text(w.place); !yield(text) {
				return
			}
		}
		b.scalars(c, w.domain.Texts, "string", "minLength", "maxLength", text)(yield)
	}
}

// scalars yields members of a set, whose range two keywords can express.
func (b *builder) scalars(c contract, set sym.Set, sort, lower, upper, text string) iter.Seq[value.Value] {
	if set.Among != nil {
		return slices.Values(set.Among)
	}
	return func(yield func(value.Value) bool) {
		bounds := value.ObjectOf("type", sort)
		if set.Whole && sort == "number" {
			bounds.Set("type", "integer")
		}
		for _, keyword := range []string{lower, upper} {
			if end := map[string]float64{lower: set.Min, upper: set.Max}[keyword]; math.Abs(end) < math.MaxFloat64 {
				bounds.Set(keyword, end)
			}
		}
		if sort == "string" && max(set.Min, c.limit(lower, 0)) > maxBytes {
			b.parts = -1
			return
		}
		n := 0
		for v := range c.judge().Examples(c.and(bounds).node, text) {
			if x, ok := v.(float64); ok && tidy(x) != x && !yield(tidy(x)) {
				return
			}
			if n++; !yield(v) || n == maxExamples {
				return
			}
		}
	}
}

// objects yields one with every declared field, one with only those that it needs,
// and then the schema's own examples with the wished fields put in.
func (b *builder) objects(w *wish, c contract) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		declared := value.SchemaProperties(c.node).Keys()
		required := lists.Map(value.ItemsAt(c.node, "required"), value.String)
		full, bare := value.NewObject(len(declared)), value.NewObject(len(required))
		for _, name := range lists.Unique(slices.Concat(declared, required, w.names)) {
			field := w.field(name)
			needed := slices.Contains(required, name) || !field.granted(absent)
			if !needed && (w.depth >= optionalDepth || !slices.Contains(declared, name)) {
				continue
			}
			if v := b.build(field, c.property(name)); v != absent {
				if full.Set(name, v); needed {
					bare.Set(name, v)
				}
			}
		}
		if !yield(full) || bare.Len() < full.Len() && !yield(bare) || c.free() {
			return
		}
		b.examples(c, "object", w.place, func(example value.Value) bool {
			o := value.ObjectAt(example)
			for _, name := range w.names {
				if !w.fields[name].granted(fieldOf(o, name)) {
					o = with(o, name, fieldOf(full, name))
				}
			}
			return yield(o)
		})
	}
}

// examples falls back on the schema for keywords that tie parts together.
func (b *builder) examples(c contract, sort string, at place, yield func(value.Value) bool) {
	const most, cost = 8, maxParts / 100
	n := 0
	for v := range c.schema.Examples(c.and(value.ObjectOf("type", sort)).node, b.text(at)) {
		if n++; !yield(v) || n == most {
			break
		}
	}
	b.parts -= cost
}

func (b *builder) arrays(w *wish, c contract) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		least, most := max(w.domain.Items.Min, c.limit("minItems", 0)), min(w.domain.Items.Max, c.limit("maxItems", math.Inf(1)))
		usual := max(least, 1, float64(len(value.ItemsAt(c.node, "items"))))
		if w.depth >= optionalDepth {
			usual = least
		}
		for _, size := range lists.Unique([]float64{min(usual, most), least, min(usual+1, most), min(usual+2, most)}) {
			if size >= least && !yield(b.extended(nil, w, c, int(min(size, maxParts+1)))) {
				return
			}
		}
		if !c.free() {
			b.examples(c, "array", w.place, yield)
		}
	}
}

// extended returns a list with more items, which differ if they must.
func (b *builder) extended(items []value.Value, w *wish, c contract, size int) *value.Array {
	items = slices.Clone(items)
	for i := len(items); i < size && b.parts >= 0; i++ {
		item := b.build(w.item(i), c.item(i))
		if value.At(c.node, "uniqueItems") == true && value.Contains(items, item) {
			b.parts -= i
			item = lists.Find(b.valid(c.item(i), w.place.item(i), i+1), func(v value.Value) bool { return !value.Contains(items, v) })
		}
		if item == absent {
			break
		}
		items = append(items, item)
	}
	return value.NewArray(items...)
}
