package sample

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A climber hunts for values of some slots, changing one at a time. Where no
// change helps, it gives more weight to the facts that still fail and takes a
// step sideways, which is Morris's breakout method.
type climber struct {
	*solver
	goals  []*goal
	vary   []sym.Value
	left   int // guesses
	random *rand.Rand
}

// A goal is a fact, and how far the present values are from meeting it.
type goal struct {
	*sym.Fact
	slots  []int
	weight float64
	// miss is 0 if the fact holds, and otherwise between ½ and 1.
	miss   float64
	untold bool // it cannot be checked
	visits int
}

// A move gives one slot another value.
type move struct {
	slot  int
	value value.Value
}

// climb leaves the best values that it finds, and returns the facts that they fail.
func (c *climber) climb() []*sym.Fact {
	c.measure()
	if c.failing() == nil {
		return nil
	}
	plain, best, fewest := slices.Clone(c.values), slices.Clone(c.values), len(c.failing())
	for failing := c.failing(); failing != nil && !c.spent(); failing = c.failing() {
		c.left--
		c.step(slices.MinFunc(failing, func(a, b *goal) int { return a.visits - b.visits }))
		if n := len(c.failing()); n < fewest {
			best, fewest = slices.Clone(c.values), n
		}
	}
	copy(c.values, best)
	c.measure()
	c.simplify(plain)
	return lists.Map(c.failing(), func(g *goal) *sym.Fact { return g.Fact })
}

func (c *climber) spent() bool { return c.left <= 0 || c.ctx.Err() != nil }

func (c *climber) failing() []*goal {
	return lists.Filter(c.goals, func(g *goal) bool { return g.miss > 0 })
}

func (c *climber) measure() {
	now := c.assignment(nil)
	for _, g := range c.goals {
		g.miss, g.untold = missOf(g.Fact, now)
	}
}

// gain returns how much better a move would make things, whether it would meet a
// goal, and whether it would fail one that is met now.
func (c *climber) gain(m move, aim *goal) (gain float64, met, harms bool) {
	c.left--
	if text, ok := m.value.(string); ok {
		c.left -= len(text) >> 12 // a long guess costs as much as many short ones
	}
	after := c.assignment(&m)
	for _, g := range c.goals {
		if slices.Contains(g.slots, m.slot) {
			miss, _ := missOf(g.Fact, after)
			gain, met, harms = gain+g.weight*(g.miss-miss), met || g == aim && miss == 0, harms || g.miss == 0 && miss > 0
		}
	}
	return gain, met, harms
}

// step makes one move for the sake of a goal: the plainest that meets it and does
// no harm, or else the best.
func (c *climber) step(g *goal) {
	const thorough, hasty = 500, 40
	tries, guesses := thorough, c.guessesFor(g.Of, g.Domain)
	if g.visits++; g.visits > 2 && g.visits%8 != 0 {
		all := slices.Collect(guesses)
		c.random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		tries, guesses, c.left = hasty, slices.Values(all), c.left-len(all)/20
	}
	var best, level, fixing []move
	most := 0.0
	for m := range c.moves(guesses) {
		gain, met, harms := c.gain(m, g)
		switch {
		case met && !harms:
			best, tries = []move{m}, 0
		case gain > most:
			if best, most = []move{m}, gain; met {
				tries = min(tries, hasty)
			}
		case met && gain > -1:
			fixing = append(fixing, m)
		case gain == 0:
			level = append(level, m)
		}
		if tries--; tries <= 0 || c.spent() {
			break
		}
	}
	if best == nil {
		g.weight++
	}
	if fixing != nil && best == nil && c.random.IntN(4) > 0 {
		best = fixing[:min(len(fixing), g.visits)]
	}
	if best == nil {
		best = level[:min(len(level), 8*g.visits)]
	}
	if best != nil {
		m := best[c.random.IntN(len(best))]
		c.values[m.slot] = m.value
		c.measure()
	}
}

