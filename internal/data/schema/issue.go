package schema

import (
	"cmp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An Issue is one way in which a value fails its schema, as Ajv reports it.
type Issue struct {
	InstancePath string // a JSON Pointer into the value
	SchemaPath   string // a URI fragment that ends in the keyword
	Keyword      string
	Params       *value.Object
	Message      string
}

// KeywordLimit marks the issue that says validation stopped at one of its
// limits. Ajv has no such issue: it would hang or overflow its stack.
const KeywordLimit = "limit"

// Value returns the issue as the object that a document sees.
func (i Issue) Value() value.Value {
	return value.ObjectOf("instancePath", i.InstancePath, "schemaPath", i.SchemaPath,
		"keyword", i.Keyword, "params", cmp.Or(i.Params, value.NewObject(0)), "message", i.Message)
}

// Pointer returns InstancePath, extended to the property that is missing or
// unwanted if the issue is about one.
func (i Issue) Pointer() string {
	var name value.Value
	switch i.Keyword {
	case "required":
		name, _ = i.Params.Get("missingProperty")
	case "additionalProperties":
		name, _ = i.Params.Get("additionalProperty")
	}
	if name, ok := name.(string); ok {
		return i.InstancePath + "/" + value.EscapeToken(name)
	}
	return i.InstancePath
}

// String returns the issue as a line of an error, such as
// `"/name" must be string` or `(root) must be object`.
func (i Issue) String() string {
	if pointer := i.Pointer(); pointer != "" {
		return `"` + pointer + `" ` + i.Message
	}
	return "(root) " + i.Message
}

// Summary returns issues on one line.
func Summary(issues []Issue) string {
	return strings.Join(lists.Map(issues, Issue.String), "; ")
}
