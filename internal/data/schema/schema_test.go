package schema

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
)

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func mustCompile(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Compile(parse(t, text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// ajvCases returns schemas and values with what Ajv 8.20.0 made of them.
func ajvCases(t testing.TB) []value.Value {
	t.Helper()
	data, err := os.ReadFile("testdata/ajv.json")
	if err != nil {
		t.Fatal(err)
	}
	return value.ItemsAt(parse(t, string(data)))
}

func TestAgreesWithAjv(t *testing.T) {
	for _, test := range ajvCases(t) {
		t.Run(value.String(value.At(test, "name")), func(t *testing.T) {
			compile := Compile
			if value.At(test, "useDefaults") == true {
				compile = CompileWithDefaults
			}
			s, err := compile(value.At(test, "schema"))
			if want := value.At(test, "error"); (err != nil || want != nil) && fmt.Sprint(err) != want {
				t.Fatalf("got error %v\nwant %v", err, want)
			}
			for _, check := range value.ItemsAt(test, "checks") {
				given := value.At(check, "value")
				before := value.JSON(given)
				filled, issues := s.Complete(given)
				got := value.NewArray()
				for _, issue := range issues {
					got.Items = append(got.Items, issue.Value())
				}
				if got, want := value.JSON(got), value.JSON(value.At(check, "issues")); got != want {
					t.Errorf("%s:\n got %s\nwant %s", before, got, want)
				}
				if want, ok := value.ObjectAt(check).Get("filled"); ok && value.JSON(filled) != value.JSON(want) || value.JSON(given) != before {
					t.Errorf("%s is filled to %s, and is now %s", before, value.JSON(filled), value.JSON(given))
				}
			}
		})
	}
}

func TestIssueLines(t *testing.T) {
	props := value.ObjectAt(parse(t, `{"a/b":{"type":"string"},"n":{"type":"number"}}`))
	s := mustCompile(t, value.JSON(Concise(props, []string{"a/b"})))
	got := fmt.Sprint(s.Validate(parse(t, `{"x":1,"n":""}`)), s.Validate(nil))
	want := `["/a~1b" must have required property 'a/b' "/x" must NOT have additional properties "/n" must be number] [(root) must be object]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestConcise(t *testing.T) {
	got := value.JSON(Concise(nil, nil)) + value.JSON(Concise(value.ObjectOf("a", true), []string{"a"}))
	want := `{"type":"object","properties":{},"additionalProperties":false}` +
		`{"type":"object","properties":{"a":true},"required":["a"],"additionalProperties":false}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFillDefaultsKeepsWhatIsComplete(t *testing.T) {
	s := mustCompile(t, `{"type":"object","properties":{"a":{"type":"number","default":1}}}`)
	for _, text := range []string{`{"a":2}`, `{"a":"wrong"}`} {
		if v := parse(t, text); s.FillDefaults(v) != v {
			t.Errorf("%s was copied", text)
		}
	}
	if empty := value.NewObject(0); value.JSON(s.FillDefaults(empty)) != `{"a":1}` || s.Validate(empty) != nil || empty.Len() != 0 {
		t.Errorf("{} is filled to %s, and is now %s", value.JSON(s.FillDefaults(empty)), value.JSON(empty))
	}
}

const verdictSchema = `{
	"type": "object", "required": ["passed", "review"], "additionalProperties": false,
	"properties": {
		"passed": {"type": "boolean"},
		"review": {"$ref": "#/definitions/text"},
		"risk": {"type": "string", "enum": ["low", "high"], "default": "low"},
		"notes": {"type": "array", "uniqueItems": true, "items": {"anyOf": [{"type": "integer", "minimum": 500}, {"$ref": "#/definitions/text"}]}},
		"scores": {"type": "object", "additionalProperties": {"oneOf": [{"type": "null"}, {"type": "number", "multipleOf": 2}]}}
	},
	"definitions": {"text": {"type": "string", "minLength": 1}, "unused": {"const": 1}}
}`

const verdict = `{"passed":true,"review":"Sound.","risk":"high","notes":["a",700,"b"],"scores":{"x":4,"y":null}}`

func TestValidValueAllocatesNothing(t *testing.T) {
	s, v := mustCompile(t, verdictSchema), parse(t, verdict)
	got := testing.AllocsPerRun(100, func() {
		if _, issues := s.Complete(v); issues != nil || s.Validate(v) != nil {
			t.Fatal(issues)
		}
	})
	if got != 0 {
		t.Errorf("%v allocations", got)
	}
}

func TestRefusals(t *testing.T) {
	wide := value.Value(value.NewObject(0))
	for range 60 { // as YAML's aliases can write it
		wide = value.ObjectOf("allOf", value.NewArray(wide, wide))
	}
	for want, schemas := range map[string][]value.Value{
		"must be object or boolean": {nil, "string", value.NewArray()},
		"asynchronous":              {parse(t, `{"$async":true}`)},
		"which is the limit":        {wide},
		"would never end": {
			parse(t, `{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}}}`),
			parse(t, `{"$id":"urn:a","anyOf":[{"type":"null"},{"not":{"$ref":"#"}}]}`),
		},
	} {
		for i, schema := range schemas {
			if _, err := Compile(schema); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("schema %d: got %v, want %q", i, err, want)
			}
		}
	}
}

// doubling returns a schema that applies its last definition 2^60 times.
func doubling(root string) string {
	definitions := `"d60":{"type":"number"}`
	for i := range 60 {
		definitions += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	return `{` + root + `,"$defs":{` + definitions + `}}`
}

func TestCostlyValidationFails(t *testing.T) {
	for name, test := range map[string]struct{ schema, value string }{
		"doubling references": {doubling(`"$ref":"#/$defs/d0"`), `1`},
		"the same, negated":   {doubling(`"not":{"$ref":"#/$defs/d0"}`), `1`},
		"endless defaults":    {`{"$id":"urn:a","type":"object","properties":{"a":{"$ref":"#","default":{}}}}`, `{}`},
		"backtracking":        {`{"type":"string","not":{"pattern":"^(?=a)(a|aa)+(a|aa)+$"}}`, `"` + strings.Repeat("a", 80) + `!"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, issues := mustCompile(t, test.schema).Complete(parse(t, test.value))
			if len(issues) != 1 || issues[0].Keyword != KeywordLimit {
				t.Errorf("got %v, want the limit", issues)
			}
		})
	}
}

func TestLargeValues(t *testing.T) {
	s, list := mustCompile(t, `{"type":"array","uniqueItems":true,"items":{"type":"array","items":{"type":"number"}}}`), value.NewArray()
	for i := range freeSteps / 2 {
		list.Items = append(list.Items, value.NewArray(float64(i)))
	}
	if issues := s.Validate(list); issues != nil {
		t.Errorf("a long list has %v", issues)
	}
	list.Items = append(list.Items[:200], value.NewArray(7.0))
	if got, want := fmt.Sprint(s.Validate(list)), "[(root) must NOT have duplicate items (items ## 7 and 200 are identical)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	issues := s.Validate(value.NewArray(slices.Repeat([]value.Value{nil}, 2*maxIssues)...))
	if len(issues) != maxIssues+1 || issues[maxIssues].Keyword != KeywordLimit {
		t.Errorf("%d issues, the last %v", len(issues), issues[len(issues)-1])
	}
}

func TestPatternsAreJavaScripts(t *testing.T) {
	for _, test := range []struct{ pattern, matches, misses string }{
		{`^.$`, "😀", "\u2028"},
		{`^a$`, "a", "a\n"},
		{`^\s$`, "\ufeff", "\u0085"},
		{`^[^\S]\d$`, "\u00a01", " ٣"},
		{`^[^][[:a]$`, "\n:", "\nb"},
		{`^\ud83d\ude00\u{61}\cJ$`, "😀a\n", "a\n"},
		{`\d\ud83d`, "1\xed\xa0\xbd", "1😀"},
		{`^(?!no)(?<c>.)\k<c>$`, "\xed\xa0\xbd\xed\xa0\xbd", "ab"},
		{`^\p{Script=Greek}{1,2000}$`, "αβ", "ab"},
		{`^(a+)+$`, "aa", strings.Repeat("a", 80) + "!"},
	} {
		s := mustCompile(t, value.JSON(value.ObjectOf("type", "string", "pattern", test.pattern)))
		if hit, miss := s.Validate(test.matches), s.Validate(test.misses); hit != nil || len(miss) != 1 || miss[0].Keyword != "pattern" {
			t.Errorf("/%s/: %q has %v and %q has %v", test.pattern, test.matches, hit, test.misses, miss)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(verdictSchema, verdict)
	for _, test := range ajvCases(f) {
		f.Add(value.JSON(value.At(test, "schema")), `{"a":[1,"b",{}]}`)
	}
	f.Fuzz(func(t *testing.T, schemaText, valueText string) {
		written, _ := value.Parse(schemaText)
		v, _ := value.Parse(valueText)
		s, err := Compile(written)
		if err != nil {
			return
		}
		s.Complete(v)
		if valid := s.Validate(v) == nil; valid != s.Accepts(written, v) {
			t.Fatalf("Validate finds it valid: %v, and Accepts does not agree", valid)
		}
		if example, ok := s.Example(written, "text"); ok && s.Validate(example) != nil {
			t.Fatalf("the example %s has %v", value.JSON(example), s.Validate(example))
		}
		for _, c := range s.Constraints() {
			_, _ = s.Without(c.Pointer)
		}
	})
}

func BenchmarkVerdict(b *testing.B) {
	s, v := mustCompile(b, verdictSchema), parse(b, verdict)
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			_, _ = Compile(s.Value())
		}
	})
	b.Run("validate", func(b *testing.B) {
		for b.Loop() {
			s.Validate(v)
		}
	})
}
