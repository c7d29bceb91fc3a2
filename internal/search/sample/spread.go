package sample

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Spread is the values of a schema that are worth trying on a workflow which
// can be seen only from outside.
type Spread struct {
	// Low has false, the minimum and the first choice, and leaves out what it may.
	// High has true, the maximum and the last choice, and two items in each list.
	Low, High value.Value
	// All starts with those two. It is empty if no valid value was found.
	All []value.Value
	// Partial says that there are too many combinations of booleans and enums to list.
	Partial bool

	decides bool // it has a boolean or an enum somewhere
	// singly are further values, too many to be combined with those of other fields.
	singly []value.Value
}

// Clues say which values to put in a spread besides those that its schema names.
type Clues struct {
	// Numbers are tried with their neighbours, and so are the Lengths of lists.
	Numbers, Lengths []float64
	// Relative asks for the neighbours of each number's bounds too, so that one field can
	// be just above or below another.
	Relative bool
	// Serial counts from 1, and sets the values apart from those of another spread.
	Serial int
	// Text returns the string for a field. item counts on from Serial in a list.
	Text func(field string, item int) string
	// OtherTexts has more strings for some fields.
	OtherTexts map[string][]string
	// Formatted has Text worked into an address or a link, in place of the usual example.
	Formatted bool
}

// SpreadOf returns the spread of a schema.
func SpreadOf(s *schema.Schema, clues Clues) Spread {
	left := maxParts
	spread := spot{clues: &clues, left: &left, item: clues.Serial}.spread(contract{s, s.Value()})
	if len(spread.singly) > 0 {
		spread.All = among(slices.Concat(spread.All, spread.singly, []value.Value{spread.High})...).All
	}
	return spread
}

// A spot is a place in the value that is being spread.
type spot struct {
	clues *Clues
	left  *int // places that may yet be spread, since a schema may refer to itself
	field string
	item  int
	depth int
}

func (at spot) inside(field string, item int) spot {
	at.field, at.item, at.depth = field, at.item+item, at.depth+1
	return at
}

func (at spot) spread(c contract) Spread {
	const deepest = 8
	if *at.left--; *at.left < 0 || at.depth > deepest {
		s := among(at.example(c)...)
		s.Partial = *at.left < 0
		return s
	}
	var cases []Spread
	for _, one := range c.cases() {
		if listed := one.listed(); listed != nil {
			s := among(listed...)
			s.decides = len(listed) > 1
			cases = append(cases, s.validFor(c))
			continue
		}
		for _, sort := range declaredSorts(one) {
			cases = append(cases, at.ofSort(one, sort).validFor(c))
		}
	}
	if s := either(cases); len(s.All) > 0 {
		return s
	}
	return among(at.example(c)...)
}

// declaredSorts returns the types that a case allows, or the likeliest if it allows all.
func declaredSorts(c contract) []sym.Types {
	sorts := sortsToTry(newWish(place{}), c)
	if c.sorts() == sym.JSON {
		return sorts[:1]
	}
	return sorts
}

func (at spot) ofSort(c contract, sort sym.Types) Spread {
	switch sort {
	case sym.Boolean:
		s := among(false, true)
		s.decides = true
		return s
	case sym.Number:
		return among(values(at.numbers(c))...)
	case sym.String:
		return among(at.example(c.and(value.ObjectOf("type", "string")))...)
	case sym.Object:
		return at.objects(c)
	case sym.Array:
		return at.arrays(c)
	}
	return among(nil)
}

// formatted has a string for each format that SDKs commonly check on their own.
var formatted = map[string]string{
	"date": "2030-01-02", "time": "03:04:05Z", "date-time": "2030-01-02T03:04:05Z", "duration": "PT1H",
	"email": "someone@example.com", "uri": "https://example.com/", "hostname": "example.com",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uuid": "00000000-0000-4000-8000-000000000001",
}

var hostAndPath = lazy.Regexp(`^([\w.+-]*@|[a-z]+://)?(\.?[\w-]+(?:\.[\w-]+)*)(:\d+)?(/[\w./-]*)?$`)

