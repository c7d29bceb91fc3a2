package sample

import (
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
