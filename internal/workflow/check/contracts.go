package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Contracts remembers which schemas each conversation's responses have met, on
// one run or on many. It tells a check that holds from one that asks for what no
// response can have. The zero value is empty, and a nil one remembers nothing.
type Contracts struct {
	met   []contract
	heard []speaker // each known response, since one may break its schema
}

type contract struct {
	speaker
	schema *schema.Schema
}

func (c *Contracts) note(sp *speaker, s *schema.Schema) {
	if !slices.ContainsFunc(c.met, func(k contract) bool {
		return k.person == sp.person && k.agent == sp.agent && k.session == sp.session && k.schema.JSON() == s.JSON()
	}) {
		c.met = append(c.met, contract{*sp, s})
	}
}

// Note records that an agent's replies have a schema.
func (c *Contracts) Note(agent string, s *schema.Schema) { c.note(&speaker{agent: agent}, s) }

func (c *Contracts) hear(sp *speaker) {
	if _, known := sp.said.text.Known(); c != nil && known {
		c.heard = append(c.heard, *sp)
	}
}

// field returns what a field can be under any schema that a conversation has met,
// and false if it has met none.
func (c *Contracts) field(conversation string, fields []string) (d sym.Domain, ok bool) {
	for _, k := range c.met {
		if k.in(conversation) {
			d, ok = d.Join(sym.FieldOf(k.schema, fields)), true
		}
	}
	return d, ok
}

// RuleOut reports whether the schemas leave no room for a field that is mentioned.
func (c *Contracts) RuleOut(m Mention) bool {
	d, ok := c.field(m.Name, m.Fields)
	return ok && d.Types == sym.Undefined
}

// A Comparison is a field of a response, and a constant that a check compares it with.
type Comparison struct {
	Mention
	With value.Value
}

// Comparisons lists those of the check.
func (c *Check) Comparisons() (found []Comparison) {
	for n := range c.program.Root.All() {
		if n.Kind != expr.Binary || n.Op != "===" && n.Op != "!==" {
			continue
		}
		for i, kid := range n.Kids {
			base, fields := kid.Access()
			constant := n.Kids[1-i]
			switch {
			case constant.Kind != expr.Literal || value.Nullish(constant.Value) || len(fields) == 0:
			case c.isWord(base, "answer"):
				found = append(found, Comparison{Mention{Conversation, Person, fields}, constant.Value})
			case base.Kind == expr.Call && isName(base.Kids[0], "said"):
				for _, m := range arguments(base, fields) {
					found = append(found, Comparison{m, constant.Value})
				}
			}
		}
	}
	return found
}

// Mismatch returns an error if the schemas list the values of a field, and the
// constant is none of them and was never said.
func (c *Contracts) Mismatch(comparison Comparison) error {
	const longest = 1000
	d, ok := c.field(comparison.Name, comparison.Fields)
	values, listed := d.Without(sym.Undefined).Values(longest)
	if !ok || !listed || len(values) == 0 || d.Has(comparison.With) || d.Types == sym.Number && d.Numbers.Among == nil {
		return nil
	}
	for _, sp := range c.heard {
		if sp.in(comparison.Name) && value.At(readingOf(sym.Sketch(*cmp.Or(sp.said.part, &sp.said.text))), comparison.Fields...) == comparison.With {
			return nil
		}
	}
	return fmt.Errorf("%s can never be %s, so comparing them checks nothing; its schema allows %s",
		comparison.Fields[len(comparison.Fields)-1], value.JSON(comparison.With), words.List(slices.Compact(lists.Map(values, value.JSON)), "or"))
}
