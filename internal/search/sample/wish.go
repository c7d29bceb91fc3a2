package sample

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A wish is what the facts say of one value, of its fields, and of what is parsed
// from it. A text shares one with its trimmed and unwrapped forms.
type wish struct {
	place
	domain sym.Domain
	names  []string // of the fields, in order of mention
	fields map[string]*wish
	parsed *wish

	holder *wish // of which it is the field with that name
	name   string
	given  contract // by its slot
	// wantsJSON says that text which is not JSON should look like a mistake.
	wantsJSON bool
}

// A place is a position in a response. Its path tells it from every other, and its
// title is what to call the text there.
type place struct {
	path, title string
	depth       int
}

func (p place) field(name string) place { return place{p.path + "." + name, name, p.depth + 1} }

func (p place) item(i int) place {
	return place{fmt.Sprintf("%s[%d]", p.path, i), p.title, p.depth + 1}
}

func newWish(at place) *wish { return &wish{place: at, domain: sym.OfType(sym.AnyValue | sym.Thrown)} }

func rootWish(slot Slot, i int) *wish {
	w := newWish(place{path: fmt.Sprint(i), title: slot.Title})
	if w.wantsJSON = slot.Parsed; slot.Schema != nil {
		w.given = contract{slot.Schema, slot.Schema.Value()}
	}
	if w.domain = sym.OfType(sym.String); slot.Usual != nil {
		w.domain = sym.OfType(sym.TypeOf(slot.Usual))
	}
	return w
}

// narrow adds a fact, unless it contradicts those of another spelling of the value.
func (w *wish) narrow(d sym.Domain) {
	if both := w.domain.Meet(d); !both.Empty() {
		w.domain = both
	}
}

// field returns the wish for a field, which is empty if no fact is about it.
func (w *wish) field(name string) *wish {
	if field := w.fields[name]; field != nil {
		return field
	}
	return newWish(w.place.field(name))
}

func (w *wish) item(i int) *wish {
	if item := w.fields[fmt.Sprint(i)]; item != nil {
		return item
	}
	return newWish(w.place.item(i))
}

// wishFor returns the wish for an unknown value.
func (s *solver) wishFor(v sym.Value) *wish {
	v = v.Whole()
	if text, ok := v.Parsed(); ok {
		w := s.wishFor(text)
		if w.parsed == nil {
			w.parsed = newWish(w.place)
		}
		return w.parsed
	}
	if v.Kind() == sym.FieldKind {
		return s.wishFor(v.Parts()[0]).mention(v.Name())
	}
	if v.Kind() == sym.InputKind {
		if i, ok := s.slotOf(v.Input()); ok {
			return s.roots[i]
		}
	}
	if s.wishes[v.ID()] == nil {
		s.wishes[v.ID()] = newWish(place{path: fmt.Sprint("inner", len(s.wishes)), title: "text"})
	}
	return s.wishes[v.ID()]
}

func (w *wish) mention(name string) *wish {
	if w.fields[name] == nil {
		field := w.field(name)
		if i, ok := value.ArrayIndex(name); ok {
			field.place = w.place.item(int(i))
		}
		if field.holder, field.name = w, name; w.fields == nil {
			w.fields = map[string]*wish{}
		}
		w.fields[name], w.names = field, append(w.names, name)
	}
	return w.fields[name]
}

// granted reports whether a value is all that is wished of it.
func (w *wish) granted(v value.Value) bool { return w.domain.Accepts(v) && w.grantedInside(v) }

func (w *wish) grantedInside(v value.Value) bool {
	if text, ok := v.(string); ok && w.parsed != nil {
		parsed, err := value.Parse(value.TrimSpace(text))
		if err != nil && w.parsed.domain.Types&sym.Thrown == 0 || err == nil && !w.parsed.granted(parsed) {
			return false
		}
	}
	return !slices.ContainsFunc(w.names, func(name string) bool { return !w.fields[name].granted(fieldOf(v, name)) })
}

func fieldOf(v value.Value, name string) value.Value {
	field, _ := sym.Field(sym.Of(v), name).Known()
	return field
}

// contract returns what schemas demand of the value, from wherever it stands.
func (w *wish) contract() contract {
	c := w.given
	if w.holder != nil {
		c = w.holder.contract().inside(w.name)
	}
	return c.meeting(w.domain)
}