// inFormat makes an address or a link of a text that could be the host in one, or returns "".
func inFormat(format, text string) string {
	parts := hostAndPath().FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	start, host, rest := parts[1], parts[2], parts[3]+parts[4]
	if host[0] == '.' {
		host = "www" + host
	}
	switch isLink := strings.HasSuffix(start, "/"); {
	case format == "email" && !isLink && rest == "" && strings.Contains(host, "."):
		return cmp.Or(strings.TrimSuffix(start, "@"), "someone") + "@" + host
	case format == "uri" && (isLink || start == ""):
		return cmp.Or(start, "https://") + host + rest
	case format == "hostname" && start+rest == "":
		return host
	}
	return ""
}

// example returns one plain value that a contract accepts, or none.
func (at spot) example(c contract) []value.Value {
	text := at.clues.Text(at.field, at.item)
	if format := value.As[string](c.judge().Resolve(c.node), "format"); formatted[format] != "" {
		if text = inFormat(format, text); text == "" || !at.clues.Formatted {
			text = formatted[format]
		}
	}
	if v, ok := c.judge().Example(cmp.Or[value.Value](c.node, true), text); ok {
		return []value.Value{v}
	}
	return nil
}

// numbers returns the bounds and the neighbours of each clue, in ascending order.
func (at spot) numbers(c contract) []float64 {
	const typeLimit = math.MaxInt32 // what libraries write for "any integer" is no bound of the author's
	whole := value.At(c.node, "type") == "integer" || value.Contains(value.ItemsAt(c.node, "type"), "integer")
	step := func(x float64) float64 {
		step := c.limit("multipleOf", map[bool]float64{true: 1, false: 0.01}[whole])
		for !whole && x != 0 && step > math.Abs(x)/10 && value.At(c.node, "multipleOf") == nil {
			step /= 10
		}
		return step
	}
	above, below := c.limit("exclusiveMinimum", math.Inf(-1)), c.limit("exclusiveMaximum", math.Inf(1))
	low, high := max(c.limit("minimum", math.Inf(-1)), above+step(above)), min(c.limit("maximum", math.Inf(1)), below-step(below))
	least, most := low, high
	if low <= -typeLimit {
		low = min(0, high-1)
	}
	if high >= typeLimit {
		for high = 100; high <= slices.Max(append([]float64{low}, at.clues.Numbers...))+1; {
			high *= 10
		}
		high += float64(at.item - 1)
	}
	onGrid := func(x float64, round func(float64) float64) float64 {
		if whole || value.At(c.node, "multipleOf") != nil {
			x = round(tidy(x/step(x))) * step(x)
		}
		return tidy(x)
	}
	var near []float64
	for _, clue := range at.clues.Numbers {
		near = append(near, onGrid(clue-step(clue), math.Ceil), onGrid(clue, math.Floor), onGrid(clue+step(clue), math.Floor))
	}
	low, high = onGrid(low, math.Ceil), onGrid(high, math.Floor)
	if at.clues.Relative {
		near = append(near, tidy(low+step(low)), tidy(high-step(high)))
	}
	near = lists.Filter(near, func(x float64) bool { return least <= x && x <= most })
	slices.Sort(near)
	return slices.Concat([]float64{low}, lists.Filter(near, func(x float64) bool { return x != low && x != high }), []float64{high})
}

func (at spot) objects(c contract) Spread {
	required := lists.Map(value.ItemsAt(c.node, "required"), value.String)
	names := lists.Unique(append(value.SchemaProperties(c.node).Keys(), required...))
	fields := lists.Map(names, func(name string) Spread {
		s := at.inside(name, 0).spread(c.property(name))
		if _, isText := s.High.(string); isText {
			s.singly = append(s.singly, lists.Filter(values(at.clues.OtherTexts[name]), c.property(name).accepts)...)
		}
		if !slices.Contains(required, name) {
			s = either([]Spread{among(absent), s})
		}
		return s
	})
	return combine(fields, func(picked []value.Value) value.Value {
		o := value.NewObject(len(names))
		for i, v := range picked {
			if v != absent {
				o.Set(names[i], v)
			}
		}
		return o
	})
}

