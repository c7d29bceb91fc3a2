package schema

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A rule is a keyword that Ajv generates code for.
type rule struct {
	keyword string
	applies kind   // the values that it looks at; 0 for all
	takes   string // the types of its own value, as Ajv lists them; empty for any
}

const (
	takesNumber = `["number"]`
	takesString = `["string"]`
	takesArray  = `["array"]`
	takesObject = `["object"]`
	takesFlag   = `["boolean"]`
	takesSchema = `["object","boolean"]`
	takesExtra  = `["boolean","object"]`
)

// rules is in the order in which strict mode looks for a missing type.
var rules = [...]rule{
	{"$comment", 0, ""}, {"id", 0, ""}, {"$ref", 0, takesString},
	{"maximum", kindNumber, takesNumber}, {"minimum", kindNumber, takesNumber},
	{"exclusiveMaximum", kindNumber, takesNumber}, {"exclusiveMinimum", kindNumber, takesNumber},
	{"multipleOf", kindNumber, takesNumber},
	{"maxLength", kindString, takesNumber}, {"minLength", kindString, takesNumber}, {"pattern", kindString, takesString},
	{"maxProperties", kindObject, takesNumber}, {"minProperties", kindObject, takesNumber}, {"required", kindObject, takesArray},
	{"maxItems", kindArray, takesNumber}, {"minItems", kindArray, takesNumber}, {"uniqueItems", kindArray, takesFlag},
	{"type", 0, `["string","array"]`}, {"nullable", 0, takesFlag}, {"const", 0, ""}, {"enum", 0, takesArray},
	{"not", 0, takesSchema}, {"anyOf", 0, takesArray}, {"oneOf", 0, takesArray}, {"allOf", 0, takesArray},
	{"if", 0, takesSchema}, {"then", 0, takesSchema}, {"else", 0, takesSchema},
	{"propertyNames", kindObject, takesSchema}, {"additionalProperties", kindObject, takesExtra},
	{"dependencies", kindObject, takesObject}, {"properties", kindObject, takesObject}, {"patternProperties", kindObject, takesObject},
	{"additionalItems", kindArray, takesExtra}, {"items", kindArray, `["object","array","boolean"]`}, {"contains", kindArray, takesSchema},
	{"format", kindNumber | kindString, takesString},
}

func isRule(keyword string) bool {
	return slices.ContainsFunc(rules[:], func(r rule) bool { return r.keyword == keyword })
}

// isAnnotation reports whether strict mode knows a keyword that checks nothing.
func isAnnotation(keyword string) bool {
	switch keyword {
	case "$async", "$schema", "$id", "$defs", "$vocabulary", "definitions",
		"title", "description", "default", "deprecated", "readOnly", "writeOnly", "examples",
		"contentMediaType", "contentEncoding", "contentSchema":
		return true
	}
	return false
}

// countRules returns how many of a schema's keywords are rules.
func countRules(o *value.Object) int {
	n := 0
	for keyword := range o.All() {
		if isRule(keyword) {
			n++
		}
	}
	return n
}

// groupsOf returns the kinds of value that a schema has keywords for.
func groupsOf(o *value.Object) kind {
	var groups kind
	for _, r := range &rules {
		if r.applies != 0 && has(o, r.keyword) {
			groups |= r.applies
		}
	}
	return groups
}

// typeName names the JSON type of v, calling every number a number.
func typeName(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case *value.Array:
		return "array"
	}
	return value.TypeOf(v)
}
