package schema

import (
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
)

const library = `{"$defs":{
	"name": {"type":"string","minLength":2},
	"named": {"type":"object","properties":{"name":{"$ref":"#/$defs/name"}},"required":["name"]},
	"tree": {"type":"object","required":["kids"],"properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/tree"}}}},
	"chain": {"type":"object","required":["next"],"properties":{"next":{"anyOf":[{"$ref":"#/$defs/chain"},{"type":"null"}]}}},
	"endless": {"type":"object","required":["a","b"],"properties":{"a":{"$ref":"#/$defs/endless"},"b":{"$ref":"#/$defs/endless"}}}
}}`

func TestResolve(t *testing.T) {
	s := mustCompile(t, library)
	for sub, want := range map[string]string{
		`true`:                     `true`,
		`{"$ref":"#/$defs/name"}`:  `{"type":"string","minLength":2}`,
		`{"$ref":"#/$defs/other"}`: `false`,
		`{"$ref":"#/$defs/name","minLength":1,"maxLength":5}`:                                        `{"minLength":2,"maxLength":5,"type":"string"}`,
		`{"allOf":[{"type":["number","null"],"enum":[1,2]},{"type":"integer","enum":[2,3]}]}`:        `{"type":"integer","enum":[2]}`,
		`{"allOf":[{"type":"string"},{"type":"null"}]}`:                                              `false`,
		`{"pattern":"a","allOf":[{"pattern":"b"}]}`:                                                  `{"pattern":"a","allOf":[{"pattern":"b"}]}`,
		`{"allOf":[{"$ref":"#/$defs/named"},{"properties":{"n":true},"required":["n"]}]}`:            `{"type":"object","properties":{"name":{"$ref":"#/$defs/name"},"n":true},"required":["name","n"]}`,
		`{"properties":{"a":true},"additionalProperties":false,"allOf":[{"properties":{"b":true}}]}`: `{"properties":{"a":true,"b":false},"additionalProperties":false}`,
	} {
		if got := value.JSON(s.Resolve(parse(t, sub))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sub, got, want)
		}
	}
}

func TestAccepts(t *testing.T) {
	s := mustCompile(t, verdictSchema)
	review := value.At(value.At(s.Value(), "properties"), "review")
	for _, sub := range []value.Value{review, parse(t, `{"allOf":[{"$ref":"#/definitions/text"}]}`), parse(t, `{"minLength":1}`)} {
		if !s.Accepts(sub, "a") || s.Accepts(sub, "") {
			t.Errorf("%s does not tell an empty string from another", value.JSON(sub))
		}
	}
	for _, sub := range []string{`false`, `null`, `{"minLength":"1"}`, `{"$ref":"#/absent"}`} {
		if s.Accepts(parse(t, sub), "a") {
			t.Errorf("%s accepts something", sub)
		}
	}
}

func TestExample(t *testing.T) {
	s := mustCompile(t, library)
	for _, test := range []struct{ sub, want string }{
		{`true`, `"text"`},
		{`{"enum":["a","text"]}`, `"text"`},
		{`{"type":"number","enum":["a",3]}`, `3`},
		{`{"const":{"a":null}}`, `{"a":null}`},
		{`{"type":["null","boolean"]}`, `true`},
		{`{"type":"string","maxLength":2}`, `"te"`},
		{`{"type":"string","minLength":6}`, `"textxx"`},
		{`{"type":"string","not":{"const":"text"}}`, `"text2"`},
		{`{"type":"string","pattern":"^[a-z]+$"}`, `"text"`},
		{`{"type":"string","pattern":"\\.md$"}`, `"text.md"`},
		{`{"type":"string","pattern":"^https?://"}`, `"http://text"`},
		{`{"type":"string","pattern":"^[A-Z]{2,4}-\\d+$","minLength":8}`, `"AAAA-111"`},
		{`{"type":"integer"}`, `1`},
		{`{"type":"integer","maximum":0}`, `0`},
		{`{"type":"integer","exclusiveMinimum":1000,"multipleOf":7}`, `1001`},
		{`{"type":"integer","exclusiveMaximum":-2.5}`, `-3`},
		{`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`, `0.5`},
		{`{"type":"array","items":{"type":"string"}}`, `["text"]`},
		{`{"type":"array","maxItems":0}`, `[]`},
		{`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"integer","minimum":4}}`, `[4,5,6]`},
		{`{"type":"array","minItems":2,"uniqueItems":true,"items":{"$ref":"#/$defs/named"}}`, `[{"name":"text"},{"name":"text2"}]`},
		{`{"type":"array","minItems":2,"items":[{"const":1},{"type":"null"}]}`, `[1,null]`},
		{`{"type":"array","minItems":2,"contains":{"const":7}}`, `[7,"text"]`},
		{`{"type":"object","properties":{"a":{"type":"null"},"b":true,"c":true},"required":["c"],"dependencies":{"c":["a"]}}`, `{"c":"text","a":null}`},
		{`{"type":"object","minProperties":1,"additionalProperties":false,"patternProperties":{"^x-$":{"const":1}}}`, `{"x-":1}`},
		{`{"oneOf":[{"type":"number"},{"type":"integer","maximum":1}]}`, `2`},
		{`{"type":"string","anyOf":[{"type":"null"},{"const":"b"}]}`, `"b"`},
		{`{"type":"integer","if":{"minimum":0},"then":{"const":40},"else":false}`, `40`},
		{`{"$ref":"#/$defs/tree"}`, `{"kids":[{"kids":[]}]}`},
		{`{"$ref":"#/$defs/chain"}`, `{"next":{"next":null}}`},

		{`false`, ``},
		{`{"$ref":"#/$defs/endless"}`, ``},
		{`{"type":"integer","minimum":0.2,"maximum":0.8}`, ``},
		{`{"type":"string","minLength":1e300}`, ``},
		{`{"type":"string","minLength":400000,"pattern":"^(?=b)a+$"}`, ``},
		{`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"boolean"}}`, ``},
	} {
		got := ""
		if v, ok := s.Example(parse(t, test.sub), "text"); ok {
			got = value.JSON(v)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.sub, got, test.want)
		}
	}
}

func TestExampleMeetsEverydayPatterns(t *testing.T) {
	for _, pattern := range []string{
		`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`,
		`^v?(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$`,
		`^[^@\s]+@[^@\s]+\.[a-z]{2,}$`,
		`^(?=.*\d)(?=.*[A-Z])(?!.*\s).{8,}$`,
		`^\p{Lu}\p{Script=Greek}+$`,
	} {
		s := mustCompile(t, value.JSON(value.ObjectOf("type", "string", "pattern", pattern)))
		if v, ok := s.Example(s.Value(), "some text"); !ok || s.Validate(v) != nil {
			t.Errorf("/%s/: got %v, %v", pattern, v, ok)
		}
	}
}
