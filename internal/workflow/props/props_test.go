package props_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

func contract(t *testing.T) *schema.Schema {
	t.Helper()
	declared, err := value.Parse(`{"type": "object", "required": ["request"], "additionalProperties": false, "properties": {
		"request": {"type": "string", "minLength": 2}, "maxRounds": {"type": "integer", "default": 5},
		"dry_run": {"type": "boolean"}, "tags": {"type": "array", "items": {"type": "string"}},
		"sizes": {"type": "array", "items": {"type": "number"}}, "owner": {"type": "object"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := schema.CompileWithDefaults(declared)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestBuild(t *testing.T) {
	words := func(line string) props.Given { return props.Given{Words: strings.Fields(line)} }
	tests := []struct {
		name  string
		given props.Given
		want  string
	}{
		{"defaults", words("request=a=b"), `{"request":"a=b","maxRounds":5}`},
		{"text stays a string", words("request=12 maxRounds=12"), `{"request":"12","maxRounds":12}`},
		{"flags", words("--props-request go --props-max-rounds=-1 --props-dry-run"), `{"request":"go","maxRounds":-1,"dry_run":true}`},
		{"a word after a boolean", words("--props-dry-run request=go"), `{"dry_run":true,"request":"go","maxRounds":5}`},
		{"a boolean's value", words("--props-dry-run false request=go"), `{"dry_run":false,"request":"go","maxRounds":5}`},
		{"repeats", words("request=no request=go tags=1 --props-tags b sizes=1"), `{"request":"go","tags":["1","b"],"sizes":[1],"maxRounds":5}`},
		{"whole values", words(`request=go tags=["a"] owner={"a":1}`), `{"request":"go","tags":["a"],"owner":{"a":1},"maxRounds":5}`},
		{"precedence", props.Given{
			Env:    []string{`XMD_PROPS={"request":"env","maxRounds":1,"dry_run":true,"tags":["env"]}`, "XMD_PROPS_MAX_ROUNDS=2", "XMD_PROPS_REQUEST=named", "XMD_PROPS_DRY_RUN=true"},
			Object: value.ObjectOf("request", "file", "dry_run", false),
			Words:  []string{"request=word"},
		}, `{"request":"word","maxRounds":2,"dry_run":false,"tags":["env"]}`},

		{"missing", words(""), `the prop "request" is required; give it as request=VALUE after the document, or in --props FILE`},
		{"unknown name", words("requets=go"), `the document has no prop "requets"; did you mean request?`},
		{"unknown key", props.Given{Object: value.ObjectOf("request", "go", "tag", 1.0)}, `the document has no prop "tag"; did you mean tags?`},
		{"unknown flag", words("--props-max-round 1"), "unrecognized option: --props-max-round — the document declares no such property; did you mean --props-max-rounds?"},
		{"no value", words("--props-request --props-dry-run"), "--props-request requires a value"},
		{"no name", words("go"), `"go" is not a prop; write name=value`},
		{"wrong type", words("request=go maxRounds=many"), `the props do not fit the document's schema: "/maxRounds" must be integer`},
		{"short string", words("request=1"), `the props do not fit the document's schema: "/request" must NOT have fewer than 2 characters`},
		{"bad variable", props.Given{Env: []string{"XMD_PROPS=[]"}}, `XMD_PROPS:1:1: the props must be a JSON object, such as {"name": "value"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			built, err := props.Build(contract(t), test.given)
			got := value.JSON(built)
			if err != nil {
				got = err.Error()
			}
			if got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"saved.json": "\uFEFF{\r\n\t\"a\": \"é\"\r\n}", "broken.json": "{\n  \"a\": 1,\n}"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for arg, want := range map[string]string{
		"saved.json":  `{"a":"é"}`,
		`{"a": 1}`:    `{"a":1}`,
		"broken.json": "broken.json:3:1: the props are not valid JSON",
		"absent.json": "absent.json: ",
	} {
		read, err := props.Read(dir, arg)
		got := value.JSON(read)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("Read(%q) gave %s, want %s", arg, got, want)
		}
	}
}

func TestSeparate(t *testing.T) {
	rest, flags := props.Separate(strings.Fields("run a.md --props-n -1 --props f --props-b --raw --props-s=x y=1 -- --props-z"))
	if want := strings.Fields("run a.md --props f --raw y=1 -- --props-z"); !slices.Equal(rest, want) {
		t.Errorf("rest = %q, want %q", rest, want)
	}
	if want := strings.Fields("--props-n -1 --props-b --props-s=x"); !slices.Equal(flags, want) {
		t.Errorf("flags = %q, want %q", flags, want)
	}
}
