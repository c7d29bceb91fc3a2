package flow

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// evaluate is [Condition.matches] in three-valued logic.
func (c *Condition) evaluate(term func(*Condition) sym.Truth) sym.Truth {
	if c.Group == "" {
		return term(c)
	}
	result := sym.TruthOf(c.Group == All)
	for _, member := range c.Members {
		if c.Group == All {
			result = min(result, member.evaluate(term))
		} else {
			result = max(result, member.evaluate(term))
		}
	}
	return result
}

const (
	// shadowBudget bounds the comparisons spent on one rule. A rule that is too
	// intricate to decide within it is not reported.
	shadowBudget = 20_000
	// maxParts bounds the contains terms of one field, whose every combination is tried.
	maxParts = 6
)

// lintShadows reports each rule that no values can make the first to match.
func (p *parser) lintShadows(s *Step) {
	complete := lists.Filter(s.Rules, func(rule *Rule) bool { return rule.When.complete() })
	if complete == nil {
		return
	}
	w := newWitness(complete)
	for i, rule := range complete {
		switch {
		case w.mayExist(rule, complete[:i]):
		case !w.mayExist(rule, nil):
			p.warnf(rule.Place, ruleImpossible, "this rule can never match, because its terms contradict each other; change or remove it")
		default:
			p.warnf(rule.Place, ruleShadowed, "this rule is shadowed: whenever it matches, an earlier rule matches first; move it up or remove it")
		}
	}
}

// complete reports whether a condition is complete enough to be evaluated.
func (c *Condition) complete() bool {
	complete := c != nil
	c.walk(func(c *Condition) {
		if c.Group != "" {
			complete = complete && len(c.Members) > 0
			return
		}
		complete = complete && c.Field != nil && slices.Contains(c.Field.Type.operators(), c.Op) &&
			(c.Op.operand() == NoValue || len(c.constants()) > 0) &&
			!slices.ContainsFunc(c.constants(), func(v value.Value) bool { return !c.operandType().holds(v) })
	})
	return complete
}

// A witness looks for values that make one rule match and others not.
type witness struct {
	// samples holds for each field a value from every class that the rules can
	// tell apart, or nothing if there are too many.
	samples map[*Field][]value.Value
	chosen  map[*Field]value.Value
	open    *Field // the first field that an evaluation found unchosen
	budget  int
}

// subject returns the field whose value decides a term. Whether a check passed
// follows from its exit code.
func subject(c *Condition) *Field {
	if s := c.Field.Step; s != nil && s.Kind == Check && c.Field.Path[0] == passedField {
		return s.Fields[0]
	}
	return c.Field
}

func newWitness(rules []*Rule) *witness {
	terms := map[*Field][]*Condition{}
	for _, rule := range rules {
		rule.When.walk(func(c *Condition) {
			if c.Group == "" {
				terms[subject(c)] = append(terms[subject(c)], c)
			}
		})
	}
	w := &witness{samples: map[*Field][]value.Value{}, chosen: map[*Field]value.Value{}}
	for f, terms := range terms {
		w.samples[f] = samples(f, terms)
	}
	return w
}

func samples(f *Field, terms []*Condition) []value.Value {
	if f.Values != nil {
		return append(slices.Clip(f.Values), nil)
	}
	if f.Type == Boolean {
		return []value.Value{true, false, nil}
	}
	var found, parts []value.Value
	for _, c := range terms {
		if c.Op == Contains && !value.Contains(parts, c.Value) {
			if parts = append(parts, c.Value); len(parts) > maxParts {
				return nil
			}
		}
		for _, v := range c.constants() {
			if n, ok := v.(float64); ok && f.Type == Integer {
				found = append(found, math.Round(n), math.Round(n)-1, math.Round(n)+1)
			} else if ok && f.Type == Number {
				found = append(found, n, math.Nextafter(n, math.Inf(-1)), math.Nextafter(n, math.Inf(1)))
			} else if f.holds(v) {
				found = append(found, v)
			}
		}
	}
	if f.Type == Integer || f.Type == Number {
		return append(found, 0.0, 1.0, nil)
	}
	for subset := range 1 << len(parts) {
		found = append(found, holding(f.Type, parts, subset))
	}
	return append(found, nil)
}

// holding returns a list or a text that contains the parts whose bits are set,
// and equals nothing that a rule can name.
func holding(t Type, parts []value.Value, subset int) value.Value {
	const separator = "\xff" // a file is valid UTF-8, which never has this byte
	list := value.NewArray()
	var text strings.Builder
	for i, part := range parts {
		if subset&(1<<i) != 0 {
			list.Items = append(list.Items, part)
			text.WriteString(value.String(part) + separator)
		}
	}
	if t == List {
		return list
	}
	return text.String() + separator
}

// mayExist is false only if no values make rule match and none of earlier.
func (w *witness) mayExist(rule *Rule, earlier []*Rule) bool {
	w.budget = shadowBudget
	return w.search(rule, earlier)
}

func (w *witness) search(rule *Rule, earlier []*Rule) bool {
	w.open = nil
	first := rule.When.evaluate(w.term)
	for i := 0; i < len(earlier) && first != sym.No && w.budget > 0; i++ {
		first = min(first, -earlier[i].When.evaluate(w.term))
	}
	if w.budget <= 0 || first != sym.Maybe {
		return w.budget <= 0 || first == sym.Yes
	}
	f := w.open
	defer delete(w.chosen, f)
	return w.samples[f] == nil || slices.ContainsFunc(w.samples[f], func(v value.Value) bool {
		w.chosen[f] = v
		return w.search(rule, earlier)
	})
}

func (w *witness) term(c *Condition) sym.Truth {
	w.budget -= 1 + len(value.ItemsAt(c.Value))
	f := subject(c)
	v, chosen := w.chosen[f]
	if !chosen {
		w.open = cmp.Or(w.open, f)
		return sym.Maybe
	}
	if f != c.Field && v != nil {
		v = v == 0.0
	}
	return sym.TruthOf(c.Op.matches(v, c.Value))
}
