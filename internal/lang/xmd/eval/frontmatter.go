package eval

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

const draft07 = "http://json-schema.org/draft-07/schema#"

// readFrontMatter sets a document's props, returns and metadata.
func (l *Library) readFrontMatter(doc *Document) error {
	span := doc.Syntax.FrontMatter
	root, err := yamltree.ParseFrontMatter(doc.Syntax.File, span.Start, span.End)
	if err != nil {
		return err
	}
	if root.Kind != yamltree.Map && root.Kind != yamltree.Null {
		return source.Errorf(root.Pos, "front matter must be a map of keys and values; if the line of dashes is meant as a rule, put a blank line before it")
	}
	for n := range root.All() {
		if n.Date {
			return source.Errorf(n.Pos, "front matter must be JSON data, and %s is read as a date; put it in quotes", n.Text)
		}
	}
	if fault := dataFault(root.Value()); fault != "" {
		return source.Errorf(root.Pos, "front matter must be JSON data: %s", fault)
	}
	doc.meta = readMeta(root)
	if doc.Props, err = l.readProps(root.Get("props"), root.Get("required")); err != nil {
		return err
	}
	if declared := root.Get("returns"); declared != nil {
		doc.Returns, err = l.readReturns(declared)
	}
	return err
}

func readMeta(root *yamltree.Node) *value.Object {
	meta := value.NewObject(0)
	if explicit := root.Get("meta"); explicit != nil && explicit.Kind == yamltree.Map {
		for _, field := range explicit.Fields {
			v := field.Value
			if v.Get("type") != nil {
				v = v.Get("default")
			}
			meta.Set(field.Key.Text, v.Value())
		}
		return meta
	}
	for _, field := range root.Fields {
		if !slices.Contains([]string{"props", "required", "returns"}, field.Key.Text) {
			meta.Set(field.Key.Text, field.Value.Value())
		}
	}
	return meta
}

func (l *Library) readProps(declared, required *yamltree.Node) (*schema.Schema, error) {
	switch {
	case declared == nil && required != nil:
		return nil, source.Errorf(required.Pos, `frontmatter declares "required" without "props"`)
	case declared == nil:
		return l.schemas.compile(schema.Concise(value.NewObject(0), nil))
	case declared.Kind != yamltree.Map:
		return nil, source.Errorf(declared.Pos, `"props" must be a map of names and schemas, or a JSON Schema object`)
	}
	properties, build := declared, conciseProps
	if isFullSchema(declared) {
		properties, build = declared.Get("properties"), fullProps
	}
	contract, err := build(declared, required)
	if err != nil {
		return nil, err
	}
	if reserved := cmp.Or(properties.Get("slot"), properties.Get("as")).Key(); reserved != nil {
		return nil, source.Errorf(reserved.Pos, `"%s" is a reserved prop name and cannot be declared as a component prop`, reserved.Text)
	}
	return l.compileDeclared(declared, "props", contract)
}

func isFullSchema(declared *yamltree.Node) bool {
	return declared.Get("type") != nil || declared.Get("$schema") != nil
}

func fullProps(declared, required *yamltree.Node) (value.Value, error) {
	if required != nil {
		return nil, source.Errorf(required.Pos, `frontmatter declares "required" alongside a full "props" schema; a full schema declares "required" inside "props"`)
	}
	if err := checkDialect(declared, "props"); err != nil {
		return nil, err
	}
	if kind := declared.Get("type"); kind == nil || kind.Value() != "object" {
		return nil, source.Errorf(cmp.Or(kind, declared).Pos, `root props schema must declare type: "object"`)
	}
	return declared.Value(), nil
}

func conciseProps(declared, required *yamltree.Node) (value.Value, error) {
	if err := checkProperties(declared, "prop"); err != nil {
		return nil, err
	}
	if required == nil {
		return concise(declared, nil), nil
	}
	if required.Kind != yamltree.List {
		return nil, source.Errorf(required.Pos, `frontmatter "required" must be an array of prop names`)
	}
	names := []string{}
	for _, name := range required.Items {
		if name.Kind != yamltree.String {
			return nil, source.Errorf(name.Pos, `frontmatter "required" must list prop names as strings`)
		}
		if declared.Get(name.Text) == nil {
			return nil, source.Errorf(name.Pos, `frontmatter "required" names "%s", which no prop declares`, name.Text)
		}
		names = append(names, name.Text)
	}
	return concise(declared, names), nil
}

func (l *Library) readReturns(declared *yamltree.Node) (*schema.Schema, error) {
	if declared.Kind != yamltree.Map {
		return nil, source.Errorf(declared.Pos, `"returns" must declare a JSON Schema object`)
	}
	if isFullSchema(declared) {
		if err := checkDialect(declared, "returns"); err != nil {
			return nil, err
		}
		return l.compileDeclared(declared, "return", declared.Value())
	}
	if err := checkProperties(declared, "returns property"); err != nil {
		return nil, err
	}
	names := []string{}
	for _, field := range declared.Fields {
		names = append(names, field.Key.Text)
	}
	return l.compileDeclared(declared, "return", concise(declared, names))
}

func (l *Library) compileDeclared(declared *yamltree.Node, what string, contract value.Value) (*schema.Schema, error) {
	compiled, err := l.schemas.compile(contract)
	if err != nil {
		return nil, source.Errorf(declared.Key().Pos, "invalid %s schema: %s", what, err)
	}
	return compiled, nil
}

func checkDialect(declared *yamltree.Node, key string) error {
	if dialect := declared.Get("$schema"); dialect != nil && dialect.Value() != draft07 {
		return source.Errorf(dialect.Pos, `%s "$schema" must be draft-07 (%s), got %s`, key, draft07, value.JSON(dialect.Value()))
	}
	return nil
}

func checkProperties(declared *yamltree.Node, what string) error {
	for _, field := range declared.Fields {
		if kind := field.Value.Kind; kind != yamltree.Map && kind != yamltree.Bool {
			return source.Errorf(field.Key.Pos, `%s "%s" must declare a JSON Schema object or boolean`, what, field.Key.Text)
		}
	}
	return nil
}

// concise returns the schema that a map of names and schemas stands for.
func concise(declared *yamltree.Node, required []string) value.Value {
	properties, _ := declared.Value().(*value.Object)
	return schema.Concise(properties, required)
}
