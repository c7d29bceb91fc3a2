package flow_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/flow"
)

const schemaFile = "../../../docs/schemas/flow.schema.json"

func TestSchemaHasTheCatalogsOptions(t *testing.T) {
	type shape struct {
		Required   []string
		Properties map[string]any
	}
	var published struct {
		shape
		Definitions map[string]shape
	}
	if err := json.Unmarshal([]byte(readFile(t, schemaFile)), &published); err != nil {
		t.Fatal(err)
	}
	compare := func(what string, got shape, options []flow.Option) {
		delete(got.Properties, "kind")
		var names, required []string
		for _, o := range options {
			if o.Unsupported == "" {
				names = append(names, o.Name)
			}
			if o.Required {
				required = append(required, o.Name)
			}
		}
		if slices.Sort(names); !slices.Equal(slices.Sorted(maps.Keys(got.Properties)), names) || !slices.Equal(got.Required, required) {
			t.Errorf("%s should have %q and require %q", what, names, required)
		}
	}
	catalog := flow.NewCatalog()
	compare("the graph", published.shape, catalog.Options)
	for _, kind := range catalog.Kinds {
		compare(string(kind.Kind), published.Definitions[string(kind.Kind)], kind.Options)
	}
}

// The schema never refuses a graph that loads, and refuses every graph whose
// shape the parser does. Each part of a graph is removed, added to and replaced.
func TestSchemaAgreesWithTheParser(t *testing.T) {
	published, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[bool]int{}
	for _, text := range []string{shipChange(t), mutable} {
		root, _ := yamltree.Parse(&source.File{Text: text})
		for _, variant := range append(variants(root.Value()), root.Value()) {
			g := parse(value.JSON(variant))
			data, _ := jsonschema.UnmarshalJSON(strings.NewReader(value.JSON(variant)))
			refusal := published.Validate(data)
			verdicts[refusal == nil]++
			if refusal != nil && g.Err() == nil {
				t.Errorf("only the schema refuses %s\n%v", value.JSON(variant), refusal)
			}
			for _, p := range g.Problems {
				if refusal == nil && slices.Contains(strings.Fields("version unknown-key missing-key missing-otherwise missing-at-limit bad-value"), p.Rule) {
					t.Errorf("only the parser refuses %s\n%s: %s", value.JSON(variant), p.Path, p.Message)
				}
			}
		}
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("too few of either verdict: %v", verdicts)
	}
}

// variants returns v with one change each.
func variants(v value.Value) []value.Value {
	all := []value.Value{"word", 0.0, true, value.NewArray(), value.NewObject(0)}
	switch v := v.(type) {
	case *value.Object:
		with := func(key string, changed value.Value) {
			clone := v.Clone()
			clone.Set(key, changed)
			all = append(all, clone)
		}
		with("surplus", 1.0)
		for key, field := range v.All() {
			with(key, value.Undefined{})
			for _, changed := range variants(field) {
				with(key, changed)
			}
		}
	case *value.Array:
		for i, item := range v.Items {
			for _, changed := range variants(item) {
				all = append(all, value.NewArray(slices.Replace(slices.Clone(v.Items), i, i+1, changed)...))
			}
		}
	}
	return all
}