func (at spot) arrays(c contract) Spread {
	const longest, mostMixed = 64, 16
	least, most := int(min(c.limit("minItems", 0), maxParts)), int(min(c.limit("maxItems", maxParts), maxParts))
	items := map[int]Spread{}
	// list has pick's value in each place, from that place's own spread.
	list := func(size int, pick func(i int, s Spread) value.Value) value.Value {
		list := value.NewArray()
		for i := range min(max(size, least), most) {
			if _, made := items[i]; !made {
				items[i] = at.inside(at.field, i).spread(c.item(i))
			}
			if len(items[i].All) > 0 {
				list.Items = append(list.Items, pick(i, items[i]))
			}
		}
		return list
	}
	low, high := func(_ int, s Spread) value.Value { return s.Low }, func(_ int, s Spread) value.Value { return s.High }
	mixed := func(first int) func(int, Spread) value.Value {
		return func(i int, s Spread) value.Value { return []value.Value{s.Low, s.High}[(i+first)%2] }
	}
	lowBut := func(place int, v value.Value) func(int, Spread) value.Value {
		return func(i int, s Spread) value.Value { return map[bool]value.Value{true: v, false: s.Low}[i == place] }
	}
	full, all := list(2, high), []value.Value{list(0, low)}
	for _, v := range items[0].All {
		all = append(all, list(1, func(i int, s Spread) value.Value { return []value.Value{v, s.High}[min(i, 1)] }))
	}
	all = append(all, list(2, low), list(2, mixed(0)), list(2, mixed(1)))
	for _, length := range append([]float64{c.limit("maxItems", 0)}, at.clues.Lengths...) {
		if length > 1 && length < longest {
			all = append(all, list(int(length), high), list(int(length)+1, high))
		}
	}
	s := among(append(all, full)...)
	for _, v := range items[0].singly {
		s.singly = append(s.singly, list(1, lowBut(0, v)))
	}
	// A workflow may read only the first item, or let the last one decide.
	for place := range 2 {
		for _, v := range items[place].All[:min(len(items[place].All), mostMixed)] {
			s.singly = append(s.singly, list(2, lowBut(place, v)))
		}
	}
	for _, item := range items {
		s.decides, s.Partial = s.decides || item.decides, s.Partial || item.Partial
	}
	return s
}

// among returns the spread of some values, of which the first is low and the last high.
func among(all ...value.Value) (s Spread) {
	if len(all) == 0 {
		return s
	}
	s.Low, s.High = all[0], all[len(all)-1]
	seen := map[string]bool{}
	for _, v := range append([]value.Value{s.Low, s.High}, all...) {
		if text := value.JSON(v); !seen[text] {
			seen[text], s.All = true, append(s.All, v)
		}
	}
	return s
}

// listing returns s with other values, of which the first is low and the last high.
func (s Spread) listing(all []value.Value) Spread {
	other := among(all...)
	other.decides, other.Partial, other.singly = s.decides, s.Partial, s.singly
	return other
}

func (s Spread) validFor(c contract) Spread {
	if len(s.All) == 0 {
		return s
	}
	s.singly = lists.Filter(s.singly, c.accepts)
	return s.listing(lists.Filter(append(slices.Clip(s.All), s.High), c.accepts))
}

// either joins the spreads of the alternatives at one place. Null and absence are low.
func either(cases []Spread) (s Spread) {
	isNothing := func(s Spread) bool { return len(s.All) == 1 && value.Nullish(s.Low) }
	something := lists.Filter(cases, func(s Spread) bool { return len(s.All) > 0 && !isNothing(s) })
	cases = append(lists.Filter(cases, isNothing), something...)
	if len(cases) == 0 {
		return s
	}
	s.decides = len(something) > 1
	for _, one := range cases {
		s.decides, s.Partial, s.singly = s.decides || one.decides, s.Partial || one.Partial, append(s.singly, one.singly...)
	}
	all := lists.Interleave(lists.Map(cases, func(s Spread) []value.Value { return s.All })...)
	return s.listing(append(all, cases[len(cases)-1].High))
}
