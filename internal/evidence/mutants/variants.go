package mutants

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// The search varies responses, and takes props as given. These variants of a
// start make up for that. Each can only show a further difference, so a guess
// that misses costs a scenario, and never makes a mutant equivalent.

// A change is one prop set another way.
type change struct {
	path []string
	to   value.Value
}

// switched returns the start with each prop in turn set another way.
func (s *start) switched() (starts []*start) {
	contract := s.workflow.Props()
	for _, c := range s.changes(contract.Value(), s.filled(), nil) {
		props := s.props
		if len(c.path) > 1 {
			props = s.filled()
		}
		starts = append(starts, s.with(setAt(props, c.path, c.to), &c))
	}
	return starts
}

// withFiles returns the start with a file for each search that finds none, or nil
// if the workflow makes no search.
func (s *start) withFiles() *start {
	if !s.searchesFiles {
		return nil
	}
	other := *s
	other.invents = true
	return &other
}

// filled returns a deep copy of the props, with their defaults.
func (s *start) filled() *value.Object {
	v, _ := value.Parse(value.JSON(s.workflow.Props().FillDefaults(s.props.Clone())))
	props, _ := v.(*value.Object)
	return props
}

func setAt(object *value.Object, path []string, v value.Value) *value.Object {
	if len(path) > 1 {
		v = setAt(value.ObjectAt(object, path[0]), path[1:], v)
	}
	changed := object.Clone()
	changed.Set(path[0], v)
	return changed
}

// changes lists other values for the fields of one object among the props. A
// field of a prop is changed only if a document names it.
func (s *start) changes(part value.Value, current *value.Object, path []string) (all []change) {
	for name, declared := range value.SchemaProperties(s.workflow.Props().Resolve(part)).All() {
		at := append(slices.Clip(path), name)
		v, given := current.Get(name)
		if inner, ok := v.(*value.Object); ok {
			all = append(all, s.changes(declared, inner, at)...)
		}
		if len(path) > 0 && !strings.Contains(s.text, "props."+strings.Join(at, ".")) {
			continue
		}
		for _, other := range s.alternatives(declared, at, v, given) {
			if !given || !value.Equal(v, other) {
				all = append(all, change{at, other})
			}
		}
	}
	return all
}

// alternatives returns a flag's values, a choice's, a value for what has none or
// an empty one, and whatever the conditions that name the prop compare it with.
func (s *start) alternatives(declared value.Value, path []string, v value.Value, given bool) (all []value.Value) {
	contract := s.workflow.Props()
	keywords := contract.Resolve(declared)
	if choices := value.As[*value.Array](keywords, "enum"); choices != nil {
		return choices.Items
	}
	if value.At(keywords, "type") == "boolean" {
		return []value.Value{true, false}
	}
	if example, ok := contract.Example(declared, "example-"+strings.Join(path, "-")); ok && (!given || value.String(v) == "") {
		all = append(all, example)
	}
	if n, ok := v.(float64); ok {
		all = append(all, n+1)
	}
	prop := regexp.MustCompile(`props\.` + regexp.QuoteMeta(strings.Join(path, ".")) + `\b`)
	for _, condition := range s.conditions {
		if prop.MatchString(condition.Text) {
			all = append(append(all, "", 0.0, value.NewArray()), around(condition.Constants)...)
		}
	}
	return all // the root refuses those of another type
}

// around returns some constants, with the neighbours of each number.
func around(constants []value.Value) (all []value.Value) {
	for _, constant := range constants {
		if n, ok := constant.(float64); ok {
			all = append(all, n-1, n, n+1)
		} else {
			all = append(all, constant)
		}
	}
	return all
}

// withDistinctProps returns the start with no text among its props that equals another, or
// stands in a document. Two props that a scenario happens to make equal would
// otherwise pass for one.
func (s *start) withDistinctProps() *start {
	props, seen := s.filled(), map[string]bool{}
	eachText(props, "distinct", func(path, text string, set func(string)) {
		if _, isFile := s.files[text]; seen[text] || !isFile && s.mentions(text) {
			if set(path); len(s.workflow.Props().Validate(props)) > 0 {
				set(text)
			}
		}
		seen[text] = true
	})
	return s.with(props, nil)
}

// mentions reports whether a text stands in a document, other than as a part of a
// longer word. Each start costs a whole search, and "remain" is no reason to try
// a branch that is not called "main".
func (s *start) mentions(text string) bool {
	pattern, err := regexp.Compile(`(?:^|[^A-Za-z]|\\[a-z])` + regexp.QuoteMeta(text) + `(?:$|[^A-Za-z])`)
	return err != nil || text == "" || pattern.MatchString(s.text)
}

// eachText visits the strings inside an object or a list.
func eachText(v value.Value, path string, visit func(path, text string, set func(string))) {
	step := func(key string, part value.Value, set func(string)) {
		if text, ok := part.(string); ok {
			visit(path+"-"+key, text, set)
		}
		eachText(part, path+"-"+key, visit)
	}
	switch v := v.(type) {
	case *value.Object:
		for _, key := range v.Keys() {
			part, _ := v.Get(key)
			step(key, part, func(text string) { v.Set(key, text) })
		}
	case *value.Array:
		for i, item := range v.Items {
			step(fmt.Sprint(i+1), item, func(text string) { v.Items[i] = text })
		}
	}
}
