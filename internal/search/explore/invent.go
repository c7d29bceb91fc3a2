package explore

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// InventProps completes props with a value for each required one that has none,
// and names those. No two invented texts are alike.
func InventProps(contract *schema.Schema, given *value.Object) (props *value.Object, invented []string) {
	props = given.Clone()
	if contract == nil {
		return props, nil
	}
	root := contract.Resolve(contract.Value())
	for _, required := range value.ItemsAt(root, "required") {
		name := value.String(required)
		node := property(root, name)
		keywords, _ := contract.Resolve(node).(*value.Object)
		_, hasDefault := keywords.Get("default")
		if _, has := props.Get(name); has || hasDefault {
			continue
		}
		if v, ok := invent(contract, node, name); ok {
			props.Set(name, v)
			invented = append(invented, name)
		}
	}
	return props, invented
}

// invent makes a valid value whose text is named after its place. The text is
// one word, since a prop may well name an agent or a file.
func invent(contract *schema.Schema, node value.Value, name string) (value.Value, bool) {
	example, ok := contract.Example(node, "example-"+name)
	fields, isObject := example.(*value.Object)
	if !ok || !isObject {
		return example, ok
	}
	keywords := contract.Resolve(node)
	named := fields.Clone()
	for key := range fields.All() {
		if v, ok := invent(contract, property(keywords, key), fmt.Sprintf("%s-%s", name, key)); ok {
			named.Set(key, v)
		}
	}
	if contract.Accepts(node, named) {
		return named, true
	}
	return example, true
}

func property(keywords value.Value, name string) value.Value {
	if node, ok := value.SchemaProperties(keywords).Get(name); ok {
		return node
	}
	return true
}

var alternatives = regexp.MustCompile(`\{([^,{}]*)[^{}]*\}`)

// ExamplePath makes up the path of a file that a search for files would find.
func ExamplePath(glob providers.Glob) (string, bool) {
	wildcards := strings.NewReplacer("**/", "", "**", "example", "*", "example", "?", "x")
	for _, pattern := range glob.Include {
		if path := wildcards.Replace(alternatives.ReplaceAllString(pattern, "$1")); glob.Match(path) {
			return path, true
		}
	}
	return "", false
}
