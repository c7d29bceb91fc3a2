//go:build differential

package differential

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

func TestSchemas(t *testing.T) {
	for _, test := range []struct {
		name        string
		useDefaults bool
		slip        int
	}{
		{"issues", false, 200},
		{"defaults", true, 200},
		{"rejections", false, 6},
		{"rejections with defaults", true, 12},
	} {
		t.Run(test.name, func(t *testing.T) {
			generate := func(d dice) *value.Object {
				written := (&author{dice: d, slip: test.slip}).document()
				return value.ObjectOf("schema", written, "values", d.valuesFor(written), "useDefaults", test.useDefaults)
			}
			compare(t, "schema", 3000, generate, validateAll)
		})
	}
}

func field(o *value.Object, key string) value.Value {
	v, _ := o.Get(key)
	return v
}

func items(o *value.Object, key string) []value.Value { return field(o, key).(*value.Array).Items }

func validateAll(question *value.Object) string {
	compile, useDefaults := schema.Compile, field(question, "useDefaults") == true
	if useDefaults {
		compile = schema.CompileWithDefaults
	}
	s, err := compile(field(question, "schema"))
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for _, v := range items(question, "values") {
		issues, listed := s.Validate(v), value.NewArray()
		if useDefaults {
			v, issues = s.Complete(v)
		}
		for _, issue := range issues {
			if issue.Keyword == schema.KeywordLimit { // a default that holds itself
				return "error: Maximum call stack size exceeded"
			}
			listed.Items = append(listed.Items, issue.Value())
		}
		lines = append(lines, value.JSON(value.NewArray(v, listed)))
	}
	return strings.Join(lines, "\n")
}

// valuesFor mixes arbitrary values with a valid one and near misses of it.
func (d dice) valuesFor(written value.Value) *value.Array {
	values := []value.Value{d.data(2), d.data(2), d.data(3), d.object(2), value.NewObject(0)}
	if s, err := schema.Compile(written); err == nil {
		if example, ok := s.Example(written, "ab"); ok {
			values = append(values, example, d.alter(example), d.alter(example), d.alter(d.alter(example)))
		}
	}
	return value.NewArray(values...)
}

func (d dice) name() string { return pick(d, "a", "a", "b", "b", "c", "x1", "x2", "1", "p/q~é ") }

func (d dice) data(depth int) value.Value {
	switch choice := d.IntN(3); {
	case depth > 0 && choice == 0:
		return d.object(depth)
	case depth > 0 && choice == 1:
		list := value.NewArray()
		for range pick(d, 0, 1, 2, 3, 4, 6) {
			list.Items = append(list.Items, d.data(depth-1-d.IntN(2)))
		}
		return list
	}
	return pick[value.Value](d, nil, true, false, 0.0, 1.0, 2.0, -3.0, 0.3, 1.5, 10.0, 1e21, "", "a", "ab", "1", "abc1", "😀😀", highSurrogate)
}

func (d dice) object(depth int) *value.Object {
	o := value.NewObject(0)
	for range d.IntN(5) {
		o.Set(d.name(), d.data(depth-1))
	}
	return o
}

// alter changes or adds one part of a value.
func (d dice) alter(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Object:
		altered, name := v.Clone(), pick(d, append(v.Keys(), d.name())...)
		altered.Set(name, d.alter(field(v, name)))
		return altered
	case *value.Array:
		extended := append(append([]value.Value{}, v.Items...), v.Items...)
		extended = append(extended[:d.IntN(len(extended)+1)], d.data(1))
		at := d.IntN(len(extended))
		extended[at] = d.alter(extended[at])
		return value.NewArray(extended...)
	}
	return d.data(1)
}

func TestPatterns(t *testing.T) {
	generate := func(d dice) *value.Object {
		subjects := value.NewArray()
		for range 12 {
			subjects.Items = append(subjects.Items, d.join(4, "a", "a", "b", "A", "1", "-", "_", " ", "\n", "\r", "\u00a0", "\u2028", "é", "٣", "😀", highSurrogate))
		}
		return value.ObjectOf("pattern", d.pattern(), "subjects", subjects)
	}
	compare(t, "pattern", 20_000, generate, func(question *value.Object) string {
		s, err := schema.Compile(value.ObjectOf("type", "string", "pattern", field(question, "pattern")))
		if err != nil {
			return "error: " + err.Error()
		}
		verdicts := value.NewArray()
		for _, subject := range items(question, "subjects") {
			verdicts.Items = append(verdicts.Items, s.Validate(subject) == nil)
		}
		return value.JSON(verdicts)
	})
}

// pattern avoids two places where V8 strays from the standard: it finds \B
// between the halves of a surrogate pair, and no match for [^a]$ in "a😀".
func (d dice) pattern() string {
	sound := []string{"a", "b", "a+", "b*?", "é", "😀", ".", ".?", "^", "$", "|", `\d`, `\D`, `\w`, `\W`, `\s`, `\S`, `\b`, `\Ba`, `\n`, `\.`, `\/`,
		"[a-z]", "[^a]+", "[]", "[^]", `[\s\d]`, `[^\S]`, `[\w-]`, `[a\-z]`, "[[:alpha:]", `[\b]`, "a{2}", ".{1,2}", "a{0,1001}", "(a|b)", "(?:ab)+", `(?<n>.)\k<n>`, `(.)\1`,
		"(?=a)", "(?!a)", "(?<=a)", "(?<!b)", `\p{L}`, `\P{Lu}`, `[\p{Nd}_]`, `\p{Script=Latin}`, `\u00e9`, `\u{1F600}`, `\ud83d\ude00`, `[\ud800-\udbff]`, `\x41`, `\cJ`, "(?i:a)"}
	loose := []string{"(", ")", "[", "]", "{", "}", "*", "?", "-", `\`, `\-`, `\_`, `\a`, `\z`, `\1`, `\00`, `\x`, `\u`, `\c`, `\k`, `\k<z>`, `\p{Nope}`, `\p`,
		"{1}", "{,2}", "{2,1}", "[z-a]", `[\d-a]`, "(?i)", "(?P<n>a)", "(?<1>a)", "(?#)"}
	if d.oneIn(3) {
		return d.join(2, sound...) + pick(d, loose...) + d.join(1, sound...)
	}
	return d.join(5, sound...)
}
