package sample

import (
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A guess is a value that some term might be given.
type guess struct {
	term  sym.Value
	value value.Value
	hints *hints
}

// beneath returns the term of which a value is a field, or a trimmed or parsed form.
func beneath(v sym.Value) (sym.Value, bool) {
	if v.Kind() == sym.FieldKind {
		return v.Parts()[0], true
	}
	if text, ok := v.Trimmed(); ok {
		return text, true
	}
	return v.Parsed()
}

// written reports whether a term is a part of an input or of a JSON document, so
// that it can be given any value by writing that value in its place.
func written(v sym.Value) bool {
	for more := true; more; v, more = beneath(v) {
		if _, parsed := v.Parsed(); parsed || v.Kind() == sym.InputKind {
			return true
		}
	}
	return false
}

// handles lists a term and those from which it is worked out, the outermost first.
// A part of an input stands for itself, and not for the whole.
func handles(v sym.Value) (all []sym.Value) {
	const most = 48
	seen := map[sym.Hash]bool{}
	for open := []sym.Value{v}; len(open) > 0 && len(all) < most; open = open[1:] {
		v := open[0]
		if _, known := v.Known(); known || seen[v.ID()] {
			continue
		}
		seen[v.ID()] = true
		if kind := v.Kind(); kind != sym.ConcatKind && kind != sym.RecordKind && kind != sym.ListKind {
			all = append(all, v)
		}
		if v.Kind() == sym.FieldKind && v.Name() == "length" {
			open = append(open, v.Parts()[0])
		}
		if text, parsed := v.Parsed(); parsed && len(seen) == 1 { // whether it parses is a matter of its text
			open = append(open, text)
		}
		for inner, more := beneath(v); more; inner, more = beneath(v) {
			if _, trimmed := v.Trimmed(); trimmed && v.ID() == open[0].ID() {
				open = append(open, inner)
			}
			v = inner
		}
		open = append(open, v.Parts()...)
	}
	return all
}

// guessesFor yields changes that may bring a term into a domain: what the facts
// describe and the project suggests, then breaches, and then anything nearby.
func (c *climber) guessesFor(term sym.Value, wanted sym.Domain) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		now, terms := c.assignment(nil), handles(term)
		h := c.hintsFor(term, wanted, terms, now)
		current := lists.Map(terms, func(t sym.Value) value.Value {
			if v, err := now.Value(t); err == nil && sym.TypeOf(v) != sym.Thrown {
				return v
			}
			return absent
		})
		for i, t := range terms {
			if w := c.wishFor(t); !w.granted(current[i]) && (written(t) || !w.domain.Types.Within(sym.Thrown|sym.Boolean)) {
				if v, ok := c.fresh(w, nil); ok && !yield(guess{t, v, h}) {
					return
				}
			}
		}
		for _, input := range term.Inputs() {
			if i, ok := c.slotOf(input); ok && slices.ContainsFunc(c.Slots[i].Suggested, func(text string) bool { return !yield(guess{input.Value(), text, h}) }) {
				return
			}
		}
		for _, t := range terms {
			const most = 300
			w, n := c.wishFor(t), 0
			c.parts = maxParts
			for v := range c.breaches(w, w.contract()) {
				if !yield(guess{t, v, h}) {
					return
				}
				if n++; n == most {
					break
				}
			}
		}
		nearby := make([][]guess, len(terms))
		for i, t := range terms {
			nearby[i] = lists.Map(c.nearby(t, current[i], h), func(v value.Value) guess { return guess{t, v, h} })
		}
		slices.Values(lists.Interleave(nearby...))(yield)
	}
}

func (c *climber) nearby(t sym.Value, current value.Value, h *hints) []value.Value {
	switch {
	case written(t):
		return c.alternatives(c.wishFor(t), current, h)
	case sym.TypeOf(current)&(sym.Number|sym.NaN|sym.String) != 0:
		return h.like(current)
	}
	return nil
}

func values[T any](items []T) []value.Value {
	return lists.Map(items, func(item T) value.Value { return item })
}

// moves turns guesses into changes of inputs, each once.
func (c *climber) moves(guesses iter.Seq[guess]) iter.Seq[move] {
	return func(yield func(move) bool) {
		now, seen := c.assignment(nil), map[move]bool{}
		for g := range guesses {
			for _, m := range c.aim(g, now) {
				if seen[m] || value.Same(m.value, c.values[m.slot]) {
					continue
				}
				if seen[m] = true; !yield(m) {
					return
				}
			}
			if c.ctx.Err() != nil {
				return
			}
		}
	}
}

// aim returns moves that give a term a value, or that may.
func (c *climber) aim(g guess, now *sym.Assignment) []move {
	inner, _ := beneath(g.term)
	_, parsed := g.term.Parsed()
	_, trimmed := g.term.Trimmed()
	switch {
	case value.Larger(g.value, maxBytes):
		return nil
	case g.term.Kind() == sym.InputKind:
		i, ok := c.slotOf(g.term.Input())
		if !ok || sym.TypeOf(g.value) != sym.TypeOf(c.values[i]) || !c.roots[i].given.accepts(g.value) {
			return nil
		}
		return []move{{i, g.value}}
	case parsed && g.value == absent:
		return nil
	case parsed:
		return c.aim(guess{inner, value.JSON(g.value), g.hints}, now)
	case trimmed:
		return c.aim(guess{inner, g.value, g.hints}, now)
	case !written(g.term):
		return c.aimThrough(g, now)
	}
	holder, _ := now.Value(inner)
	if sym.TypeOf(holder)&(sym.Object|sym.Array) == 0 {
		holder, _ = c.fresh(c.wishFor(inner), nil)
	}
	list := value.ItemsAt(holder)
	if i, ok := value.ArrayIndex(g.term.Name()); ok && i < int64(len(list)) && g.value != absent {
		return c.aim(guess{inner, withItem(list, int(i), g.value), g.hints}, now)
	}
	if o, ok := holder.(*value.Object); ok {
		return c.aim(guess{inner, with(o, g.term.Name(), g.value), g.hints}, now)
	}
	return nil
}

// aimThrough hopes that an operation passes on what it is given, or a piece of it.
func (c *climber) aimThrough(g guess, now *sym.Assignment) (moves []move) {
	const most = 200
	was, _ := now.Value(g.term)
	for _, t := range handles(g.term) {
		current, err := now.Value(t)
		if t.ID() == g.term.ID() || !written(t) || err != nil || len(moves) > most {
			continue
		}
		for _, v := range g.hints.yielding(current, was, g.value) {
			moves = append(moves, c.aim(guess{t, v, g.hints}, now)...)
		}
	}
	return moves
}
