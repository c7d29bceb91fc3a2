package sample

import (
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Class returns the text in one slot as a response, and says how it is odd.
func (s Solution) Class(step int, name string) Class {
	slot := s.solver.slots[inputName{step, name}]
	text, w := value.String(s.values[slot]), s.solver.roots[slot]
	class := Class{Text: text}
	parsed, err := value.Parse(value.TrimSpace(text))
	switch {
	case text == "":
		title := strings.Fields("text " + w.title)
		if class.Kind, class.Label = Sparse, "empty "+title[len(title)-1]; w.wantsJSON {
			class.Kind = Unusable
		}
	case err != nil && w.wantsJSON:
		class.Kind, class.Label = Unusable, "not JSON"
	case err == nil && w.parsed != nil:
		class.Kind, class.Label = oddity(parsed, w.parsed)
	case text != s.solver.words[w.path]:
		class.Label = "says " + words.Excerpt(text, 30)
	}
	return class
}

// Broader returns a response that breaks its schema as the one in a slot does, but
// in every field at once. It need not meet the facts.
func (s Solution) Broader(step int, name string) (Class, bool) {
	slot := s.solver.slots[inputName{step, name}]
	if w := s.solver.roots[slot].parsed; w != nil {
		_, unmet := w.domain.Requirements()
		for _, r := range unmet {
			if broad := broader(document(s.values[slot]), contract{r.Schema, r.Node}); broad != nil {
				return breachOf(r.Schema, broad), true
			}
		}
	}
	return Class{}, false
}

// broader returns an object that breaks a contract in every field as o does in one, or nil.
func broader(o *value.Object, c contract) *value.Object {
	if o == nil {
		return nil
	}
	issues := c.schema.Validate(o)
	if len(issues) != 1 || strings.Count(issues[0].Pointer(), "/") != 1 {
		return nil
	}
	broad := value.ObjectOf(extraField, true)
	if issues[0].Keyword == "type" {
		broad = mistypedFields(o, c.caseOf(o))
	}
	if len(c.schema.Validate(broad)) < 2 {
		return nil
	}
	return broad
}

func breachOf(s *schema.Schema, v value.Value) Class {
	return Class{Kind: Unusable, Text: value.JSON(v), Label: breachLabel(v, s.Validate(v))}
}

// Breaches returns responses for a slot that break the constraint at a JSON Pointer in
// its schema. The last breaks no other, if that can be. With broad, one as from
// [Solution.Broader] may come before it. They need not meet the facts.
func (s Solution) Breaches(step int, name, pointer string, broad bool) (classes []Class) {
	slot := s.solver.slots[inputName{step, name}]
	w := s.solver.roots[slot].parsed
	if w == nil {
		return nil
	}
	b := s.solver.builder // a copy, so that the text does not depend on earlier calls
	b.words, b.titles, b.parts = maps.Clone(b.words), maps.Clone(b.titles), maxParts
	met, unmet := w.domain.Requirements()
	for _, r := range slices.Concat(unmet, met) {
		loose, err := r.Schema.Without(pointer)
		if err != nil {
			continue
		}
		strict, rest := contract{r.Schema, r.Schema.Value()}, contract{loose, loose.Value()}
		valid, err := value.Parse(value.String(s.values[slot]))
		if err != nil || !strict.accepts(valid) {
			valid = b.build(newWish(w.place), strict)
		}
		var breach *value.Value
		b.breach(strict, rest, valid, w.place, func(v value.Value) bool {
			if v == absent || value.Larger(v, maxBytes) {
				return true
			}
			others := len(loose.Validate(v))
			if (others == 0 || breach == nil) && len(r.Schema.Validate(v)) > others {
				breach = &v
				return others > 0
			}
			return b.ctx.Err() == nil
		})
		if breach == nil {
			continue
		}
		if broad {
			if o := broader(value.ObjectAt(*breach), strict); o != nil {
				classes = append(classes, breachOf(r.Schema, o))
			}
		}
		return append(classes, breachOf(r.Schema, *breach))
	}
	return nil
}

func oddity(v value.Value, w *wish) (Kind, string) {
	_, unmet := w.domain.Requirements()
	for _, r := range unmet {
		if issues := r.Schema.Validate(v); issues != nil {
			return Unusable, breachLabel(v, issues)
		}
	}
	if label := sparseness(v, w.contract()); label != "" {
		return Sparse, label
	}
	return Ordinary, ""
}

func breachLabel(v value.Value, issues []schema.Issue) string {
	o := value.ObjectAt(v)
	mistyped := func(name string) bool {
		return slices.ContainsFunc(issues, func(i schema.Issue) bool { return i.Keyword == "type" && i.InstancePath == "/"+name })
	}
	switch {
	case o.Len() == 1 && value.At(o, extraField) == true:
		return "wrong fields"
	case o.Len() > 0 && !slices.ContainsFunc(o.Keys(), func(name string) bool { return !mistyped(name) }):
		return "wrong types"
	}
	issue := issues[0]
	name := func(pointer string) string { return strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", ".") }
	if issue.Keyword == "required" {
		return name(issue.Pointer()) + " missing"
	}
	return strings.TrimSpace(name(issue.InstancePath) + " breaks " + issue.Keyword)
}

// sparseness says what a valid value leaves out, or returns "".
func sparseness(v value.Value, c contract) string {
	switch v := v.(type) {
	case string:
		if v == "" {
			return "empty strings"
		}
	case *value.Array:
		if len(v.Items) == 0 {
			return "empty lists"
		}
		return sparseness(v.Items[0], contract{})
	case *value.Object:
		c = c.caseOf(v)
		for _, name := range value.SchemaProperties(c.node).Keys() {
			if fieldOf(v, name) == absent {
				return "no " + name
			}
		}
		for _, field := range v.All() {
			if label := sparseness(field, contract{}); label != "" {
				return label
			}
		}
	}
	return ""
}