// simplify takes back each change that turned out to be needless.
func (c *climber) simplify(plain []value.Value) {
	try := func(m move) bool {
		gain, _, _ := c.gain(m, nil)
		if gain >= 0 {
			c.values[m.slot] = m.value
			c.measure()
		}
		return gain >= 0
	}
	for slot, was := range plain {
		if value.Same(was, c.values[slot]) || c.ctx.Err() != nil || try(move{slot, was}) {
			continue
		}
		set := func(name string, v value.Value) bool {
			changed := with(document(c.values[slot]), name, v)
			if _, isText := was.(string); isText {
				return try(move{slot, value.JSON(changed)})
			}
			return try(move{slot, changed})
		}
		for name, now := range document(c.values[slot]).All() {
			if field := fieldOf(document(was), name); !value.Equal(field, now) && !set(name, field) {
				shorten(now, func(list value.Value) bool { return set(name, list) })
			}
		}
		if whole, err := value.Parse(value.As[string](c.values[slot])); err == nil {
			shorten(whole, func(list value.Value) bool { return try(move{slot, value.JSON(list)}) })
		}
	}
}

// shorten drops each item of a short list without which try still accepts it.
func shorten(list value.Value, try func(value.Value) bool) {
	const longest = 32
	items := value.ItemsAt(list)
	for i := len(items) - 1; i >= 0 && i < longest; i-- {
		if fewer := slices.Delete(slices.Clone(items), i, i+1); try(value.NewArray(fewer...)) {
			items = fewer
		}
	}
}

// document returns the object that a value is or spells, or nil.
func document(v value.Value) *value.Object {
	if text, ok := v.(string); ok {
		v, _ = value.Parse(text)
	}
	return value.ObjectAt(v)
}

// variations yields moves that do no harm, and change what cannot be checked.
func (c *climber) variations() iter.Seq[move] {
	return func(yield func(move) bool) {
		var guesses [][]guess
		for _, g := range c.goals {
			if g.untold {
				guesses = append(guesses, slices.Collect(c.guessesFor(g.Of, g.Domain)))
			}
		}
		for _, v := range c.vary {
			guesses = append(guesses, slices.Collect(c.guessesFor(v, sym.OfType(sym.AnyValue))))
		}
		c.left = c.Effort
		for m := range c.moves(slices.Values(lists.Interleave(guesses...))) {
			if gain, _, _ := c.gain(m, nil); gain >= 0 && !yield(m) || c.spent() {
				return
			}
		}
	}
}

// missOf says how far a fact is from holding, and whether that cannot be told.
func missOf(f *sym.Fact, a *sym.Assignment) (miss float64, untold bool) {
	v, err := a.Value(f.Of)
	switch {
	case errors.Is(err, sym.ErrCannotTell):
		return 0, true
	case err != nil:
		return 1, false
	case f.Domain.Accepts(v):
		return 0, false
	}
	return 1 - 0.5/(1+math.Log1p(distance(f, v, a))), false
}

// distance measures how far a number or a length is from where a fact wants it.
func distance(f *sym.Fact, v value.Value, a *sym.Assignment) float64 {
	outside := func(x float64, r sym.Range) float64 { return min(max(0, r.Min-x, x-r.Max), math.MaxFloat64) }
	switch v := v.(type) {
	case float64:
		if f.Domain.Types&sym.TypeOf(v) == sym.Number && !math.IsInf(v, 0) {
			return outside(v, f.Domain.Numbers.Range)
		}
	case string:
		if f.Domain.Types&sym.String != 0 && f.Domain.Texts.Among == nil {
			return outside(float64(value.Length(v)), f.Domain.Texts.Range)
		}
	case *value.Array:
		if f.Domain.Types&sym.Array != 0 {
			return outside(float64(len(v.Items)), f.Domain.Items)
		}
	case bool:
		if parts := f.Of.Parts(); f.Of.Kind() == sym.OpKind && len(parts) == 2 { // likely a comparison
			left, _ := a.Value(parts[0])
			right, _ := a.Value(parts[1])
			x, leftOK := left.(float64)
			if y, rightOK := right.(float64); leftOK && rightOK && finite(x-y) {
				return math.Abs(x - y)
			}
		}
	}
	return math.Inf(1)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
